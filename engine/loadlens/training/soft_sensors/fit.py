"""Fitting a soft sensor, and checking it on rows later than those it learned from."""

from dataclasses import replace
from math import nan

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.rows import Rows
from loadlens.monitor.soft_sensor_options import SoftSensorOptions
from loadlens.monitor.soft_sensors.bank import SoftSensorBank
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.plant.site import Site, SoftSensorSettings
from loadlens.training.soft_sensors.examples import make_examples
from loadlens.training.soft_sensors.regression import fit_regression
from loadlens.training.soft_sensors.rows import Material, gather_material

CHECKED_SHARE = 0.25
MOST_CHECKED_ROWS = 50_000


def fit_soft_sensor(
    settings: SoftSensorSettings,
    rows: Rows,
    healthy: Bools,
    site: Site,
    options: SoftSensorOptions,
    task: Task = UNWATCHED,
) -> SoftSensor:
    """Learn from the `healthy` rows in which the machine runs. Raises `InputError` if they will not do."""
    stage = f"Learning {settings.name}"
    task.report(stage, 0)
    material = gather_material(settings, rows, healthy, site)

    def fit(chosen: Ints, part: Task) -> SoftSensor:
        is_plain = options.recipe == "published"
        examples = make_examples(material, chosen, site.time.period_ms, part.part(0, 0.1), stage, plain=is_plain)
        return SoftSensor(
            name=settings.name,
            target=settings.target,
            inputs=material.tags,
            checks=material.checks,
            profile=examples.profile,
            regression=fit_regression(examples, options, part.part(0.1, 1), stage),
            rules=material.rules,
            rmse=nan,
            coverage=nan,
            notes=material.notes,
        )

    usable = np.flatnonzero(material.usable)
    earlier, later = np.split(usable, [-min(int(CHECKED_SHARE * len(usable)), MOST_CHECKED_ROWS)])
    errors, half_bands = _check(fit(earlier, task.part(0, 0.45)), rows, material, later)
    rmse, coverage = float(np.sqrt(np.mean(errors**2))), float(np.mean(np.abs(errors) <= half_bands))
    return replace(fit(usable, task.part(0.45, 1)), rmse=rmse, coverage=coverage)


def _check(sensor: SoftSensor, rows: Rows, material: Material, checked: Ints) -> tuple[Floats, Floats]:
    """The errors and half-widths of the band at these rows, just as the Monitor would give them."""
    bank, (predicted, half_bands) = SoftSensorBank([sensor]), np.full((2, len(rows)), np.nan)
    for span in material.spans_around(checked):
        said = bank.feed(bank.new_state(), rows[span])
        predicted[span], half_bands[span] = said.predicted[:, 0], said.half_bands[:, 0]
    checked = checked[np.isfinite(predicted[checked])]  # after a gap, a row may have no inputs to hold
    return (material.target - predicted)[checked], half_bands[checked]
