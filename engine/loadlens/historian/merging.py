"""Settling overlaps between samples: the last one read wins."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Floats, Ints
from loadlens.historian.samples import Block, Samples, sorted_union

PRECISION = np.float32
"""What the history keeps. Samples are rounded to it first, so rows are the same from a file or from the history."""


@dataclass(frozen=True)
class Series:
    """All that is known of some tags, with one sample at each time."""

    times_ms: Ints
    tags: tuple[str, ...]
    values: Floats
    feeds: Ints
    """For each time, as exports of different kinds can meet in one tag."""


def merged_series(samples: Samples) -> Iterator[Series]:
    """Each tag once, together with those that came in the same blocks."""
    blocks = [block for block in samples.blocks if block.tags and len(block.times_ms)]
    # Blocks mostly repeat a few lists of tags, so the tags are gone through once for each list.
    blocks_by_tags = defaultdict(list)
    for number, block in enumerate(blocks):
        blocks_by_tags[block.tags].append(number)
    sources_by_tag: dict[str, tuple[int, ...]] = {}
    for tags, numbers in blocks_by_tags.items():
        for tag in tags:
            sources_by_tag[tag] = (*sources_by_tag.get(tag, ()), *numbers)
    tags_by_sources = defaultdict(list)
    for tag, sources in sources_by_tag.items():
        tags_by_sources[sources].append(tag)
    for sources, shared_tags in tags_by_sources.items():
        yield _overlaid([blocks[number] for number in sorted(sources)], tuple(shared_tags))


def merged(samples: Samples) -> Samples:
    """The same samples in as few blocks as their times allow, with no overlaps."""
    alike = defaultdict(list)
    for series in merged_series(samples):
        feeds = sorted(set(series.feeds.tolist()))
        for feed in feeds:
            block = Block(series.times_ms, series.tags, series.values, feed)
            if len(feeds) > 1:
                block = block.at(series.feeds == feed)
            alike[feed, block.times_ms.tobytes()].append(block)
    return Samples(tuple(_stacked(blocks) for blocks in alike.values()), samples.info)


def changes(new: Samples, old: Samples) -> Samples:
    """What `new` adds to `old` or revises in it, without the times at which it only repeats it."""
    known = list(merged_series(old))
    places = {tag: (number, line) for number, series in enumerate(known) for line, tag in enumerate(series.tags)}
    changed = []
    for block in merged(new).blocks:
        lines_by_series = defaultdict(list)
        for line, tag in enumerate(block.tags):
            number, known_line = places.get(tag, (-1, -1))
            lines_by_series[number].append((line, known_line))
        if -1 in lines_by_series:
            changed.append(block)
            continue
        repeats = np.ones(len(block.times_ms), np.bool_)
        for number, pairs in lines_by_series.items():
            series, (lines, known_lines) = known[number], np.transpose(pairs)
            nearest = np.minimum(series.times_ms.searchsorted(block.times_ms), len(series.times_ms) - 1)
            ours, theirs = block.values[lines], series.values[known_lines].take(nearest, axis=1)
            repeats &= (series.times_ms[nearest] == block.times_ms) & (series.feeds[nearest] == block.feed)
            repeats &= ((ours == theirs) | (np.isnan(ours) & np.isnan(theirs))).all(axis=0)
        if not repeats.all():
            changed.append(block.at(~repeats))
    return Samples(tuple(changed), new.info)


def _overlaid(blocks: Sequence[Block], tags: tuple[str, ...]) -> Series:
    times_ms = sorted_union([block.times_ms for block in blocks])
    if len(blocks) == 1:
        return Series(times_ms, tags, _rounded(blocks[0], tags), np.full(len(times_ms), blocks[0].feed))
    values, feeds = np.empty((len(tags), len(times_ms)), PRECISION), np.empty(len(times_ms), np.int64)
    for block in blocks:
        columns = times_ms.searchsorted(block.times_ms)
        is_unbroken = columns[-1] - columns[0] == len(columns) - 1
        place = slice(columns[0], columns[-1] + 1) if is_unbroken else columns
        values[:, place], feeds[place] = _rounded(block, tags), block.feed
    return Series(times_ms, tags, values, feeds)


def _rounded(block: Block, tags: tuple[str, ...]) -> Floats:
    values = block.values
    if block.tags != tags:
        lines = {tag: line for line, tag in enumerate(block.tags)}
        values = values[[lines[tag] for tag in tags]]
    if values.dtype == PRECISION:
        return values
    with np.errstate(over="ignore"):
        rounded = values.astype(PRECISION)
    rounded[np.isinf(rounded)] = np.nan
    return rounded


def _stacked(blocks: Sequence[Block]) -> Block:
    if len(blocks) == 1:
        return blocks[0]
    tags = tuple(tag for block in blocks for tag in block.tags)
    return Block(blocks[0].times_ms, tags, np.concatenate([block.values for block in blocks]), blocks[0].feed)
