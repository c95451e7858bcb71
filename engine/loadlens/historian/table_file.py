"""Reading a small table that a person keeps, such as labels or a tag list, as text."""

from pathlib import Path

from loadlens.base.errors import InputError
from loadlens.base.text import as_typed, decoded
from loadlens.historian.reading.delimited import find_dialect
from loadlens.historian.reading.limits import MEGABYTE, MOST_LIST_BYTES, MOST_LIST_CELLS, MOST_LIST_LINES
from loadlens.historian.reading.questions import placed
from loadlens.historian.reading.sources import Source, sources_in


def read_tables(path: Path) -> list[list[list[str]]]:
    """The trimmed cells of a text file, or of each sheet of a workbook. Row 0 is line 1."""
    tables, size_bytes, lines, cells = [], 0, 0, 0
    try:
        for sheet in (sheet for source in sources_in(path) for sheet in source.sheets or (source,)):
            data = sheet.read(0, MOST_LIST_BYTES + 1)
            size_bytes, lines = size_bytes + len(data), lines + max(data.count(b"\n"), data.count(b"\r"))
            _check_size(size_bytes, lines, cells)
            rows = _rows(sheet, data)
            cells += len(rows) * max(map(len, rows), default=0)
            _check_size(size_bytes, lines, cells)
            tables.append([[as_typed(cell.strip()) for cell in row] for row in rows])
    except InputError as error:
        raise placed(error, path.name) from None
    return tables


def _rows(source: Source, data: bytes) -> list[list[str]]:
    if source.open_parquet:
        raise InputError("this is a Parquet file. Save the list as CSV or xlsx.")
    text = decoded(data).replace("\0", "")
    return find_dialect(text[:MEGABYTE], spaces_may_delimit=False).rows(text)


def _check_size(size_bytes: int, lines: int, cells: int) -> None:
    if size_bytes > MOST_LIST_BYTES or lines > MOST_LIST_LINES or cells > MOST_LIST_CELLS:
        raise InputError(
            f"it has over {MOST_LIST_BYTES // MEGABYTE} MB, {MOST_LIST_LINES:,} lines or {MOST_LIST_CELLS:,} cells, "
            "too much for such a list. Is it the right file?"
        )
