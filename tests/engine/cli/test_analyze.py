import subprocess
import sys
from dataclasses import replace

import pandas as pd
import pytest

from loadlens.base.errors import InputError
from loadlens.base.span import ALL_TIME
from loadlens.historian.samples import Samples
from loadlens.pipeline import gridded_files
from loadlens.pipeline.analysis import analyze_files
from loadlens.pipeline.ingesting import import_files
from loadlens.plant.site import TimeSettings
from loadlens.plant.site_file import write_site
from loadlens.store.site_folder import SiteFolder
from loadlens.training.model_file import save_model
from tests.engine.small_unit import SITE, TAGS, at, csv_lines, small_model, unit_samples, write_csv

SAMPLES = unit_samples(22, 26, (23.75,))
IN_KILOWATTS = Samples((replace(SAMPLES.blocks[0], values=SAMPLES.blocks[0].values * [[1e3], [1e3], *[[1]] * 4]),))


def without(*tags):
    return Samples((SAMPLES.blocks[0].only(set(TAGS) - set(tags)),))


def written(out):
    return {path.name: path.read_text("utf-8") for path in out.glob("*.csv")}


@pytest.fixture
def export(tmp_path):
    return write_csv(SAMPLES, tmp_path / "export.csv")


def test_a_site_alone_gives_load_events_in_its_zone_and_stores_nothing(loadlens, export, tmp_path):
    write_site(SITE.model_copy(update={"time": TimeSettings(zone="Asia/Shanghai")}), tmp_path / "site.toml")
    loadlens("analyze", export, "--site", tmp_path / "site.toml", "--out", tmp_path / "out")
    rows, events = (pd.read_csv(tmp_path / "out" / name) for name in ("rows.csv", "events.csv"))
    command, output = SAMPLES.blocks[0].values[:2]
    assert (rows.time[0], len(rows)) == ("2024-01-08T22:00:00+08:00", 480)
    assert rows.deviation_mw.to_numpy() == pytest.approx(output - command, abs=1e-3)
    [event] = events.itertuples()
    assert (event.kind, event.start, event.end) == ("load", "2024-01-08T23:45:00+08:00", "2024-01-09T00:24:30+08:00")
    assert (event.start < event.raised < event.end, event.lost_mwh) == (True, pytest.approx(20, abs=0.5))
    assert sorted(path.name for path in tmp_path.rglob("*.*")) == ["events.csv", "export.csv", "rows.csv", "site.toml"]


def test_a_model_names_the_cause_and_predicts_a_target_that_is_absent(loadlens, tmp_path):
    save_model(small_model(), tmp_path / "model")
    export = write_csv(without("CURRENT"), tmp_path / "export.csv")
    loadlens("analyze", export, "--model", tmp_path / "model", "--out", tmp_path / "out")
    rows = pd.read_csv(tmp_path / "out/rows.csv")[:200]
    assert rows["CURRENT:predicted"].to_numpy() == pytest.approx(SAMPLES.blocks[0].values[4, :200], abs=1.5)
    assert (rows["CURRENT:low"] < rows["CURRENT:high"]).all()
    assert pd.read_csv(tmp_path / "out/events.csv").query("kind == 'load'").causes.tolist() == ["Mill A choking"]


def test_a_site_folder_lends_its_active_model_and_keeps_the_data(loadlens, export, tmp_path):
    with SiteFolder.create(tmp_path / "site", SITE) as folder:
        folder.models.promote(folder.models.add(small_model()))
        told = loadlens("analyze", export, "--site", folder.path, "--out", tmp_path / "out").stderr
    assert ("not added" in told, folder.history.span()) == (True, None)
    assert set(pd.read_csv(tmp_path / "out/events.csv").model) == {"v1"}
    loadlens("analyze", export, "--site", folder.path, "--out", tmp_path / "out")
    assert len(folder.results.between(*ALL_TIME)) == 480


def test_load_tags_that_the_export_gives_in_kilowatts_are_converted(tmp_path):
    header, *lines = csv_lines(IN_KILOWATTS)
    (export := tmp_path / "export.csv").write_text("".join([header, ",kW,kW,t/h,t/h,A,MPa\n", *lines]))
    [event] = analyze_files([export], SITE, None, tmp_path / "out").events
    with SiteFolder.create(tmp_path / "site", SITE) as folder:
        import_files(folder, [export])
        [record] = folder.journal.events()
    assert event.lost_mwh == record.event.lost_mwh == pytest.approx(20, abs=0.5)


def test_a_wide_files_other_columns_are_passed_over_and_change_nothing(export, tmp_path):
    narrow = write_csv(SAMPLES.only(["AGC", "MW"]), tmp_path / "narrow.csv")
    export.write_text(export.read_text().replace("AGC", "agc [MW]"))
    analyze_files([narrow], SITE, None, tmp_path / "narrow")
    report = analyze_files([export], SITE, None, tmp_path / "wide").report
    assert written(tmp_path / "wide") == written(tmp_path / "narrow")
    assert (report.good_samples, report.notes) == (
        960,
        ("export.csv: columns that are not needed were passed over (4).",),
    )
    export.write_text(export.read_text().replace(",MW,", ",MW1,"))
    with pytest.raises(InputError, match=r"no data for 'MW' \(there is 'MW1'\)"):
        analyze_files([export], SITE, None, tmp_path)


