"""A soft sensor's linear base: ridge regressions over lags, blended by how they do on blocks left out."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Floats, Ints
from loadlens.base.task import Task
from loadlens.monitor.soft_sensors.inputs import UNREST_LAGS
from loadlens.training.soft_sensors.examples import Examples

MEMORIES_ROWS = (1, 3, 8, 24, 72)
PENALTIES = np.logspace(-7, 0, 15)
LEAST_PENALTY_ROWS = 0.03
"""No penalty is smaller than this over the number of rows."""
LAG_SMOOTHNESS = 0.5
UNREST_WEIGHT = 0.3
FEWEST_UNREST_ROWS = 1000
BETWEEN_BLOCKS_WEIGHT = 0.4
"""Differences between blocks count for less than those within one, since the target's own drift is in them."""
SHARPNESS = 3


@dataclass(frozen=True)
class LinearFit:
    slopes: Floats
    intercept: float

    def predict(self, features: Floats) -> Floats:
        return features.reshape(len(features), -1) @ self.slopes.ravel() + self.intercept


def fit_linear(examples: Examples, task: Task, stage: str) -> tuple[LinearFit, list[LinearFit]]:
    """The fit to all the examples, and the same blend fitted without each block."""
    rows = len(examples.target)
    level = examples.target.mean()
    table = np.column_stack([examples.features.reshape(rows, -1), examples.target - level])
    blocks = [table[block] for block in examples.blocks]
    means, covariances = _moments(blocks)
    penalties = PENALTIES[LEAST_PENALTY_ROWS / rows <= PENALTIES]
    input_weights = np.diag(examples.trust / np.sqrt(np.mean(examples.trust**2)))

    candidates = []
    for shapes in task.each(stage, list(_lag_shapes(examples.profile.lag_edges, rows))):
        basis = np.kron(shapes, input_weights)
        strengths, directions = np.linalg.eigh(basis.T @ covariances[:, :-1, :-1] @ basis)
        loadings = np.vecmat(covariances[:, :-1, -1] @ basis, directions)
        candidates.append(basis @ (directions @ (loadings[..., None] / (strengths[..., None] + penalties))))
    slopes = np.concatenate(candidates, axis=2)  # (fits, features, candidates)
    intercepts = means[:, -1:] - np.vecmat(means[:, :-1], slopes)

    losses = np.zeros(slopes.shape[2])
    for fold, block in enumerate(blocks):
        losses += np.square(block[:, :-1] @ slopes[fold] + intercepts[fold] - block[:, -1:]).sum(axis=0)
    shares = _shares(losses, rows)
    *folds, whole = (
        LinearFit(blend.reshape(examples.profile.feature_shape), float(level + intercept))
        for blend, intercept in zip(slopes @ shares, intercepts @ shares, strict=True)
    )
    return whole, folds


def _shares(losses: Floats, rows: int) -> Floats:
    """Picking the one best would chase the luck of a few blocks. More rows leave less to luck."""
    losses = np.maximum(losses, np.finfo(float).tiny)
    merits: Floats = (losses.min() / losses) ** (SHARPNESS * max(1, rows / 1000) ** 0.5)
    return merits / float(merits.sum())


def _moments(blocks: list[Floats]) -> tuple[Floats, Floats]:
    """Means and covariances without each block in turn, then with them all, from one pass over the rows."""
    included = np.vstack([1 - np.eye(len(blocks)), np.ones(len(blocks))])
    included /= (included @ [len(block) for block in blocks])[:, None]
    means = included @ [block.sum(axis=0) for block in blocks]
    within = np.array([np.cov(block, rowvar=False, bias=True) * len(block) for block in blocks])
    offsets = np.array([block.mean(axis=0) for block in blocks]) - means[:, None]
    between = offsets.mT @ (offsets * (included * [len(block) for block in blocks])[..., None])
    return means, np.tensordot(included, within, axes=1) + BETWEEN_BLOCKS_WEIGHT * between


def _lag_shapes(lag_edges: Ints, rows: int) -> Iterator[Floats]:
    """For each memory tried, the shapes that an input's response may take, one in each column."""
    widths = np.diff(lag_edges)
    ages = lag_edges[:-1] + (widths - 1) / 2
    alike = np.exp(-np.abs(np.subtract.outer(np.log1p(ages), np.log1p(ages))) / LAG_SMOOTHNESS)
    yield np.eye(len(lag_edges), 1)
    for memory in (memory for memory in MEMORIES_ROWS if 2.5 * memory <= lag_edges[-1]):
        sizes = np.exp(-ages / memory) * widths
        prior = np.outer(sizes, sizes) * alike
        variances, shapes = np.linalg.eigh(prior / prior.sum())
        kept = variances > 1e-4 * variances[-1]
        shapes = np.pad(shapes[:, kept] * np.sqrt(variances[kept]), ((0, 1), (0, 0)))
        yield shapes
        if len(widths) >= UNREST_LAGS and rows >= FEWEST_UNREST_ROWS:
            yield np.column_stack([shapes, UNREST_WEIGHT * np.eye(len(lag_edges))[-1]])
