"""Telling a tag that is silent because it has not moved from one whose exports have stopped.

A compressed export leaves a tag out until it moves. Tags that are exported together make a feed, which may run through
many files, and a silent tag keeps its value only while its feed is alive, or another whose header has listed it since.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from loadlens.base.arrays import Bools, Ints
from loadlens.base.clock import DAY_MS, HOUR_MS
from loadlens.historian.reading.respelling import loose_name
from loadlens.historian.samples import Block, Samples, distinct, run_starts

LONGEST_HOLD_MS = 7 * DAY_MS
LISTED_EVERY_MS = HOUR_MS
_FEWEST_SILENCES = 10
"""A feed that has reported less often is a switch or a set point, which has no rhythm to go by."""
_SILENCES_TO_END = 3
_LAST_JOINING_FEED = 1 << 32


def feed_number(tag: str) -> int:
    """Of a feed that begins with this tag. Never 0."""
    return zlib.crc32(loose_name(tag).encode()) + 1


def headed_feed_number(tag: str) -> int:
    """Of the files whose header begins with this tag. Each lists all its tags, moving or not, so it joins no other."""
    return _LAST_JOINING_FEED + feed_number(tag)


def listing_times_ms(stamps_ms: Ints, listed_ms: int) -> Ints:
    """When to put a table's header on record, if that was last done at `listed_ms`: its first stamp of each hour."""
    firsts_ms = stamps_ms[run_starts(stamps_ms // LISTED_EVERY_MS)]
    due_ms: Ints = firsts_ms[(firsts_ms < listed_ms) | (firsts_ms // LISTED_EVERY_MS > listed_ms // LISTED_EVERY_MS)]
    return due_ms


class Feeds:
    """A file may leave out its quiet tags, so a tag that it brings joins the feed of the file's first tag.

    A tag that is known rejoins its first feed, so that nothing read later changes a row. Headed feeds stay as they are.
    """

    def __init__(self, known: Mapping[int, tuple[int, ...]] | None = None) -> None:
        self.known = dict(known or {})
        """The feeds that each tag has come in, by the tag's own `feed_number`."""

    def note(self, number: int, feed: int) -> None:
        if feed not in (feeds := self.known.get(number, ())):
            self.known[number] = (*feeds, feed)

    def joined_up(self, samples: Samples) -> Samples:
        return replace(samples, blocks=tuple(part for block in samples.blocks for part in self._by_feed(block)))

    def _by_feed(self, block: Block) -> Iterator[Block]:
        if is_headed := block.feed > _LAST_JOINING_FEED:
            for number in (*map(feed_number, block.tags), *block.listed):
                self.note(number, block.feed)
        if is_headed or not (block.feed and block.tags):
            yield block
            return
        tags_by_feed, files_feed = defaultdict(set), self.known.get(block.feed, (block.feed,))[0]
        for tag in block.tags:
            tags_by_feed[self.known.setdefault(feed_number(tag), (files_feed,))[0]].add(tag)
        for feed, tags in tags_by_feed.items():
            yield replace(block.only(tags), feed=feed)


def is_listed(listed_ms: Ints, sampled_ms: Ints, times_ms: Ints) -> Bools:
    """At each of these rows, whether a header has listed a tag since the hour of its last sample."""
    since_ms = np.maximum(sampled_ms // LISTED_EVERY_MS * LISTED_EVERY_MS, times_ms - LONGEST_HOLD_MS)
    listed: Bools = listed_ms.searchsorted(times_ms, side="right") > listed_ms.searchsorted(since_ms)
    return listed


def is_alive(reported_ms: Ints, times_ms: Ints) -> Bools:
    """At each of these rows, from the rows of the week up to it in which the feed reported."""
    alive = np.ones(len(times_ms), np.bool_)
    for day in distinct(times_ms // DAY_MS).tolist():
        today = slice(*times_ms.searchsorted((day * DAY_MS, (day + 1) * DAY_MS)))
        since_ms = (day + 1) * DAY_MS - LONGEST_HOLD_MS
        week_ms = reported_ms[slice(*reported_ms.searchsorted((since_ms + 1, (day + 1) * DAY_MS)))]
        if len(week_ms) > _FEWEST_SILENCES:
            latest = week_ms.searchsorted(times_ms[today], side="right") - 1
            allowed_ms = _SILENCES_TO_END * _long_silences_ms(week_ms)[latest]
            alive[today] = (latest < _FEWEST_SILENCES) | (times_ms[today] - week_ms[latest] <= allowed_ms)
    return alive


def _long_silences_ms(reported_ms: Ints) -> Ints:
    """The second longest up to each report, since the longest may have been an outage."""
    silences_ms = np.diff(reported_ms, prepend=reported_ms[0])
    longest_before_ms = np.maximum.accumulate(np.concatenate([[0], silences_ms[:-1]]))
    second_ms: Ints = np.maximum.accumulate(np.minimum(silences_ms, longest_before_ms))
    return second_ms
