"""Which rows and inputs a soft sensor can learn from, and why not the others."""

from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.base.errors import InputError
from loadlens.historian.rows import Rows
from loadlens.monitor.sensor_checks import SensorChecks
from loadlens.monitor.soft_sensors.input_profile import LAG_EDGES
from loadlens.monitor.soft_sensors.inputs import HELD_ROWS, WILD_RANGES
from loadlens.monitor.soft_sensors.states import STARTING_MS, StateRules
from loadlens.monitor.trailing import rows_since
from loadlens.plant.site import Site, SoftSensorSettings
from loadlens.training.soft_sensors.states import learn_off_below, learn_witness
from loadlens.training.tag_choice import sensor_checks

FEWEST_ROWS = 40
MOST_INPUTS = 100
STUCK_RESTS = 10


@dataclass(frozen=True)
class Material:
    """All the rows, since unusable ones are still the history of those that follow."""

    tags: tuple[str, ...]
    inputs: Floats
    target: Floats
    runs: tuple[slice, ...]
    usable: Bools
    checks: SensorChecks
    rules: StateRules
    notes: tuple[str, ...]

    def spans_around(self, rows: Ints) -> list[slice]:
        """The gap-free spans that hold these rows and their history."""
        first, stop = int(rows[0] - LAG_EDGES[-1]), int(rows[-1]) + 1
        spans = (slice(max(run.start, first), min(run.stop, stop)) for run in self.runs)
        return [span for span in spans if span.start < span.stop]


def gather_material(settings: SoftSensorSettings, rows: Rows, healthy: Bools, site: Site) -> Material:
    tags = settings.inputs
    _check_tags(settings, tags, rows)
    target, inputs = rows.column(settings.target), rows.matrix(tags)
    off_below, stopped, running = _find_running(settings, target, healthy)
    starting_rows = -(-STARTING_MS // site.time.period_ms)
    settled = running & healthy & (rows_since(stopped[:, None], np.array([np.inf]))[:, 0] > starting_rows)
    usable = settled & ~_is_wild(target, settled) & ~_is_stuck(target)
    _check_enough(settings, usable, "of healthy running once starts and frozen readings are left out")
    for values in inputs.T:
        values[_is_wild(values, usable)] = np.nan

    reasons = _reasons_to_leave_out(inputs[usable], _at_hand(inputs)[usable])
    kept = [column for column in range(len(tags)) if column not in reasons]
    if not kept:
        listed = "; ".join(f"'{tags[column]}' {why}" for column, why in reasons.items())
        raise InputError(f"{settings.name} has no input to learn from: {listed}.")
    notes = tuple(f"{settings.name} does without '{tags[column]}', which {why}." for column, why in reasons.items())
    tags, inputs = tuple(tags[column] for column in kept), inputs[:, kept]

    checks = sensor_checks(rows, (settings.target, *tags), usable, site)
    inputs[checks.frozen(checks.new_state(), np.column_stack([target, inputs]))[:, 1:]] = np.nan
    usable &= _at_hand(inputs).all(axis=1)
    _check_enough(settings, usable, "of healthy running with all its inputs")
    rules = StateRules(off_below, learn_witness(tags, inputs, stopped, running), starting_rows)
    return Material(tags, inputs, target, tuple(rows.runs(site.time.gap_ms)), usable, checks, rules, notes)


def _find_running(settings: SoftSensorSettings, target: Floats, healthy: Bools) -> tuple[float | None, Bools, Bools]:
    """The level under which the machine is off, the rows in which it is, and those in which it runs."""
    _check_enough(settings, np.isfinite(target), f"with a value of '{settings.target}'")
    off_below = learn_off_below(target) if settings.off_below is None else settings.off_below
    stopped = target < (-np.inf if off_below is None else off_below)
    running = np.isfinite(target) & ~stopped
    _check_enough(settings, running, f"in which it runs ('{settings.target}' of at least {off_below or 0:.4g})")
    _check_enough(settings, running & healthy, "of healthy running")
    if np.ptp(target[running & healthy]) == 0:
        raise InputError(f"{settings.name} cannot be learned: its target '{settings.target}' never changes.")
    return off_below, stopped, running


def _check_tags(settings: SoftSensorSettings, inputs: tuple[str, ...], rows: Rows) -> None:
    if len(inputs) > MOST_INPUTS:
        raise InputError(f"{settings.name} has {len(inputs)} inputs. Keep the {MOST_INPUTS} or fewer that matter most.")
    if absent := [tag for tag in (settings.target, *inputs) if tag not in rows.tags]:
        raise InputError(
            f"{settings.name} needs {', '.join(map(repr, absent))}, which the data lacks. "
            "Add it to the export, or correct the soft sensor's tags in the site settings."
        )


def _check_enough(settings: SoftSensorSettings, rows: Bools, kind: str) -> None:
    if rows.sum() < FEWEST_ROWS:
        raise InputError(
            f"{settings.name} has too few rows {kind}: {rows.sum()}, and it needs {FEWEST_ROWS}. Train on more data."
        )


def _at_hand(inputs: Floats) -> Bools:
    return rows_since(np.isfinite(inputs), np.full(inputs.shape[1], np.inf)) <= HELD_ROWS


def _is_stuck(target: Floats) -> Bools:
    """Whole rests far longer than the usual. Counted by rest and not by row, a long one cannot pass for usual."""
    rests = np.diff(np.flatnonzero(np.diff(target, prepend=np.nan, append=np.nan) != 0))
    return np.repeat(rests > STUCK_RESTS * np.quantile(rests, 0.99, method="lower"), rests)


def _is_wild(values: Floats, usable: Bools) -> Bools:
    known = values[usable & np.isfinite(values)]
    low, high = np.quantile(known, [0.01, 0.99], method="nearest") if len(known) else (0, 0)
    margin = WILD_RANGES * (high - low) or np.finfo(np.float32).max
    wild: Bools = usable & ((values < low - margin) | (values > high + margin))
    return wild


def _reasons_to_leave_out(inputs: Floats, at_hand: Bools) -> dict[int, str]:
    """By column. The patchiest inputs go until half of the rows have all the others."""
    spans = np.fmax.reduce(inputs, axis=0) - np.fmin.reduce(inputs, axis=0)
    reasons = {int(column): "never changes" for column in np.flatnonzero(spans == 0)}
    complete = np.ones(len(inputs), bool)
    for column in np.argsort(-at_hand.sum(axis=0), kind="stable").tolist():
        if column in reasons:
            continue
        if np.isnan(spans[column]) or np.mean(complete & at_hand[:, column]) < 0.5:
            reasons[column] = f"is missing from {1 - at_hand[:, column].mean():.0%} of the rows"
        else:
            complete &= at_hand[:, column]
    return dict(sorted(reasons.items()))
