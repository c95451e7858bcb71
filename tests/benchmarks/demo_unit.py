"""The bundled model on simulated days that it never saw: python -m tests.benchmarks.demo_unit [PART...]

With no part named it runs `goals`. The others retrain, and take a few minutes each.
"""

import sys

import numpy as np
from sklearn.ensemble import RandomForestClassifier

from loadlens.base.clock import DAY_MS
from loadlens.historian.rows import Rows
from loadlens.monitor.training_options import DiagnoserOptions, TrainingOptions
from loadlens.plant.causes import cause_templates, find_cause
from loadlens.simulator.bundling import bundled_history, train_bundled
from loadlens.simulator.simulation import DEFAULT_START_MS, simulate
from loadlens.training.fit import fit_model
from loadlens.training.healthy import within
from loadlens.training.model_file import bundled_model
from tests.benchmarks.demo_trials import (
    advisories_in_12_hours,
    found,
    hits,
    label_sets,
    lead_times_min,
    seasons,
    share,
    try_model,
)

FIRST_SEED = 7400
WITHHELD_GROUPS = 4


def tell(figure, value, goal=""):
    print(f"| {figure} | {value} | {goal} |", flush=True)


def faulty_days():
    return seasons(FIRST_SEED, 32, "natural")


def goals():
    model, runs = bundled_model(), faulty_days()
    trials, healthy = try_model(model, runs), try_model(model, seasons(FIRST_SEED + 10, 32, "healthy"))
    tell("Faults that cost load and became load events", share(found(trials)), "95%")
    tell("Load events whose first cause is true", share(hits(trials, 1)), "90%")
    tell("Load events with a true cause in the first three", share(hits(trials, 3)), "97%")
    tell("Advisories in 12 h of healthy running", f"{advisories_in_12_hours(healthy):.2f}", "at most 1")
    tell("Healthy time under an advisory", f"{time_under_advisory(healthy):.1%}")
    mill_current(healthy)
    plain_forest(trials)
    tell(
        "First cause true with 10% of tags missing",
        share(hits(try_model(model, runs, tenth_missing), 1)),
        "5 points less",
    )
    leads_min = lead_times_min(trials)
    early = leads_min > 0
    tell(
        "Faults named before their load event", f"{share(early)}, by a median of {np.median(leads_min[early]):.0f} min"
    )
    calibration(trials)


def time_under_advisory(trials):
    spans = ([(event.start_ms, event.end_ms + 1) for event in trial.update.events] for trial in trials)
    return np.concatenate(
        [within(trial.run.rows.times_ms, own) for trial, own in zip(trials, spans, strict=True)]
    ).mean()


def mill_current(trials):
    tables = []
    for trial in trials:
        columns = trial.update.results.columns
        for target in (sensor.target for sensor in trial.run.site.soft_sensor):
            table = np.array([columns[f"{target}:{part}"] for part in ("measured", "predicted", "low", "high")])
            tables.append(table[:, ~np.isin(columns[f"{target}:state"], ["off", "starting", "bad sensor"])])
    table = np.hstack(tables)
    measured, predicted, low, high = table[:, np.isfinite(table).all(axis=0)]
    rmse_a, noise_a = np.sqrt(np.mean((measured - predicted) ** 2)), trials[0].run.current_noise_a
    tell("Running mills' current: correlation", f"{np.corrcoef(measured, predicted)[0, 1]:.2%}", "99.1%")
    tell("Running mills' current: RMSE", f"{rmse_a:.3f} A, {rmse_a / noise_a:.2f} times the noise", "1.5 times")
    tell("Running mills' current: inside the band", f"{np.mean((low <= measured) & (measured <= high)):.1%}", "95%")


