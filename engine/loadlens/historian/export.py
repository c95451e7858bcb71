"""What reading gives: the samples, and an account of what was read and what was dropped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from loadlens.base.arrays import Floats, Ints
from loadlens.historian.samples import Samples, TagInfo

if TYPE_CHECKING:
    import pandas as pd

MOST_REASONS_TOLD = 8
MOST_NOTES_TOLD = 12


@dataclass(frozen=True)
class Report:
    files: tuple[str, ...] = ()
    good_samples: int = 0
    dropped: Counter[str] = field(default_factory=Counter)
    """How many samples were left out for each reason."""
    notes: tuple[str, ...] = ()
    """Choices made and things passed over, as sentences."""

    def __add__(self, later: Report) -> Report:
        return join_reports([self, later])

    @property
    def source(self) -> str:
        return self.files[0] if len(self.files) == 1 else f"{len(self.files):,} files"

    def sentences(self) -> list[str]:
        told = [f"Read {self.good_samples:,} good samples from {self.source}."]
        if self.dropped:
            commonest = self.dropped.most_common(MOST_REASONS_TOLD)
            reasons = [f"{reason} ({count:,})" for reason, count in commonest]
            if others := self.dropped.total() - sum(count for _, count in commonest):
                reasons.append(f"others ({others:,})")
            told.append(f"Left out: {', '.join(reasons)}.")
        more = (
            [f"There are {len(self.notes) - MOST_NOTES_TOLD:,} more notes."]
            if len(self.notes) > MOST_NOTES_TOLD
            else []
        )
        return [*told, *self.notes[:MOST_NOTES_TOLD], *more]


@dataclass(frozen=True)
class Export:
    samples: Samples = field(default_factory=Samples)
    report: Report = field(default_factory=Report)

    def aligned(self, tags: Sequence[str]) -> tuple[Ints, Floats]:
        """Every time, and these tags' values, shape (tags, times). NaN where a tag has no good sample."""
        samples, lines = self.samples.only(tags), {tag: line for line, tag in enumerate(tags)}
        times_ms = samples.stamps_ms()
        values = np.full((len(tags), len(times_ms)), np.nan)
        for block in samples.blocks:
            own_lines, columns = [lines[tag] for tag in block.tags], times_ms.searchsorted(block.times_ms)
            if columns[-1] - columns[0] == len(columns) - 1:
                values[own_lines, columns[0] : columns[-1] + 1] = block.values
            else:
                values[np.array(own_lines, np.intp)[:, None], columns] = block.values
        return times_ms, values

    def to_frame(self) -> pd.DataFrame:
        """A column for each tag and a row for each time, in UTC."""
        import pandas as pd

        tags = self.samples.tags
        times_ms, values = self.aligned(tags)
        index = pd.DatetimeIndex(times_ms.astype("datetime64[ms]"), tz="UTC", name="time")
        return pd.DataFrame(values.T, index, list(tags), copy=False)


def join_reports(parts: Sequence[Report]) -> Report:
    dropped: Counter[str] = Counter()
    for part in parts:
        dropped.update(part.dropped)
    return Report(
        tuple(dict.fromkeys(name for part in parts for name in part.files)),
        sum(part.good_samples for part in parts),
        dropped,
        tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )


def join_exports(parts: Iterable[Export]) -> Export:
    """One export from many. Where they overlap, the later wins."""
    parts = list(parts)
    blocks = tuple(block for part in parts for block in part.samples.blocks)
    info: dict[str, TagInfo] = {}
    for part in parts:
        info.update(part.samples.info)
    return Export(Samples(blocks, info), join_reports([part.report for part in parts]))
