"""Training the diagnoser on simulated data, beside SMOTE and a forest of 100 trees. It takes about ten minutes."""

import numpy as np
from imblearn.over_sampling import SMOTE
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import f1_score
from threadpoolctl import threadpool_limits

from loadlens.base.clock import DAY_MS
from loadlens.monitor.monitor import analyze_rows
from loadlens.simulator.simulation import DEFAULT_START_MS, simulate
from loadlens.training.fit import fit_model
from tests.benchmarks.demo_trials import label_sets
from tests.benchmarks.timing import Race, best_time_s, print_races

TAGS = 1156
MOST_DAYS = 4
"""SMOTE's output grows with the square of the days, as both the sets of causes and the healthy rows do."""
TESTED_DAYS = 14


def race(days):
    history = simulate(8302, days, tags=TAGS)
    later = simulate(8302, TESTED_DAYS, tags=TAGS, start_ms=DEFAULT_START_MS + days * DAY_MS)
    # Without roles there is no starter to lean on, so both sides learn from the same labels alone.
    site, fitted = history.site.model_copy(update={"demo": False, "roles": {}, "soft_sensor": ()}), {}
    classes = label_sets(history.rows, history.labels)

    def ours():
        with threadpool_limits(1):  # as the program sets for itself
            fitted["ours"] = fit_model(history.rows, site, history.labels)

    def peer():
        balanced = SMOTE(random_state=0).fit_resample(np.nan_to_num(history.rows.values), classes)
        fitted["peer"] = RandomForestClassifier(n_jobs=-1, random_state=0).fit(*balanced)

    ours_s, peer_s = best_time_s(ours, 1), best_time_s(peer, 1)
    truth = label_sets(later.rows, later.labels)
    said = analyze_rows(site, fitted["ours"], later.rows).results.columns["causes"]
    peer_said = fitted["peer"].predict(np.nan_to_num(later.rows.values))
    learnable = np.intersect1d(truth, classes)
    ours_f1, peer_f1 = (f1_score(truth, own, labels=learnable, average="macro") for own in (said, peer_said))
    work = f"Train the diagnoser on {len(history.rows):,} rows of {TAGS:,} tags (macro-F1 {ours_f1:.2f})"
    return Race(work, f"SMOTE and 100 trees (macro-F1 {peer_f1:.2f})", ours_s, peer_s, 2)


if __name__ == "__main__":
    print_races(map(race, (1, MOST_DAYS)))
