"""Each tag's expected value, and its departure from it."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.base.clock import HOUR_MS
from loadlens.historian.rows import Rows
from loadlens.methods.shapes import check_shapes
from loadlens.monitor.drivers import LAG_SPANS, Derived, Regression, working_table
from loadlens.monitor.machines import DutyState, Machine, duty_of, new_duty_state
from loadlens.monitor.peers import Peers
from loadlens.monitor.sensor_checks import SensorChecks, SensorChecksState, SensorFault
from loadlens.monitor.soft_sensors.bank import Predictions
from loadlens.monitor.tracking import Tracking
from loadlens.monitor.trailing import NEVER_ROWS, TrailingMeans, last_known, rows_since

WARMING_MS = HOUR_MS
"""How long a unit takes to settle once it is back at load."""
_TRUSTED_PEER = 4.0
_GUESS_ERROR_SHARE = 0.25
_GUESSWORK_WIDENING = 1.02
_TELLING_WEIGHT = 25
_UNSEEN_STARTS_ROWS = 2 * max(LAG_SPANS)


@dataclass
class ExpectedState:
    checks: SensorChecksState
    duty: DutyState
    conditions: Floats
    """Their last known values. The weather changes slowly."""
    swing: TrailingMeans
    lags: tuple[TrailingMeans, ...]
    rows_since_down: Floats = field(default_factory=lambda: np.full(1, NEVER_ROWS))


@dataclass(frozen=True)
class Readings:
    actual: Floats
    table: Floats
    """The values that can be trusted, followed by the other drivers at a site with a load."""
    judged: Bools
    faults: Ints


@dataclass(frozen=True)
class Departures:
    """Shape (rows, tags) each. A departure is in units of healthy scatter, and NaN where the tag is not judged."""

    actual: Floats
    expected: Floats
    at_load: Floats
    """From what the load, the weather and its own mill's feed imply; from its healthy mean at a site with no load."""
    against_peers: Floats | None
    """From what all the other tags imply."""
    shown: Floats
    """From `expected`: at load, or against its peers at a site with no load."""
    faults: Ints
    """`SensorFault` codes."""
    implied: Floats
    """For a failed tag that drives others, what they show it to be. NaN elsewhere, or if they show too little."""
    is_guesswork: Bools
    """Whether the expected value leans on a driver that had to be guessed."""


