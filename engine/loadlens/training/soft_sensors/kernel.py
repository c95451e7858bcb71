"""Fitting KPCA-Bagging-GMR to what a soft sensor's linear base leaves."""

from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Floats, Ints
from loadlens.methods.kpca_bagging_gmr import KPCABaggingGMR
from loadlens.monitor.soft_sensor_options import SoftSensorOptions
from loadlens.monitor.soft_sensors.regression import KernelStage, Regression, linear_parts
from loadlens.training.soft_sensors.examples import Examples
from loadlens.training.soft_sensors.linear import LinearFit

LANDMARKS = 128
BEND_WEIGHT = 2
EDGE_QUANTILE = 0.998
STRANGE_SHARE = 0.27
"""Of the target's standard deviation. Set on real mill signals predicted for another run than they were learned on."""


@dataclass(frozen=True)
class KernelSettings:
    components: int
    gaussians: int
    regularization: float


def complete_base(
    examples: Examples, rows: Ints, base: LinearFit, settings: KernelSettings | None, options: SoftSensorOptions
) -> Regression:
    """The base with a band and, given settings, a kernel stage, both learned from these of the examples."""
    features = examples.features[rows]
    left = examples.target[rows] - base.predict(features)
    target_scale = float(examples.target.std()) or 1.0
    variance = float(np.mean(left**2)) + (1e-6 * target_scale) ** 2
    bends = _bends(features[:, 0], left) * examples.trust
    # A response that passes, as to a rate of change, sums to nothing over its lags.
    responses = np.maximum(np.abs(base.slopes[:-1].sum(axis=0)), np.linalg.norm(base.slopes[:-1], axis=0))
    kernel = None
    if settings:
        weights = np.append(np.full(len(bends) + 1, 1 / target_scale), BEND_WEIGHT * bends / variance**0.5)
        kernel = _fit_kernel(_parts(features, base.slopes) * weights, left, weights, settings, options)
    # An input estimated at its mean sits at the foot of its curve, about 1.5 deviations from a typical point.
    sensitivities = np.hypot(responses, 1.5 * bends)
    return Regression(base.slopes, base.intercept, kernel, variance, sensitivities, STRANGE_SHARE * target_scale)


def published_regression(examples: Examples, rows: Ints, options: SoftSensorOptions) -> Regression:
    """The paper's settings on the present inputs, with no base, no fading, and the mixture's own band."""
    slopes = np.zeros(examples.profile.feature_shape)
    estimator = KPCABaggingGMR(
        max_components=options.components,
        n_members=options.members,
        sample_share=options.sample_share,
        n_gaussians=options.gaussians,
        random_state=options.seed,
    )
    parts = _parts(examples.features[rows], slopes)  # all zero but for the present inputs
    kernel = KernelStage(np.ones(parts.shape[1]), estimator.fit(parts, examples.target[rows]).model_, edge=1e9)
    return Regression(slopes, 0.0, kernel, float(examples.target.var()) or 1.0, np.zeros(slopes.shape[1]))


def _parts(features: Floats, slopes: Floats) -> Floats:
    return linear_parts(features, slopes, np.ones((slopes.shape[1], 1)))


def _fit_kernel(
    seen: Floats, left: Floats, weights: Floats, settings: KernelSettings, options: SoftSensorOptions
) -> KernelStage:
    estimator = KPCABaggingGMR(
        options.kernel_width * (seen.var(axis=0).sum() or 1.0),
        squared=True,
        standardize=False,
        contribution=1,
        max_components=settings.components,
        n_landmarks=min(LANDMARKS, len(seen) // 3),
        n_members=options.members,
        sample_share=options.sample_share,
        n_gaussians=settings.gaussians,
        regularization=settings.regularization,
        fusion="mean",  # Bayesian weights hand a rare row to one member, which validated worse
        random_state=options.seed,
    )
    model = estimator.fit(seen, left).model_
    _, distances = model.projection.project(seen)
    return KernelStage(weights, model, float(np.quantile(distances, EDGE_QUANTILE)) + 1e-3)


def _bends(inputs: Floats, left: Floats) -> Floats:
    """For each input, the standard deviation of the curve that it alone traces in what the base leaves."""
    squashed = np.tanh(inputs.T / 2)  # so that a few far rows cannot make the curve
    curves, _ = np.linalg.qr(np.polynomial.polynomial.polyvander(squashed, 3))
    bends: Floats = np.linalg.norm(np.vecmat(left, curves[..., 1:]), axis=1) / len(left) ** 0.5
    return bends
