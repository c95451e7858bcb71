"""How each machine with a soft sensor ran over a period."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from loadlens.monitor.results import Results, SensorState
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.plant.site import Site
from loadlens.review.findings import Finding
from loadlens.review.quality import row_hours

_PARTS = ("measured", "predicted", "state")


@dataclass(frozen=True)
class MachineRun:
    name: str
    target: str
    compared_h: float
    """The time that it ran with both a measured and a predicted value, over which the means are taken."""
    measured: float
    predicted: float
    events: int
    last_state: str


def machine_columns(sensors: Sequence[SoftSensor]) -> list[str]:
    return [f"{sensor.target}:{part}" for sensor in sensors for part in _PARTS]


def machine_runs(
    site: Site, sensors: Sequence[SoftSensor], results: Results, findings: Sequence[Finding]
) -> tuple[MachineRun, ...]:
    hours, runs = row_hours(site, results.times_ms), []
    for sensor in sensors:
        columns = machine_columns([sensor])
        if not (len(results) and results.columns.keys() >= set(columns)):
            continue
        measured, predicted, states = (results.columns[name] for name in columns)
        compared = np.isfinite(measured + predicted) & (states != SensorState.STARTING)
        compared &= states != SensorState.BAD_SENSOR
        measured_mean, predicted_mean = (
            float(np.average(values[compared], weights=hours[compared])) if compared.any() else np.nan
            for values in (measured, predicted)
        )
        events = sum(finding.event.equipment == sensor.name for finding in findings)
        compared_h, last_state = float(hours[compared].sum()), states[-1] or SensorState.NO_DATA
        runs.append(
            MachineRun(sensor.name, sensor.target, compared_h, measured_mean, predicted_mean, events, last_state)
        )
    return tuple(runs)
