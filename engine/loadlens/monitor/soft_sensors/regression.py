"""From soft sensors' features to predictions and bands: a linear base, and KPCA-Bagging-GMR on what it leaves."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.methods.kernel_gmr import KernelGMR, KernelGMRStack
from loadlens.methods.shapes import check_shapes
from loadlens.monitor.soft_sensors.inputs import owners_of

BAND_DEVIATIONS = 1.96


@dataclass(frozen=True)
class KernelStage:
    weights: Floats
    """For each of the sensor's `linear_parts`, which are what the kernel sees."""
    model: KernelGMR
    edge: float
    """Training rows lie within this distance of a landmark. The kernel fades out between here and twice as far."""

    def __post_init__(self) -> None:
        check_shapes(self, weights="k")
        if len(self.weights) != len(self.model.projection.centre) or not self.edge > 0:
            raise ValueError("the kernel does not match its inputs")


@dataclass(frozen=True)
class Regression:
    slopes: Floats
    """Shape (lags + 1, inputs), like a row's features."""
    intercept: float
    kernel: KernelStage | None
    base_variance: float
    """Of what the linear base leaves."""
    sensitivities: Floats
    """How far the target may move for one standard deviation of each input."""
    strange_deviation: float = 0.0
    """What each unit of the inputs' strangeness adds to the band: ties that training never showed may then hold."""
    widening: float = 1.0
    """Errors on other stretches of time, over those that the fit expects."""
    drift: float = 0.0
    """How far the target's level may yet wander from the fit, as a standard deviation."""

    def __post_init__(self) -> None:
        check_shapes(self, slopes="li", sensitivities="i")
        if self.kernel and len(self.kernel.weights) != 2 * len(self.sensitivities) + 1:
            raise ValueError("the kernel does not match the features")
        numbers = self.intercept, self.base_variance, self.strange_deviation, self.widening, self.drift
        if not (np.isfinite(numbers).all() and self.base_variance > 0 and self.widening > 0):
            raise ValueError("the band has no width")


@dataclass(frozen=True)
class Estimate:
    """Shape (rows, sensors) each."""

    mean: Floats
    deviation: Floats
    """Of the target about `mean`, with every input present and in range."""
    unfamiliar: Bools


@dataclass(frozen=True)
class _Kernels:
    """Those of one kind."""

    sensors: Ints
    parts: Ints
    """Each one's columns among all the sensors' `linear_parts`."""
    weights: Floats
    stack: KernelGMRStack


class Estimator:
    """Works several sensors' regressions side by side, on the features of one `InputReader`."""

    def __init__(self, regressions: Sequence[Regression]) -> None:
        rows = max(len(one.slopes) for one in regressions)
        # A sensor with a shorter memory gives no weight to the older lags, which come before its unrest.
        self._slopes = np.hstack([np.insert(one.slopes, [-1] * (rows - len(one.slopes)), 0, 0) for one in regressions])
        self._owners = owners_of([len(one.sensitivities) for one in regressions])
        self._intercepts, self._base_variances, widenings, drifts = np.transpose(
            [(one.intercept, one.base_variance, one.widening, one.drift) for one in regressions]
        )
        self._variance_factors, self._drift_variances = widenings**2, drifts**2
        self._edges = np.array([one.kernel.edge if one.kernel else 1.0 for one in regressions])
        part_owners = np.vstack([self._owners, np.eye(len(regressions)), self._owners])
        kinds: dict[Hashable, dict[int, KernelStage]] = {}
        for sensor, one in enumerate(regressions):
            if one.kernel:
                kinds.setdefault(one.kernel.model.kind, {})[sensor] = one.kernel
        self._kernels = [
            _Kernels(
                sensors=np.array(list(alike)),
                parts=np.array([np.flatnonzero(part_owners[:, sensor]) for sensor in alike]),
                weights=np.array([kernel.weights for kernel in alike.values()]),
                stack=KernelGMRStack([kernel.model for kernel in alike.values()]),
            )
            for alike in kinds.values()
        ]

    def estimate(self, features: Floats) -> Estimate:
        inputs, sensors = self._owners.shape
        parts = linear_parts(features, self._slopes, self._owners)
        found = np.zeros((3, sensors, len(features)))
        found[1] = self._base_variances[:, None]
        for kernels in self._kernels:
            seen = parts.take(kernels.parts, axis=1) * kernels.weights
            found[:, kernels.sensors] = kernels.stack.predict(seen.swapaxes(0, 1))
        left, variance, distance = found.mT
        say = np.minimum(np.maximum(2 - distance / self._edges, 0), 1)
        variance = self._base_variances + say * (variance - self._base_variances)
        mean = parts[:, inputs : inputs + sensors] + self._intercepts + say * left
        return Estimate(mean, np.sqrt(self._variance_factors * variance + self._drift_variances), say < 1)


def linear_parts(features: Floats, slopes: Floats, owners: Floats) -> Floats:
    """Each input's contribution to its linear base, each sensor's sum of those, and the present inputs.

    A kernel's distances over these follow what moves the target, lags included, and can still find a curved effect.
    """
    contributions = np.einsum("rli,li->ri", features, slopes)
    return np.concatenate([contributions, contributions @ owners, features[:, 0]], axis=1)