def test_no_command_writes_over_a_sites_own_files(loadlens, export, tmp_path):
    SiteFolder.create(site := tmp_path / "site", SITE).close()
    before = {name: (site / name).read_bytes() for name in ("site.toml", "journal.sqlite")}
    loadlens("convert", export, "--site", site / "site.toml", "--out", site / "site.toml", exits=2)
    loadlens("convert", export, "--site", site, "--out", site / "journal.sqlite", exits=2)
    loadlens("simulate", "--days", 0.1, "--out", site, exits=2)
    assert {name: (site / name).read_bytes() for name in before} == before


def test_a_mistake_exits_2_and_writes_nothing(loadlens, tmp_path):
    write_site(SITE, tmp_path / "site.toml")
    export = write_csv(without("MW"), tmp_path / "export.csv")
    told = loadlens("analyze", export, "--site", tmp_path / "site.toml", "--out", tmp_path / "out", exits=2).stderr
    assert "export.csv: There is no data for 'MW'" in told
    assert "--model" in loadlens("analyze", export, "--out", tmp_path / "out", exits=2).stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("samples", "cause"),
    [
        (without("FEED", "AIR"), "'FEED', 'AIR', over half of the inputs"),
        (without("AIR", "PRESSURE"), "over a quarter"),
        (unit_samples(0, 9, step_s=300), "period_s = 300"),
        (unit_samples(0, 2, step_s=60), "period_s = 60"),
        (IN_KILOWATTS, "Check rated_mw"),
        (unit_samples(0.001, 0.005, step_s=5), "too few samples"),
    ],
)
def test_data_that_cannot_be_judged_is_refused_and_earlier_output_stays(export, tmp_path, samples, cause):
    analyze_files([export], SITE, small_model(), tmp_path / "out")
    before = written(tmp_path / "out")
    with pytest.raises(InputError, match=cause):
        analyze_files([write_csv(samples, export)], SITE, small_model(), tmp_path / "out")
    assert written(tmp_path / "out") == before


@pytest.mark.parametrize("tag", ["PRESSURE", "AIR"])
def test_one_absent_tag_is_named_and_the_analysis_goes_on(tmp_path, tag):
    export = write_csv(without(tag), tmp_path / "export.csv")
    analysis = analyze_files([export], SITE, small_model(), tmp_path / "out")
    assert (analysis.rows, [f"no data for '{tag}'" in doubt for doubt in analysis.doubts]) == (480, [True])
    assert pd.read_csv(tmp_path / "out/events.csv").query("kind == 'load'").left_out.tolist() == [f"{tag} (missing)"]


def test_files_too_large_for_memory_give_the_same_result_in_any_order(export, tmp_path, monkeypatch):
    analyze_files([export], SITE, small_model(), tmp_path / "whole")
    monkeypatch.setattr(gridded_files, "MOST_BYTES_IN_MEMORY", 5000)
    parts = [write_csv(SAMPLES.between(at(hour), at(hour + 1)), tmp_path / f"{hour}.csv") for hour in (25, 22, 24, 23)]
    analyze_files(parts, SITE, small_model(), tmp_path / "spilled")
    assert written(tmp_path / "spilled") == written(tmp_path / "whole")


def test_a_cause_that_looks_like_a_formula_stays_text(export, tmp_path):
    analyze_files([export], SITE, small_model('=SUM(1,"2")'), tmp_path / "out")
    for name in ("rows.csv", "events.csv"):
        assert '\'=SUM(1,"2")' in set(pd.read_csv(tmp_path / "out" / name).causes)


def test_analysing_imports_none_of_the_slow_libraries(export, tmp_path):
    save_model(small_model(), tmp_path / "model")
    script = (
        "import sys; from loadlens.cli.app import app; app(sys.argv[1:], standalone_mode=False);"
        "print(*{'pandas', 'pint', 'pyarrow.parquet', 'scipy', 'sklearn'}.intersection(sys.modules))"
    )
    words = ["analyze", export, "--model", tmp_path / "model", "--out", tmp_path / "out"]
    assert subprocess.check_output([sys.executable, "-c", script, *words], text=True).split() == []


def test_a_model_given_as_the_site_and_a_file_given_as_the_folder_are_named(loadlens, export, tmp_path):
    save_model(small_model(), model := tmp_path / "unit.loadlens")
    assert "is a model file" in loadlens("analyze", export, "--site", model, "--out", tmp_path, exits=2).stderr
    assert "is a file" in loadlens("analyze", export, "--model", model, "--out", export, exits=2).stderr


def test_a_site_without_load_tags_claims_no_losses(loadlens, export, tmp_path):
    write_site(SITE.model_copy(update={"load": None}), site := tmp_path / "site.toml")
    assert loadlens("analyze", export, "--site", site, "--out", tmp_path / "out").stderr.endswith("events 0.\n")


def test_forget_takes_a_period_in_the_words_that_report_does(loadlens, export, tmp_path):
    with SiteFolder.create(tmp_path / "site", SITE) as folder:
        import_files(folder, [export])
    period = "--from", "2024-01-08 22:00", "--to", "2024-01-08 23:00"
    assert "forget 720 samples" in loadlens("forget", "--site", folder.path, *period).stderr