@dataclass(frozen=True)
class ExpectedValues:
    tags: tuple[str, ...]
    is_condition: Bools
    """Given to the unit, like the weather, and so never judged."""
    is_switch: Bools
    """Evidence for a cause, but no trouble by itself."""
    machines: tuple[Machine, ...]
    checks: SensorChecks
    centre: Floats
    regressions: tuple[Regression, ...]
    """In order: one's targets may drive the next."""
    scatter: Floats
    peers: Peers | None
    output: int | None = None
    """Its place in `tags`."""
    lowest_known_mw: float = 0.0
    """Nothing is expected of a unit that is taken lower, as it is to start up or shut down."""

    def __post_init__(self) -> None:
        check_shapes(self, is_condition="t", is_switch="t", centre="t", scatter="t")
        count = len(self.tags)
        widths = {len(self.centre), len(self.checks.jump), len(self.peers.precision) if self.peers else count}
        judged = [*(machine.columns for machine in self.machines), *(fit.targets for fit in self.regressions)]
        judged += [] if self.output is None else [np.array([self.output])]
        table_width = count + len(Derived) + len(self.machines)
        if (
            widths != {count}
            or not all(_are_columns(columns, count) for columns in judged)
            or not all(_are_columns(fit.drivers.columns, table_width) for fit in self.regressions)
        ):
            raise ValueError("the expected values do not match their tags")

    def new_state(self) -> ExpectedState:
        lags = tuple(TrailingMeans() for _ in self.regressions)
        conditions = np.full(np.count_nonzero(self.is_condition), np.nan)
        return ExpectedState(self.checks.new_state(), new_duty_state(self.machines), conditions, TrailingMeans(), lags)

    def readings(
        self,
        state: ExpectedState,
        rows: Rows,
        tracking: Tracking | None,
        predictions: Predictions | None,
        period_ms: int,
    ) -> Readings:
        """Gap-free rows, made ready for the regressions."""
        actual = rows.matrix(self.tags)
        faults = self.checks.faults(state.checks, actual)
        duty = duty_of(self.machines, state.duty, rows, predictions, period_ms)
        is_sound = faults == SensorFault.NONE.value
        trusted = np.where(is_sound, actual, np.nan)
        trusted[:, self._weather] = conditions = last_known(trusted.take(self._weather, axis=1), state.conditions)
        state.conditions = conditions[-1]
        is_working = np.concatenate([duty.settled, np.ones((len(rows), 1), bool)], axis=1)
        if tracking:
            is_believed = True if self.output is None else is_sound[:, self.output]
            output_mw = np.where(is_believed, tracking.output_mw, np.nan)
            is_down = (tracking.offline & is_believed) | (np.fmax(tracking.demand_mw, output_mw) < self.lowest_known_mw)
            since_down = rows_since(is_down[:, None], state.rows_since_down)
            state.rows_since_down = since_down[-1]
            is_working &= since_down > WARMING_MS / period_ms
            trusted = working_table(trusted, tracking, output_mw, duty, state.swing)
        is_watched = is_working.take(self.owners, axis=1)
        return Readings(actual, trusted, is_sound & is_watched & ~self.is_condition, faults * is_watched)

    def departures(self, state: ExpectedState, readings: Readings) -> Departures:
        expected, scatter, implied = self._at_load(state, readings)
        is_guesswork = scatter > _GUESSWORK_WIDENING * self.scatter
        at_load = shown = np.where(readings.judged, (readings.actual - expected) / scatter, np.nan)
        against_peers = self.peers.conflicts(at_load) if self.peers else None
        if self.peers and not self.regressions:
            # A tag that is far outside its own range is at fault, and would pass its fault on to what is shown.
            by_peers, scatter = self.peers.implied(np.where(np.abs(at_load) < _TRUSTED_PEER, at_load, np.nan))
            expected, shown = expected + by_peers * self.scatter, (at_load - by_peers) / scatter
        expected[~readings.judged & (readings.faults == SensorFault.NONE.value)] = np.nan
        return Departures(
            readings.actual, expected, at_load, against_peers, shown, readings.faults, implied, is_guesswork
        )

    def _at_load(self, state: ExpectedState, readings: Readings) -> tuple[Floats, Floats, Floats]:
        """Each tag's expected value and scatter, and `Departures.implied`."""
        expected, scatter, implied = np.empty((3, *readings.actual.shape))
        expected[:], scatter[:], implied[:] = self.centre, self.scatter, np.nan
        is_guessed = np.isnan(readings.table)
        is_guessed[:, self._weather] |= self.checks.is_unusual(readings.table, self._weather)  # its effect is unknown
        for regression, lags in zip(self.regressions, state.lags, strict=True):
            terms = regression.drivers.terms(lags, readings.table)
            regression.fill(terms, readings.table, expected)
            guessed = is_guessed.take(regression.drivers.columns, axis=1)
            for driver in np.flatnonzero(guessed.any(axis=0)).tolist():
                # Take the driver to be whatever its targets imply, and be less sure of those that lean on it.
                (rows,) = guessed[:, driver].nonzero()
                targets, slopes = regression.slopes(terms[rows, driver], driver)
                cells = rows[:, None], targets
                misses = np.where(readings.judged[cells], readings.actual[cells] - expected[cells], np.nan)
                shift, weight = _implied_shift(slopes / scatter[cells], misses / scatter[cells])
                expected[cells] += slopes * shift
                scatter[cells] = np.hypot(scatter[cells], _GUESS_ERROR_SHARE * slopes * np.hypot(1, shift))
                if (column := regression.drivers.columns[driver]) < len(self.tags):
                    told = np.isnan(implied[rows, column]) & (weight[:, 0] > _TELLING_WEIGHT)
                    scaled = terms[rows[told], driver] + shift[told, 0]
                    implied[rows[told], column] = regression.drivers.unscaled(scaled, driver)
        if state.swing.rows_seen - len(expected) < _UNSEEN_STARTS_ROWS and self.regressions:
            self._allow_for_unseen_starts(state.swing, readings, expected)
        return expected, scatter, implied

    def _allow_for_unseen_starts(self, seen: TrailingMeans, readings: Readings, expected: Floats) -> None:
        """A machine may have started just before the data did, so it can be anywhere from cold to fully warm."""
        shares = seen.unseen_shares(len(expected), LAG_SPANS)
        shares[max(_UNSEEN_STARTS_ROWS - seen.rows_seen + len(expected), 0) :] = 0
        if_cold, misses = -shares @ self._warming, np.where(readings.judged, readings.actual - expected, 0)
        expected += np.minimum(np.maximum(misses, np.minimum(if_cold, 0)), np.maximum(if_cold, 0))

    @cached_property
    def _warming(self) -> Floats:
        """How each tag depends on how long its machine has run, shape (`LAG_SPANS`, tags)."""
        warming = np.zeros((len(LAG_SPANS), len(self.tags)))
        for regression in self.regressions:
            warming[:, regression.targets] = regression.lagged_weights(len(self.tags) + len(Derived))
        return warming

    @cached_property
    def owners(self) -> Ints:
        """Each tag's place in `machines`, or the place after the last for the rest of the plant."""
        owners = np.full(len(self.tags), len(self.machines))
        for number, machine in enumerate(self.machines):
            owners[machine.columns] = number
        return owners

    @cached_property
    def _weather(self) -> Ints:
        return np.flatnonzero(self.is_condition)


def _implied_shift(slopes: Floats, departures: Floats) -> tuple[Floats, Floats]:
    """Least squares and its weight, for each row. The 1 expects a driver to be about one spread from its guess."""
    weight = np.where(np.isnan(departures), 0, slopes**2).sum(axis=1, keepdims=True) + 1
    return np.nansum(slopes * departures, axis=1, keepdims=True) / weight, weight


def _are_columns(columns: Ints, count: int) -> bool:
    return columns.ndim == 1 and bool(((columns >= 0) & (columns < count)).all())
