"""Reasons why retraining would now be worthwhile."""

from collections.abc import Iterator

import numpy as np

from loadlens.base.arrays import Bools
from loadlens.base.clock import DAY_MS, HOUR_MS
from loadlens.base.span import Span
from loadlens.base.text import listed
from loadlens.monitor.model import Model
from loadlens.monitor.results import Results, SensorState
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.plant.labels import UNKNOWN
from loadlens.store.records import Verdict
from loadlens.store.site_folder import SiteFolder
from loadlens.training.healthy import within

RECENT_DAYS = 3
FEWEST_NEW_LABELS = 5
FEWEST_FALSE_ADVISORIES = 3
DRIFT_SHARE = 0.25
_SHORTEST_EVIDENCE_MS = 12 * HOUR_MS
_PARTS = ("measured", "low", "high", "state")
_JUDGED = (SensorState.NORMAL, SensorState.HIGH, SensorState.LOW, SensorState.OUTSIDE_RANGE)


def reasons_to_retrain(folder: SiteFolder) -> list[str]:
    """As sentences. A site without a model has none: what it needs is its first."""
    if (model := folder.model) is None:
        return []
    return [*_new_labels(folder, model), *_changed_settings(folder, model), *_drift(folder, model)]


def _new_labels(folder: SiteFolder, model: Model) -> Iterator[str]:
    # Labels that went into a version which the engineer has not made active are no reason to train another.
    trained_ms = max([model.trained_ms, *(known.trained_ms for known in folder.models.versions())])
    new = [review for review in folder.journal.reviews() if review.when_ms > trained_ms]
    faults = [review for review in new if review.verdict == Verdict.CAUSES]
    known = {cause.casefold() for cause in model.causes}
    if unknown := sorted({cause for fault in faults for cause in fault.causes if cause.casefold() not in known}):
        yield f"People have confirmed causes that the active model cannot name: {listed(unknown, 3)}."
    if len(faults) >= FEWEST_NEW_LABELS:
        yield f"{len(faults)} events have been given causes since the last training."
    false = [review for review in new if review.verdict == Verdict.NORMAL and review.kind == "equipment"]
    if len(false) >= FEWEST_FALSE_ADVISORIES:
        yield f"{len(false)} advisories have been marked as normal running since the last training."


def _changed_settings(folder: SiteFolder, model: Model) -> Iterator[str]:
    if (model.site.roles, model.site.soft_sensor) != (folder.site.roles, folder.site.soft_sensor):
        yield "Tag roles or predictions have changed since the active model was trained, and only a new one uses them."


def _drift(folder: SiteFolder, model: Model) -> Iterator[str]:
    """Judged on recent rows that this model judged and did not learn from, away from confirmed faults."""
    if (last_ms := folder.results.last_ms()) is None:
        return
    term = folder.judges.term_at(last_ms)
    if term is None or term.judge.model_version != folder.judge.model_version:
        return
    learned_until_ms = model.end_ms if term.judge.model_version else 0
    span = Span(max(last_ms - RECENT_DAYS * DAY_MS, term.span.start_ms, learned_until_ms), last_ms + 1)
    results = folder.results.between(
        *span, ["causes", *(f"{sensor.target}:{part}" for sensor in model.soft_sensors for part in _PARTS)]
    )
    faults = [Span(review.start_ms, review.end_ms) for review in folder.journal.reviews(*span) if review.causes]
    unexplained = ~within(results.times_ms, faults)
    fewest_rows = _SHORTEST_EVIDENCE_MS / folder.site.time.period_ms
    if unexplained.sum() < fewest_rows:
        return
    advice = "If that is the new normal and not a fault, mark those events as normal and retrain."
    shares = {sensor.name: _share_astray(results, sensor, unexplained, fewest_rows) for sensor in model.soft_sensors}
    if astray := [f"{name} ({share:.0%} of the time)" for name, share in shares.items() if share > DRIFT_SHARE]:
        yield f"Lately outside the predicted band or the training range: {listed(astray)}. {advice}"
    elif (share := np.mean(results.columns["causes"][unexplained] == UNKNOWN)) > DRIFT_SHARE:
        yield f"Signals have lately been away from their expected values {share:.0%} of the time. {advice}"


def _share_astray(results: Results, sensor: SoftSensor, counted: Bools, fewest_rows: float) -> float:
    if f"{sensor.target}:state" not in results.columns:
        return 0
    measured, low, high, states = (results.columns[f"{sensor.target}:{part}"] for part in _PARTS)
    counted = counted & np.isin(states, _JUDGED)
    astray = (measured < low) | (measured > high) | (states == SensorState.OUTSIDE_RANGE)
    return float(astray[counted].mean()) if counted.sum() >= fewest_rows else 0
