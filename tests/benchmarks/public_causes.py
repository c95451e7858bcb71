"""The diagnoser on public data, by seed, with MLNaNBDOS on and off: python -m tests.benchmarks.public_causes"""

import numpy as np
import pandas as pd
from sklearn.metrics import f1_score

from loadlens import read_export
from loadlens.historian.gridding import to_rows
from loadlens.historian.labels_file import read_labels
from loadlens.monitor.monitor import analyze_rows
from loadlens.monitor.training_options import DiagnoserOptions, TrainingOptions
from loadlens.plant.site_file import read_site
from loadlens.training.fit import fit_model
from tests.benchmarks.paper_load_deviation_data import CASES
from tests.benchmarks.tables import print_table

SEEDS = {"hydraulic": 10, "tennessee": 3}


def cells(name, oversample):
    site = read_site(CASES / name / "site.toml")
    train, test = (to_rows(read_export(CASES / name / f"{part}.csv", site).samples, site) for part in ("train", "test"))
    labels, truth = read_labels(CASES / name / "labels.csv", site), pd.read_csv(CASES / name / "truth.csv")
    scored = np.searchsorted(test.times_ms, pd.to_datetime(truth.time).dt.as_unit("ms").astype("int64"))
    figures = []
    for seed in range(SEEDS[name]):
        options = TrainingOptions(diagnoser=DiagnoserOptions(oversample=oversample), seed=seed)
        said = analyze_rows(site, fit_model(train, site, labels, options), test).results.columns["causes"][scored]
        macro_f1 = f1_score(truth.causes, said, labels=truth.causes.unique(), average="macro")
        figures.append((np.mean(said == truth.causes), macro_f1))
    return [f"{np.mean(own):.3f} ± {np.std(own, ddof=1):.3f}" for own in np.transpose(figures)]


if __name__ == "__main__":
    lines = (
        [name, "on" if oversample else "off", *cells(name, oversample)]
        for name in SEEDS
        for oversample in (True, False)
    )
    print_table(["Data", "MLNaNBDOS", "Exact match", "Macro-F1"], lines)
