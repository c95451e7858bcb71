"""What a soft sensor's inputs did in training, and so what a missing one is likely to be."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.methods.shapes import check_shapes
from loadlens.monitor.patterns import rows_alike

LAG_EDGES = np.array([0, 1, 2, 3, 4, 6, 8, 11, 15, 22, 32, 48, 64, 96, 128, 192, 256, 384])
"""Lag i is the rows from `LAG_EDGES[i]` to just under `LAG_EDGES[i + 1]` ago. Part of the model's format."""


@dataclass(frozen=True)
class InputProfile:
    centre: Floats
    scale: Floats
    """The arrays below are in these standard units."""
    lowest: Floats
    highest: Floats
    reach: Floats
    """How far past its training range each input is followed."""
    correlation: Floats
    lags: int

    def __post_init__(self) -> None:
        check_shapes(self, centre="i", scale="i", lowest="i", highest="i", reach="i", correlation="ii")
        if not 0 < self.lags < len(LAG_EDGES):
            raise ValueError("there are too few or too many lags")
        if not (self.scale.size and np.all(self.scale > 0)):
            raise ValueError("the inputs' scales must be positive")
        np.linalg.cholesky(self.correlation)

    @property
    def lag_edges(self) -> Ints:
        return LAG_EDGES[: self.lags + 1]

    @property
    def feature_shape(self) -> tuple[int, int]:
        return self.lags + 1, len(self.centre)

    def fill_in(self, standard: Floats, missing: Bools, doubts: Floats) -> None:
        """In place: each missing input's mean given those present, and its standard deviation added to `doubts`."""
        for pattern, rows in rows_alike(missing):
            if pattern.any():
                weights, deviations = self._estimators(pattern.tobytes())
                standard[rows] = np.where(pattern, 0, standard[rows]) @ weights
                doubts[rows] += deviations

    @cached_property
    def _estimators(self) -> Callable[[bytes], tuple[Floats, Floats]]:
        """For a pattern of missing inputs, the matrix that fills them in and the deviations that it leaves."""
        correlation = self.correlation

        @lru_cache(maxsize=64)
        def estimator(pattern: bytes) -> tuple[Floats, Floats]:
            lost = np.frombuffer(pattern, bool)
            weights = np.eye(len(lost)) * ~lost
            links = correlation[np.ix_(~lost, lost)]
            weights[np.ix_(~lost, lost)] = np.linalg.solve(correlation[np.ix_(~lost, ~lost)], links)
            unexplained = correlation.diagonal() - (weights * correlation).sum(axis=0)
            return weights, np.sqrt(np.abs(unexplained)) * lost

        return estimator
