"""Every cause's forests, put to many rows in one pass."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.methods.forest_bank import ForestBank
from loadlens.monitor.cause_model import CauseModel, as_matrix, forest_inputs, log_odds, votes_at

_FILL_SHRINKAGE = 0.3
_NEGLIGIBLE_LOG_ODDS = -4.5
"""A score of 1%. Most causes get less from their first few trees, and the other trees are then not asked."""


class CauseBank:
    """A cause that reads fewer than `width` signals is given zeros for the rest."""

    def __init__(self, models: Sequence[CauseModel], width: int) -> None:
        directions = [np.pad(one.directions, [(0, 0), (0, 0), (0, width - len(one.signals)), (0, 0)]) for one in models]
        self._matrices = [as_matrix(own).astype(float) for own in directions]
        self._signatures = np.array([np.pad(one.signature, [(0, width - len(one.signals)), (0, 0)]) for one in models])
        self._energies = np.square(self._signatures).sum(axis=2)
        self._slopes, self._offsets = np.transpose([(one.slope, one.offset) for one in models])
        self._least_votes = votes_at((_NEGLIGIBLE_LOG_ODDS - self._offsets) / self._slopes)
        self._forests = ForestBank([one.forests for one in models])

    def scores(self, models: Ints, features: Floats, is_absent: Bools) -> Floats:
        """One model's score for each row, with the rows of each model together.

        `features` has shape (rows, width, `WINDOWS`), and is written to. `is_absent` has shape (rows, width).
        """
        if np.count_nonzero(is_absent):
            self._fill_in(models, features, is_absent)
        edges = [0, *((models[1:] != models[:-1]).nonzero()[0] + 1).tolist(), len(models)]
        matrices = map(self._matrices.__getitem__, models.take(edges[:-1]).tolist())
        inputs = forest_inputs(features, zip((slice(*ends) for ends in pairwise(edges)), matrices, strict=True))
        votes = self._forests.votes(models, inputs, self._least_votes[models])
        scores: Floats = 1 / (1 + np.exp(-self._slopes[models] * log_odds(votes) - self._offsets[models]))
        return scores

    def _fill_in(self, models: Ints, features: Floats, is_absent: Bools) -> None:
        """An absent signal is no evidence against a cause, so it is filled in as far as the others bear it out."""
        short = np.flatnonzero(is_absent.any(axis=1))
        signatures, own, is_absent = self._signatures[models[short]], features[short], is_absent[short]
        present_share = np.vecdot(self._energies[models[short]], ~is_absent)
        sizes = np.maximum(np.einsum("rsw,rsw->r", own, signatures), 0) / (present_share + _FILL_SHRINKAGE)
        features[short] = np.where(is_absent[:, :, None], sizes[:, None, None] * signatures, own)
