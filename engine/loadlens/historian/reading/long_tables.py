"""Recognising a table with a line for each sample, and finding its tag, value and quality columns."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from loadlens.historian.reading import words
from loadlens.historian.reading.head import Head, Kind
from loadlens.historian.reading.layout import Channel, Clock, Quality, TagColumns
from loadlens.historian.reading.quality_columns import holds_quality, quality_at
from loadlens.historian.reading.questions import quoted
from loadlens.plant.site import ExportSettings

_MOST_COLUMNS = 30
"""Of a long table whose tags are numbers."""


@dataclass(frozen=True)
class LongTable:
    tag_columns: TagColumns
    channels: tuple[Channel, ...]
    notes: list[str]


def find_long_columns(head: Head, clock: Clock, columns: list[int], settings: ExportSettings) -> LongTable | None:
    """None unless the rows say whose samples they are. `columns` are all but those that tell the time."""
    is_text = head.mostly(Kind.TEXT)
    if len(columns) > _MOST_COLUMNS and not is_text.any() and not settings.tag_columns:
        return None
    unit, description = (_headed(head, columns, known) for known in (words.UNIT_HEADINGS, words.DESCRIPTION_HEADINGS))
    qualities = [at for at in columns if head.words[at] in words.QUALITY_HEADINGS or holds_quality(head, at)]
    chosen = head.column_headed(settings.value_column)
    valued = _ranked(head, columns, words.VALUE_HEADINGS) if chosen is None else [chosen]
    rest = [column for column in columns if column not in (unit, description, *qualities, *valued)]
    measures = [column for column in rest if not is_text[column]]

    names = _chosen_tag_columns(head, settings)
    if names is None:
        spare = [column for column in (description, unit) if column is not None]
        names = _with_columns_that_differ(head, clock, _plain_tag_column(head, rest, measures, valued), rest, spare)
    measures = [column for column in measures if column not in names]
    if not names or not (valued or measures):
        return None
    tag_columns = TagColumns(
        names, None if unit in names else unit, description, len(names) == 1 and _is_merged(head, names[0])
    )
    quality = _best_qualities(head, qualities, settings)
    is_one_value = len(measures) == 1 and head.words[names[0]] in words.TAG_HEADINGS
    if not (valued or is_one_value or head.heading_row is None):
        return LongTable(tag_columns, tuple(Channel(at, head.headings[at], qualities=quality) for at in measures), [])
    value, *others = valued + measures
    stand_ins = tuple(column for column in others if head.words[column] in words.VALUES_BY_TYPE)
    unused = [quoted(head.headings[at] or f"column {at + 1}") for at in measures if at != value and _measures(head, at)]
    notes = [f"values were read from column {value + 1}, and not from {', '.join(unused)}."] if unused else []
    return LongTable(tag_columns, (Channel(value, qualities=quality, stand_ins=stand_ins),), notes)


def _chosen_tag_columns(head: Head, settings: ExportSettings) -> tuple[int, ...] | None:
    if settings.tag_columns is None:
        return None
    found = tuple(column for heading in settings.tag_columns if (column := head.column_headed(heading)) is not None)
    return found if len(found) == len(settings.tag_columns) else None


def _plain_tag_column(head: Head, columns: list[int], measures: list[int], valued: list[int]) -> int | None:
    """One that the headings point to, even while the first rows are all of one tag."""
    texts = _name_like(head, columns)
    for column in _ranked(head, columns, words.TAG_HEADINGS):
        if column in texts or (valued and (head.whole_numbers(column) or _is_merged(head, column))):
            return column
    likely = _ranked(head, texts, words.MAYBE_TAG_HEADINGS)
    if head.heading_row is None:
        return next(iter(texts), None)
    if valued and not any(_measures(head, column) for column in measures):
        unspaced = [column for column in texts if not any(" " in cell for cell in head.cells(column))]
        return next(iter(likely + sorted(unspaced, key=lambda column: not _varies(head, column))), None)
    coded = [column for column in texts if all(map(_is_tag_like, head.cells(column)))]
    return next((column for column in likely + coded if len(measures) == 1 and _varies(head, column)), None)


def _is_merged(head: Head, column: int) -> bool:
    is_mostly_blank = 2 * head.counts[Kind.BLANK, column] >= len(head.data_rows)
    return bool(is_mostly_blank and head.kinds[head.first_row, column] == Kind.TEXT)


def _is_tag_like(cell: str) -> bool:
    """Unlike a mode such as 'CCS'."""
    return bool(words.CODE.fullmatch(cell)) and not cell.isalpha()


def _with_columns_that_differ(
    head: Head, clock: Clock, plain: int | None, columns: list[int], spare: list[int]
) -> tuple[int, ...]:
    """Add the columns that tell apart rows which would otherwise be one tag at one time."""
    names, texts = [] if plain is None else [plain], _name_like(head, columns)
    headed = _ranked(head, columns, words.TAG_HEADINGS) + _ranked(head, columns, words.MAYBE_TAG_HEADINGS)
    numbered = [column for column in [*headed, *spare] if head.whole_numbers(column)]
    described = _name_like(head, spare)
    for column in dict.fromkeys([*(at for at in headed if at in texts), *texts, *described, *numbered]):
        if _tells_rows_apart(head, [*clock.columns, *names], column):
            names.append(column)
    return tuple(sorted(names))


def _tells_rows_apart(head: Head, known: list[int], column: int) -> bool:
    before, after = (len(set(zip(*map(head.cells, each), strict=True))) for each in (known, [*known, column]))
    rows = len(head.data_rows)
    # A remark or a serial number differs in every row too, but a name comes round again at the next time.
    is_name = len(set(head.cells(column))) < rows or before == 1
    return after - before > rows / 4 and is_name


def _name_like(head: Head, columns: list[int]) -> list[int]:
    is_text = head.mostly(Kind.TEXT) & (2 * head.counts[Kind.BLANK] < len(head.data_rows))
    # InfluxDB users often call every field "value" and name the tag in another column.
    return [at for at in columns if is_text[at] and {words.word_of(cell) for cell in head.cells(at)} != {"value"}]


def _varies(head: Head, column: int) -> bool:
    return len(set(head.cells(column))) > 1


def _measures(head: Head, column: int) -> bool:
    """Whether a column holds measurements, unlike a code or an index."""
    return bool(head.counts[Kind.NUMBER, column]) and head.whole_numbers(column) is None and _varies(head, column)


def _best_qualities(head: Head, columns: list[int], settings: ExportSettings) -> tuple[Quality, ...]:
    if settings.quality_column == "":
        return ()
    if (chosen := head.column_headed(settings.quality_column)) is not None:
        return (quality_at(head, chosen),)
    best = (_ranked(head, columns, words.QUALITY_HEADINGS) or columns)[:1]
    doubts = [column for column, word in enumerate(head.words) if word == "questionable"]
    return tuple(quality_at(head, column) for column in dict.fromkeys(best + doubts))


def _ranked(head: Head, columns: list[int], ranks: Mapping[str, int]) -> list[int]:
    return sorted((column for column in columns if head.words[column] in ranks), key=lambda at: ranks[head.words[at]])


def _headed(head: Head, columns: list[int], known: Collection[str]) -> int | None:
    return next((column for column in columns if head.words[column] in known), None)
