"""Putting samples in time order, one for each tag and time."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.historian.reading.spellings import rows_by_code
from loadlens.historian.samples import Block, run_starts


def table_block(times_ms: Ints, tags: Sequence[str], values: Floats, is_worded: Bools, feed: int) -> Block:
    """Where rows share a time, each tag takes the last of its cells that is not empty."""
    if np.all(times_ms[1:] > times_ms[:-1]):
        return Block(times_ms, tuple(tags), values, feed)
    order = np.argsort(times_ms, kind="stable")
    times_ms, values = times_ms[order], values.take(order, axis=1)
    starts = run_starts(times_ms)
    if len(starts) < len(times_ms):
        is_filled = is_worded.take(order, axis=1) | ~np.isnan(values)
        last_filled = np.maximum.reduceat(is_filled * np.arange(len(order), dtype=np.int32), starts, axis=1)
        values = np.take_along_axis(values, np.maximum(last_filled, starts), axis=1)
    return Block(times_ms[starts], tuple(tags), values, feed)


def last_of_each_time(times_ms: Ints) -> Ints:
    """Positions, in order of time."""
    if np.all(times_ms[1:] > times_ms[:-1]):
        return np.arange(len(times_ms))
    return len(times_ms) - 1 - np.unique(times_ms[::-1], return_index=True)[1]


def sample_blocks(times_ms: Ints, tags: Sequence[str], tag_of_sample: Ints, values: Floats, feed: int) -> list[Block]:
    """A block for each set of tags that reported at the same times. The last sample for a time wins."""
    alike: defaultdict[bytes, dict[str, Floats]] = defaultdict(dict)
    for tag, own in zip(tags, rows_by_code(tag_of_sample, len(tags)), strict=True):
        kept = own[last_of_each_time(times_ms[own])]
        if len(kept):
            alike[times_ms[kept].tobytes()][tag] = values[kept]
    return [
        Block(np.frombuffer(packed_ms, np.int64).copy(), tuple(by_tag), np.array(list(by_tag.values())), feed)
        for packed_ms, by_tag in alike.items()
    ]
