"""Data for the first paper's experiments. Every test event comes after, and apart from, every training event."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from loadlens.base.clock import DAY_MS
from loadlens.historian.gridding import to_rows
from loadlens.historian.labels_file import read_labels
from loadlens.historian.reader import read_export
from loadlens.plant.labels import CAUSE_SEPARATOR, NORMAL
from loadlens.plant.site_file import read_site
from loadlens.simulator.simulation import DEFAULT_START_MS, simulate
from tests.benchmarks.demo_trials import label_sets

CASES = Path(__file__).parents[3] / "shared/cases"


@dataclass(frozen=True)
class Split:
    """Tags standardised on the training rows, and 0/1 matrices of causes."""

    train: np.ndarray
    train_causes: np.ndarray
    test: np.ndarray
    test_causes: np.ndarray


def public_case(name):
    case = CASES / name
    site = read_site(case / "site.toml")
    train, test = (to_rows(read_export(case / file, site).samples, site) for file in ("train.csv", "test.csv"))
    truth = pd.read_csv(case / "truth.csv").causes
    train_names = label_sets(train, read_labels(case / "labels.csv", site))
    return _split(train.values, train_names, test.matrix(train.tags), truth.to_numpy())


def simulated_unit(seed, train_days=6, test_days=14):
    """The demo unit's natural mix of faults, thinned so that balancing to the majority stays affordable."""
    simulation = simulate(seed, train_days + test_days)
    rows, names = simulation.rows, label_sets(simulation.rows, simulation.labels)
    chosen = np.arange(len(rows)) % np.where(names == NORMAL, 40, 6) == 0
    # The split falls where an episode starts, so that none is on both sides.
    split_ms = min(
        each.start_ms for each in simulation.labels if each.start_ms > DEFAULT_START_MS + train_days * DAY_MS
    )
    train = chosen & (rows.times_ms < split_ms)
    test = chosen & ~train & np.isin(names, names[train])
    return _split(rows.values[train], names[train], rows.values[test], names[test])


def _split(train, train_names, test, test_names):
    names = pd.Series([*train_names, *test_names])
    causes = names.str.get_dummies(CAUSE_SEPARATOR).drop(columns=NORMAL, errors="ignore").to_numpy()
    mean, spread = np.nanmean(train, axis=0, dtype=float), np.nanstd(train, axis=0, dtype=float)
    train, test = (np.nan_to_num((values - mean) / np.where(spread > 0, spread, 1)) for values in (train, test))
    return Split(train, causes[: len(train)], test, causes[len(train) :])
