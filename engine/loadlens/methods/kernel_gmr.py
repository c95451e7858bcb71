"""A fitted KPCA-Bagging-GMR as plain arrays, which predicts without scikit-learn."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loadlens.base.arrays import Floats
from loadlens.methods.bagged_gmr import BaggedGMR, RegressionStack
from loadlens.methods.kernel_pca import KernelProjection, ProjectionStack

BLOCK_ROWS = 256
"""Rows are worked in blocks that stay in the processor's cache."""


@dataclass(frozen=True)
class KernelGMR:
    projection: KernelProjection
    regression: BaggedGMR

    def __post_init__(self) -> None:
        if len(self.projection.offset) != self.regression.n_inputs:
            raise ValueError("the mixtures do not match the kernel components")

    @property
    def kind(self) -> Hashable:
        """Models of one kind can be stacked."""
        projection, regression = self.projection, self.regression
        return projection.landmarks.shape, projection.squared, regression.means.shape, regression.fusion

    def predict(self, rows: Floats) -> Floats:
        """For each row, the target's mean and variance, and the distance to the nearest landmark; shape (3, rows)."""
        return self._alone.predict(rows[None])[:, 0]

    @cached_property
    def _alone(self) -> "KernelGMRStack":
        return KernelGMRStack([self])


class KernelGMRStack:
    """Models of one kind, worked as one. On a single row, six then take little longer than one."""

    def __init__(self, models: Sequence[KernelGMR]) -> None:
        self._projections = ProjectionStack([model.projection for model in models])
        self._regressions = RegressionStack([model.regression for model in models])

    def predict(self, rows: Floats) -> Floats:
        """`rows` has shape (models, rows, features), and the result (3, models, rows)."""
        found = np.empty((3, *rows.shape[:2]))
        for start in range(0, rows.shape[1], BLOCK_ROWS):
            block = slice(start, start + BLOCK_ROWS)
            components, found[2, :, block] = self._projections.project(rows[:, block])
            found[0, :, block], found[1, :, block] = self._regressions.predict(components)
        return found
