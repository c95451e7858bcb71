"""The top of a table in a text file: its delimiter, its layout, and where its data begins."""

from __future__ import annotations

import csv
import io
from collections import Counter
from dataclasses import dataclass, replace
from functools import lru_cache

from loadlens.base.errors import InputError
from loadlens.historian.reading import words
from loadlens.historian.reading.delimited import Parser, find_dialect
from loadlens.historian.reading.head import Head, Kind, kinds_of
from loadlens.historian.reading.layout import Layout
from loadlens.historian.reading.limits import MEGABYTE, MOST_TABLE_BYTES
from loadlens.historian.reading.lines import Encoding, Lines, read_lines
from loadlens.historian.reading.questions import NoTable
from loadlens.historian.reading.shapes import Hints, find_layout
from loadlens.historian.reading.sources import Source

TOP_LINES = 200
_TOP_BYTES = 1 << 15
_FEWEST_LINES = 16
_FEWEST_DATA_ROWS = 8
_MOST_TIMED_DETAILS = 3
_LONGEST_PREAMBLE_LINES = 6000
_MOST_BYTES = 32 * MEGABYTE


@dataclass(frozen=True)
class Top:
    layout: Layout
    head: Head
    parser: Parser
    header_bytes: int

    @property
    def may_be_preamble(self) -> bool:
        """Lines such as `Exported,2026-03-15 08:00,2` pass for a table until the real one is written below them."""
        head, clock_column = self.head, self.layout.groups[0].clock.date[0]
        is_headed = head.words[clock_column] in words.TIME_HEADINGS or (clock_column == 0 and any(head.headings[1:]))
        return not is_headed and len(head.data_rows) <= _MOST_TIMED_DETAILS


def read_top(source: Source, encoding: Encoding, offset: int, hints: Hints, finished: bool) -> Top:
    lines = first_lines(source, encoding, offset, finished)
    try:
        top = _studied(bytes(lines.utf8), hints)
        is_enough = len(top.head.data_rows) >= _FEWEST_DATA_ROWS or len(top.head.rows) < lines.count
    except InputError:
        if lines.reaches_end:
            raise
        is_enough = False
    if not (is_enough or lines.reaches_end):  # there may be a long legend above the table
        lines = read_lines(source, encoding, offset, lines.size + MEGABYTE, finished).first(_LONGEST_PREAMBLE_LINES)
        top = _studied(bytes(lines.utf8), hints)
    return replace(top, header_bytes=lines.size_of_first(top.layout.first_row))


def first_lines(source: Source, encoding: Encoding, offset: int, finished: bool) -> Lines:
    """Many if they are short, few if they are long."""
    size = _TOP_BYTES
    lines = read_lines(source, encoding, offset, size, finished).first(TOP_LINES)
    while lines.count < _FEWEST_LINES and not lines.reaches_end and size < _MOST_BYTES:
        size *= 4
        lines = read_lines(source, encoding, offset, size, finished).first(_FEWEST_LINES)
    return lines


@lru_cache(maxsize=8)  # a watched file's top is the same at every poll
def _studied(utf8: bytes, hints: Hints) -> Top:
    text = utf8.decode(errors="replace")
    if text.count("\0") + text.count("\ufffd") > len(text) / 8 and text.strip("\0"):
        raise NoTable("this is not a text table, a workbook or a Parquet file. Export the data as CSV.")
    dialect = find_dialect(text, hints.settings.delimiter)
    rows = dialect.rows(text)
    layout, head = find_layout(rows, hints)
    widths = Counter(len(rows[row]) for row in head.data_rows)
    usual_width = max(widths, key=lambda width: (widths[width], width))
    header_width = max((len(rows[row]) for row in head.rows_from_headings), default=0)
    most_width = max(
        usual_width, header_width, *(column + 1 for column in (*layout.value_columns, *layout.text_columns))
    )
    is_ragged = layout.shape == "pairs" or layout.is_sparse or widths[usual_width] < len(head.data_rows) - 1
    decimal = "," if (layout.decimal or hints.settings.decimal) == "," else "."
    return Top(layout, head, Parser(dialect, usual_width, most_width, is_ragged, decimal), 0)


def turned_on_its_side(source: Source, encoding: Encoding) -> bytes | None:
    """The text of a table whose times run along a row, with rows for columns. None for any other."""
    lines = first_lines(source, encoding, encoding.mark_bytes, finished=True)
    text = bytes(lines.utf8).decode(errors="replace")
    dialect = find_dialect(text, spaces_may_delimit=False)
    if (start := _row_of_times(dialect.rows(text))) is None:
        return None
    lines = read_lines(source, encoding, encoding.mark_bytes, MOST_TABLE_BYTES, finished=True)
    if not lines.reaches_end:
        raise InputError(f"with times along a row, {MOST_TABLE_BYTES // MEGABYTE} MB is the most that LoadLens reads.")
    rows = [row for row in dialect.rows(bytes(lines.utf8).decode(errors="replace"))[start:] if any(row)]
    width = len(rows[0])
    turned = io.StringIO()
    csv.writer(turned, delimiter="\t").writerows(zip(*((row + [""] * width)[:width] for row in rows), strict=True))
    return turned.getvalue().encode("utf-8-sig")


def _row_of_times(rows: list[list[str]]) -> int | None:
    for number, row in enumerate(rows[:10]):
        times = {cell for cell, kind in zip(row, kinds_of(row), strict=False) if kind == Kind.TIME}
        if len(times) > max(2, len(row) / 2):
            return number
    return None
