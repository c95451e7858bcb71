"""Fitting all that a site and its labels allow. The command line and the window both train through here."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from loadlens.base.arrays import Bools
from loadlens.base.clock import local_time, now_ms
from loadlens.base.errors import InputError
from loadlens.base.span import Span
from loadlens.base.task import UNWATCHED, Task
from loadlens.base.text import listed
from loadlens.historian.rows import Rows
from loadlens.monitor.cause_forests import CauseForests
from loadlens.monitor.features import Signals
from loadlens.monitor.model import Model
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.monitor.training_options import TrainingOptions
from loadlens.plant.causes import find_cause
from loadlens.plant.labels import UNKNOWN, Label
from loadlens.plant.site import Site
from loadlens.training.diagnoser import fit_cause_forests
from loadlens.training.examples import fit_features
from loadlens.training.expected import fit_expected, standardised
from loadlens.training.healthy import healthy_rows, within
from loadlens.training.peers import with_peers
from loadlens.training.published import fit_label_set_forest
from loadlens.training.soft_sensors.fit import fit_soft_sensor
from loadlens.training.starter import mill_sensors, with_starter
from loadlens.training.tag_choice import FEWEST_VALUES, modelled_tags, signal_keys

FEWEST_HEALTHY_ROWS = 100
THIN_EVIDENCE_EVENTS = 3
MOST_PEER_TAGS = 2500


def fit_model(
    rows: Rows,
    site: Site,
    labels: Sequence[Label] = (),
    options: TrainingOptions | None = None,
    task: Task = UNWATCHED,
    *,
    portable: bool = False,
) -> Model:
    """A `portable` diagnoser reads only what means the same on another unit, and leans on no starter."""
    options = options or TrainingOptions()
    rows = rows[~within(rows.times_ms, options.left_out)] if options.left_out else rows
    _check_rows(rows, site)
    puzzling = [Span(label.start_ms, label.end_ms) for label in labels if UNKNOWN in label.causes]
    labels, notes = _labels_with_rows([label for label in labels if UNKNOWN not in label.causes], rows, site)
    task.report("Finding healthy running", 0)
    healthy = healthy_rows(rows, site, labels, [*options.not_healthy, *puzzling])
    sensors = _fit_soft_sensors(rows, healthy, site, options, notes, task.part(0.02, 0.35))
    trained_ms = now_ms()
    model = Model(
        site=site,
        version=local_time(trained_ms, site.time.zone).strftime("%Y-%m-%d %H:%M"),
        trained_ms=trained_ms,
        start_ms=int(rows.times_ms[0]),
        end_ms=int(rows.times_ms[-1]),
        soft_sensors=sensors,
        expected=None,
        features=None,
        diagnoser=None,
        notes=tuple(notes),
        events_per_cause=dict(sorted(Counter(cause for label in labels for cause in label.causes).items())),
        options=options,
    )
    model = _with_diagnosis(model, rows, healthy, labels, portable, task.part(0.35, 1))
    if not (model.expected or model.soft_sensors):
        raise InputError(
            f"There is too little to learn from: {healthy.sum()} of the {len(rows)} rows show healthy running, and "
            f"{FEWEST_HEALTHY_ROWS} are needed, with a tag besides the load command. Export a longer period."
        )
    return model


def _check_rows(rows: Rows, site: Site) -> None:
    if len(rows) < FEWEST_VALUES:
        raise InputError(f"There are too few rows to learn from: {len(rows)}. Export a longer period.")
    needed = [site.load.command, site.load.actual] if site.load else []
    needed += [tag for sensor in site.soft_sensor for tag in (sensor.target, *sensor.inputs)]
    if absent := [tag for tag in dict.fromkeys(needed) if tag not in rows.tags]:
        raise InputError(f"The site's settings name {listed(absent)}, which the data lacks. Check the tag's spelling.")


def _labels_with_rows(labels: Sequence[Label], rows: Rows, site: Site) -> tuple[list[Label], list[str]]:
    """Those that cover any row, with each cause spelled one way."""
    spellings: dict[str, str] = {}

    def spelled(name: str) -> str:
        return cause.name if (cause := find_cause(name)) else spellings.setdefault(name.casefold(), name)

    kept = [
        replace(label, causes=tuple(dict.fromkeys(map(spelled, label.causes))))
        for label in sorted(labels, key=lambda label: label.start_ms)
        if len(rows.between(label.start_ms, label.end_ms))
    ]
    if labels and not kept:
        first, last = (
            local_time(int(rows.times_ms[end]), site.time.zone).strftime("%Y-%m-%d %H:%M") for end in (0, -1)
        )
        raise InputError(f"No label falls within the data, which runs from {first} to {last}. Check their dates.")
    return kept, [f"{len(labels) - len(kept)} labels cover no row and were not used."] * (len(kept) < len(labels))


def _fit_soft_sensors(
    rows: Rows, healthy: Bools, site: Site, options: TrainingOptions, notes: list[str], task: Task
) -> tuple[SoftSensor, ...]:
    """A standby mill that never ran is noted. It is an error only if none of the site's sensors can be fitted."""
    wanted, sensors, refusals = [*site.soft_sensor, *mill_sensors(site, rows.tags)], [], []
    for number, settings in enumerate(wanted):
        share = task.part(number / len(wanted), (number + 1) / len(wanted))
        try:
            with threadpool_limits(1):  # its matrices are small, and threads only get in each other's way
                sensors.append(fit_soft_sensor(settings, rows, healthy, site, options.soft_sensor, share))
        except InputError as refusal:
            refusals.append(refusal)
    if site.soft_sensor and not sensors:
        raise refusals[0]
    notes += [*map(str, refusals), *(note for sensor in sensors for note in sensor.notes)]
    return tuple(sensors)


