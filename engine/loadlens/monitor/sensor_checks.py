"""Telling a failed transmitter from a change in the process."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.methods.shapes import check_shapes
from loadlens.monitor.trailing import rows_since


class SensorFault(IntEnum):
    NONE = 0
    MISSING = 1
    FROZEN = 2
    SPIKING = 3


@dataclass
class SensorChecksState:
    previous: Floats
    rows_unchanged: Floats
    jumped: Bools


@dataclass(frozen=True)
class SensorChecks:
    """How each tag behaves while its transmitter works."""

    frozen_after_rows: Floats
    lowest: Floats
    highest: Floats
    """A tag that rests at either end of its range is a shut valve or a stopped machine, not frozen."""
    jump: Floats
    """A step larger than any in healthy running."""

    def __post_init__(self) -> None:
        check_shapes(self, frozen_after_rows="t", lowest="t", highest="t", jump="t")

    def new_state(self) -> SensorChecksState:
        tags = len(self.jump)
        return SensorChecksState(np.full(tags, np.nan), np.zeros(tags), np.zeros(tags, bool))

    def is_unusual(self, values: Floats, columns: Ints) -> Bools:
        chosen = values.take(columns, axis=1)
        return (chosen < self.lowest[columns]) | (chosen > self.highest[columns])

    def frozen(self, state: SensorChecksState, values: Floats) -> Bools:
        """For each row and tag. `state` is advanced, and cannot then serve `faults`."""
        return self._frozen(state, values, _steps(state, values))

    def faults(self, state: SensorChecksState, values: Floats) -> Ints:
        """A `SensorFault` for each row and tag."""
        steps = _steps(state, values)
        jumped = np.concatenate([state.jumped[None], np.abs(steps) > self.jump])
        state.jumped = jumped[-1]
        faults = np.zeros(values.shape, np.int8)
        if np.count_nonzero(jumped):
            # A process moves several tags at once. A lone jump is doubted for one row, and believed if it stays.
            is_lone = jumped[1:].sum(axis=1, keepdims=True) == 1
            faults[jumped[1:] & ~jumped[:-1] & is_lone] = SensorFault.SPIKING.value
        faults[self._frozen(state, values, steps)] = SensorFault.FROZEN.value
        faults[np.isnan(values)] = SensorFault.MISSING.value
        return faults

    def _frozen(self, state: SensorChecksState, values: Floats, steps: Floats) -> Bools:
        rows_unchanged = rows_since(steps != 0, state.rows_unchanged)
        state.rows_unchanged = rows_unchanged[-1]
        return (rows_unchanged >= self.frozen_after_rows) & (values > self.lowest) & (values < self.highest)


def _steps(state: SensorChecksState, values: Floats) -> Floats:
    steps: Floats = values - np.concatenate([state.previous[None], values[:-1]])
    state.previous = values[-1].copy()
    return steps
