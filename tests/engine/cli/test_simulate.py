import csv

import numpy as np
import pytest

from loadlens.historian.gridding import to_rows
from loadlens.historian.labels_file import read_labels
from loadlens.historian.reader import read_export
from loadlens.plant.labels import Label
from loadlens.plant.site_file import read_site
from loadlens.simulator.simulation import simulate

FILES = "export.csv", "site.toml", "labels.csv"


@pytest.mark.parametrize("unit", ["demo", "other"])
def test_the_files_read_back_as_what_was_simulated(loadlens, tmp_path, unit):
    loadlens("simulate", "--seed", 3, "--days", 1, "--unit", unit, "--out", tmp_path)
    expected = simulate(3, 1, unit)

    site = read_site(tmp_path / "site.toml")
    assert site == expected.site
    samples = read_export(tmp_path / "export.csv").samples
    assert samples.info == expected.info
    rows = to_rows(samples, site)
    np.testing.assert_array_equal(rows.times_ms, expected.rows.times_ms)
    np.testing.assert_array_equal(rows.matrix(expected.rows.tags), expected.rows.values)

    labels = read_labels(tmp_path / "labels.csv", site)
    assert labels == [Label(made.start_ms, made.end_ms, made.causes) for made in expected.labels]
    with (tmp_path / "labels.csv").open(encoding="utf-8") as file:
        costs_load = [line["costs_load"] for line in csv.DictReader(file)]
    assert costs_load == ["true" if label.costs_load else "false" for label in expected.labels]


def test_the_seed_decides_the_files(loadlens, tmp_path):
    for folder, seed in ("first", 1), ("again", 1), ("another", 2):
        loadlens("simulate", "--seed", seed, "--days", 0.3, "--out", tmp_path / folder)
    same = {
        folder: [(tmp_path / folder / name).read_bytes() == (tmp_path / "first" / name).read_bytes() for name in FILES]
        for folder in ("again", "another")
    }
    assert same == {"again": [True, True, True], "another": [False, True, False]}


def test_the_start_the_width_and_the_faults_can_be_chosen(loadlens, tmp_path):
    options = "--days", 0.2, "--tags", 1156, "--faults", "healthy", "--start", "2026-07-15"
    loadlens("simulate", *options, "--out", tmp_path)
    lines = (tmp_path / "export.csv").read_text(encoding="utf-8").splitlines()
    assert lines[3].startswith("2026-07-15T00:00:00+00:00,")
    assert {line.count(",") for line in lines} == {1156}
    assert (tmp_path / "labels.csv").read_text(encoding="utf-8").split() == ["start,end,causes,costs_load"]


@pytest.mark.parametrize(
    ("option", "value", "told"),
    [
        ("--days", "0", "more than 0"),
        ("--days", "nan", "more than 0"),
        ("--days", "5000", "at most 1100"),
        ("--tags", "10", "from 74 to 5000 tags"),
        ("--unit", "third", "demo"),
        ("--start", "1900-01-01", "1990 to 2094"),
    ],
)
def test_a_mistake_is_explained_and_writes_nothing(loadlens, tmp_path, option, value, told):
    assert told in loadlens("simulate", option, value, "--out", tmp_path / "out", exits=2).stderr
    assert not (tmp_path / "out").exists()
