"""Reading each value column's tag, description and unit from the rows above the data."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, replace

from loadlens.base.errors import InputError
from loadlens.historian.reading import words
from loadlens.historian.reading.head import Head, Kind, kinds_of
from loadlens.historian.reading.layout import Channel, Group
from loadlens.historian.reading.respelling import loose_name, tidy_name, unit_in_name
from loadlens.historian.samples import TagInfo

_COLUMN_ENDING = re.compile(
    r"(?i)(.+?)(?:[-\s_.:]+(?:value ?y?|val|wert|time ?(?:stamp)?|date ?time|zeit)|[-\s_]*(?:数值|时间))"
)
_LEGEND_KEY = re.compile(r"(?i)(?:tag|pen|curve|trend|signal) ?\d+")
_GENERIC = frozenset({*words.VALUE_HEADINGS, *words.TIME_HEADINGS, *words.EMPTY_HEADINGS})
_NAME_LABELS = frozenset({*words.TAG_HEADINGS, "name", "tags", "tagnames"})


@dataclass(frozen=True)
class HeaderRow:
    """One row's cell for each channel, and the word at the start of the row that may say what they are."""

    row: int
    label: str
    cells: list[str]

    def share(self, pattern: re.Pattern[str]) -> float:
        filled = list(filter(None, self.cells))
        return sum(bool(pattern.fullmatch(cell)) for cell in filled) / max(len(filled), 1)

    @property
    def is_units(self) -> bool:
        return self.label in words.UNIT_HEADINGS or self.share(words.UNIT) > 0.5


def name_channels(
    head: Head, groups: list[Group], title: str, known: Collection[str], names_line: int | None, *, is_paired: bool
) -> tuple[list[Group], list[str]]:
    """The groups with their channels named, and notes. `title` names a lone column that the header does not."""
    rows = [row for at in head.header_rows if (row := _header_row(head, groups, at, is_paired))]
    columns = [channel.column for group in groups for channel in group.channels]
    named = _names_row(head, rows, known, names_line)
    is_named = named and (is_paired or head.words[columns[0]] not in _GENERIC or _names_one_tag(named))
    if len(columns) == 1 and not is_named:
        heading = head.headings[columns[0]]
        is_known = loose_name(heading) in map(loose_name, known)
        named = HeaderRow(-1, "", [heading if is_known else _name_in_title(head) or title])
    if not named:
        raise InputError("no row above the data names the columns. Add a header row with the tag names.")
    others = [row for row in rows if row is not named and _is_beside(head, row, named)]
    units = next((row.cells for row in others if row.is_units), [""] * len(columns))
    others = [row for row in others if not row.is_units]
    names, legend, found = _told_apart(named, others), _legend(head), {}
    for column, name, description, unit in zip(columns, names, _descriptions(others, names), units, strict=True):
        found[column] = legend.get(name) or (name, TagInfo(description, unit.strip("()[]") or unit_in_name(name)))
    return _with_names(head, groups, found)


def listed_tags(head: Head, groups: list[Group]) -> tuple[str, ...]:
    """In the header's order. A pair of columns with no samples has no channel, but stands in the same row."""
    names = {channel.column: channel.name for group in groups for channel in group.channels}
    used = {column for group in groups for column in group.columns}
    idle = [column for column in range(head.width) if column not in used and not head.has_values[column]]
    for row in head.header_rows if idle else ():
        cells = [_specific(_without_ending(tidy_name(cell))) for cell in head.rows[row]]
        if groups[0].channels[0].name in cells:
            names = {column: cells[column] for column in idle if cells[column]} | names
    return tuple(dict.fromkeys(names[column] for column in sorted(names)))


def _names_row(head: Head, rows: list[HeaderRow], known: Collection[str], names_line: int | None) -> HeaderRow | None:
    if len(rows) < 2:
        return next(iter(rows), None)
    chosen = [row for row in rows if row.row + 1 == names_line and row.label not in words.UNIT_HEADINGS]
    loosely_known = {loose_name(tag) for tag in known}
    return max(chosen or rows, key=lambda row: _merit(head, row, loosely_known))


def _header_row(head: Head, groups: list[Group], row: int, is_paired: bool) -> HeaderRow | None:
    cells = head.rows[row]
    own = [tidy_name(_cell_for(cells, group, each, is_paired)) for group in groups for each in group.channels]
    label = words.word_of(cells[groups[0].clock.date[0]] or cells[0])
    own = ["" if kind == Kind.TIME else cell for cell, kind in zip(own, kinds_of(own), strict=True)]
    kinds = set(kinds_of(own)) - {Kind.BLANK}
    # Rows of ranges or start times are neither names nor descriptions, but tags may be numbered.
    is_worded = kinds - {Kind.NUMBER} or (kinds and row == head.heading_row)
    is_count = label in words.EMPTY_HEADINGS and kinds == {Kind.NUMBER}
    return HeaderRow(row, label, own) if is_worded and not is_count else None


def _cell_for(cells: list[str], group: Group, channel: Channel, is_paired: bool) -> str:
    """What a header row says of a channel: 'TAG' for 'TAG Value', and in pairs perhaps what is over its times."""
    cell, time_cell, is_alone = cells[channel.column], cells[group.clock.date[0]], len(group.channels) == 1
    is_first = channel is group.channels[0]
    if channel.qualities or (is_paired and is_alone) or (is_first and _is_about_same_tag(cell, time_cell)):
        cell = _without_ending(cell)
    if is_alone:
        cell = _specific(cell)
    if not (is_paired and is_first):
        return cell
    return "" if words.word_of(time_cell) in words.EMPTY_HEADINGS else cell or _specific(_without_ending(time_cell))


