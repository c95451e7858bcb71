"""Learning each tag's expected value, and the departures that it leaves on rows that it did not learn from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.base.task import Task
from loadlens.historian.rows import Rows
from loadlens.monitor.drivers import Derived, Drivers, Regression, join_regressions
from loadlens.monitor.expected import ExpectedValues
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.monitor.spells import CLOSING_LEVEL
from loadlens.monitor.stages import Stages
from loadlens.monitor.trailing import TrailingMeans
from loadlens.plant.site import Site
from loadlens.training.healthy import lowest_known_mw
from loadlens.training.robust import (
    BATCH_ROWS,
    BLOCKS,
    MOST_FITTED_ROWS,
    evenly,
    healthy_blocks,
    robust_ridge,
    typical_size,
)
from loadlens.training.tag_choice import (
    conditions_among,
    machines_of,
    sensor_checks,
    signal_keys,
    standbys_among,
    switches_among,
)

_EXTRAPOLATION_SHARE = 0.5
_WIDEST_DEAD_BAND = 0.05
"""Of the largest reading. A tag with longer steps is a switch or a count."""


@dataclass(frozen=True)
class TrainingDepartures:
    """Shape (rows, tags), float32. A healthy row's come from a fit that left its block of time out."""

    at_load: Floats
    against_peers: Floats | None
    is_off_load: Bools
    is_held: Bools
    """For each tag, whether an archive's dead band hides its noise."""


def standardised(rows: Rows, tags: tuple[str, ...], site: Site) -> tuple[ExpectedValues, TrainingDepartures]:
    """Expected values that are merely each tag's mean, for when health is unknown."""
    values, everything = rows.matrix(tags), np.ones(len(rows), bool)
    centre, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    spread[spread == 0] = 1
    neither = np.zeros(len(tags), bool)
    checks = sensor_checks(rows, tags, ~everything, site)
    expected = ExpectedValues(tags, neither, neither, (), checks, centre, (), spread, None)
    return expected, TrainingDepartures(((values - centre) / spread).astype(np.float32), None, ~everything, neither)


def fit_expected(
    rows: Rows, tags: tuple[str, ...], healthy: Bools, site: Site, sensors: tuple[SoftSensor, ...], task: Task
) -> tuple[ExpectedValues, TrainingDepartures]:
    ones = np.ones(len(tags))
    expected = ExpectedValues(
        tags=tags,
        is_condition=conditions_among(signal_keys(tags, site)),
        is_switch=switches_among(tags, rows) | standbys_among(tags, rows, healthy, site),
        machines=machines_of(sensors, tags, rows, site),
        checks=sensor_checks(rows, tags, healthy, site),
        centre=ones,
        regressions=(),
        scatter=ones,
        peers=None,
        output=tags.index(site.load.actual) if site.load and site.load.actual in tags else None,
        lowest_known_mw=lowest_known_mw(rows, site, healthy),
    )
    table, judged, is_off_load = _readings(expected, rows, site, sensors, task.part(0, 0.4))
    blocks = healthy_blocks(healthy)
    is_healthy_value = judged & healthy[:, None]
    centre = np.array([_median(table[is_healthy_value[:, column], column]) for column in range(len(tags))])
    misses = table[:, : len(tags)] - centre.astype(np.float32)

    regressions = []
    for wave in task.part(0.4, 0.9).each("Learning expected values", _plan(expected)):
        parts = [
            _regress(rows, site, table, drivers, targets, usable, blocks, is_healthy_value, misses)
            for drivers, targets in wave
            if (usable := np.count_nonzero(is_healthy_value[:, targets], axis=1) > 0).any()
        ]
        regressions += [join_regressions(parts)] if parts else []
    misses[~judged] = np.nan
    scatter = np.array([_scatter(table[:, column], misses[healthy, column]) for column in range(len(tags))])
    hidden = np.array([_hidden_scatter(table[:, column]) for column in range(len(tags))])
    scatter = np.maximum(scatter, hidden)
    misses /= scatter.astype(np.float32)
    expected = replace(expected, centre=centre, regressions=tuple(regressions), scatter=scatter)
    return expected, TrainingDepartures(misses, None, is_off_load, hidden > 0)


def _readings(
    expected: ExpectedValues, rows: Rows, site: Site, sensors: tuple[SoftSensor, ...], task: Task
) -> tuple[Floats, Bools, Bools]:
    width = len(expected.tags) + (len(Derived) + len(expected.machines) if site.load else 0)
    table, judged = np.empty((len(rows), width), np.float32), np.empty((len(rows), len(expected.tags)), bool)
    is_off_load, state, done = np.empty(len(rows), bool), expected.new_state(), 0
    for batch in Stages(site, sensors).batches(rows):
        task.report("Checking sensors", done / len(rows))
        state = expected.new_state() if batch.follows_gap else state
        readings = expected.readings(state, batch.rows, batch.tracking, batch.predictions, site.time.period_ms)
        here = slice(done, done := done + len(batch.rows))
        table[here], judged[here], is_off_load[here] = (
            readings.table,
            readings.judged,
            batch.load_levels >= CLOSING_LEVEL,
        )
    return table, judged, is_off_load


