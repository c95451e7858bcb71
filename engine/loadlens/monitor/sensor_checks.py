"""Telling a failed transmitter from a change in the process."""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.methods.shapes import check_shapes
from loadlens.monitor.trailing import NEVER_ROWS, rows_since

_LIVELY_WITHIN_ROWS = 30
_BLURRED_ROWS = 2
"""A row is a mean, so one step can show in two."""
_FAR_SHARE = 0.25
_TAGS_PER_CHANCE_JUMP = 100


class SensorFault(IntEnum):
    NONE = 0
    MISSING = 1
    FROZEN = 2
    SPIKING = 3


@dataclass
class SensorChecksState:
    previous: Floats
    rows_unchanged: Floats
    rows_jumping: Floats
    rows_since_leap: Floats


@dataclass(frozen=True)
class SensorChecks:
    """How each tag behaves while its transmitter works."""

    frozen_after_rows: Floats
    lowest: Floats
    highest: Floats
    """A tag that rests at either end of its range is a shut valve or a stopped machine, not frozen."""
    jump: Floats
    """A step larger than any in healthy running."""
    end_stop: Floats
    """A reading of up to this size may be a stopped machine or an open valve, however suddenly it comes.

    Negative for a tag that cannot step at all.
    """

    def __post_init__(self) -> None:
        check_shapes(self, frozen_after_rows="t", lowest="t", highest="t", jump="t", end_stop="t")

    def new_state(self) -> SensorChecksState:
        tags = len(self.jump)
        return SensorChecksState(np.full(tags, np.nan), np.zeros(tags), np.zeros(tags), np.full(tags, NEVER_ROWS))

    def is_unusual(self, values: Floats, columns: Ints) -> Bools:
        chosen = values.take(columns, axis=1)
        return (chosen < self.lowest[columns]) | (chosen > self.highest[columns])

    def frozen(self, state: SensorChecksState, values: Floats) -> Bools:
        """For each row and tag. `state` is advanced, and cannot then serve `faults`."""
        return self._frozen(values, _rows_unchanged(state, _steps(state, values)))

    def faults(self, state: SensorChecksState, values: Floats) -> Ints:
        """A `SensorFault` for each row and tag."""
        steps = _steps(state, values)
        rows_unchanged, jumped = _rows_unchanged(state, steps), np.abs(steps) > self.jump
        rows_jumping = rows_since(~jumped, state.rows_jumping)
        state.rows_jumping = rows_jumping[-1]
        is_far = ((values < self._far_below) | (values > self._far_above)) & (np.abs(values) > self.end_stop)
        faults, is_lone = np.zeros(values.shape, np.int8), jumped
        few = 1 + len(self.jump) // _TAGS_PER_CHANCE_JUMP
        if np.count_nonzero(jumped):
            # A process moves several tags at once. A lone jump is doubted for a row or two, and believed if it stays.
            jumps = jumped.sum(axis=1, keepdims=True)
            is_lone = jumped & (jumps <= few)
            is_unlikely = is_lone & (is_far | (self.end_stop < 0)) & (rows_jumping <= _BLURRED_ROWS)
            faults[is_unlikely | ((rows_jumping == 1) & (jumps == 1))] = SensorFault.SPIKING.value
        if np.count_nonzero(is_far):
            # A transmitter that fails to zero, full scale or a sentinel leaps there alone, and is then dead flat.
            is_new = np.isnan(steps)
            is_odd_first_row = is_new.all(axis=1) & (is_far.sum(axis=1) <= few)
            faults[is_far & is_odd_first_row[:, None]] = SensorFault.SPIKING.value
            since_leap = rows_since(is_lone | is_new, state.rows_since_leap)
            state.rows_since_leap = since_leap[-1]
            is_dead = is_far & (since_leap == rows_unchanged) & (rows_unchanged >= self._dead_after_rows)
            faults[is_dead] = SensorFault.FROZEN.value
        else:
            state.rows_since_leap = state.rows_since_leap + NEVER_ROWS
        faults[self._frozen(values, rows_unchanged)] = SensorFault.FROZEN.value
        faults[np.isnan(values)] = SensorFault.MISSING.value
        return faults

    @cached_property
    def _far_below(self) -> Floats:
        return self.lowest - self._far_margin

    @cached_property
    def _far_above(self) -> Floats:
        return self.highest + self._far_margin

    @property
    def _far_margin(self) -> Floats:
        """No reading is far for a tag whose healthy behaviour is not known."""
        return np.where(self.frozen_after_rows < NEVER_ROWS, _FAR_SHARE * (self.highest - self.lowest), np.inf)

    @cached_property
    def _dead_after_rows(self) -> Floats:
        """A tag that rests by nature may truly step and stay, unless it is one that cannot step."""
        return np.where(
            (self.frozen_after_rows <= _LIVELY_WITHIN_ROWS) | (self.end_stop < 0), 1, self.frozen_after_rows
        )

    def _frozen(self, values: Floats, rows_unchanged: Floats) -> Bools:
        return (rows_unchanged >= self.frozen_after_rows) & (values > self.lowest) & (values < self.highest)


def _rows_unchanged(state: SensorChecksState, steps: Floats) -> Floats:
    rows_unchanged = rows_since(steps != 0, state.rows_unchanged)
    state.rows_unchanged = rows_unchanged[-1]
    return rows_unchanged


def _steps(state: SensorChecksState, values: Floats) -> Floats:
    steps: Floats = values - np.concatenate([state.previous[None], values[:-1]])
    state.previous = values[-1].copy()
    return steps
