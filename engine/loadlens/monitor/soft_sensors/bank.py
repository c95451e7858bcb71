"""Running a site's soft sensors side by side, which for one row takes little longer than running one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.historian.rows import Rows
from loadlens.methods.shapes import end_to_end
from loadlens.monitor.results import SensorState
from loadlens.monitor.sensor_checks import SensorChecksState
from loadlens.monitor.soft_sensors.inputs import InputReader, InputsState, Readings, owners_of
from loadlens.monitor.soft_sensors.regression import BAND_DEVIATIONS, Estimator
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.monitor.soft_sensors.states import STATES, Counts, Signs, StateJudge

BLOCK_ROWS = 512
"""Rows are worked in blocks that stay in the processor's cache."""
_CODES = {state: code for code, state in enumerate(STATES)}
_STATE_NAMES = np.array([state.value for state in STATES], object)


@dataclass
class BankState:
    checks: SensorChecksState
    inputs: InputsState
    counts: Counts
    recent_doubts: Floats


@dataclass(frozen=True)
class Predictions:
    """The arrays have shape (rows, sensors)."""

    targets: tuple[str, ...]
    measured: Floats
    predicted: Floats
    """NaN while the machine is off or no input has a value."""
    half_bands: Floats
    codes: Ints

    def are(self, state: SensorState) -> Bools:
        are: Bools = self.codes == _CODES[state]
        return are

    def columns(self) -> dict[str, np.ndarray]:
        """As `Results` names them."""
        parts = {
            "measured": self.measured.T,
            "predicted": self.predicted.T,
            "low": (self.predicted - self.half_bands).T,
            "high": (self.predicted + self.half_bands).T,
            "state": _STATE_NAMES.take(self.codes.T),
        }
        return {
            f"{target}:{part}": values[sensor]
            for sensor, target in enumerate(self.targets)
            for part, values in parts.items()
        }


class SoftSensorBank:
    def __init__(self, sensors: Sequence[SoftSensor]) -> None:
        self._targets = tuple(sensor.target for sensor in sensors)
        self._tags = tuple(tag for sensor in sensors for tag in (sensor.target, *sensor.inputs))
        input_counts = [len(sensor.inputs) for sensor in sensors]
        self._target_columns = np.cumsum([0, *input_counts[:-1]]) + np.arange(len(sensors))
        self._input_columns = np.delete(np.arange(len(self._tags)), self._target_columns)
        witnesses = [one.inputs.index(one.rules.witness.tag) if one.rules.witness else 0 for one in sensors]
        self._witness_columns = self._target_columns + 1 + witnesses
        self._checks = end_to_end([sensor.checks for sensor in sensors])
        self._reader = InputReader([sensor.profile for sensor in sensors])
        self._estimator = Estimator([sensor.regression for sensor in sensors])
        self._judge = StateJudge([sensor.rules for sensor in sensors])
        sensitivities = np.concatenate([sensor.regression.sensitivities for sensor in sensors])
        self._doubt_weights = owners_of(input_counts) * sensitivities[:, None] ** 2
        self._strange_deviations = np.array([sensor.regression.strange_deviation for sensor in sensors])
        self._lingering = np.array([_lingering(sensor, int(self._reader.lag_edges[-1])) for sensor in sensors])

    def new_state(self) -> BankState:
        no_doubts = np.zeros((len(self._targets), self._lingering.shape[1] - 1))
        return BankState(self._checks.new_state(), self._reader.new_state(), self._judge.new_state(), no_doubts)

    def feed(self, state: BankState, rows: Rows) -> Predictions:
        """Follow rows that have no gap between them or since `state`, which is advanced."""
        values = rows.matrix(self._tags)
        measured = values.take(self._target_columns, axis=1)
        predicted, half_bands = np.empty((2, *measured.shape))
        said = Predictions(self._targets, measured, predicted, half_bands, np.empty(measured.shape, np.int8))
        for start in range(0, len(rows), BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            found = self._feed_block(state, values[block], measured[block])
            predicted[block], half_bands[block], said.codes[block] = found
        predicted[said.are(SensorState.OFF)] = np.nan
        return said

    def _feed_block(self, state: BankState, values: Floats, measured: Floats) -> tuple[Floats, Floats, Ints]:
        frozen = self._checks.frozen(state.checks, values)
        trusted = np.where(frozen, np.nan, values)
        readings = self._reader.read(state.inputs, trusted.take(self._input_columns, axis=1))
        estimate = self._estimator.estimate(readings.features)
        half_bands = BAND_DEVIATIONS * np.hypot(estimate.deviation, self._doubt(state, readings))
        signs = Signs(
            measured=measured,
            witnessed=trusted.take(self._witness_columns, axis=1),
            half_bands_off=(measured - estimate.mean) / half_bands,
            frozen=frozen.take(self._target_columns, axis=1),
            outside=readings.outside | estimate.unfamiliar,
            far_outside=readings.far_outside,
            blind=readings.blind,
        )
        return np.where(readings.blind, np.nan, estimate.mean), half_bands, self._judge.judge(state.counts, signs)

    def _doubt(self, state: BankState, readings: Readings) -> Floats:
        """What doubtful inputs add to each row's standard deviation, now and while the lags still hold them."""
        of_inputs = np.sqrt(np.square(readings.doubts) @ self._doubt_weights)
        doubts = np.hypot(of_inputs, self._strange_deviations * readings.strangeness).T
        history = np.concatenate([state.recent_doubts, doubts], axis=1)
        state.recent_doubts = history[:, doubts.shape[1] :]
        with_lingering: Floats = np.maximum(doubts, list(map(np.correlate, history, self._lingering)))
        return with_lingering.T


def _lingering(sensor: SoftSensor, memory_rows: int) -> Floats:
    """Each past row's share of the linear base's response, the present row's last."""
    widths, responses = np.diff(sensor.profile.lag_edges), np.abs(sensor.regression.slopes[:-1]).sum(axis=1)
    shares = np.repeat(responses / widths / (responses.sum() or 1), widths)
    return np.pad(shares[::-1], (memory_rows - len(shares), 0))
