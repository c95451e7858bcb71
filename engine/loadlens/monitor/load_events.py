"""Load events: sustained departures from the healthy envelope, with the energy that they cost."""

from dataclasses import dataclass, field

import numpy as np

from loadlens.base.arrays import Floats
from loadlens.base.clock import HOUR_MS, MINUTE_MS, SECOND_MS
from loadlens.monitor.spells import SpellRule, Step
from loadlens.monitor.tracking import Tracking

LOAD_EVENT_RULE = SpellRule(open_after_ms=90 * SECOND_MS, close_after_ms=2 * MINUTE_MS, join_within_ms=5 * MINUTE_MS)


@dataclass(slots=True)
class Cost:
    lost_mwh: float = 0.0
    excess_mwh: float = 0.0
    peak_deviation_mw: float = 0.0

    def __add__(self, other: "Cost") -> "Cost":
        peak_mw = max(self.peak_deviation_mw, other.peak_deviation_mw, key=abs)
        return Cost(self.lost_mwh + other.lost_mwh, self.excess_mwh + other.excess_mwh, peak_mw)


@dataclass
class CostLedger:
    """Adds up every row from an event's start to its end, lulls included."""

    event: Cost = field(default_factory=Cost)
    since_event: Cost = field(default_factory=Cost)
    since_stirring: Cost = field(default_factory=Cost)

    def enter(self, step: Step, row: Cost) -> None:
        self.since_event += row
        self.since_stirring = row if step is Step.STIRRED else self.since_stirring + row
        if step is Step.OPENED:
            self.event, self.since_event = self.since_stirring, Cost()
        elif step in (Step.GREW, Step.REOPENED):
            self.event, self.since_event = self.event + self.since_event, Cost()


def row_costs(tracking: Tracking, durations_ms: Floats) -> Floats:
    """The fields of `Cost` for each row, shape (rows, 3)."""
    excess_mwh = (tracking.output_mw - tracking.demand_mw) * durations_ms / HOUR_MS
    deviation_mw = tracking.output_mw - tracking.command_mw
    costs = np.array([np.maximum(-excess_mwh, 0), np.maximum(excess_mwh, 0), deviation_mw]).T
    return np.where(np.isnan(costs), 0, costs)
