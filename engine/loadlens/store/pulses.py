"""When each feed reported, kept among the samples as a tag of its own, so that one tag is read without the others."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from loadlens.base.clock import SECOND_MS
from loadlens.historian.samples import Block, Samples, run_starts, sorted_union

_MARK = "\t"
"""No tag that is read from an export begins with white space."""


def pulse_tag(feed: int) -> str:
    return f"{_MARK}feed {feed}"


def is_pulse(tag: str) -> bool:
    return tag.startswith(_MARK)


def with_pulses(samples: Samples) -> Samples:
    """The times of a block without tags are kept in this way too."""
    times_by_feed = defaultdict(list)
    for block in samples.blocks:
        if block.feed or not block.tags:
            times_by_feed[block.feed].append(block.times_ms)
    pulses = []
    for feed, parts in times_by_feed.items():
        stamps_ms = sorted_union(parts)
        # Rows end on whole seconds, so one stamp in each will do.
        times_ms = stamps_ms[run_starts(-(-stamps_ms // SECOND_MS))]
        pulses.append(Block(times_ms, (pulse_tag(feed),), np.full((1, len(times_ms)), np.nan, np.float32), feed))
    return replace(samples, blocks=(*samples.blocks, *pulses))


def without_pulses(samples: Samples) -> Samples:
    """Their times stay, in blocks without tags."""
    blocks = []
    for block in samples.blocks:
        if pulses := set(filter(is_pulse, block.tags)):
            blocks += [block.only(()), block.only(set(block.tags) - pulses)]
        else:
            blocks.append(block)
    return replace(samples, blocks=tuple(blocks))
