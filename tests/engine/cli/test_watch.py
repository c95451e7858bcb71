import subprocess
import time

import pytest

from loadlens.base.errors import InputError
from loadlens.historian.samples import Samples
from loadlens.pipeline.analysis import analyze_files
from loadlens.pipeline.file_watch import watch_into_files
from loadlens.pipeline.source import Source
from loadlens.plant.site import ExportSettings, TimeSettings
from loadlens.plant.site_file import write_site
from loadlens.store.site_folder import SiteFolder
from tests.engine.review.made import make_site
from tests.engine.small_unit import SITE, TAGS, at, csv_lines, small_model, unit_samples, write_csv

SAMPLES = unit_samples(22, 26, (23.75,), step_s=10)


def catch_up(tmp_path, source):
    told = []
    watch_into_files(tmp_path / "exports", source, tmp_path / "out", told.append, once=True)
    return told


def assert_equals_analyze(tmp_path, source):
    analyze_files([tmp_path / "exports"], source.site, source.model, tmp_path / "analysed")
    for name in ("rows.csv", "events.csv"):
        assert (tmp_path / "out" / name).read_text().splitlines() == (
            tmp_path / "analysed" / name
        ).read_text().splitlines()


def test_after_each_run_the_files_equal_those_of_analyze(tmp_path):
    source = Source(SITE, small_model())
    for number, (start_h, end_h) in enumerate([(22.5, 23.903), (23.903, 25), (22, 22.5), (25, 26)]):
        write_csv(SAMPLES.between(at(start_h), at(end_h)), tmp_path / f"exports/{number}.csv")
        catch_up(tmp_path, source)
        assert_equals_analyze(tmp_path, source)
    write_csv(unit_samples(23.5, 25, step_s=10), tmp_path / "exports/revised.csv")
    catch_up(tmp_path, source)
    assert_equals_analyze(tmp_path, source)


def test_a_site_that_is_kept_among_the_exports_is_not_read_as_one(tmp_path):
    write_csv(SAMPLES, tmp_path / "exports/a.csv")
    make_site(tmp_path / "exports/sites/Unit 2", hours=3).close()
    catch_up(tmp_path, source := Source(SITE, None))
    assert_equals_analyze(tmp_path, source)
    assert len((tmp_path / "out/rows.csv").read_text().splitlines()) == 1 + 4 * 120


def test_another_model_or_none_on_the_command_line_judges_everything_again(tmp_path):
    write_csv(SAMPLES, tmp_path / "exports/a.csv")
    for model in (None, small_model(), small_model("Wet coal"), None):
        catch_up(tmp_path, Source(SITE, model))
        assert_equals_analyze(tmp_path, Source(SITE, model))


def test_an_absent_tag_is_told_and_only_a_vital_one_fails_the_run(tmp_path):
    def write_without(tag):
        write_csv(Samples((SAMPLES.blocks[0].only(set(TAGS) - {tag}),)), tmp_path / tag / "exports/a.csv")
        return tmp_path / tag

    assert "no data for 'PRESSURE'" in catch_up(write_without("PRESSURE"), Source(SITE, small_model()))[0]
    with pytest.raises(InputError, match="no data for 'MW'"):
        catch_up(write_without("MW"), Source(SITE, None))


def test_another_zone_is_refused_since_it_would_double_the_rows(tmp_path):
    write_csv(SAMPLES, tmp_path / "exports/a.csv")
    catch_up(tmp_path, Source(SITE, None))
    with pytest.raises(InputError, match="new folder"):
        catch_up(tmp_path, Source(SITE.model_copy(update={"time": TimeSettings(zone="Asia/Shanghai")}), None))


def test_new_answers_in_the_settings_apply_to_files_that_were_read_or_refused(tmp_path):
    write_csv(SAMPLES.between(0, at(23)), tmp_path / "exports/a.csv")
    ambiguous = write_csv(SAMPLES.between(at(23), at(24)), tmp_path / "exports/b.csv")
    ambiguous.write_text(ambiguous.read_text().replace("2024-01-08", "08/01/2024"))
    assert "b.csv" in catch_up(tmp_path, Source(SITE, None))[0]
    export = ExportSettings(missing_values=(SAMPLES.blocks[0].values[1, 0],))
    site = SITE.model_copy(update={"time": TimeSettings(period_s=30, day_first=True), "export": export})
    catch_up(tmp_path, Source(site, None))
    assert_equals_analyze(tmp_path, Source(site, None))


@pytest.mark.parametrize("spoil", [lambda text: "", lambda text: text[:5000], lambda text: text + "2024-01-09T02:0"])
def test_a_spoiled_rows_file_is_mended(tmp_path, spoil):
    write_csv(SAMPLES, tmp_path / "exports/a.csv")
    catch_up(tmp_path, Source(SITE, None))
    (tmp_path / "out/rows.csv").write_bytes(spoil((tmp_path / "out/rows.csv").read_text()).encode())
    catch_up(tmp_path, Source(SITE, None))
    assert_equals_analyze(tmp_path, Source(SITE, None))


def test_a_promotion_at_a_site_adds_its_columns_from_the_next_row_on(tmp_path):
    write_csv(SAMPLES.between(0, at(23)), tmp_path / "exports/a.csv")
    write_site(SITE, tmp_path / "site/site.toml")
    catch_up(tmp_path, Source(SITE, None, tmp_path / "site"))
    with SiteFolder.open(tmp_path / "site") as folder:
        folder.models.promote(folder.models.add(small_model()))
    write_csv(SAMPLES, tmp_path / "exports/a.csv")
    catch_up(tmp_path, Source(SITE, None, tmp_path / "site"))
    header, first, *_, last = (tmp_path / "out/rows.csv").read_text().splitlines()
    assert [line.rsplit(",", 1)[1] for line in (header, first, last)] == ["CURRENT:state", "", "normal"]
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["events.csv", "rows.csv"]


def test_the_command_follows_a_file_tells_of_an_event_and_keeps_a_second_one_out(loadlens, loadlens_path, tmp_path):
    def wait_for(text):
        deadline_s = time.monotonic() + 120
        while not (rows.exists() and text in rows.read_text()):
            assert watcher.poll() is None
            assert time.monotonic() < deadline_s
            time.sleep(0.05)

    write_site(SITE, tmp_path / "site.toml")
    lines, rows = csv_lines(SAMPLES), tmp_path / "out/rows.csv"
    (tmp_path / "live.csv").write_text("".join(lines[:362]))
    words = ["watch", tmp_path, "--site", tmp_path / "site.toml", "--out", tmp_path / "out"]
    with subprocess.Popen([loadlens_path, *words], stderr=subprocess.PIPE, text=True) as watcher:
        try:
            wait_for("T23:00:00")
            assert "another LoadLens" in loadlens(*words, "--once", exits=2).stderr
            with (tmp_path / "live.csv").open("a") as live:
                live.writelines(lines[362:])
            wait_for("T01:59:30")
            assert any("load event" in line for line in watcher.stderr)
        finally:
            watcher.kill()
    assert "New events: 0" in loadlens(*words, "--once").stderr
