"""Running a model over simulated days, and holding its events against the faults that were put in."""

from dataclasses import dataclass

import numpy as np

from loadlens.base.clock import DAY_MS, HOUR_MS, MINUTE_MS
from loadlens.monitor.equipment_events import AFTERMATH_MS
from loadlens.monitor.monitor import Update, analyze_rows
from loadlens.simulator.simulation import DEFAULT_START_MS, Simulation, simulate


def seasons(first_seed, days, mix, unit="demo"):
    """Four runs, a quarter of a year apart, each from a seed of its own."""
    return [
        simulate(first_seed + quarter, days / 4, unit, mix=mix, start_ms=DEFAULT_START_MS + quarter * 91 * DAY_MS)
        for quarter in range(4)
    ]


@dataclass(frozen=True)
class Trial:
    run: Simulation
    update: Update

    @property
    def load_events(self):
        return [event for event in self.update.events if event.kind == "load"]

    def true_causes(self, event):
        """Empty for a false advisory."""
        return {cause for label in self.run.labels if touches(event, label, AFTERMATH_MS) for cause in label.causes}


def try_model(model, runs, spoil=lambda rows: rows):
    return [Trial(run, analyze_rows(model.site, model, spoil(run.rows))) for run in runs]


def touches(event, label, aftermath_ms=0):
    return event.start_ms < label.end_ms + aftermath_ms and event.end_ms >= label.start_ms


def ranked(event):
    return [cause.name for cause in event.diagnosis.ranking]


def found(trials):
    """For each fault that cost load, whether it became a load event."""
    return [
        any(touches(event, label) for event in trial.load_events)
        for trial in trials
        for label in trial.run.labels
        if label.costs_load
    ]


def hits(trials, first):
    """For each load event, whether a true cause is among its first few. One with no fault behind it is a miss."""
    return [
        bool(trial.true_causes(event) & set(ranked(event)[:first])) for trial in trials for event in trial.load_events
    ]


def advisories_in_12_hours(trials):
    watched_ms = sum(len(trial.run.rows) * trial.run.site.time.period_ms for trial in trials)
    return sum(len(trial.update.events) for trial in trials) * 12 * HOUR_MS / watched_ms


def lead_times_min(trials):
    """For each fault that cost load, how long before its load event an equipment event that names it was raised."""
    leads = []
    for trial in trials:
        for label in trial.run.labels:
            during = [event for event in trial.update.events if touches(event, label)]
            load_ms = [event.raised_ms for event in during if event.kind == "load"]
            if label.costs_load and load_ms:
                named_ms = [_first_named_ms(trial, event, label) for event in during if event.kind == "equipment"]
                leads.append((min(load_ms) - min(named_ms, default=np.inf)) / MINUTE_MS)
    return np.array(leads)


def _first_named_ms(trial, event, label):
    results = trial.update.results.between(max(event.raised_ms, label.start_ms), event.end_ms + 1)
    said = zip(results.times_ms, results.columns["causes"], strict=True)
    return next((time_ms for time_ms, causes in said if set(causes.split("|")) & set(label.causes)), np.inf)


def share(outcomes):
    return f"{np.mean(outcomes):.1%} of {len(outcomes)}"


def label_sets(rows, labels):
    """Each row's causes, as `rows.csv` would spell them."""
    classes = np.full(len(rows), "normal", object)
    for label in labels:
        during = slice(*np.searchsorted(rows.times_ms, [label.start_ms, label.end_ms]))
        classes[during] = "|".join(sorted(label.causes)) or "normal"
    return classes
