"""Telling news from drift, so that a model that has seen little of the plant does not raise advisories all day.

A healthy machine shifts between runs and over weeks by more than a short history shows. So a departure counts in full
if it is a change from where the signal has lately stood, and otherwise only as far as such drift cannot explain it.
Expected values never follow the measurement.
"""

from dataclasses import dataclass, field

import numpy as np

from loadlens.base.arrays import Bools, Floats
from loadlens.base.clock import HOUR_MS
from loadlens.monitor.features import JUMPINESS_WINDOW, LEVEL_SPANS, RECENT_WINDOW, SIZE_WINDOW, Features
from loadlens.monitor.trailing import rows_since

_FOLLOWED_OVER_MS = 2 * HOUR_MS
_FASTEST_FOLLOWING = 0.05
_FOLLOWED_UP_TO_LIMITS = 2.0
_SETTLING_ROWS = 16
_ROWS_BETWEEN_STEPS = 8
_DISCOUNTED_FOR_CAUSES = 0.5
"""The share of the allowance that the diagnoser is not shown."""


@dataclass
class DriftState:
    standing: Floats = field(default_factory=lambda: np.empty(0))
    """Where each signal has lately stood. It stops following one that jumps away."""
    rows_known: Floats = field(default_factory=lambda: np.empty(0))
    rows_seen: int = 0


class Drift:
    def __init__(self, model: Features, limits: Floats, period_ms: int) -> None:
        self._allowance, self._limits = model.drift_allowance, limits
        self._rate = _ROWS_BETWEEN_STEPS * min(period_ms / _FOLLOWED_OVER_MS, _FASTEST_FOLLOWING)
        self._jumps = _FOLLOWED_UP_TO_LIMITS * limits[RECENT_WINDOW]
        self._most_discounted = _DISCOUNTED_FOR_CAUSES * model.wander * self._allowance * limits[RECENT_WINDOW]

    def changes(self, state: DriftState, features: Floats, is_unknown: Bools) -> Floats:
        """How far each signal is from where it has lately stood, in the units of its features."""
        if not len(state.standing):
            state.standing, state.rows_known = np.zeros((2, features.shape[2]))
        rows_known = rows_since(is_unknown, state.rows_known)
        state.rows_known = rows_known[-1]
        changes, is_settling, done = features[:, RECENT_WINDOW].copy(), rows_known <= _SETTLING_ROWS, 0
        for last in range(-(state.rows_seen + 1) % _ROWS_BETWEEN_STEPS, len(changes), _ROWS_BETWEEN_STEPS):
            changes[done : (done := last + 1)] -= state.standing
            is_followed = np.abs(changes[last]) < self._jumps
            state.standing += changes[last] * np.where(is_settling[last], 1, self._rate * is_followed)
        changes[done:] -= state.standing
        state.rows_seen += len(changes)
        changes[is_settling] = 0
        return changes

    def news(self, features: Floats, levels: Floats, changes: Floats) -> Floats:
        """`levels`, lowered where they may be mere drift."""
        jumpiness = features[:, JUMPINESS_WINDOW] / self._limits[JUMPINESS_WINDOW]
        changed = np.maximum(np.abs(changes) / self._limits[RECENT_WINDOW], jumpiness)
        news: Floats = np.minimum(np.maximum(changed, levels / (1 + self._allowance)), levels)
        return news

    def discount(self, features: Floats, changes: Floats) -> None:
        """In place, take from each signal as much of where it has lately stood as is likely to be drift."""
        recent, means = features[:, RECENT_WINDOW].copy(), features[:, : len(LEVEL_SPANS)]
        offsets = np.minimum(np.maximum(recent - changes, -self._most_discounted), self._most_discounted)
        # The longer means are still building up for a while after a gap, and must not be pushed past zero.
        means -= np.minimum(np.maximum(offsets[:, None], np.minimum(means, 0)), np.maximum(means, 0))
        features[:, SIZE_WINDOW] *= np.square((np.abs(features[:, RECENT_WINDOW]) + 1) / (np.abs(recent) + 1))
