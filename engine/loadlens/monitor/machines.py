"""Which machines should be running, so that a stopped mill is not taken for a faulty one, nor a trip for a stop."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.base.clock import HOUR_MS
from loadlens.historian.rows import Rows
from loadlens.monitor.results import SensorState
from loadlens.monitor.soft_sensors.bank import Predictions
from loadlens.monitor.soft_sensors.states import STARTING_MS
from loadlens.monitor.trailing import NEVER_ROWS, rows_since

TRIP_REMEMBERED_MS = HOUR_MS
# A row's mean blurs a trip, so the feed before it is read this many rows back.
_FEED_ROWS_BACK = 2


@dataclass(frozen=True)
class Machine:
    """The equipment that one soft sensor watches."""

    name: str
    target: str
    columns: Ints
    """Its own tags, among those with expected values."""
    mill: str = ""
    """Its letter in the site's roles, if it has one."""
    feed: str = ""
    loaded_feed: float = 0.0
    """A mill is emptied before a planned stop. One that stops with more feed than this has tripped."""


@dataclass
class DutyState:
    recent_feeds: Floats
    rows_off: Floats
    rows_since_trip: Floats
    rows_to_settle: Floats = field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True)
class Duty:
    """Shape (rows, machines) each."""

    in_service: Bools
    """Running, or lately tripped and so still meant to be."""
    settled: Bools
    """In service and past its start, so that its tags can be judged."""


def new_duty_state(machines: Sequence[Machine]) -> DutyState:
    never = np.full(len(machines), NEVER_ROWS)
    return DutyState(np.zeros((_FEED_ROWS_BACK, len(machines))), never, never.copy())


def duty_of(
    machines: Sequence[Machine], state: DutyState, rows: Rows, predictions: Predictions | None, period_ms: int
) -> Duty:
    """The machines are those of the soft sensors, in the same order."""
    if not (machines and predictions):
        return Duty(*np.empty((2, len(rows), 0), bool))
    off = predictions.are(SensorState.OFF)
    rows_off = rows_since(~off, state.rows_off)
    feeds = np.concatenate([state.recent_feeds, rows.matrix([machine.feed for machine in machines])])
    loaded_feeds = [machine.loaded_feed for machine in machines]
    tripped = (rows_off == 1) & (feeds[:-_FEED_ROWS_BACK] > loaded_feeds)
    since_trip = rows_since(tripped, state.rows_since_trip)
    state.recent_feeds, state.rows_off, state.rows_since_trip = feeds[-_FEED_ROWS_BACK:], rows_off[-1], since_trip[-1]

    in_service = ~off | (since_trip < np.minimum(rows_off, TRIP_REMEMBERED_MS / period_ms))
    if not len(state.rows_to_settle):
        # A mill that is lightly fed when the data begins is being started or emptied, from a state that nobody saw.
        state.rows_to_settle = np.where(feeds[_FEED_ROWS_BACK] < loaded_feeds, STARTING_MS / period_ms, 0)
    is_starting = predictions.are(SensorState.STARTING) | (np.arange(len(rows))[:, None] < state.rows_to_settle)
    state.rows_to_settle = state.rows_to_settle - len(rows)
    return Duty(in_service, in_service & ~is_starting)
