"""How far the unit is from what a healthy one would do with its command."""

from dataclasses import dataclass, field
from math import inf

import numpy as np

from loadlens.base.arrays import Bools, Floats
from loadlens.base.clock import HOUR_MS, MINUTE_MS
from loadlens.historian.rows import Rows
from loadlens.plant.site import LoadSettings, Site
from loadlens.plant.units import convert

RESPONSE_LAG_MS = MINUTE_MS
FREQUENCY_BIAS_ROLE = "unit.frequency_bias"
ON_AGC_ROLE = "unit.on_agc"
_POSSIBLE_SHARES = (-0.2, 2.0)
_NO_COMMAND_BELOW_SHARE = 0.01
RUNNING_ABOVE_SHARE = 0.1
_LARGEST_BIAS_SHARE = 0.5
_OUTAGE_AFTER_MS = HOUR_MS


@dataclass
class TrackingState:
    demand_mw: float = np.nan
    recent_bounds_mw: Floats = field(default_factory=lambda: np.empty((2, 0)))
    offline_ms: float = inf
    """How long the unit has been offline since it last ran. One that is offline from the first row is in an outage."""
    in_outage: bool = False


@dataclass(frozen=True)
class Tracking:
    command_mw: Floats
    output_mw: Floats
    demand_mw: Floats
    low_mw: Floats
    high_mw: Floats
    """With `low_mw`, the envelope within which a healthy unit ramps and lags."""
    off_agc: Bools
    offline: Bools

    @property
    def outside_mw(self) -> Floats:
        """The distance from the envelope: zero inside it or off AGC, NaN without data."""
        distance = np.abs(self.output_mw - np.minimum(np.maximum(self.output_mw, self.low_mw), self.high_mw))
        return np.where(self.off_agc, 0.0, distance)


def tracked_tags(site: Site) -> tuple[str, ...]:
    return tuple(filter(None, _tags(site, site.load))) if site.load else ()


def track(site: Site, load: LoadSettings, state: TrackingState, rows: Rows, durations_ms: Floats) -> Tracking:
    """Follow rows that have no gap between them or since `state`, which is advanced."""
    tags = _tags(site, load)
    *powers, on_agc = rows.matrix(tags).T
    command, output, bias = (
        convert(power, site.units.get(tag, ""), "MW") for tag, power in zip(tags, powers, strict=False)
    )
    command, output = (np.where(_is_possible(power / load.rated_mw), power, np.nan) for power in (command, output))
    offline = output < RUNNING_ABOVE_SHARE * load.rated_mw
    # Some plants write a command of zero while the unit runs on without one.
    has_no_command = (command < _NO_COMMAND_BELOW_SHARE * load.rated_mw) & (
        output > RUNNING_ABOVE_SHARE * load.rated_mw
    )
    off_agc = (on_agc < 0.5) | has_no_command
    if state.offline_ms or state.in_outage or np.count_nonzero(offline):
        shortfalls = np.where(on_agc > 0.5, 0, command - output) / load.tolerance_mw
        off_agc |= _in_outage(offline, shortfalls, durations_ms, state)
    steps_mw = load.rated_mw * load.ramp_pct_per_min / 100 * durations_ms / MINUTE_MS
    ramped = _ramp_limited(command, output, off_agc, steps_mw, state)
    demand = ramped + np.where(np.abs(bias) < _LARGEST_BIAS_SHARE * load.rated_mw, bias, 0)

    low, high = _envelope(np.array([np.where(off_agc, ramped, command), ramped, demand]), site.time.period_ms, state)
    return Tracking(command, output, demand, low, high, off_agc, offline)


def _in_outage(offline: Bools, shortfalls: Floats, durations_ms: Floats, state: TrackingState) -> Bools:
    """From an hour after a trip until the unit is back on AGC or at its command, which may have stood for weeks.

    A shortfall of 1 is the site's tolerance.
    """
    outage = []
    for is_offline, shortfall, duration_ms in zip(
        *(a.tolist() for a in (offline, shortfalls, durations_ms)), strict=True
    ):
        if is_offline:
            state.offline_ms += duration_ms
            state.in_outage |= state.offline_ms > _OUTAGE_AFTER_MS
        elif shortfall == shortfall:
            state.offline_ms = 0
            state.in_outage &= shortfall > 1
        outage.append(state.in_outage)
    return np.array(outage)


def _envelope(healthy_outputs: Floats, period_ms: int, state: TrackingState) -> tuple[Floats, Floats]:
    """The least and the most that any of the healthy outputs has been within the response lag."""
    bounds = np.array([-healthy_outputs.min(axis=0), healthy_outputs.max(axis=0)])
    lag_rows = -(-RESPONSE_LAG_MS // period_ms)
    earlier = state.recent_bounds_mw if state.recent_bounds_mw.size else np.full((2, lag_rows), np.nan)
    recent = np.concatenate([earlier[:, -lag_rows:], bounds], axis=1)
    state.recent_bounds_mw = recent[:, -lag_rows:]
    windows = recent.take(np.arange(lag_rows + 1)[:, None] + np.arange(bounds.shape[1]), axis=1, mode="clip")
    below, above = np.maximum(bounds, np.fmax.reduce(windows, axis=1))
    return -below, above


def _tags(site: Site, load: LoadSettings) -> tuple[str, ...]:
    return load.command, load.actual, site.roles.get(FREQUENCY_BIAS_ROLE, ""), site.roles.get(ON_AGC_ROLE, "")


def _is_possible(share_of_rating: Floats) -> Bools:
    """Not a failed transmitter's number, such as -32768."""
    return (share_of_rating > _POSSIBLE_SHARES[0]) & (share_of_rating < _POSSIBLE_SHARES[1])


def _ramp_limited(command: Floats, output: Floats, off_agc: Bools, steps_mw: Floats, state: TrackingState) -> Floats:
    demand, ramped = state.demand_mw, []
    for wanted, actual, off, step in zip(*(a.tolist() for a in (command, output, off_agc, steps_mw)), strict=True):
        # With no earlier demand to go by, a healthy unit would ramp from where this one stands.
        if off or demand != demand:
            demand = actual if actual == actual else wanted
        elif wanted == wanted:
            demand += max(-step, min(step, wanted - demand))
        ramped.append(demand)
    state.demand_mw = demand
    return np.array(ramped)
