"""Telling news from drift, so that a model that has seen little of the plant does not raise advisories all day.

A healthy machine shifts between runs and over weeks by more than a short history shows. So a departure raises an
advisory if it is a change from where the signal has lately stood, or if it is larger than such drift could explain.
This decides only what is raised. Expected values never follow the measurement, and causes are named from them.
"""

from dataclasses import dataclass, field

import numpy as np

from loadlens.base.arrays import Bools, Floats
from loadlens.base.clock import HOUR_MS
from loadlens.monitor.features import JUMPINESS_WINDOW, RECENT_WINDOW, Features
from loadlens.monitor.trailing import rows_since

_FOLLOWED_OVER_MS = 2 * HOUR_MS
_FASTEST_FOLLOWING = 0.05
_FOLLOWED_UP_TO_LIMITS = 2.0
_SETTLING_ROWS = 16
_ROWS_BETWEEN_STEPS = 8


@dataclass
class Drift:
    standing: Floats = field(default_factory=lambda: np.empty(0))
    """Where each signal has lately stood. It stops following one that jumps away."""
    rows_known: Floats = field(default_factory=lambda: np.empty(0))
    rows_seen: int = 0

    def news(self, model: Features, features: Floats, levels: Floats, is_unknown: Bools, period_ms: int) -> Floats:
        """`levels`, lowered where they may be mere drift."""
        if model.limits is None:
            return levels
        if not len(self.standing):
            self.standing, self.rows_known = np.zeros((2, levels.shape[1]))
        rows_known = rows_since(is_unknown, self.rows_known)
        self.rows_known = rows_known[-1]
        changes = features[:, RECENT_WINDOW] / model.limits[RECENT_WINDOW]
        is_settling = rows_known <= _SETTLING_ROWS
        rate = _ROWS_BETWEEN_STEPS * min(period_ms / _FOLLOWED_OVER_MS, _FASTEST_FOLLOWING)
        done = 0
        for last in range(-(self.rows_seen + 1) % _ROWS_BETWEEN_STEPS, len(changes), _ROWS_BETWEEN_STEPS):
            changes[done : (done := last + 1)] -= self.standing
            is_followed = np.abs(changes[last]) < _FOLLOWED_UP_TO_LIMITS
            self.standing += changes[last] * np.where(is_settling[last], 1, rate * is_followed)
        changes[done:] -= self.standing
        self.rows_seen += len(changes)
        changes[is_settling] = 0
        changed = np.maximum(np.abs(changes), features[:, JUMPINESS_WINDOW] / model.limits[JUMPINESS_WINDOW])
        news: Floats = np.minimum(np.maximum(changed, levels / (1 + model.drift_allowance)), levels)
        return news
