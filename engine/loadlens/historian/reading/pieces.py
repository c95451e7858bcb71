"""Turning a piece of a table into samples, with an account of what was left out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from loadlens.base.arrays import Bools, Ints
from loadlens.base.arrow import from_numbers
from loadlens.historian.export import Export, Report
from loadlens.historian.feeds import feed_number, headed_feed_number, listing_times_ms
from loadlens.historian.reading.arrow import Table, bytes_of, columns_at, texts_at
from loadlens.historian.reading.blocks import sample_blocks, table_block
from loadlens.historian.reading.cleaning import count_missing, good_numbers
from loadlens.historian.reading.doubts import check_for_tag_column, notes_on_shared_times
from loadlens.historian.reading.layout import Group, Layout
from loadlens.historian.reading.limits import FIRST_YEAR, LAST_YEAR
from loadlens.historian.reading.numbers import Numbers
from loadlens.historian.reading.questions import quoted
from loadlens.historian.reading.row_tags import RowTags, read_row_tags
from loadlens.historian.reading.row_times import Memory, Piece, WallTimes, utc_times_ms
from loadlens.historian.reading.times import is_believable, skipped_hour
from loadlens.historian.samples import Block, Samples, TagInfo
from loadlens.plant.site import Site

REPEATED = "replaced by a later sample for the same time"
_LEAST_KEPT_SHARE = 0.75


@dataclass(frozen=True)
class _TimedRows:
    """The rows of a piece that are still in play."""

    table: Table
    positions: Ints
    wall: WallTimes
    tags: RowTags | None = None

    @property
    def tag_of_row(self) -> Ints | None:
        return self.tags.of_row if self.tags else None

    def where(self, is_kept: Bools) -> _TimedRows:
        if is_kept.all():
            return self
        rows = np.flatnonzero(is_kept)
        is_one_run = len(rows) > 0 and rows[-1] - rows[0] + 1 == len(rows)
        table = self.table.slice(rows[0], len(rows)) if is_one_run else self.table.take(from_numbers(rows))
        return _TimedRows(table, self.positions[rows], self.wall[rows], self.tags and self.tags[rows])


@dataclass
class PieceReader:
    layout: Layout
    site: Site
    memory: Memory
    piece: Piece
    _blocks: list[Block] = field(default_factory=list)
    _headed_times_ms: list[Ints] = field(default_factory=list)
    _info: dict[str, TagInfo] = field(default_factory=dict)
    _good_samples: int = 0
    _dropped: Counter[str] = field(default_factory=Counter)
    _notes: list[str] = field(default_factory=list)

    def read(self, walls: Sequence[WallTimes]) -> Export:
        """`walls` has the times of each of the layout's groups."""
        for group, wall in zip(self.layout.groups, walls, strict=True):
            rows = self._usable_rows(group, wall)
            if len(rows.positions):
                self._read_group(group, rows)
        if len(self.layout.listed) > 1 and self._headed_times_ms:
            self._list_header()
        report = Report((), self._good_samples, +self._dropped, tuple(self._notes))
        return Export(Samples(tuple(self._blocks), self._info), report)

    def _list_header(self) -> None:
        times_ms = listing_times_ms(np.sort(np.concatenate(self._headed_times_ms)), self.memory.listed_ms)
        if len(times_ms):
            listed, self.memory.listed_ms = frozenset(map(feed_number, self.layout.listed)), int(times_ms[-1])
            self._blocks.append(Block(times_ms, (), np.empty((0, len(times_ms))), self.memory.feed, listed))

    def _usable_rows(self, group: Group, wall: WallTimes) -> _TimedRows:
        table, is_timed = self.piece.table, np.isfinite(wall.local_ms)
        if self.layout.shape == "pairs":
            table = columns_at(table, group.columns)
            is_filled = np.diff(bytes_of(texts_at(table, group.clock.date[0]))[1]) > 1
            self._count("times that could not be read", is_filled & ~is_timed)
        is_believed = is_believable(wall.local_ms)
        self._count(f"lines dated outside {FIRST_YEAR} to {LAST_YEAR}", is_timed & ~is_believed)
        rows = _TimedRows(table, np.arange(len(is_timed)), wall).where(is_believed)
        if not (self.layout.tag_columns and len(rows.positions)):
            return rows
        tags = read_row_tags(rows.table, self.layout.tag_columns)
        if self.layout.tag_columns.are_merged:
            tags = tags.filled_down(self.memory.tag_above)
        self.memory.tag_above = tags.names[tags.of_row[-1]]
        is_named = tags.is_named()
        self._count("lines that name no tag", ~is_named)
        return _TimedRows(rows.table, rows.positions, rows.wall, tags).where(is_named)

    def _read_group(self, group: Group, rows: _TimedRows) -> None:
        names = rows.tags.names if rows.tags else [group.channels[0].name]
        utc_ms = utc_times_ms(rows.wall, self.site.time.zone, self.memory, self.piece, names, rows.tag_of_row)
        if (is_skipped := np.isnan(utc_ms)).any():
            self._check_skipped_hour(group, rows.where(is_skipped))
            rows, utc_ms = rows.where(~is_skipped), utc_ms[~is_skipped]
            if is_skipped.all():
                return
        times_ms, numbers = np.round(utc_ms).astype(np.int64), self._numbers(group, rows)
        if rows.tags:
            blocks = self._long_blocks(group, times_ms, numbers, rows.tags)
        else:
            blocks = self._wide_blocks(group, times_ms, numbers)
        good = kept = numbers.values.size - numbers.dropped.total()
        if self.layout.is_sparse:  # its empty cells are not among the dropped
            good = kept = numbers.values.size - count_missing(numbers.values)
        if sum(block.values.size for block in blocks) < numbers.values.size:
            kept = sum(block.values.size - count_missing(block.values) for block in blocks)
        self._check_for_misreading(group, rows, kept / good if good else 1)
        self._dropped[REPEATED] += good - kept
        self._blocks += blocks
        self._good_samples += kept
        self._dropped += numbers.dropped

    def _numbers(self, group: Group, rows: _TimedRows) -> Numbers:
        return good_numbers(rows.table, group.channels, rows.tag_of_row, self.layout, self.site.export, self.memory)

    def _check_skipped_hour(self, group: Group, rows: _TimedRows) -> None:
        has_value = ~np.isnan(self._numbers(group, rows).values).all(axis=0)
        if has_value.any() and not self.site.time.drop_skipped_hour:
            cited = self.piece.cite(group.clock)(rows.positions[has_value][0])
            raise skipped_hour(cited, rows.wall.local_ms[has_value][:1], self.site.time.zone)
        self._dropped["lines in the hour that the clocks skip"] += len(rows.positions)

    def _long_blocks(self, group: Group, times_ms: Ints, numbers: Numbers, tags: RowTags) -> list[Block]:
        blocks = []
        for channel, values in zip(group.channels, numbers.values, strict=True):
            names = [f"{tag}.{channel.name}" for tag in tags.names] if channel.name else tags.names
            blocks += sample_blocks(times_ms, names, tags.of_row, values, self._feed(names[tags.of_row[0]]))
        self._info |= {} if group.channels[0].name else tags.info
        return blocks

    def _wide_blocks(self, group: Group, times_ms: Ints, numbers: Numbers) -> list[Block]:
        channels, values, worded = group.channels, numbers.values, numbers.worded
        if prose := [line for line, each in enumerate(channels) if each.is_prose and np.isnan(values[line]).all()]:
            self._notes += [f"column {quoted(channels[line].name)} holds text, and was passed over." for line in prose]
            channels = tuple(channel for line, channel in enumerate(channels) if line not in prose)
            values, worded = np.delete(values, prose, axis=0), np.delete(worded, prose, axis=0)
        self._info |= {each.name: each.info for each in channels if each.info.unit or each.info.description}
        self._info |= {each.name: each.info for each in self.layout.unread}
        tags = [channel.name for channel in channels]
        if not tags:
            return []
        if self.layout.is_sparse:
            lines, rows = np.nonzero(is_sample := worded | ~np.isnan(values))
            self._headed_times_ms.append(times_ms[is_sample.any(axis=0)])
            return sample_blocks(times_ms[rows], tags, lines, values[lines, rows], self._feed(tags[0]))
        # A tag with times of its own may be compressed. One that shares its times is written at every one.
        has_own_times = self.layout.shape == "pairs" or len(group.channels) + len(self.layout.unread) == 1
        if has_own_times:
            self._headed_times_ms.append(times_ms)
        return [table_block(times_ms, tags, values, worded, self._feed(tags[0]) if has_own_times else 0)]

    def _feed(self, first_tag: str) -> int:
        listed = self.layout.listed
        self.memory.feed = self.memory.feed or (headed_feed_number(listed[0]) if listed else feed_number(first_tag))
        return self.memory.feed

    def _check_for_misreading(self, group: Group, rows: _TimedRows, kept_share: float) -> None:
        has_repeats, local_ms = kept_share < _LEAST_KEPT_SHARE, rows.wall.local_ms
        if self.site.export.tag_columns is None:
            check_for_tag_column(rows.table, self.layout, local_ms, rows.tag_of_row, has_repeats)
        if has_repeats:
            cite = self.piece.cite(group.clock)
            self._notes += notes_on_shared_times(local_ms, kept_share, lambda row: cite(rows.positions[row]))

    def _count(self, reason: str, rows: Bools) -> None:
        self._dropped[reason] += int(np.count_nonzero(rows))
