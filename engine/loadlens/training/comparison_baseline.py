"""The simple rival that any model should beat."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from loadlens.base.arrays import Bools, Floats
from loadlens.historian.rows import Rows
from loadlens.monitor.events import Diagnosis, Event, RankedCause
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.plant.labels import Label

_BAND_SHARE = 0.95


@dataclass(frozen=True)
class StraightLine:
    inputs: tuple[str, ...]
    means: Floats
    slopes: Floats
    level: float
    half_band: float

    def predict(self, rows: Rows) -> Floats:
        return np.nan_to_num(rows.matrix(self.inputs) - self.means) @ self.slopes + self.level


@dataclass(frozen=True)
class Baseline:
    """Blames every load event on the commonest causes so far, and predicts each target by least squares."""

    diagnosis: Diagnosis
    lines: dict[str, StraightLine]
    """By target."""

    def diagnosed(self, event: Event) -> Event:
        return replace(event, diagnosis=self.diagnosis)


def fit_baseline(rows: Rows, healthy: Bools, labels: Sequence[Label], sensors: Sequence[SoftSensor]) -> Baseline:
    counts = Counter(cause for label in labels for cause in label.causes)
    ranking = tuple(RankedCause(cause, count / counts.total()) for cause, count in counts.most_common())
    lines = {sensor.target: line for sensor in sensors if (line := _fit_line(rows, healthy, sensor))}
    return Baseline(Diagnosis(tuple(cause.name for cause in ranking[:1]), ranking), lines)


def _fit_line(rows: Rows, healthy: Bools, sensor: SoftSensor) -> StraightLine | None:
    target, inputs = rows.column(sensor.target), rows.matrix(sensor.inputs)
    running = target >= (-np.inf if sensor.off_below is None else sensor.off_below)
    target, inputs = target[healthy & running], inputs[healthy & running]
    if len(target) <= len(sensor.inputs):
        return None
    means = np.nansum(inputs, axis=0) / np.maximum(np.isfinite(inputs).sum(axis=0), 1)
    centred, level = np.nan_to_num(inputs - means), float(target.mean())
    slopes = np.linalg.lstsq(centred, target - level)[0]
    half_band = float(np.quantile(np.abs(centred @ slopes + level - target), _BAND_SHARE))
    return StraightLine(sensor.inputs, means, slopes, level, half_band)
