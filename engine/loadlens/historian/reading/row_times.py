"""The time of each row in a piece of a table."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.base.arrow import from_texts
from loadlens.base.clock import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS
from loadlens.base.errors import InputError
from loadlens.historian.reading.arrow import Table, columns_at, distinct_at, distinct_cells
from loadlens.historian.reading.date_order import Cite, check_order, choose_order, order_matters, unbroken_orders
from loadlens.historian.reading.layout import Clock, Layout
from loadlens.historian.reading.numbers import read_numbers
from loadlens.historian.reading.quality import Scheme
from loadlens.historian.reading.questions import quoted
from loadlens.historian.reading.stamps import Order, Stamps, days_since_1970, read_stamps, to_whole_second
from loadlens.historian.reading.times import check_named_zones, to_utc_ms
from loadlens.historian.reading.zones import RepeatedHour, offsets_ms
from loadlens.plant.site import TimeSettings

_WRITTEN_WITHIN_MS = 30 * MINUTE_MS


@dataclass
class Memory:
    """What earlier pieces of a file have settled for the later ones."""

    date_order: Order | None = None
    feed: int = 0
    listed_ms: int = 0
    """When the table's header was last put on record."""
    quality: Scheme | None = None
    dates_above: dict[int, tuple[str, float]] = field(default_factory=dict)
    """By date column, the last date written and the last time of day under it."""
    tag_above: str = ""
    repeated_hour: RepeatedHour = field(default_factory=RepeatedHour)


@dataclass(frozen=True)
class Piece:
    """Some rows of a table."""

    table: Table
    first_line: int
    later: Callable[[], Iterable[Table]]
    """The rest of the file, for a question that these rows leave open."""
    written_ms: int | None = None

    def cite(self, clock: Clock) -> Cite:
        def cite(row: int) -> str:
            cells = ((self.table.column(str(column))[int(row)].as_py() or "").strip() for column in clock.columns)
            return f"{quoted(' '.join(cells))} on line {self.first_line + row}"

        return cite


@dataclass(frozen=True)
class WallTimes:
    local_ms: Floats
    """NaN for a row with no time that can be read."""
    offset_ms: Floats

    def __getitem__(self, rows: Ints | slice) -> WallTimes:
        return WallTimes(self.local_ms[rows], self.offset_ms[rows])


def read_wall_times(piece: Piece, layout: Layout, settings: TimeSettings, memory: Memory) -> list[WallTimes]:
    """For each of the layout's groups."""
    if memory.date_order is None:
        memory.date_order = layout.date_order
    return [_wall_times(piece, group.clock, settings, memory) for group in layout.groups]


def _wall_times(piece: Piece, clock: Clock, settings: TimeSettings, memory: Memory) -> WallTimes:
    stamps, cite = _stamps(piece.table, clock, settings.zone, memory), piece.cite(clock)
    check_named_zones(stamps, settings.zone, cite)
    order = memory.date_order
    if not order_matters(stamps).any():
        order = Order.DAY_FIRST
    elif order is not None:
        check_order(stamps, order, cite)
    else:
        order = choose_order(stamps, _open_orders(piece, stamps, clock, settings.zone), settings, cite)
        # Dates such as 01/01/26 read the same either way, and so say nothing of those to come.
        if order == Order.YEAR_FIRST or not np.array_equal(stamps.days[0], stamps.days[1], equal_nan=True):
            memory.date_order = order
    offset_ms = stamps.offset_ms
    if clock.offset_ms is not None:
        offset_ms = np.where(np.isfinite(offset_ms), offset_ms, clock.offset_ms)
    return WallTimes(stamps.local_ms(order), offset_ms)


def utc_times_ms(
    wall: WallTimes, zone: str, memory: Memory, piece: Piece, tags: Sequence[str], tag_of_row: Ints | None
) -> Floats:
    """NaN for a time that the zone's clocks skip."""

    def second_pass(repeated: Bools) -> Bools:
        is_second = memory.repeated_hour.second_pass(wall.local_ms, repeated, tags, tag_of_row)
        if repeated.all() and len(repeated) and piece.written_ms and not is_second.any():
            # A logger that starts a file every few minutes leaves only the file's own date to go by.
            newest_ms = wall.local_ms.max(keepdims=True)
            age_ms = piece.written_ms - (newest_ms - offsets_ms(newest_ms, zone)[1])[0]
            if -MINUTE_MS < age_ms < _WRITTEN_WITHIN_MS and np.ptp(wall.local_ms) < HOUR_MS:
                return repeated
        return is_second

    return to_utc_ms(wall.local_ms, wall.offset_ms, zone, second_pass)


def _open_orders(piece: Piece, stamps: Stamps, clock: Clock, zone: str) -> list[Order]:
    orders = unbroken_orders(stamps, piece.cite(clock))
    for table in piece.later() if len(orders) > 1 else ():
        with suppress(InputError):  # it is raised again, with its line, when that piece is read
            later_orders = unbroken_orders(_stamps(table, clock, zone, Memory()), str)
            orders = [order for order in orders if order in later_orders] or orders
        if len(orders) == 1:
            break
    return orders


def _stamps(table: Table, clock: Clock, zone: str, memory: Memory) -> Stamps:
    if len(clock.date) > 1:
        year, month, day = np.clip(np.nan_to_num(_numbers(table, clock.date)), 0, 9999).astype(np.int64)
        stamps = Stamps(np.tile(days_since_1970(year, month, day), (len(Order), 1)), *np.full((2, len(year)), np.nan))
    else:
        stamps = _column_stamps(table, clock.date[0], zone)
    if clock.time_of_day is not None:
        times = _column_stamps(table, clock.time_of_day, zone)
        days = _filled_down(stamps, times, table, clock.date[0], zone, memory)
        stamps = Stamps(np.where(np.isfinite(times.clock_ms), days, np.nan), times.clock_ms, times.offset_ms)
    for column, size_ms in clock.parts:
        added_ms = np.clip(np.nan_to_num(_numbers(table, [column])[0]), -DAY_MS, DAY_MS) * size_ms
        added_ms = to_whole_second(added_ms, SECOND_MS) if size_ms == DAY_MS else added_ms
        stamps = replace(stamps, clock_ms=np.nan_to_num(stamps.clock_ms) + added_ms)
    return stamps


def _column_stamps(table: Table, column: int, zone: str) -> Stamps:
    distinct, of_row = distinct_at(table, column)
    return read_stamps(distinct, zone)[of_row]


def _filled_down(dates: Stamps, times: Stamps, table: Table, column: int, zone: str, memory: Memory) -> Floats:
    """The days. A date in merged cells serves the rows below it, for as long as their times go forward."""
    date_above, clock_above_ms = memory.dates_above.get(column, ("", 0))
    cells, of_row = distinct_cells(table, column)
    is_blank = np.array([not cell.strip() for cell in cells], np.bool_)[of_row]
    goes_back = np.diff(times.clock_ms, prepend=clock_above_ms) < 0
    # Counted from 1, so that 0 stands for the piece before.
    dated_by = np.maximum.accumulate(np.where(is_blank & ~goes_back, 0, np.arange(1, len(of_row) + 1)))
    for last in np.flatnonzero(np.isfinite(times.clock_ms))[-1:]:
        date = cells[of_row[dated_by[last] - 1]] if dated_by[last] else date_above
        memory.dates_above[column] = date, float(times.clock_ms[last])
    return np.hstack([read_stamps(from_texts([date_above]), zone).days, dates.days])[:, dated_by]


def _numbers(table: Table, columns: Sequence[int]) -> Floats:
    return read_numbers(columns_at(table, columns), "either", None).values
