"""Soft sensors' inputs made ready: standardised, filled in, kept within reach, and summed up over recent rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from loadlens.base.arrays import Bools, Floats
from loadlens.monitor.soft_sensors.input_profile import InputProfile
from loadlens.monitor.trailing import last_known, rows_since

HELD_ROWS = 4
"""A missing input keeps its last value this long, and is then estimated from the others."""
UNREST_LAGS = 5
"""An input's unrest is its mean step over this many lags. Swings can move a target whichever way they go."""
EXTRAPOLATION_DOUBT = 0.5
"""A 95% band then spans the chance that an input's step past its training range changes nothing."""
FURTHEST_DOUBTED = 6.0
STRANGE_FROM = 0.5
STRANGEST = 2.0
"""These three are standard deviations past the training range."""
OUTSIDE_SHARE = 0.25
"""An input this much of its training range beyond it is outside. Less is ordinary on later data."""
FAR_RANGES = 1
"""With an input this many ranges beyond its range, the prediction is too unsure to call the target high or low."""
WILD_RANGES = 3
"""An input this many ranges beyond its range, while the others keep to theirs, is a failed transmitter."""


@dataclass
class InputsState:
    recent: Floats
    rows_missing: Floats


@dataclass(frozen=True)
class Readings:
    features: Floats
    """Shape (rows, lags + 1, inputs): each input's mean over each lag, then its unrest."""
    doubts: Floats
    """Shape (rows, inputs): how far an estimated or extrapolated input may mislead, as a standard deviation."""
    strangeness: Floats
    """The distance from the training ranges, with each input counted from `STRANGE_FROM` for at most `STRANGEST`.

    This and the rest have shape (rows, sensors).
    """
    outside: Bools
    far_outside: Bools
    blind: Bools
    """No input has a value."""


class InputReader:
    """Reads several sensors' inputs side by side, each as far back as any of them looks."""

    def __init__(self, profiles: Sequence[InputProfile]) -> None:
        self._profiles, counts = profiles, np.array([len(profile.centre) for profile in profiles])
        self._columns = [slice(*ends) for ends in pairwise([0, *counts.cumsum().tolist()])]
        self._counts, self._owners = counts, owners_of(counts.tolist())
        self._centre, self._scale, self._lowest, self._highest, reach = (
            np.concatenate([getattr(profile, name) for profile in profiles])
            for name in ("centre", "scale", "lowest", "highest", "reach")
        )
        self._floor, self._ceiling = self._lowest - reach, self._highest + reach
        self._doubted_reach = np.maximum(reach, FURTHEST_DOUBTED)
        self._outside_from = OUTSIDE_SHARE * (self._highest - self._lowest)
        # An input that is hardly followed, such as a warming bearing, cannot mislead however far it goes.
        self._far_from = np.where(reach > self._outside_from, FAR_RANGES * (self._highest - self._lowest), np.inf)
        self._wild_from = np.where(counts.repeat(counts) > 1, WILD_RANGES * (self._highest - self._lowest), np.inf)
        self.lag_edges = max((profile.lag_edges for profile in profiles), key=len)
        self._row_shares = 1 / np.diff(self.lag_edges)[:, None]

    def new_state(self) -> InputsState:
        return InputsState(np.empty((0, len(self._centre))), np.full(len(self._centre), float(HELD_ROWS)))

    def read(self, state: InputsState, values: Floats) -> Readings:
        """Take rows that follow `state` without a gap, and advance it."""
        standard = (values - self._centre) / self._scale
        beyond = np.fmax(np.fmax(self._lowest - standard, standard - self._highest), 0)
        doubts = EXTRAPOLATION_DOUBT * np.minimum(beyond, self._doubted_reach)
        inputs_outside = (beyond > self._outside_from) @ self._owners
        is_wild = (beyond > self._wild_from) & (inputs_outside == 1).repeat(self._counts, axis=1)
        missing, blind = is_wild | np.isnan(standard), np.zeros(inputs_outside.shape, bool)
        followed = self._within_reach(standard)
        if np.count_nonzero(missing):
            followed, blind = self._filled_in(state, np.where(missing, np.nan, followed), doubts)
        else:
            state.rows_missing = np.zeros(len(self._centre))
        strange = np.minimum(np.maximum(beyond - STRANGE_FROM, 0), STRANGEST)
        strangeness = np.sqrt(np.square(strange) @ self._owners)
        far_outside = (beyond > self._far_from) @ self._owners > 0
        return Readings(self._features(state, followed), doubts, strangeness, inputs_outside > 0, far_outside, blind)

    def _within_reach(self, standard: Floats) -> Floats:
        followed: Floats = np.minimum(np.maximum(standard, self._floor), self._ceiling)
        return followed

    def _filled_in(self, state: InputsState, followed: Floats, doubts: Floats) -> tuple[Floats, Bools]:
        """The inputs with none missing, and which sensors had none to go by."""
        ages = rows_since(~np.isnan(followed), state.rows_missing)
        state.rows_missing = ages[-1].copy()
        followed = last_known(followed, state.recent[-1] if len(state.recent) else followed[0])
        lost = ages > HELD_ROWS
        inputs_lost = lost @ self._owners
        for sensor in np.flatnonzero(inputs_lost.any(axis=0)).tolist():
            own = self._columns[sensor]
            self._profiles[sensor].fill_in(followed[:, own], lost[:, own], doubts[:, own])
        return self._within_reach(followed), inputs_lost == self._counts

    def _features(self, state: InputsState, followed: Floats) -> Floats:
        memory = int(self.lag_edges[-1])
        # With no earlier rows, the inputs are taken to have stood where they are.
        earlier = state.recent if len(state.recent) else followed[:1].repeat(memory, axis=0)
        history = np.concatenate([earlier, followed])
        state.recent = history[-memory:].copy()
        sums = history.cumsum(axis=0).take(np.arange(memory, len(history))[:, None] - self.lag_edges, axis=0)
        features = np.empty_like(sums)
        means = np.subtract(sums[:, :-1], sums[:, 1:], out=features[:, :-1])
        means *= self._row_shares
        latest = means[:, :UNREST_LAGS]
        features[:, -1] = np.abs(latest[:, 1:] - latest[:, :-1]).sum(axis=1) / (UNREST_LAGS - 1)
        return features


def owners_of(input_counts: Sequence[int]) -> Floats:
    """The matrix that sums each sensor's own inputs, shape (inputs, sensors)."""
    return np.eye(len(input_counts)).repeat(input_counts, axis=0)