def _plan(expected: ExpectedValues) -> list[list[tuple[list[int], Ints]]]:
    """Drivers and targets: the output from the demand, the plant from the output, each mill from its own feed.

    Going by the output, not the command, keeps lost load from making every tag in the plant look low. The
    regressions of one wave do not depend on each other.
    """
    tags = expected.tags
    if (output := expected.output) is None:
        return []
    derived = len(tags)
    conditions = np.flatnonzero(expected.is_condition).tolist()
    at_load = [
        output,
        derived + Derived.SWING,
        *conditions,
        *[derived + Derived.LOAD_PER_MILL] * bool(expected.machines),
    ]
    rest = np.setdiff1d(np.flatnonzero(expected.owners == len(expected.machines)), [output, *conditions])
    by_share, by_feed = [], []
    for number, machine in enumerate(expected.machines):
        in_service = derived + len(Derived) + number
        if machine.feed:
            feed = tags.index(machine.feed)
            by_share.append(([*at_load, in_service], np.array([feed])))
            by_feed.append(([feed, output, in_service, *conditions], machine.columns[machine.columns != feed]))
        else:
            by_share.append(([*at_load, in_service], machine.columns))
    return [[([derived + Derived.DEMAND], np.array([output]))], [(at_load, rest)], by_share, by_feed]


def _regress(
    rows: Rows,
    site: Site,
    table: Floats,
    columns: Sequence[int],
    targets: Ints,
    usable: Bools,
    blocks: Ints,
    is_healthy_value: Bools,
    misses: Floats,
) -> Regression:
    """Fit one regression, write its out-of-block `misses`, and fill the table's blanks as the Monitor will."""
    drivers = _drivers(table, columns, usable, is_healthy_value.shape[1])
    terms = np.concatenate([drivers.terms(TrailingMeans(), table[run]) for run in rows.runs(site.time.gap_ms)])
    fitted = evenly(np.flatnonzero(usable), MOST_FITTED_ROWS)
    cells = np.ix_(fitted, targets)
    fit = robust_ridge(terms[fitted], np.where(is_healthy_value[cells], table[cells], np.nan), blocks[fitted])
    for start in range(0, len(table), BATCH_ROWS):
        here = slice(start, start + BATCH_ROWS)
        predicted, known = fit.predict(terms[here], blocks[here]), table[here][:, targets]
        misses[here, targets] = known - predicted
        table[here, targets] = np.where(np.isnan(known), predicted, known)
    return Regression(drivers, targets, fit.weights[BLOCKS, :-1], fit.weights[BLOCKS, -1])


def _drivers(table: Floats, columns: Sequence[int], usable: Bools, tag_count: int) -> Drivers:
    figures = []
    for column in columns:
        values = table[usable, column].astype(float)
        values = values[~np.isnan(values)] if not np.isnan(values).all() else np.zeros(1)
        lowest, highest = np.quantile(values, [0.001, 0.999])
        # More load per mill than was ever healthy is a fault to show, not a reason to expect more of each mill.
        reach = 0 if column == tag_count + Derived.LOAD_PER_MILL else _EXTRAPOLATION_SHARE * (highest - lowest)
        if column >= tag_count + len(Derived):
            figures.append((1, 1, 0, 1))  # always in service while judged: only its trailing means vary
        else:
            figures.append((values.mean(), values.std() or 1, lowest - reach, highest + reach))
    return Drivers(np.array(columns), *np.array(figures, float).T.copy())


def _median(values: Floats) -> float:
    return float(np.median(values)) if len(values) else 0.0


def _scatter(values: Floats, healthy_misses: Floats) -> float:
    """For a tag that mostly rests, such as a switch, a tenth of its travel."""
    known = values[~np.isnan(values)]
    if not len(known):
        return 1.0
    travel = float(np.ptp(known)) or abs(float(known[0])) or 1.0
    rests = np.count_nonzero(known == np.median(known)) > 0.8 * len(known)
    return max(typical_size(healthy_misses), (0.1 if rests else 0.001) * travel)


def _hidden_scatter(values: Floats) -> float:
    """What an archive's dead band may hide of a tag that it mostly holds still. Live readings show it all."""
    values = values[~np.isnan(values)]
    steps = np.abs(np.diff(values))
    moves = steps[steps > 0]
    if (
        not 0 < len(moves) < len(steps) / 2
        or (dead_band := float(moves.min())) > _WIDEST_DEAD_BAND * np.abs(values).max()
    ):
        return 0
    return dead_band / 2
