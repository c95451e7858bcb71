"""A site's samples, kept as they came and put on the time grid when they are read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from loadlens.base.ahead import map_ahead
from loadlens.base.clock import DAY_MS, SECOND_MS
from loadlens.base.errors import InputError
from loadlens.base.span import ALL_TIME, Span, covering, day_span
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.feeds import LONGEST_HOLD_MS, Feeds, feed_number
from loadlens.historian.gridding import bearing_on, row_times_ms, rows_at
from loadlens.historian.merging import PRECISION, changes, merged
from loadlens.historian.rows import Rows
from loadlens.historian.samples import Samples, TagInfo, distinct, sorted_union
from loadlens.historian.strays import FEWEST_STAMPS, newest_believed_ms, stray_days
from loadlens.store.catalogue import Catalogue
from loadlens.store.day_files import DayFiles, Part
from loadlens.store.json_file import JsonFile
from loadlens.store.pulses import listing_tag, pulse_tag, with_pulses, without_pulses
from loadlens.store.sample_file import Extent, read_extent, read_samples, write_samples

MOST_DAYS = 10_000


class History:
    """Ranges run from `start_ms` up to but not including `end_ms`. Any thread may read."""

    def __init__(self, files: DayFiles, period_ms: Callable[[], int]) -> None:
        self.files = files
        self._catalogue = JsonFile(files.folder / "tags.json", Catalogue, partial(Catalogue.of_files, files))
        self._period_ms = period_ms
        self._cached_extent = lru_cache(maxsize=64)(lambda path, _changed_ns: read_extent(path))

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.info)

    @property
    def info(self) -> dict[str, TagInfo]:
        """Every tag, with what the exports said of it."""
        return self._catalogue.read().tags

    @property
    def reach_ms(self) -> int:
        """How long after its own time a sample can still bear on a row."""
        return self._reach_ms(self._period_ms())

    def days(self, start_ms: int = ALL_TIME.start_ms, end_ms: int = ALL_TIME.end_ms) -> tuple[int, ...]:
        """The UTC days that have data, counted from 1970, without those that only a stray timestamp falls on."""
        strays = stray_days(self.files.days(), lambda day: len(self._last_stamps_ms(day)))
        days = self.files.days(start_ms, end_ms)
        return tuple(day for day in days if day not in strays) if strays else days

    def span(self) -> Span | None:
        """From the first sample to just after the last; None while the history is empty."""
        while days := self.days():
            first_ms = min((extent.first_ms for extent in self.files.read(days[0], self._extent)), default=None)
            last_stamps_ms = self._last_stamps_ms(days[-1])
            if first_ms is None or not last_stamps_ms:
                continue  # That day has just been found damaged.
            if len(last_stamps_ms) < FEWEST_STAMPS:
                last_stamps_ms[:0] = (stamp_ms for day in days[-2:-1] for stamp_ms in self._last_stamps_ms(day))
            return Span(first_ms, newest_believed_ms(last_stamps_ms) + 1)
        return None

    def samples(self, start_ms: int, end_ms: int, tags: Sequence[str] | None = None) -> Samples:
        days = [without_pulses(self._read_day(day, tags)) for day in self.files.days(start_ms, end_ms)]
        blocks = (block for day in days for block in day.between(start_ms, end_ms).blocks if block.tags)
        return Samples(tuple(blocks), self.info)

    def rows(self, start_ms: int, end_ms: int, tags: Sequence[str] | None = None, task: Task = UNWATCHED) -> Rows:
        """All of the range at once. For many tags over a long time, use `iter_rows`."""
        tags = self.tags if tags is None else tuple(dict.fromkeys(tags))
        period_ms, filled = self._period_ms(), 0
        # Filled in place, since joining the days would hold everything twice.
        room = sum((window.end_ms - window.start_ms) // period_ms + 1 for window in self.windows(start_ms, end_ms))
        times_ms, values = np.empty(room, np.int64), np.empty((room, len(tags)), PRECISION, order="F")
        for day in self.iter_rows(start_ms, end_ms, tags, task, period_ms):
            day = day[: room - filled]  # Rows may have arrived since the room was measured.
            times_ms[filled : filled + len(day)], values[filled : filled + len(day)] = day.times_ms, day.values
            filled += len(day)
        return Rows(times_ms[:filled], tags, values[:filled])

    def iter_rows(
        self,
        start_ms: int = ALL_TIME.start_ms,
        end_ms: int = ALL_TIME.end_ms,
        tags: Sequence[str] | None = None,
        task: Task = UNWATCHED,
        period_ms: int | None = None,
    ) -> Iterator[Rows]:
        """A UTC day at a time, each with the same tags. The period is the site's unless another is given."""
        tags, period_ms = self.tags if tags is None else tags, period_ms or self._period_ms()
        reach_ms, wanted = self._reach_ms(period_ms), (*tags, *self._pulse_tags(tags))
        windows = self.windows(start_ms, end_ms)
        needs = [self.files.days(window.start_ms - reach_ms, window.end_ms) for window in windows]
        days = list(dict.fromkeys(day for needed in needs for day in needed))
        read = map_ahead(lambda day: without_pulses(self._read_day(day, wanted, start_ms - reach_ms)), days)
        at_hand: dict[int, Samples] = {}
        for window, needed in zip(task.each("Reading the history", windows), needs, strict=True):
            at_hand = {day: at_hand[day] if day in at_hand else next(read) for day in needed}
            samples = _joined(at_hand.values()).between(window.start_ms - reach_ms, window.end_ms)
            first_ms = window.start_ms - period_ms
            times_ms = row_times_ms(samples.between(first_ms, window.end_ms).stamps_ms(), period_ms)
            times_ms = times_ms[(times_ms >= window.start_ms) & (times_ms < window.end_ms)]
            if len(times_ms):
                yield rows_at(times_ms, bearing_on(samples, first_ms), tags, period_ms)

    def windows(self, start_ms: int, end_ms: int) -> list[Span]:
        """The stretches of the range in which finished rows can lie, none crossing midnight."""
        return list(self.iter_windows(start_ms, end_ms))

    def iter_windows(self, start_ms: int, end_ms: int) -> Iterator[Span]:
        if (span := self.span()) is None:
            return
        end_ms = min(end_ms, span.end_ms)
        days = self.days(start_ms - 1, end_ms + 1)
        for position, day in enumerate(days):
            midnight_ms, next_midnight_ms = day_span(day)
            if (first_ms := max(start_ms, midnight_ms)) < (last_ms := min(end_ms, next_midnight_ms)):
                yield Span(first_ms, last_ms)
            # A day's last samples make the row at midnight, even when the next day has none of its own.
            if days[position + 1 : position + 2] != (day + 1,) and start_ms <= next_midnight_ms < end_ms:
                yield Span(next_midnight_ms, next_midnight_ms + 1)

    def add(self, samples: Samples, before_writing: Callable[[Span], None] = lambda _: None) -> Span | None:
        """Keep what is new or revised, and return its span. `before_writing` is told which rows can change."""
        days = distinct(samples.stamps_ms() // DAY_MS).tolist()
        if len(self.files.days()) + sum(not self.files.parts(day) for day in days) > MOST_DAYS:
            raise InputError(
                f"A site holds at most {MOST_DAYS:,} days of data. Check the exports' dates, or keep fewer days."
            )
        samples, added = with_pulses(self._catalogued(samples)), None
        for day in days:
            changed = self._changes(day, samples.between(*day_span(day)))
            if changed.blocks:
                stamps_ms = changed.stamps_ms()
                before_writing(Span(int(stamps_ms[0]), int(stamps_ms[-1]) + self.reach_ms + 1))
                self._write(day, self.files.due_for_merging(day), changed)
                added = covering(added, Span(int(stamps_ms[0]), int(stamps_ms[-1]) + SECOND_MS))
        return added

    def remove(self, day: int, span: Span, tags: Sequence[str] | None = None) -> None:
        """Take these tags, or all, out of that part of a day. `list_tags_again` should follow the last day."""
        parts, kept, blocks = self.files.parts(day), [], without_pulses(self._read_day(day, None)).blocks
        for block in blocks:
            inside = block.between(*span).only(() if tags is None else set(block.tags).difference(tags))
            pieces = (
                block.between(ALL_TIME.start_ms, span.start_ms),
                inside,
                block.between(span.end_ms, ALL_TIME.end_ms),
            )
            kept += [piece for piece in pieces if piece.values.size]
        if kept:
            for listing in (block for block in blocks if block.listed):
                stamps_ms = sorted_union([block.times_ms for block in kept if block.feed == listing.feed])
                kept.append(listing.at(np.isin(listing.times_ms, stamps_ms)))
            self.files.write(day, parts, partial(write_samples, merged(with_pulses(Samples(tuple(kept))))))
        else:
            self.files.remove(day)

    def list_tags_again(self) -> None:
        """Without those that have no samples left."""
        known, left = self._catalogue.read(), Catalogue.of_files(self.files)
        self._catalogue.write(
            Catalogue({tag: info for tag, info in known.tags.items() if tag in left.tags}, left.feeds)
        )

    def compact(self, day: int) -> None:
        self._write(day, self.files.parts(day), Samples())

    def _catalogued(self, samples: Samples) -> Samples:
        known = self._catalogue.read()
        feeds = Feeds(known.feeds)
        samples = feeds.joined_up(samples)
        if (listed := Catalogue(known.tags_with(samples), feeds.known)) != known:
            self._catalogue.write(listed)
        return samples

    def _pulse_tags(self, tags: Sequence[str]) -> set[str]:
        feeds = self._catalogue.read().feeds
        known = [(feed, number) for number in map(feed_number, tags if feeds else ()) for feed in feeds.get(number, ())]
        return {tag for feed, number in known for tag in (pulse_tag(feed), listing_tag(feed, number))}

    def _changes(self, day: int, samples: Samples) -> Samples:
        stamps_ms = samples.stamps_ms()
        stored = self._read_day(day, samples.tags, int(stamps_ms[0]))
        return changes(samples, stored.between(int(stamps_ms[0]), int(stamps_ms[-1]) + 1))

    def _write(self, day: int, swallowed: Sequence[Part], samples: Samples) -> None:
        earlier = self.files.read_parts(day, swallowed, read_samples)
        together = merged(_joined([*earlier, samples]))
        if together.blocks:
            self.files.write(day, swallowed, partial(write_samples, together))

    def _reach_ms(self, period_ms: int) -> int:
        return LONGEST_HOLD_MS if self._catalogue.read().feeds else period_ms - 1

    def _read_day(self, day: int, tags: Sequence[str] | None, since_ms: int = ALL_TIME.start_ms) -> Samples:
        """Files that end before `since_ms` are passed over."""
        wanted = None if tags is None else frozenset(tags)

        def read(path: Path) -> Samples:
            is_past = since_ms > day * DAY_MS and self._extent(path).last_stamps_ms[-1] < since_ms
            return Samples() if is_past else read_samples(path, wanted)

        return _joined(self.files.read(day, read))

    def _last_stamps_ms(self, day: int) -> list[int]:
        return sorted({stamp_ms for extent in self.files.read(day, self._extent) for stamp_ms in extent.last_stamps_ms})

    def _extent(self, path: Path) -> Extent:
        # The file's time is part of the key, since a name comes back when a lost day is imported again.
        return self._cached_extent(path, path.stat().st_mtime_ns)


def _joined(parts: Iterable[Samples]) -> Samples:
    return Samples(tuple(block for part in parts for block in part.blocks))
