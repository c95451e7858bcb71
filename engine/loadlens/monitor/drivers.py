"""What each tag should read at this load: regressions on the few quantities that drive the rest of the plant."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from loadlens.base.arrays import Floats, Ints
from loadlens.methods.shapes import check_shapes, end_to_end
from loadlens.monitor.machines import Duty
from loadlens.monitor.tracking import Tracking
from loadlens.monitor.trailing import TrailingMeans

LAG_SPANS = (4, 16, 64, 200)
TERMS_PER_DRIVER = 2 + len(LAG_SPANS)
_SWING_SPAN = (24,)


class Derived(IntEnum):
    """Drivers that are not tags. In the working table they follow the tags, and each machine's duty follows them."""

    DEMAND = 0
    SWING = 1
    """How far the demand has lately moved: the boiler is fired ahead of the output."""
    LOAD_PER_MILL = 2


@dataclass(frozen=True)
class Drivers:
    """Columns of the working table, with their healthy centre, spread and range."""

    columns: Ints
    centre: Floats
    spread: Floats
    lowest: Floats
    highest: Floats

    def __post_init__(self) -> None:
        check_shapes(self, columns="d", centre="d", spread="d", lowest="d", highest="d")

    def terms(self, lags: TrailingMeans, table: Floats) -> Floats:
        """Each driver, its square and its trailing means, shape (rows, drivers x `TERMS_PER_DRIVER`)."""
        values = np.minimum(np.maximum(table.take(self.columns, axis=1), self.lowest), self.highest)
        scaled = (values - self.centre) / self.spread
        scaled[np.isnan(scaled)] = 0
        lagged = lags.of_rows_seen(scaled, LAG_SPANS).reshape(len(table), -1)
        return np.concatenate([scaled, scaled * scaled, lagged], axis=1)

    def unscaled(self, scaled: Floats, driver: int) -> Floats:
        return scaled * float(self.spread[driver]) + float(self.centre[driver])


@dataclass(frozen=True)
class Regression:
    drivers: Drivers
    targets: Ints
    weights: Floats
    intercepts: Floats

    def __post_init__(self) -> None:
        check_shapes(self, targets="t", weights="wt", intercepts="t")
        if len(self.weights) != len(self.drivers.columns) * TERMS_PER_DRIVER:
            raise ValueError("a regression's weights do not match its drivers")

    def fill(self, terms: Floats, table: Floats, expected: Floats) -> None:
        """Write the targets' expected values, and stand them in for missing ones that drive a later regression."""
        expected[:, self.targets] = predicted = terms @ self.weights + self.intercepts
        known = table.take(self.targets, axis=1)
        if np.count_nonzero(is_missing := np.isnan(known)):
            table[:, self.targets] = np.where(is_missing, predicted, known)

    def slopes(self, scaled: Floats, driver: int) -> tuple[Ints, Floats]:
        """The targets that lean on one scaled driver, and how far each would settle for a unit change in each row."""
        leaning, settled, square = self._responses[driver]
        return leaning, settled + 2 * scaled[:, None] * square

    def lagged_weights(self, first_column: int) -> Floats:
        """What each trailing mean adds to each target, summed over the drivers from this column on."""
        weights = self.weights.reshape(TERMS_PER_DRIVER, -1, len(self.targets))
        summed: Floats = weights[-len(LAG_SPANS) :, self.drivers.columns >= first_column].sum(axis=1)
        return summed

    @cached_property
    def _responses(self) -> list[tuple[Ints, Floats, Floats]]:
        responses = []
        for weights in self.weights.reshape(TERMS_PER_DRIVER, -1, len(self.targets)).swapaxes(0, 1):
            leans = weights.any(axis=0)
            linear, square, *lagged = weights[:, leans]
            responses.append((self.targets[leans], linear + sum(lagged), square))
        return responses


def join_regressions(parts: Sequence[Regression]) -> Regression:
    """One regression that does the work of several, none of whose targets drives another."""
    drivers = end_to_end([part.drivers for part in parts])
    targets = np.concatenate([part.targets for part in parts])
    weights, first_driver = np.zeros((TERMS_PER_DRIVER, len(drivers.columns), len(targets))), 0
    for part in parts:
        own = slice(first_driver, first_driver := first_driver + len(part.drivers.columns))
        weights[:, own, np.isin(targets, part.targets)] = part.weights.reshape(TERMS_PER_DRIVER, -1, len(part.targets))
    intercepts = np.concatenate([part.intercepts for part in parts])
    return Regression(drivers, targets, weights.reshape(-1, len(targets)), intercepts)


def working_table(values: Floats, tracking: Tracking, output_mw: Floats, duty: Duty, swing: TrailingMeans) -> Floats:
    """The tags, then the `Derived` drivers, then whether each machine is in service."""
    demand_mw = tracking.demand_mw
    known = ~np.isnan(demand_mw)
    sums = swing.from_rest(np.array([np.where(known, demand_mw, 0), known]).T, _SWING_SPAN)[:, 0]
    recent_demand_mw = sums[:, 0] / np.maximum(sums[:, 1], 1e-9)
    load_per_mill = np.where(np.isnan(output_mw), demand_mw, output_mw) / np.maximum(duty.in_service.sum(axis=1), 1)
    swing_mw = np.where(np.isnan(tracking.command_mw), np.nan, demand_mw - recent_demand_mw)
    derived = np.array([demand_mw, swing_mw, load_per_mill]).T
    return np.concatenate([values, derived, duty.in_service], axis=1)
