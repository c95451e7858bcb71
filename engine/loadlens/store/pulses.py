"""When each feed reported and listed each tag, kept as tags of their own, so that one tag is read without the rest."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from loadlens.base.arrays import Ints
from loadlens.base.clock import SECOND_MS
from loadlens.historian.samples import Block, Samples, run_starts, sorted_union

_MARK = "\t"
"""No tag that is read from an export begins with white space."""
_LISTS = " lists "


def pulse_tag(feed: int) -> str:
    return f"{_MARK}feed {feed}"


def listing_tag(feed: int, number: int) -> str:
    return f"{pulse_tag(feed)}{_LISTS}{number}"


def listed_by(pulse_tags: Iterable[str]) -> frozenset[int]:
    return frozenset(int(number) for tag in pulse_tags if (number := tag.partition(_LISTS)[2]))


def is_pulse(tag: str) -> bool:
    return tag.startswith(_MARK)


def with_pulses(samples: Samples) -> Samples:
    """The times of a block without tags are kept in this way too."""
    times_by_feed, pulses = defaultdict(list), []
    for block in samples.blocks:
        if block.feed or not block.tags:
            times_by_feed[block.feed].append(block.times_ms)
        if block.listed:
            tags = tuple(listing_tag(block.feed, number) for number in sorted(block.listed))
            pulses.append(_empty_samples(block.times_ms, tags, block.feed))
    for feed, parts in times_by_feed.items():
        stamps_ms = sorted_union(parts)
        # Rows end on whole seconds, so one stamp in each will do.
        times_ms = stamps_ms[run_starts(-(-stamps_ms // SECOND_MS))]
        pulses.append(_empty_samples(times_ms, (pulse_tag(feed),), feed))
    return replace(samples, blocks=(*samples.blocks, *pulses))


def without_pulses(samples: Samples) -> Samples:
    """Their times stay, in blocks without tags."""
    blocks = []
    for block in samples.blocks:
        if pulses := set(filter(is_pulse, block.tags)):
            blocks += [replace(block.only(()), listed=listed_by(pulses)), block.only(set(block.tags) - pulses)]
        else:
            blocks.append(block)
    return replace(samples, blocks=tuple(blocks))


def _empty_samples(times_ms: Ints, tags: tuple[str, ...], feed: int) -> Block:
    return Block(times_ms, tags, np.full((len(tags), len(times_ms)), np.nan, np.float32), feed)
