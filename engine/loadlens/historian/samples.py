"""Samples as the historian recorded them, before any time grid."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loadlens.base.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class TagInfo:
    description: str = ""
    unit: str = ""


@dataclass(frozen=True)
class Block:
    """Tags that were sampled at the same times. With no tags, it only says that the source was alive then."""

    times_ms: Ints
    """Strictly increasing."""
    tags: tuple[str, ...]
    values: Floats
    """Shape (tags, times). NaN is a sample that was reported bad or missing."""
    feed: int = 0
    """Where a sample stands until its tag moves, the number of its feed: see `feeds`. Otherwise 0."""
    listed: frozenset[int] = frozenset()
    """The `feed_number` of each tag that the feed's header names at these times, whether or not it has samples."""

    def at(self, times: slice | Bools) -> Block:
        return Block(self.times_ms[times], self.tags, self.values[:, times], self.feed, self.listed)

    def between(self, start_ms: int, end_ms: int) -> Block:
        first, last = self.times_ms.searchsorted((start_ms, end_ms))
        return self.at(slice(first, last))

    def only(self, tags: Collection[str]) -> Block:
        kept = [line for line, tag in enumerate(self.tags) if tag in tags]
        if len(kept) == len(self.tags):
            return self
        return replace(self, tags=tuple(self.tags[line] for line in kept), values=self.values[kept])


@dataclass(frozen=True)
class Samples:
    """Where two blocks give one tag at one time, the later block wins."""

    blocks: tuple[Block, ...] = ()
    info: Mapping[str, TagInfo] = field(default_factory=dict)

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(tag for block in self.blocks for tag in block.tags))

    def stamps_ms(self) -> Ints:
        """Every time at which a tag reported, in order."""
        return sorted_union([block.times_ms for block in self.blocks])

    def last_ms(self, tag: str) -> int:
        """Of the tag's last sample; 0 if it has none."""
        return max((int(block.times_ms.max(initial=0)) for block in self.blocks if tag in block.tags), default=0)

    def between(self, start_ms: int, end_ms: int) -> Samples:
        """Samples from `start_ms` up to but not including `end_ms`."""
        return self._with(block.between(start_ms, end_ms) for block in self.blocks)

    def only(self, tags: Iterable[str]) -> Samples:
        """The values of these tags alone. The others' times stay, as they decide which rows exist."""
        wanted = set(tags)
        return self._with(block.only(wanted) for block in self.blocks)

    def _with(self, blocks: Iterable[Block]) -> Samples:
        return Samples(tuple(block for block in blocks if len(block.times_ms)), self.info)


def sorted_union(sorted_parts: list[Ints]) -> Ints:
    if len(sorted_parts) == 1:
        return sorted_parts[0]
    # A stable sort merges runs that are already in order, where np.unique would hash every value.
    return distinct(np.sort(np.concatenate([np.empty(0, np.int64), *sorted_parts]), kind="stable"))


def distinct(in_order: Ints) -> Ints:
    return in_order[run_starts(in_order)]


def run_starts(in_order: NDArray[Any]) -> Ints:
    """Where each run of equal values begins."""
    is_start = np.ones(len(in_order), np.bool_)
    is_start[1:] = in_order[1:] != in_order[:-1]
    return np.flatnonzero(is_start)
