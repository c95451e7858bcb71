"""Samples in a Parquet file: an ordinary table of `tag`, `time` and `value`, one tag after another.

A column for each tag would make the footer of a wide site slower to parse than a few tags are to read. Here the
header says where each block lies, so a reader fetches a block's times once, and only the row groups it needs.
"""

from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import DTypeLike, NDArray

from loadlens.base.arrow import from_coded_texts, from_numbers, to_numbers
from loadlens.base.clock import SECOND_MS
from loadlens.historian.samples import Block, Samples, distinct
from loadlens.historian.strays import FEWEST_STAMPS
from loadlens.store.parquet_file import reading_parquet, write_parquet

ROW_GROUP_SAMPLES = 1 << 16
TIME_FIELD = pa.field("time", pa.timestamp("ms", "UTC"), nullable=False)
_SCHEMA = pa.schema(
    [
        pa.field("tag", pa.dictionary(pa.int32(), pa.string()), nullable=False),
        TIME_FIELD,
        pa.field("value", pa.float32(), nullable=False),
    ]
)
_PULSE_TAG = ""
"""Has an empty sample in each second in which any tag reported, so that one tag's gaps can be told from the site's."""


@dataclass(frozen=True)
class Extent:
    first_ms: int
    last_stamps_ms: tuple[int, ...]
    """Enough to tell whether the last is a stray."""


def write_samples(samples: Samples, path: Path) -> None:
    """The samples must be `merged`, and not empty."""
    blocks, stamps_ms = list(samples.blocks), samples.stamps_ms()
    extent = Extent(int(stamps_ms[0]), tuple(stamps_ms[-FEWEST_STAMPS:].tolist()))
    if len(blocks[0].times_ms) < len(stamps_ms):
        pulse_ms = distinct(np.minimum(-(-stamps_ms // SECOND_MS) * SECOND_MS, stamps_ms[-1]))
        blocks.insert(0, Block(pulse_ms, (_PULSE_TAG,), np.full((1, len(pulse_ms)), np.nan, np.float32)))
    groups = list(_row_groups(blocks))
    header = {
        **vars(extent),
        "blocks": [(block.tags, len(block.times_ms), block.feed) for block in blocks],
        "row_groups": [sum(piece.values.size for piece in group) for group in groups],
    }
    write_parquet(path, _SCHEMA, map(_table, groups), header)


def read_extent(path: Path) -> Extent:
    with reading_parquet(path) as (_, header):
        return Extent(header["first_ms"], tuple(header["last_stamps_ms"]))


def read_tags(path: Path) -> list[tuple[str, int]]:
    """Each with its feed."""
    with reading_parquet(path) as (_, header):
        return [(tag, feed) for tags, _, feed in header["blocks"] for tag in tags if tag != _PULSE_TAG]


def read_samples(path: Path, wanted: Collection[str] | None = None) -> Samples:
    """All tags, or those wanted. The first block's times always tell in which seconds any tag reported."""
    with reading_parquet(path) as (file, header):
        chosen, start = [], 0
        for tags, length, feed in header["blocks"]:
            lines = [line for line, tag in enumerate(tags) if tag != _PULSE_TAG and (wanted is None or tag in wanted)]
            if lines or start == 0:
                starts = [start + line * length for line in lines]
                chosen.append(_Choice(tuple(tags[line] for line in lines), feed, length, start, starts))
            start += len(tags) * length
        group_starts = [0, *accumulate(header["row_groups"])]
        times = _Column(file, "time", np.int64, group_starts, [each.times_start for each in chosen])
        values = _Column(file, "value", np.float32, group_starts, [at for each in chosen for at in each.starts])
        blocks = (
            Block(times.table([times_start], length)[0], tags, values.table(starts, length), feed)
            for tags, feed, length, times_start, starts in chosen
        )
        return Samples(tuple(blocks))


class _Choice(NamedTuple):
    """What is wanted of a block, and where in the file's columns it lies."""

    tags: tuple[str, ...]
    feed: int
    length: int
    times_start: int
    starts: list[int]


class _Column:
    """The row groups in which some stretches of a column start, decoded in one go. No stretch crosses two."""

    def __init__(
        self, file: pq.ParquetFile, name: str, dtype: DTypeLike, group_starts: Sequence[int], starts: Sequence[int]
    ) -> None:
        group_of = {start: bisect_right(group_starts, start) - 1 for start in starts}
        groups = sorted(set(group_of.values()))
        self._decoded = to_numbers(file.read_row_groups(groups, [name], use_threads=False).column(0), dtype)
        sizes = (group_starts[group + 1] - group_starts[group] for group in groups)
        placed = dict(zip(groups, accumulate(sizes, initial=0), strict=False))
        self._places = {start: placed[group] + start - group_starts[group] for start, group in group_of.items()}

    def table(self, starts: Sequence[int], length: int) -> NDArray[Any]:
        places = [self._places[start] for start in starts]
        if len(self._decoded) == len(places) * length:
            return self._decoded.reshape(len(places), length)
        stretches = [self._decoded[place : place + length] for place in places]
        return np.array(stretches, self._decoded.dtype).reshape(len(places), length)


def _row_groups(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    group: list[Block] = []
    room = ROW_GROUP_SAMPLES
    for block in blocks:
        line = 0
        while line < len(block.tags):
            lines = slice(line, line + -(-room // len(block.times_ms)))
            group.append(Block(block.times_ms, block.tags[lines], block.values[lines]))
            line, room = lines.stop, room - group[-1].values.size
            if room <= 0:
                yield group
                group, room = [], ROW_GROUP_SAMPLES
    if group:
        yield group


def _table(pieces: Sequence[Block]) -> pa.Table:
    tags = [tag for piece in pieces for tag in piece.tags]
    lengths = [len(piece.times_ms) for piece in pieces for _ in piece.tags]
    times_ms = np.concatenate([np.tile(piece.times_ms, len(piece.tags)) for piece in pieces])
    columns = [
        from_coded_texts(tags, np.repeat(np.arange(len(tags), dtype=np.int32), lengths)),
        from_numbers(times_ms, TIME_FIELD.type),
        from_numbers(np.concatenate([piece.values.ravel() for piece in pieces])),
    ]
    return pa.Table.from_arrays(columns, schema=_SCHEMA)