def _with_diagnosis(
    model: Model, rows: Rows, healthy: Bools, labels: Sequence[Label], portable: bool, task: Task
) -> Model:
    site, options, events = model.site, model.options, model.events_per_cause
    is_published = options.diagnoser.recipe == "published" and bool(events)
    knows_health = bool(healthy.sum() >= FEWEST_HEALTHY_ROWS) and not is_published
    tags, notes = modelled_tags(rows, healthy if knows_health else np.ones_like(healthy), site, model.soft_sensors)
    if not tags or not (knows_health or events):
        return replace(model, notes=(*model.notes, "There is too little healthy running to learn expected values."))
    if knows_health:
        expected, departures = fit_expected(rows, tags, healthy, site, model.soft_sensors, task.part(0, 0.2))
        if not portable and 1 < len(tags) <= MOST_PEER_TAGS:
            expected, departures = with_peers(expected, departures, healthy, task.part(0.2, 0.3))
    else:
        expected, departures = standardised(rows, tags, site)
        reason = "As published" if is_published else f"With only {healthy.sum()} healthy rows"
        notes.append(f"{reason}, the diagnoser works from standardised tags, not from expected values.")
    signals = Signals(signal_keys(tags, site), expected.peers is not None)
    features, examples = fit_features(
        signals, departures, rows, healthy, knows_health, labels, site, task.part(0.3, 0.45)
    )
    del departures
    model = replace(model, expected=expected, features=features, notes=(*model.notes, *notes, *_evidence_notes(events)))

    if always := [cause for cause, column in zip(examples.causes, examples.at_work.T, strict=True) if column.all()]:
        raise InputError(
            f"'{always[0]}' is at work in every row, so there is only one class and nothing to tell it from. "
            "Add data from normal running or from another cause."
        )
    if is_published:
        return replace(model, diagnoser=fit_label_set_forest(examples, len(tags), options, task.part(0.45, 1)))
    own: CauseForests | None = None
    if events:
        own = fit_cause_forests(examples, features, events, site, options, task.part(0.45, 1))
    return with_starter(model, own) if knows_health and not portable else replace(model, diagnoser=own)


def _evidence_notes(events: dict[str, int]) -> list[str]:
    thin = [cause for cause, count in events.items() if count < THIN_EVIDENCE_EVENTS]
    note = f"Thin evidence, from fewer than {THIN_EVIDENCE_EVENTS} events each: {listed(thin)}."
    return [note] if thin else []
