import csv
import subprocess
import sys

import pytest

from loadlens.plant.site_file import write_site
from tests.engine.small_unit import SITE, csv_lines, unit_samples, write_csv

LABELS = "start,end,causes\n2024-01-08 02:00,2024-01-08 02:40,Choking\n2024-01-08 06:00,2024-01-08 06:40,Choking\n"


@pytest.fixture
def train(loadlens, tmp_path):
    write_site(SITE, tmp_path / "site.toml")
    (tmp_path / "labels.csv").write_text(LABELS)

    def run(lines, *more, out="model.loadlens", exits=0):
        (tmp_path / "train.csv").write_text("".join(lines))
        words = "--site", tmp_path / "site.toml", "--labels", tmp_path / "labels.csv", "--out", tmp_path / out
        return loadlens("train", tmp_path / "train.csv", *words, *more, exits=exits).stderr

    return run


@pytest.fixture(scope="module")
def lines():
    return csv_lines(unit_samples(0, 10, faults_h=(2, 6)))


@pytest.mark.parametrize("recipe", ["default", "published"])
def test_a_trained_model_names_the_cause_in_an_export_with_other_letter_case(train, lines, loadlens, tmp_path, recipe):
    assert "soft sensors 1, causes 1" in train(lines, "--recipe", recipe)
    later = write_csv(unit_samples(20, 23, faults_h=[21], seed=1), tmp_path / "later.csv")
    later.write_text(later.read_text().lower())
    loadlens("analyze", later, "--model", tmp_path / "model.loadlens", "--out", tmp_path / "out")
    with (tmp_path / "out/events.csv").open(encoding="utf-8-sig") as events:
        assert [event["causes"] for event in csv.DictReader(events) if event["kind"] == "load"] == ["Choking"]


def with_constant_current(lines):
    return [lines[0], *(",".join([*line.split(",")[:5], "50", line.split(",")[6]]) for line in lines[1:])]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda lines: [], "empty"),
        (lambda lines: lines[:6], "too few rows"),
        (lambda lines: [lines[0].replace("FEED", "COAL"), *lines[1:]], "FEED"),
        (with_constant_current, "CURRENT"),
    ],
)
def test_bad_input_names_the_file_and_the_cause_and_writes_nothing(train, lines, tmp_path, spoil, cause):
    message = train(spoil(lines), exits=2)
    assert "train.csv" in message
    assert cause in message
    assert not (tmp_path / "model.loadlens").exists()


def test_an_input_is_never_overwritten(train, lines, tmp_path):
    assert "one of the inputs" in train(lines, out="labels.csv", exits=2)
    assert (tmp_path / "labels.csv").read_text() == LABELS


def test_help_imports_nothing_heavy():
    script = "import sys, loadlens_desktop.commands; print(*{'numpy', 'pydantic', 'PySide6'} & {*sys.modules}, end='')"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout == b""