def plain_forest(trials):
    """A scikit-learn forest on the raw rows of the same history, its votes averaged over each load event."""
    rows, _, labels, _ = bundled_history()
    classes = label_sets(rows, labels)
    forest = RandomForestClassifier(min_samples_leaf=2, n_jobs=-1, random_state=0)
    forest.fit(np.nan_to_num(rows.values[::20]), classes[::20])
    names = np.array(bundled_model().causes)
    holds = np.array([np.isin(names, label_set.split("|")) for label_set in forest.classes_])
    outcomes = []
    for trial in trials:
        for event in trial.load_events:
            during = np.nan_to_num(trial.run.rows.between(event.start_ms, event.end_ms + 1).matrix(rows.tags))
            ranking = names[np.argsort(-forest.predict_proba(during).mean(axis=0) @ holds)]
            outcomes.append([bool(trial.true_causes(event) & set(ranking[:first])) for first in (1, 3)])
    tell("A plain forest on raw rows: first cause, first three", ", ".join(map(share, np.transpose(outcomes))))


def tenth_missing(rows):
    """Another tenth every six hours. The command and the output stay, or there would be no load events."""
    random, values, load = np.random.default_rng(rows.times_ms[0]), rows.values.copy(), bundled_model().site.load
    columns = [column for column, tag in enumerate(rows.tags) if tag not in (load.command, load.actual)]
    for first in range(0, len(rows), 720):
        values[first : first + 720, random.choice(columns, len(rows.tags) // 10, replace=False)] = np.nan
    return Rows(rows.times_ms, rows.tags, values)


def calibration(trials):
    scores, truths = np.transpose(
        [
            (cause.score, cause.name in trial.true_causes(event))
            for trial in trials
            for event in trial.load_events
            for cause in event.diagnosis.ranking
        ]
    )
    for lowest, highest in (0, 0.1), (0.1, 0.3), (0.3, 0.5), (0.5, 0.8), (0.8, 1):
        own = (scores > lowest) & (scores <= highest)
        tell(f"Causes scored {lowest:.0%} to {highest:.0%}, mean {scores[own].mean():.0%}: true", share(truths[own]))


def withheld():
    """Each cause is withheld once, with every fourth one in the catalogue, so that its look-alikes mostly stay."""
    rows, site, labels, unsettled = bundled_history()
    runs, outcomes = seasons(FIRST_SEED + 20, 16, "even"), []
    for group in range(WITHHELD_GROUPS):
        templates = list(cause_templates())[group::WITHHELD_GROUPS]

        def are_withheld(causes, templates=templates):
            return [find_cause(cause).template in templates for cause in causes]

        known = [label for label in labels if not any(are_withheld(label.causes))]
        model = fit_model(rows, site, known, TrainingOptions(not_healthy=unsettled), portable=True)
        for trial in try_model(model, runs):
            for event in trial.load_events:
                if (causes := trial.true_causes(event)) and all(are_withheld(causes)):
                    outcomes.append(not event.diagnosis.decided)
    tell("Load events of a withheld cause that come out unknown", share(outcomes), "70%")


def unsampled():
    trials = try_model(train_bundled(TrainingOptions(diagnoser=DiagnoserOptions(oversample=False))), faulty_days())
    tell("MLNaNBDOS off: first cause, first three", f"{share(hits(trials, 1))}, {share(hits(trials, 3))}")


def other():
    """The second plant, trained on its own first days with ever more of their events confirmed."""
    for days, confirmed in (5, None), (30, 0), (30, 30), (30, None):
        history = simulate(FIRST_SEED + 30, days, "other")
        later = [simulate(FIRST_SEED + 30, 20, "other", start_ms=DEFAULT_START_MS + days * DAY_MS)]
        labels = history.labels[:confirmed]
        trials = try_model(fit_model(history.rows, history.site, labels), later)
        false_a_day = sum(not trials[0].true_causes(event) for event in trials[0].update.events) / 20
        tell(
            f"`other`, {days} days and {len(labels)} events: first cause, first three, false advisories a day",
            f"{share(hits(trials, 1))}, {share(hits(trials, 3))}, {false_a_day:.2f}",
            "" if labels else "first three 80%",
        )


if __name__ == "__main__":
    print("| Figure (simulated) | Measured | Goal |\n| --- | --- | --- |")
    for part in sys.argv[1:] or ["goals"]:
        {"goals": goals, "withheld": withheld, "unsampled": unsampled, "other": other}[part]()
