"""Reading and writing `labels.csv`."""

import csv
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from loadlens.base.clock import local_time
from loadlens.base.errors import InputError
from loadlens.base.files import replacing
from loadlens.base.text import spreadsheet_safe
from loadlens.historian.reading.questions import quoted
from loadlens.historian.reading.spellings import patterns_of, plain_characters
from loadlens.historian.reading.stamps import match_stamp
from loadlens.historian.reading.times import read_times
from loadlens.historian.reading.words import word_of
from loadlens.historian.table_file import read_tables
from loadlens.plant.causes import find_cause
from loadlens.plant.labels import CAUSE_SEPARATOR, NORMAL, UNKNOWN, Label
from loadlens.plant.site import Site

_HEADINGS = {
    "start": re.compile(r"(?:event)?(?:start(?:ed)?|begin|from|开始)(?:at|date|time|datetime|timestamp|时间|日期)?"),
    "end": re.compile(
        r"(?:event)?(?:end(?:ed)?|stop|finish|to|until|结束)(?:at|date|time|datetime|timestamp|时间|日期)?"
    ),
    "causes": re.compile(r"(?:(?:root)?(?:cause|label|fault|reason)s?|(?:故障)?原因|标签)\d?"),
}
_SURE_CAUSES = re.compile("cause|原因")
"""Beside such a column, one headed 'label' or 'fault' holds something else."""
_DETAILS = {
    "note": re.compile(r"(?:operator|shift)?(?:note|comment|remark|detail|description|observation)s?|备注|说明|描述"),
    "work_order": re.compile(r"(?:workorder|wo|ticket)(?:no|number|id)?|工单号?"),
    "fix": re.compile(r"fix|remedy|resolution|(?:corrective)?actions?(?:taken)?|处理(?:措施|情况)?|措施"),
    "event_kind": re.compile("eventkind"),
    "event_equipment": re.compile("eventequipment"),
}
_NORMAL_WORDS = {NORMAL, "healthy", "ok", "none", "nofault", "normaloperation", "正常", "正常运行", "无"}
_UNKNOWN_WORDS = {UNKNOWN, "?", "n/a", "#n/a", "未知", "不明"}
_OTHER_SEPARATORS = re.compile(r"[;,、+/&]| and ")


@dataclass(frozen=True)
class _Row:
    line: int
    start: str
    end: str
    causes: str
    details: dict[str, str]


def read_labels(path: Path, site: Site) -> list[Label]:
    """From text or a workbook. Spellings of a cause that differ only in letter case or spacing are one cause."""
    return [label for label, _ in read_labels_with_details(path, site)]


def read_labels_with_details(path: Path, site: Site) -> list[tuple[Label, dict[str, str]]]:
    """Each with its `note`, `work_order`, `fix`, `event_kind` and `event_equipment`, which may be empty."""
    tables = [rows for table in read_tables(path) if (rows := _label_rows(table)) is not None]
    if not tables:
        raise InputError(f"{path.name}: no row has the headings start, end and causes. Put them above the labels.")
    rows = [row for rows in tables for row in rows]
    for row in rows:
        if lacking := [heading for heading in _HEADINGS if not getattr(row, heading)]:
            raise InputError(
                f"{path.name}: line {row.line} has no {' or '.join(lacking)}. Fill it in or remove the line."
            )
    texts = [text for row in rows for text in (row.start, row.end)]
    times_ms = read_times(texts, site, path.name, [row.line for row in rows for _ in range(2)]).reshape(-1, 2).tolist()
    spellings = _spellings(name for row in rows for name in _names(row.causes))
    labels = []
    for row, (start_ms, end_ms) in zip(rows, times_ms, strict=True):
        place = f"{path.name}: line {row.line}"
        if end_ms <= start_ms:
            raise InputError(f"{place} ends at {quoted(row.end)}, which is not after its start, {quoted(row.start)}.")
        labels.append((Label(start_ms, end_ms, _causes(row.causes, spellings, place)), row.details))
    return labels


def write_labels(
    labels: Iterable[Label], path: Path, site: Site, more_columns: Mapping[str, Sequence[str]] | None = None
) -> None:
    """`more_columns` gives further columns by heading, with a cell for each label."""
    more_columns = more_columns or {}
    with replacing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*_HEADINGS, *more_columns])
        for label, *more in zip(labels, *more_columns.values(), strict=True):
            span = (local_time(time_ms, site.time.zone).isoformat() for time_ms in (label.start_ms, label.end_ms))
            writer.writerow([*span, *map(spreadsheet_safe, (CAUSE_SEPARATOR.join(label.causes) or NORMAL, *more))])


