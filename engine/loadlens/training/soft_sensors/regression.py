"""Choosing a soft sensor's kernel settings, and the width of its band, on blocks of time left out in turn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import median_filter

from loadlens.base.arrays import Floats, Ints
from loadlens.base.task import Task
from loadlens.monitor.soft_sensor_options import SoftSensorOptions
from loadlens.monitor.soft_sensors.regression import BAND_DEVIATIONS, Estimator, Regression
from loadlens.training.robust import evenly
from loadlens.training.soft_sensors.examples import Examples
from loadlens.training.soft_sensors.kernel import KernelSettings, complete_base, published_regression
from loadlens.training.soft_sensors.linear import LinearFit, fit_linear

LADDER = (
    KernelSettings(components=12, gaussians=2, regularization=1e-1),
    KernelSettings(components=24, gaussians=2, regularization=1e-3),
    KernelSettings(components=48, gaussians=2, regularization=1e-4),
    KernelSettings(components=48, gaussians=4, regularization=1e-4),
)
"""From stiff to supple."""
CLEAR_GAIN = 0.5
"""A suppler rung must win by this many standard errors over the blocks."""
TRIAL_ROWS = 2500
KERNEL_ROWS = 15_000
DRIFT_STRETCHES = 3
FAULT_DEVIATIONS = 6
FAULT_ROWS = 21


@dataclass(frozen=True)
class _Trial:
    """How some settings did on each block when it was left out."""

    settings: KernelSettings | None
    errors: Sequence[Floats]
    deviations: Sequence[Floats]

    def beats(self, other: "_Trial") -> bool:
        gains = np.array([np.mean(theirs**2 - ours**2) for theirs, ours in zip(other.errors, self.errors, strict=True)])
        return bool(gains.mean() > CLEAR_GAIN * gains.std(ddof=1) / len(gains) ** 0.5)

    @property
    def widening(self) -> float:
        """Enough to hold 95% of the errors, and to match their size where a few are very large."""
        errors, deviations = np.concatenate(self.errors), np.concatenate(self.deviations)
        to_hold = np.quantile(np.abs(errors) / deviations, 0.95) / BAND_DEVIATIONS
        return float(max(1, to_hold, np.sqrt(np.mean(errors**2)) / deviations.mean()))

    @property
    def drift(self) -> float:
        """The level's wander, which the band counts once more: unlike a block, later data has no later neighbour."""
        levels = [stretch.mean() for block in self.errors for stretch in np.array_split(block, DRIFT_STRETCHES)]
        return float(np.sqrt(np.mean(np.square(levels))))


def fit_regression(examples: Examples, options: SoftSensorOptions, task: Task, stage: str) -> Regression:
    if options.recipe == "published":
        task.report(stage, 0)
        return published_regression(examples, evenly(examples.rows, KERNEL_ROWS), options)
    ladder = _ladder(options)
    base, block_bases = fit_linear(examples, task.part(0, 0.1), stage)
    sound = _rows_without_faults(examples, base, ladder[len(ladder) // 2], options)
    if len(sound) < len(examples.rows):
        examples = replace(examples, features=examples.features[sound], target=examples.target[sound])
        base, block_bases = fit_linear(examples, task.part(0.1, 0.2), stage)

    shares = np.linspace(0.2, 0.9, len(ladder) + 1).tolist()
    best, *suppler = (
        _try(examples, block_bases, settings, options, task.part(*shares[rung : rung + 2]), stage)
        for rung, settings in enumerate(ladder)
    )
    for trial in suppler:
        if trial.beats(best):
            best = trial
    task.report(stage, 0.9)
    regression = complete_base(examples, evenly(examples.rows, KERNEL_ROWS), base, best.settings, options)
    return replace(regression, widening=best.widening, drift=best.drift)


def _ladder(options: SoftSensorOptions) -> Sequence[KernelSettings | None]:
    """The settings to try, with any that the engineer has fixed."""
    if options.recipe == "linear":
        return [None]
    rungs = (
        replace(rung, components=options.components or rung.components, gaussians=options.gaussians or rung.gaussians)
        for rung in LADDER
    )
    return list(dict.fromkeys(rungs))


def _try(
    examples: Examples,
    bases: Sequence[LinearFit],
    settings: KernelSettings | None,
    options: SoftSensorOptions,
    task: Task,
    stage: str,
) -> _Trial:
    errors, deviations = [], []
    for base, block in task.each(stage, list(zip(bases, examples.blocks, strict=True))):
        learned, left_out = np.delete(examples.rows, block), evenly(examples.rows[block], TRIAL_ROWS)
        regression = complete_base(examples, evenly(learned, TRIAL_ROWS), base, settings, options)
        estimate = Estimator([regression]).estimate(examples.features[left_out])
        errors.append(examples.target[left_out] - estimate.mean[:, 0])
        deviations.append(estimate.deviation[:, 0])
    return _Trial(settings, errors, deviations)


def _rows_without_faults(
    examples: Examples, base: LinearFit, settings: KernelSettings | None, options: SoftSensorOptions
) -> Ints:
    """Leaves out stretches far off a first fit: faults that nobody labelled, which would widen the band."""
    first_fit = complete_base(examples, evenly(examples.rows, TRIAL_ROWS), base, settings, options)
    errors = examples.target - Estimator([first_fit]).estimate(examples.features).mean[:, 0]
    deviation = np.quantile(np.abs(errors), 0.68)
    return np.flatnonzero(np.abs(median_filter(errors, FAULT_ROWS)) <= FAULT_DEVIATIONS * deviation)