def _is_about_same_tag(cell: str, time_cell: str) -> bool:
    return _without_ending(cell) == _without_ending(time_cell)


def _specific(cell: str) -> str:
    return "" if words.word_of(cell) in _GENERIC else cell


def _without_ending(cell: str) -> str:
    match = _COLUMN_ENDING.fullmatch(cell)
    return match[1] if match and words.word_of(cell) not in _GENERIC else cell


def _merit(head: Head, row: HeaderRow, known: set[str]) -> tuple[float, ...]:
    """How much a row looks like the one with the tag names."""
    filled = sum(map(bool, row.cells)) / len(row.cells)
    is_heading = row.row == head.heading_row and row.label in words.TIME_HEADINGS
    return (
        filled > 0.5,
        sum(loose_name(cell) in known for cell in set(row.cells)) if known else 0,
        row.label not in words.UNIT_HEADINGS | words.DESCRIPTION_HEADINGS,
        row.label in _NAME_LABELS,
        not row.is_units or (is_heading and len(set(row.cells)) == len(row.cells)),
        row.row >= (head.heading_row or 0) or not row.label,
        len(set(row.cells) - {""}),
        round(row.share(words.CODE), 1),
        is_heading,
        _is_above_data(head, row.row),
        -row.row if not row.label else row.row - head.first_row,
    )


def _is_above_data(head: Head, row: int) -> bool:
    return bool(head.kinds[row : head.header_rows[-1]].any(axis=1).all())


def _is_beside(head: Head, row: HeaderRow, named: HeaderRow) -> bool:
    """Whether a row is part of the header, and not one of the details that stand above it."""
    is_labelled = row.label in words.UNIT_HEADINGS or row.label in words.DESCRIPTION_HEADINGS
    return is_labelled or row.row > named.row >= 0 or row.row == head.heading_row or row.label in ("", named.label)


def _names_one_tag(row: HeaderRow) -> bool:
    return row.label in _NAME_LABELS or (not row.label and not row.is_units)


def _name_in_title(head: Head) -> str:
    """The tag in a line such as 'Tag: 10HFC10CE001', or in a line that holds nothing else."""
    for row in reversed(head.header_rows):
        line = " ".join(filter(None, head.rows[row]))
        label, _, name = line.partition(":")
        if name and words.word_of(label) in _NAME_LABELS:
            return tidy_name(name)
        is_title = (row != head.heading_row or not any(head.words[1:])) and not line.startswith(("sep=", "#"))
        if is_title and words.CODE.fullmatch(line) and kinds_of([line]) == [Kind.TEXT]:
            return tidy_name(line)
    return ""


def _told_apart(named: HeaderRow, others: list[HeaderRow]) -> list[str]:
    """The names, with the headings that span several columns put in front where they would otherwise repeat."""
    names = named.cells
    filled = list(filter(None, names))
    spanning = [row for row in others if row.row < named.row and not all(row.cells)]
    if len(set(filled)) == len(filled) or not spanning:
        return names
    joined, span = [], ""
    for above, name in zip(spanning[-1].cells, names, strict=True):
        span = above or span
        joined.append(name and f"{span} {name}".strip())
    return joined


def _descriptions(rows: list[HeaderRow], names: list[str]) -> list[str]:
    for row in sorted(rows, key=lambda row: row.label not in words.DESCRIPTION_HEADINGS):
        if row.label in words.DESCRIPTION_HEADINGS or 2 * len(set(row.cells) - {"", *names}) > len(names):
            return row.cells
    return [""] * len(names)


def _legend(head: Head) -> dict[str, tuple[str, TagInfo]]:
    """Reports that head their columns Tag1, Tag2 and so on say above the table what those stand for."""
    legend = {}
    for row in range(head.first_row):
        key, *cells = list(filter(None, head.rows[row][:12])) or [""]
        if cells and _LEGEND_KEY.fullmatch(key) and row != head.heading_row and not _LEGEND_KEY.fullmatch(cells[0]):
            units = [cell for cell in cells[1:] if words.UNIT.fullmatch(cell)]
            description = max((cell for cell in cells[1:] if cell not in units), key=len, default="")
            legend[key] = tidy_name(cells[0]), TagInfo(description, next(iter(units), ""))
    return legend


def _with_names(
    head: Head, groups: list[Group], found: dict[int, tuple[str, TagInfo]]
) -> tuple[list[Group], list[str]]:
    notes, seen, named_groups = [], Counter[str](), []
    for group in groups:
        channels = []
        for channel in group.channels:
            name, info = found[channel.column]
            if not name:
                if 2 * head.counts[Kind.NUMBER, channel.column] > len(head.data_rows):
                    notes.append(f"column {channel.column + 1} has no name, and was passed over.")
                continue
            seen[name] += 1
            if seen[name] > 1:
                notes.append(f"a second column is headed '{name}'. It was read as '{name} #{seen[name]}'.")
                name = f"{name} #{seen[name]}"
            channels.append(replace(channel, name=name, info=info))
        named_groups.append(replace(group, channels=tuple(channels)))
    return [group for group in named_groups if group.channels], notes
