"""Kernel principal components: Eqs. 5 to 8 and Steps 1 to 6 of the KPCA-Bagging-GMR paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loadlens.base.arrays import Floats
from loadlens.methods.shapes import check_shapes

NEGLIGIBLE_EIGENVALUE = 1e-10


@dataclass(frozen=True)
class KernelProjection:
    """Takes rows to their kernel principal components."""

    centre: Floats
    scale: Floats
    landmarks: Floats
    """The standardised rows that span the feature space, shape (landmarks, features)."""
    sigma: float
    squared: bool
    axes: Floats
    """Shape (landmarks, components)."""
    offset: Floats

    def __post_init__(self) -> None:
        check_shapes(self, centre="f", scale="f", landmarks="lf", axes="lc", offset="c")
        if not (self.sigma > 0 and np.all(self.scale > 0)):
            raise ValueError("the kernel's width and scales must be positive")

    def project(self, rows: Floats) -> tuple[Floats, Floats]:
        """Each row's components, and its distance from the nearest landmark."""
        components, nearest = self._alone.project(rows[None])
        return components[0], nearest[0]

    @cached_property
    def _alone(self) -> "ProjectionStack":
        return ProjectionStack([self])


class ProjectionStack:
    """Projections of one size and kind, worked as one. Every array's first axis counts them."""

    def __init__(self, projections: Sequence[KernelProjection]) -> None:
        self._centres = np.stack([one.centre[None] for one in projections])
        self._scales = np.stack([one.scale[None] for one in projections])
        self._landmark_terms = np.stack([_distance_terms(one.landmarks) for one in projections])
        self._rates = np.array([[[-1 / one.sigma]] for one in projections])
        self._squared = projections[0].squared
        self._axes = np.stack([one.axes for one in projections])
        self._offsets = np.stack([one.offset[None] for one in projections])

    def project(self, rows: Floats) -> tuple[Floats, Floats]:
        squared_distances = _squared_distances((rows - self._centres) / self._scales, self._landmark_terms)
        nearest = np.sqrt(np.abs(squared_distances.min(axis=-1)))
        return _kernel(squared_distances, self._rates, self._squared) @ self._axes - self._offsets, nearest


def fit_kernel_projection(
    rows: Floats,
    landmark_rows: Floats,
    *,
    standardize: bool,
    sigma: float,
    squared: bool,
    contribution: float,
    max_components: int | None,
) -> KernelProjection:
    """Standardise by `rows`, and find the components of `landmark_rows`: all of them, in the paper."""
    centre, scale = rows.mean(axis=0), spread(rows) if standardize else np.ones(rows.shape[1])
    landmarks = (landmark_rows - centre) / scale
    similarity = _kernel(_squared_distances(landmarks, _distance_terms(landmarks)), -1 / sigma, squared)
    np.fill_diagonal(similarity, 1.0)
    means = similarity.mean(axis=0)
    eigenvalues, eigenvectors = np.linalg.eigh(similarity - means - means[:, None] + means.mean())  # Eq. 8
    eigenvalues, eigenvectors = eigenvalues[::-1], eigenvectors[:, ::-1]
    kept = count_components(eigenvalues, contribution)
    kept = min(kept, max_components or kept)
    axes = eigenvectors[:, :kept] / np.sqrt(eigenvalues[:kept])
    # Axes that sum to zero make centring a new row's kernel (Eq. 8) one subtraction after projecting.
    axes -= axes.mean(axis=0)
    return KernelProjection(centre, scale, landmarks, float(sigma), bool(squared), axes, means @ axes)


def count_components(eigenvalues: Floats, contribution: float) -> int:
    """How many of the falling eigenvalues it takes to reach this share of their sum (Step 5)."""
    cumulative = np.cumsum(eigenvalues[eigenvalues > NEGLIGIBLE_EIGENVALUE])
    return int(np.searchsorted(cumulative, contribution * cumulative[-1])) + 1 if len(cumulative) else 0


def spread(rows: Floats) -> Floats:
    """Each column's standard deviation, or 1 where the column is constant."""
    deviation = rows.std(axis=0)
    return np.where(deviation > 1e-12 * np.abs(rows.mean(axis=0)), deviation, 1.0)


def _distance_terms(landmarks: Floats) -> Floats:
    """The matrix that takes [x, |x|^2, 1] to x's squared distance from each landmark."""
    return np.vstack([-2 * landmarks.T, np.ones(len(landmarks)), np.square(landmarks).sum(axis=1)])


def _squared_distances(rows: Floats, landmark_terms: Floats) -> Floats:
    extended = np.empty((*rows.shape[:-1], rows.shape[-1] + 2))
    extended[..., :-2], extended[..., -2], extended[..., -1] = rows, np.vecdot(rows, rows), 1
    return extended @ landmark_terms


def _kernel(squared_distances: Floats, rate: float | Floats, squared: bool) -> Floats:
    """Eq. 7, where `rate` is -1 / sigma. It overwrites its argument, the largest array in fitting or predicting."""
    exponents = squared_distances
    if not squared:
        np.sqrt(np.abs(exponents, out=exponents), out=exponents)  # rounding can leave a tiny negative
    exponents *= rate
    return np.exp(exponents, out=exponents)
