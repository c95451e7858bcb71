"""Reading a text file a piece at a time, from wherever the last reading stopped."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa

from loadlens.base.ahead import THREADS
from loadlens.base.arrays import Bools
from loadlens.base.errors import InputError
from loadlens.historian.export import Export, Report
from loadlens.historian.reading.arrow import Table, with_texts_coded
from loadlens.historian.reading.limits import MEGABYTE
from loadlens.historian.reading.lines import Encoding, Lines, read_lines
from loadlens.historian.reading.pieces import PieceReader
from loadlens.historian.reading.questions import NoTable
from loadlens.historian.reading.row_times import Memory, Piece, read_wall_times
from loadlens.historian.reading.shapes import hints_for, narrowed
from loadlens.historian.reading.sources import Source
from loadlens.historian.reading.text_top import Top, read_top
from loadlens.historian.reading.untimed_lines import Stop, find_stop
from loadlens.plant.site import Site

PIECE_BYTES = 16 * MEGABYTE

_PIECE_CELLS = 12_000_000
_FIRST_PIECE_BYTES = MEGABYTE // 16


@dataclass
class Cursor:
    """How far a file has been read. A new header part of the way down starts a new table."""

    offset: int = 0
    line: int = 0
    table_offset: int = 0
    memory: Memory = field(default_factory=Memory)


@dataclass(frozen=True)
class _Parsing:
    offset: int
    lines: Lines
    table: Future[Table]


class TextReader:
    def __init__(
        self, source: Source, site: Site, cursor: Cursor, finished: bool, piece_bytes: int | None = None
    ) -> None:
        """In a file that is not `finished`, an unfinished last line and anything after the last timed one are left."""
        self.encoding = Encoding.of(source, site.export.encoding)
        self.cursor = cursor
        self.at_end = False
        self._source, self._site, self._finished = source, site, finished
        self._most_bytes = self._piece_bytes = piece_bytes or PIECE_BYTES
        self._top: Top | None = None
        self._wanted: Collection[str] | None = None
        self._has_words = False
        self._background: ThreadPoolExecutor | None = None
        self._ahead: deque[_Parsing] = deque()

    @property
    def top(self) -> Top:
        if self._top is None:
            hints = hints_for(self._source.title, self._site)
            top = read_top(self._source, self.encoding, self._table_start, hints, self._finished)
            self._top = top if self._wanted is None else replace(top, layout=narrowed(top.layout, self._wanted))
        return self._top

    def read_to_end(self, wanted: Collection[str] | None = None) -> Iterator[Export]:
        """The next pieces are parsed in the background while each is put to use. See `narrowed` for `wanted`."""
        self._wanted, self._top = wanted, None
        with ThreadPoolExecutor(THREADS) as self._background:
            while not self.at_end:
                yield self.read_piece()

    def read_piece(self) -> Export:
        cursor = self.cursor
        try:
            top = self.top
        except NoTable:
            if not cursor.table_offset:
                raise
            self.at_end = True  # a last header with nothing under it
            return Export()
        opening = Report()
        if cursor.offset == cursor.table_offset:
            cursor.offset = self._table_start + top.header_bytes
            cursor.line += top.layout.first_row
            opening = Report(notes=top.layout.notes)
        lines, table = self._next_lines()
        self.at_end = lines.reaches_end
        if table is None:
            cursor.offset, cursor.line = cursor.offset + lines.size, cursor.line + lines.count
        export = Export() if table is None else self._read_table(lines, table)
        return replace(export, report=opening + export.report)

    @property
    def _table_start(self) -> int:
        return max(self.cursor.table_offset, self.encoding.mark_bytes)

    def _next_lines(self) -> tuple[Lines, Table | None]:
        offset, ahead = self.cursor.offset, self._ahead
        if ahead and ahead[0].offset != offset:
            ahead.clear()
        parsing = ahead.popleft() if ahead else None
        lines = parsing.lines if parsing else self._lines_at(offset)
        if self._background and self._piece_bytes == self._most_bytes:
            self._parse_ahead(self._background, offset, lines)
        return lines, parsing.table.result() if parsing else self._parsed(lines, self.top)

    def _parse_ahead(self, background: ThreadPoolExecutor, offset: int, lines: Lines) -> None:
        """Keep the threads busy with what follows `lines`, which are at `offset`."""
        if self._ahead:
            offset, lines = self._ahead[-1].offset, self._ahead[-1].lines
        while len(self._ahead) < THREADS and not lines.reaches_end:
            offset += lines.size
            lines = self._lines_at(offset)
            self._ahead.append(_Parsing(offset, lines, background.submit(self._parsed, lines, self.top)))

    def _lines_at(self, offset: int) -> Lines:
        lines = read_lines(self._source, self.encoding, offset, self._piece_bytes, self._finished)
        # However short a line is, it takes a cell in every column.
        return lines if _is_blank(lines, self.top) else lines.first(_PIECE_CELLS // max(self.top.parser.most_width, 20))

    def _parsed(self, lines: Lines, top: Top) -> Table | None:
        if _is_blank(lines, top):
            return None
        layout = top.layout
        worded = layout.value_columns if self._has_words else layout.worded_columns
        numbers = sorted(set(layout.value_columns).difference(worded))
        table = top.parser.parse(lines.utf8, (*layout.text_columns, *worded), numbers, lines.count)
        self._has_words |= bool(numbers) and table.schema.field(str(numbers[0])).type == pa.string()
        return with_texts_coded(table, layout.text_columns) if layout.tag_columns else table

    def _read_table(self, lines: Lines, table: Table) -> Export:
        cursor, layout = self.cursor, self.top.layout
        later = partial(self._later_times, cursor.offset + lines.size)
        piece = Piece(table, cursor.line + 1, later, self._source.written_ms)
        walls = read_wall_times(piece, layout, self._site.time, cursor.memory)
        stop = self._find_stop(lines, np.any([np.isfinite(wall.local_ms) for wall in walls], axis=0))
        count, size = stop.line_count, lines.size
        if count < table.num_rows:
            piece, walls = replace(piece, table=table.slice(0, count)), [wall[:count] for wall in walls]
            size = lines.size_of_first(count)
        export = PieceReader(layout, self._site, cursor.memory, piece).read(walls)
        cursor.offset += size
        cursor.line += count
        self._piece_bytes = min(4 * self._piece_bytes, self._most_bytes)
        if stop.starts_table:
            self._start_table()
        return replace(export, report=export.report + stop.report)

    def _find_stop(self, lines: Lines, is_timed: Bools) -> Stop:
        if is_timed.all():
            return Stop(len(is_timed))
        more_may_follow = not self._finished if lines.reaches_end else bool(is_timed.any())
        return find_stop(self.top.parser.lines(lines.utf8), is_timed, self.top, self.cursor.line + 1, more_may_follow)

    def _start_table(self) -> None:
        cursor = self.cursor
        if cursor.offset == self._table_start:
            raise InputError(f"line {cursor.line + 1} does not have the same fields as the lines after it. Correct it.")
        cursor.table_offset, cursor.memory = cursor.offset, Memory(cursor.memory.date_order, cursor.memory.feed)
        self._top, self.at_end, self._has_words = None, False, False
        self._ahead.clear()
        # Tables may be stacked by the thousand, and each must not cost the parsing of a whole piece.
        self._piece_bytes = min(_FIRST_PIECE_BYTES, self._most_bytes)

    def _later_times(self, offset: int) -> Iterator[Table]:
        while (lines := self._lines_at(offset)).size:
            if not _is_blank(lines, self.top):
                yield self.top.parser.parse(lines.utf8, self.top.layout.text_columns, (), lines.count)
            offset += lines.size


def _is_blank(lines: Lines, top: Top) -> bool:
    """The start alone nearly always tells, and saves copying the rest."""
    return top.parser.is_blank(bytes(lines.utf8[:1000])) and top.parser.is_blank(bytes(lines.utf8))
