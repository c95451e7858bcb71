"""Bagged Gaussian mixture regression: Eqs. 9 to 15 and Steps 7 to 9 of the KPCA-Bagging-GMR paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from loadlens.base.arrays import Floats
from loadlens.methods.gaussian_mixture import GaussianMixture, fit_gaussian_mixture, whiten
from loadlens.methods.kernel_pca import spread
from loadlens.methods.shapes import check_shapes

Fusion = Literal["bayes", "mean"]

MAX_GAUSSIANS = 8
MAX_BIC_ROWS = 3000
TARGET_RIDGE = 1e-6


@dataclass(frozen=True)
class BaggedGMR:
    """Each member's joint mixture of inputs and target. Every array's first axes are (members, gaussians)."""

    priors: Floats
    means: Floats
    """The target comes last, here and in `covariances`."""
    covariances: Floats
    fusion: Fusion

    def __post_init__(self) -> None:
        check_shapes(self, priors="mg", means="mgd", covariances="mgdd")
        if not (self.means.size and np.all(self.priors > 0)):
            raise ValueError("a mixture is empty")
        np.linalg.cholesky(self.covariances)  # its error, if one is no covariance, is a ValueError

    @property
    def n_inputs(self) -> int:
        return int(self.means.shape[2]) - 1

    def predict(self, inputs: Floats) -> tuple[Floats, Floats]:
        """The mean and the variance of the target, given each row of inputs."""
        mean, variance = RegressionStack([self]).predict(inputs[None])
        return mean[0], variance[0]


class RegressionStack:
    """Bagged regressions of one size and fusion, worked as one. Every array's first axis counts them."""

    def __init__(self, regressions: Sequence[BaggedGMR]) -> None:
        conditionals = zip(*map(_conditionals, regressions), strict=True)
        self._weights, self._offsets, self._log_peaks, self._variances = map(np.stack, conditionals)
        # With equal priors, a member's marginal density cancels between Eqs. 12 and 15, leaving one softmax.
        self._softmaxes = 1 if regressions[0].fusion == "bayes" else len(regressions[0].priors)

    def predict(self, inputs: Floats) -> tuple[Floats, Floats]:
        count, rows, size = inputs.shape
        # Rows go last, so that each sum over Gaussians or components runs along whole arrays.
        terms = self._weights @ inputs.mT
        terms += self._offsets
        terms = terms.reshape(count, self._variances.shape[1], size + 1, rows)
        whitened, local_means = terms[:, :, :-1], terms[:, :, -1]
        shares = self._shares(self._log_peaks - 0.5 * np.einsum("mgcr,mgcr->mgr", whitened, whitened))
        mean = (shares * local_means).sum(axis=1)  # Eqs. 13 and 14
        return mean, (shares * (self._variances + np.square(local_means - mean[:, None]))).sum(axis=1)

    def _shares(self, log_joint: Floats) -> Floats:
        """Each Gaussian's weight in its member (Eq. 12) times that member's weight (Eq. 15)."""
        count, gaussians, rows = log_joint.shape
        grouped = log_joint.reshape(count, self._softmaxes, gaussians // self._softmaxes, rows)
        joint: Floats = np.exp(grouped - grouped.max(axis=2, keepdims=True))
        joint /= self._softmaxes * joint.sum(axis=2, keepdims=True)
        return joint.reshape(log_joint.shape)


def _conditionals(regression: BaggedGMR) -> tuple[Floats, Floats, Floats, Floats]:
    """One affine map that gives, for every Gaussian, the whitened inputs and the local regression (Eq. 11)."""
    size = regression.n_inputs + 1
    means, covariances = regression.means.reshape(-1, size), regression.covariances.reshape(-1, size, size)
    whiteners, log_peaks = whiten(covariances[:, :-1, :-1])
    loadings = np.matvec(whiteners, covariances[:, :-1, -1])
    maps = np.concatenate([whiteners, np.vecmat(loadings, whiteners)[:, None]], axis=1)
    offsets = -np.matvec(maps, means[:, :-1])
    offsets[:, -1] += means[:, -1]
    variances = covariances[:, -1, -1] - np.vecdot(loadings, loadings)
    log_peaks += np.log(regression.priors).ravel()
    weights = maps.reshape(offsets.size, regression.n_inputs)
    return weights, offsets.reshape(-1, 1), log_peaks[:, None], variances[:, None]


def fit_bagged_gmr(
    inputs: Floats,
    target: Floats,
    *,
    members: int,
    sample_share: float,
    bootstrap: bool,
    gaussians: int | None,
    regularization: float,
    fusion: Fusion,
    random: np.random.Generator,
) -> BaggedGMR:
    """With `gaussians` None, BIC chooses their number."""
    # One scale for all the inputs keeps minor components minor, so that the ridge damps them most.
    input_scale = np.sqrt(inputs.var(axis=0).sum()) or 1.0
    points = np.column_stack([inputs, target])
    centre, scale = points.mean(axis=0), np.append(np.full(inputs.shape[1], input_scale), spread(target))
    points = (points - centre) / scale
    ridge = np.append(np.full(inputs.shape[1], regularization), TARGET_RIDGE)

    def fit(sample: Floats, count: int) -> GaussianMixture:
        return fit_gaussian_mixture(sample, count, ridge=ridge, pooling=points.shape[1], random=random)

    size = max(2, round(sample_share * len(points)))
    if gaussians is None:
        trial = points[random.choice(len(points), min(size, MAX_BIC_ROWS), replace=False)]
        gaussians, best = 1, fit(trial, 1).bic(trial)
        while gaussians < MAX_GAUSSIANS and (bic := fit(trial, gaussians + 1).bic(trial)) < best:
            gaussians, best = gaussians + 1, bic
    mixtures = [fit(points[random.choice(len(points), size, replace=bootstrap)], gaussians) for _ in range(members)]
    return _in_original_units(mixtures, centre, scale, fusion)


def _in_original_units(mixtures: Sequence[GaussianMixture], centre: Floats, scale: Floats, fusion: Fusion) -> BaggedGMR:
    return BaggedGMR(
        np.array([mixture.priors for mixture in mixtures]),
        np.array([mixture.means for mixture in mixtures]) * scale + centre,
        np.array([mixture.covariances for mixture in mixtures]) * np.outer(scale, scale),
        fusion,
    )
