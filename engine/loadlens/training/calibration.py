"""Turning forests' votes into chances, by how they voted on events that they never saw."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, replace

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from loadlens.base.arrays import Floats
from loadlens.monitor.cause_model import log_odds

_LEAST_CALIBRATED_VOTE = 0.05
_OWN_OFFSET_SPREAD = 0.1
"""Rows of one event are near copies, so it takes many of them to move a cause's offset from the common one."""


@dataclass(frozen=True)
class HeldOut:
    """One cause's suspect examples."""

    votes: Floats
    truths: Floats
    weights: Floats
    """How many examples each stands for."""


def calibration(causes: Sequence[HeldOut]) -> tuple[float, list[float]]:
    """Platt's scaling: one slope, since each cause has few events, and for each an offset near the others'.

    The mass of nil votes is left out: it would bend the curve where decisions are made. No offset is positive:
    a few known faults may never split the vote wrongly, but one that nobody has labelled will.
    """
    table = np.hstack([[*astuple(own), np.full(len(own.votes), number)] for number, own in enumerate(causes)])
    votes, truths, weights, numbers = table[:, table[0] >= _LEAST_CALIBRATED_VOTE]
    if len(np.unique(truths)) == 2:
        is_own = sparse.eye_array(len(causes), format="csr")[numbers.astype(int)]
        terms = sparse.hstack([log_odds(votes)[:, None], _OWN_OFFSET_SPREAD * is_own], format="csr")
        fit = LogisticRegression(solver="newton-cholesky").fit(terms, truths, sample_weight=weights)
        if (slope := float(fit.coef_[0, 0])) > 0:
            return slope, np.minimum(fit.intercept_ + _OWN_OFFSET_SPREAD * fit.coef_[0, 1:], 0).tolist()
    return 1.0, [0.0] * len(causes)


def equally_common(causes: Sequence[HeldOut]) -> list[HeldOut]:
    """Reweighted so that every cause is at work in the same share of the examples."""
    shares = np.clip([np.average(own.truths, weights=own.weights) for own in causes], 1e-6, 1 - 1e-6)
    usual = float(np.mean(shares))
    return [
        replace(own, weights=own.weights * np.where(own.truths, usual / share, (1 - usual) / (1 - share)))
        for own, share in zip(causes, shares, strict=True)
    ]