def _label_rows(table: list[list[str]]) -> list[_Row] | None:
    """None for a table without the headings."""
    for top, header in enumerate(table):
        found = [word_of(cell) for cell in header]
        columns = _columns(found, _HEADINGS)
        if all(columns.values()):
            if "date" in found and len(columns["start"]) == len(columns["end"]) == 1:
                columns |= {name: [found.index("date"), *columns[name]] for name in ("start", "end")}
            columns |= _columns(found, _DETAILS)
            sure = [at for at in columns["causes"] if _SURE_CAUSES.search(found[at])]
            columns["causes"] = sure or columns["causes"][:1]
            lines = enumerate(table[top + 1 :], top + 2)
            filled = ((line, cells) for line, cells in lines if any(map(word_of, cells)) and cells != header)
            rows = ((cells[0], _row(line, cells, len(header), columns)) for line, cells in filled)
            # '#1' is how plants number their units and heaters.
            return [row for first, row in rows if not first.startswith("#") or _is_label(first, row)]
    return None


def _is_label(first_cell: str, row: _Row) -> bool:
    """Unlike a remark, or a label whose start is struck out."""
    return first_cell[1:2].isdigit() and not row.start.startswith("#") and bool(row.start and row.end)


def _columns(words: list[str], headings: Mapping[str, re.Pattern[str]]) -> dict[str, list[int]]:
    return {name: [at for at, word in enumerate(words) if form.fullmatch(word)] for name, form in headings.items()}


def _row(line: int, cells: list[str], width: int, columns: Mapping[str, list[int]]) -> _Row:
    """A date and a time may have a column each, and text typed with bare commas runs past the last column."""
    cells = cells + [""] * width
    if width - 1 not in (*columns["start"], *columns["end"]):
        cells[width - 1] = ", ".join(filter(None, cells[width - 1 :]))
    start, end = (_joined_time([cells[column] for column in columns[name]]) for name in ("start", "end"))
    details = {name: "\n".join(filter(None, (cells[column] for column in columns[name]))) for name in _DETAILS}
    causes = CAUSE_SEPARATOR.join(filter(None, (cells[column] for column in columns["causes"])))
    return _Row(line, start, end, causes or (UNKNOWN if details["note"] else ""), details)


def _joined_time(cells: list[str]) -> str:
    """A last cell that has a date of its own needs no other."""
    match = match_stamp(patterns_of(cells)[-1])
    has_own_date = match and {"year", "hour"} <= {name for name, text in match.groupdict().items() if text}
    return cells[-1] if has_own_date or not cells[-1] else " ".join(cells).strip()


def _names(cell: str) -> list[str]:
    names = (" ".join(name.split()).rstrip(".。") for name in re.split(r"[|｜\n]", cell))
    return list(filter(None, names))


def _key(name: str) -> str:
    return re.sub(r"[\s_]+", " ", plain_characters(name)).casefold().strip()


def _spellings(names: Iterable[str]) -> dict[str, str]:
    """The catalogue's spelling of each cause, or else the first in the file."""
    spellings: dict[str, str] = {}
    for name in dict.fromkeys(names):
        spellings.setdefault(_key(name), _catalogued(_key(name)) or name)
    return spellings


def _catalogued(key: str) -> str:
    """Empty for a cause of the site's own."""
    return cause.name if (cause := find_cause(key)) else UNKNOWN if key in _UNKNOWN_WORDS else ""


def _causes(cell: str, spellings: Mapping[str, str], place: str) -> tuple[str, ...]:
    causes = dict.fromkeys(cause for name in _names(cell) for cause in _split_further(name, spellings))
    faults = tuple(cause for cause in causes if word_of(cause) not in _NORMAL_WORDS)
    if not causes or 0 < len(faults) < len(causes):
        raise InputError(
            f"{place} gives {quoted(cell)}. Give either '{NORMAL}', or causes joined by '{CAUSE_SEPARATOR}'."
        )
    return faults


def _split_further(name: str, spellings: Mapping[str, str]) -> list[str]:
    """'Wet coal; Mill C choking' is two causes where each is known on its own. Any other name is left whole."""
    parts = [_key(part) for part in _OTHER_SEPARATORS.split(plain_characters(name))]
    known = [spellings.get(part) or _catalogued(part) for part in parts]
    return known if all(known) else [spellings[_key(name)]]
