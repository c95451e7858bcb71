"""How far a tag's history can be trusted: its gaps, and its frozen and out-of-range spells."""

from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Floats, Ints
from loadlens.base.clock import MINUTE_MS
from loadlens.base.span import Span
from loadlens.plant.roles import Role
from loadlens.plant.site import TimeSettings
from loadlens.plant.suggestion.clues import clues, family_of
from loadlens.plant.units import conversion

SHORTEST_FREEZE_MS = 30 * MINUTE_MS
_FEWEST_FROZEN_ROWS = 10
_USUAL_RUNS_IN_A_FREEZE = 30
_SPACINGS_IN_A_GAP = 3
_SPREADS_TO_BE_WILD = 10


@dataclass(frozen=True, eq=False)
class Spells:
    starts_ms: Ints
    ends_ms: Ints

    def __len__(self) -> int:
        return len(self.starts_ms)

    @property
    def total_ms(self) -> int:
        return int((self.ends_ms - self.starts_ms).sum())

    def longest(self, most: int) -> list[Span]:
        order = np.argsort(self.starts_ms - self.ends_ms, kind="stable")[:most]
        return [Span(int(self.starts_ms[at]), int(self.ends_ms[at])) for at in order]


@dataclass(frozen=True, eq=False)
class TagQuality:
    coverage: float
    """The share of the span's rows in which the tag has a good value."""
    gaps: Spells
    frozen: Spells
    out_of_range: Spells
    is_constant: bool


def tag_quality(
    times_ms: Ints, values: Floats, span: Span, time: TimeSettings, role: Role | None = None, unit: str = ""
) -> TagQuality:
    """Judge one tag's rows, all of which lie in `span`."""
    is_good = np.isfinite(values)
    times_ms, values = times_ms[is_good], values[is_good]
    rows_in_span = (span.end_ms - 1) // time.period_ms - (span.start_ms - 1) // time.period_ms
    gaps = _gaps(times_ms, span, time)
    if len(values) < 2:
        nothing = Spells(times_ms[:0], times_ms[:0])
        return TagQuality(len(values) / max(rows_in_span, 1), gaps, nothing, nothing, is_constant=False)
    lowest, highest = _role_limits(role, unit) or _own_limits(values)
    edges = np.flatnonzero(np.diff((values < lowest) | (values > highest), prepend=False, append=False))
    return TagQuality(
        coverage=min(len(values) / max(rows_in_span, 1), 1.0),
        gaps=gaps,
        frozen=_frozen(times_ms, values, time.period_ms),
        out_of_range=Spells(times_ms[edges[::2]] - time.period_ms, times_ms[edges[1::2] - 1]),
        is_constant=bool(values.min() == values.max()),
    )


def _gaps(times_ms: Ints, span: Span, time: TimeSettings) -> Spells:
    edges_ms = np.concatenate([[span.start_ms], times_ms, [span.end_ms]])
    spacings_ms = np.diff(edges_ms)
    # A tag that is read once a shift has no gap between its readings.
    usual_ms = np.median(spacings_ms[1:-1]) if len(times_ms) > _SPACINGS_IN_A_GAP else 0
    before = np.flatnonzero(spacings_ms > max(time.gap_ms, _SPACINGS_IN_A_GAP * usual_ms))
    return Spells(edges_ms[before], edges_ms[before + 1])


def _frozen(times_ms: Ints, values: Floats, period_ms: int) -> Spells:
    """Resting at zero or at either end of its range is a stopped machine or a shut valve, not a frozen transmitter."""
    starts = np.flatnonzero(np.diff(values, prepend=np.nan) != 0)
    lengths, held = np.diff(starts, append=len(values)), values[starts]
    is_mid_range = (held != 0) & (held > held.min()) & (held < held.max())
    starts, lengths = starts[is_mid_range], lengths[is_mid_range]
    # A set point or a coarse transmitter holds still all the time, so its freeze must be longer still.
    usual_rows = np.percentile(lengths, 90) if len(lengths) else 0
    is_frozen = lengths >= max(
        SHORTEST_FREEZE_MS / period_ms, _FEWEST_FROZEN_ROWS, _USUAL_RUNS_IN_A_FREEZE * usual_rows
    )
    return Spells(times_ms[starts[is_frozen]], times_ms[(starts + lengths - 1)[is_frozen]])


def _role_limits(role: Role | None, unit: str) -> tuple[float, float] | None:
    """What the role could read, from stopped to well past its running range, in the tag's unit."""
    running = clues()[family_of(role.name)].running if role else None
    to_role_unit = conversion(unit, role.unit) if role else None
    if running is None or to_role_unit is None:
        return None
    width = running[1] - running[0]
    low, high = min(running[0], 0) - width / 2, running[1] + width / 2
    return (low - to_role_unit.offset) / to_role_unit.scale, (high - to_role_unit.offset) / to_role_unit.scale


def _own_limits(values: Floats) -> tuple[float, float]:
    """Far beyond the tag's usual values, and beyond zero and twice their size, as a trip or an upset would not be."""
    low, high = np.percentile(values, [2, 98]).tolist()
    reach = max(_SPREADS_TO_BE_WILD * (high - low), 2 * abs(low), 2 * abs(high)) if high > low else np.inf
    return low - reach, high + reach
