"""Every cause's forests, put to many rows in one pass."""

from collections.abc import Sequence
from itertools import pairwise, starmap

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.historian.samples import run_starts
from loadlens.methods.forest_bank import ForestBank
from loadlens.monitor.cause_model import CauseModel, as_matrix, fill_in, forest_inputs, log_odds, votes_at

_NEGLIGIBLE_LOG_ODDS = -4.5
"""A score of 1%. Most causes get less from their first few trees, and the other trees are then not asked."""


class CauseBank:
    """A cause that reads fewer than `width` signals is given zeros for the rest."""

    def __init__(self, models: Sequence[CauseModel], width: int) -> None:
        directions = [np.pad(one.directions, [(0, 0), (0, 0), (0, width - len(one.signals)), (0, 0)]) for one in models]
        self._matrices = [as_matrix(own).astype(float) for own in directions]
        self._signatures = np.array([np.pad(one.signature, [(0, width - len(one.signals)), (0, 0)]) for one in models])
        self._slopes, self._offsets = np.transpose([(one.slope, one.offset) for one in models])
        self._least_votes = votes_at((_NEGLIGIBLE_LOG_ODDS - self._offsets) / self._slopes)
        self._forests = ForestBank([one.forests for one in models])

    def scores(self, models: Ints, features: Floats, is_absent: Bools) -> Floats:
        """One model's score for each row, with the rows of each model together.

        `features` has shape (rows, width, `WINDOWS`), and is written to. `is_absent` has shape (rows, width).
        """
        absent_shares, short = np.zeros(len(models)), np.flatnonzero(is_absent.any(axis=1))
        if len(short):
            features[short], absent_shares[short] = fill_in(
                features[short], is_absent[short], self._signatures[models[short]]
            )
        edges = [*run_starts(models).tolist(), len(models)]
        matrices = map(self._matrices.__getitem__, models.take(edges[:-1]).tolist())
        stretches = zip(starmap(slice, pairwise(edges)), matrices, strict=True)
        inputs = forest_inputs(features, absent_shares, stretches)
        votes = self._forests.votes(models, inputs, self._least_votes[models])
        scores: Floats = 1 / (1 + np.exp(-self._slopes[models] * log_odds(votes) - self._offsets[models]))
        return scores
