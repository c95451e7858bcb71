"""Carrying a diagnosis through an episode. A fault is most itself at its start, and later stirs up the whole plant."""

from dataclasses import dataclass, field

import numpy as np

from loadlens.base.arrays import Bools, Floats

FORGETTING = 0.05
"""The share of the past that one sure row displaces."""


@dataclass
class Belief:
    """Each cause's mean score since its signals began to stir, with sure rows counting far more than doubtful ones."""

    totals: Floats = field(default_factory=lambda: np.empty((2, 0)))
    """Each cause's weighted sum of scores, then its sum of weights."""

    def update(self, scores: Floats, goes_on: Bools) -> Floats:
        """Both have shape (rows, causes). A cause's past is forgotten in a row where it does not go on."""
        sureness = scores.max(axis=1, keepdims=True) ** 2 + 1e-6
        totals, retained = np.empty((2, len(scores), 2, scores.shape[1]))
        totals[:, 0], totals[:, 1] = sureness * scores, sureness
        retained[:] = ((1 - FORGETTING * sureness) * goes_on)[:, None]
        before = self.totals if self.totals.size else totals[0] * 0
        for own, kept in zip(totals, retained, strict=True):
            kept *= before
            own += kept
            before = own
        self.totals = before.copy()
        believed: Floats = totals[:, 0] / totals[:, 1]
        return believed
