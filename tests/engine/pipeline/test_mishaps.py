"""Kills, full disks, damaged files and wrong clocks: each is told plainly, and nothing else is lost."""

import errno
import itertools
import os
import random
import shutil
import sqlite3
import time
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np
import pytest

from loadlens.base.clock import DAY_MS
from loadlens.base.errors import InputError
from loadlens.base.span import ALL_TIME
from loadlens.historian.gridding import to_rows
from loadlens.pipeline.ingesting import Intake, catch_up, reanalyze
from loadlens.pipeline.watching import Watch
from loadlens.plant.site import HistorySettings
from loadlens.store.database import Database
from loadlens.store.records import Review, Verdict
from loadlens.store.site_folder import SiteFolder
from tests.benchmarks.endurance_kills import run_kills
from tests.engine.small_unit import (
    SITE,
    assert_judged_as_in_one_go,
    assert_same_rows,
    at,
    small_model,
    unit_samples,
    write_csv,
)

SAMPLES = unit_samples(22, 50, (23.75, 30))


@pytest.fixture
def closed_site(folder):
    """Three days, two events and a label."""
    Intake(folder).feed(SAMPLES)
    folder.journal.save_reviews([replace(folder.journal.events()[0].draft_review(), verdict=Verdict.NORMAL)])
    folder.close()
    return folder.path


def mishaps(folder):
    return [warning for warning in folder.warnings() if "nearly full" not in warning]


def scramble(path, place=0.5):
    data = bytearray(path.read_bytes())
    start = int(len(data) * place)
    data[start : start + 64] = bytes(byte ^ 0x55 for byte in data[start : start + 64])
    path.write_bytes(data)


@contextmanager
def disk_full_after(writes):
    """Every file or transaction after this many fails. Yields a list that gains an item with each failure."""
    counter, failures, real_fsync, real_writing = itertools.count(), [], os.fsync, Database.writing

    def use_space():
        if next(counter) >= writes:
            failures.append(True)
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    @contextmanager
    def writing(database):
        with real_writing(database) as connection:
            yield connection
            use_space()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: use_space() or real_fsync(descriptor))
        patch.setattr(Database, "writing", writing)
        yield failures


def test_kills_at_random_moments_lose_nothing(tmp_path):
    confirmed = run_kills(tmp_path, ["import", "watch", "label", "watch", "promote", "import", "watch"])
    assert min(confirmed[job] for job in ("import", "label", "promote")) > 0


def test_a_failure_at_any_write_of_a_late_file_is_mended_by_the_next_poll_or_a_restart(tmp_path):
    samples, exports = unit_samples(23, 26.1, (23.75,)), tmp_path / "exports"
    with SiteFolder.create(tmp_path / "before", SITE) as folder:
        Intake(folder).feed(unit_samples(23, 25.5, (23.2,)))
    write_csv(samples, exports / "late.csv")
    for writes in itertools.count():
        with SiteFolder.open(shutil.copytree(tmp_path / "before", tmp_path / str(writes))) as folder:
            watch = Watch(folder, exports)
            with disk_full_after(writes) as failures:
                polled = watch.poll()
            if not failures:
                break
            assert folder.results.last_ms() >= at(25.5) - 30_000
            assert polled.judged or os.strerror(errno.ENOSPC) in polled.failure
            assert (watch if writes % 2 else Watch(folder, exports)).poll().failure is None
            assert_judged_as_in_one_go(folder, samples)
    assert writes > 10


def test_a_failure_at_any_write_of_a_promotion_leaves_the_active_model(folder):
    folder.models.promote(folder.models.add(small_model()))
    for writes in itertools.count():
        with disk_full_after(writes) as failures:
            try:
                folder.models.promote(folder.models.add(small_model("Wet coal")))
            except OSError:
                assert SiteFolder.open(folder.path).model.version == "v1"
        if not failures:
            break
    assert (writes > 3, SiteFolder.open(folder.path).model.causes) == (True, ("Wet coal",))


def test_the_systems_own_refusal_to_grow_a_file_is_told_plainly(folder, tmp_path):
    resource = pytest.importorskip("resource")
    watch = Watch(folder, write_csv(SAMPLES, tmp_path / "exports/a.csv").parent)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, limits[1]))
    try:
        failure = watch.poll().failure
        with pytest.raises(InputError, match="not full"):
            folder.journal.save_reviews([Review(at(0), at(1), note="long " * 20_000)])
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "cannot be written" in failure
    assert (watch.poll().failure, folder.journal.reviews(), list(folder.path.rglob("*.part"))) == (None, [], [])
    assert_judged_as_in_one_go(folder, SAMPLES)


def test_a_disk_that_is_nearly_full_is_warned_of(folder, monkeypatch):
    usage = shutil.disk_usage(folder.path)
    for free_bytes, warnings in ((50e9, 0), (0.4e9, 1)):
        monkeypatch.setattr(shutil, "disk_usage", lambda _, free=free_bytes: usage._replace(free=free))
        assert sum("0.4 GB left" in warning for warning in folder.warnings()) == warnings


@pytest.mark.skipif(os.name == "nt", reason="Windows will not move a folder that holds a lock")
def test_a_site_whose_disk_goes_away_is_not_begun_again_and_carries_on_when_it_returns(folder, tmp_path):
    watch = Watch(folder, write_csv(SAMPLES.between(0, at(24)), tmp_path / "exports/a.csv").parent)
    watch.poll()
    away = folder.path.rename(tmp_path / "away")
    write_csv(SAMPLES, tmp_path / "exports/a.csv")
    assert ("can no longer be found" in watch.poll().failure, folder.path.exists()) == (True, False)
    away.rename(folder.path)
    watch.poll()
    assert_judged_as_in_one_go(folder, SAMPLES)


def test_a_damaged_day_is_named_spares_the_others_and_can_be_imported_again(closed_site):
    scramble(next(closed_site.glob("history/2024-01-09*")))
    rows = to_rows(SAMPLES, SITE)
    with SiteFolder.open(closed_site) as folder:
        assert_same_rows(folder.history.rows(*ALL_TIME), rows[(rows.times_ms < at(24)) | (rows.times_ms >= at(48))])
        assert ["2024-01-09 are missing" in warning for warning in mishaps(folder)] == [True]
        assert len(folder.journal.events()) == 2
        Intake(folder).feed(SAMPLES)
        assert_same_rows(folder.history.rows(*ALL_TIME), rows)
        assert_judged_as_in_one_go(folder, SAMPLES)


def test_a_day_found_damaged_during_reanalysis_keeps_its_results_and_events(closed_site):
    scramble(next(closed_site.glob("history/2024-01-09*")))
    with SiteFolder.open(closed_site) as folder:
        reanalyze(folder)
        assert len(folder.results.between(at(24) + 1, at(48))) == 2879
        assert len(folder.journal.events(at(29), at(31))) == 1


def test_an_event_is_still_announced_when_a_later_write_of_the_same_poll_fails(tmp_path):
    exports = write_csv(unit_samples(0.2, 0.9, (0.5,)), tmp_path / "exports/a.csv").parent
    for writes in itertools.count():
        with SiteFolder.create(tmp_path / str(writes), SITE) as folder:
            watch = Watch(folder, exports)
            with disk_full_after(writes) as failures:
                judged = watch.poll().judged
            assert len((judged + watch.poll().judged).events.raised) == 1
        if not failures:
            break


def test_no_damage_to_a_day_gives_wrong_values(closed_site):
    chance, path = random.Random(0), next(closed_site.glob("history/2024-01-08*"))
    whole, rows = path.read_bytes(), to_rows(SAMPLES, SITE).between(0, at(24))
    for _ in range(100):
        data = bytearray(whole)
        data[-chance.randrange(1, chance.choice([1500, len(data)]))] ^= 1 << chance.randrange(8)
        path.write_bytes(data)
        folder = SiteFolder.open(closed_site, read_only=True)
        found = folder.history.rows(0, at(24))
        assert_same_rows(found, rows[:0] if mishaps(folder) else rows)


def test_damaged_results_are_worked_out_again(closed_site):
    scramble(next(closed_site.glob("results/2024-01-09*")))
    with SiteFolder.open(closed_site) as folder:
        assert len(folder.results.between(at(24), at(48))) == 0
        assert "2024-01-09" in mishaps(folder)[0]
        catch_up(folder)
        assert_judged_as_in_one_go(folder, SAMPLES)


@pytest.mark.parametrize("harm", [lambda path: scramble(path, 0), lambda path: os.truncate(path, 9000), os.remove])
def test_a_damaged_journal_gives_way_to_its_copy(closed_site, harm):
    harm(closed_site / "journal.sqlite")
    with SiteFolder.open(closed_site) as folder:
        assert "The copy of" in mishaps(folder)[0]
        assert catch_up(folder).events.raised == ()
        assert len(folder.journal.labels()) == 1
        assert_judged_as_in_one_go(folder, SAMPLES)


@pytest.mark.parametrize("word", [b'"lost_mwh":', b'"rated_mw":', b"is_sealed INTEGER"])
def test_damage_that_sqlite_cannot_see_costs_no_event_or_label(closed_site, word):
    path = closed_site / "journal.sqlite"
    path.write_bytes(path.read_bytes().replace(word, b"\xff" + word[1:]))
    with SiteFolder.open(closed_site) as folder:
        folder.journal.events()
        Intake(folder).feed(unit_samples(50, 51))
        assert "damaged" in mishaps(folder)[0]
        assert [bool(record.review) for record in folder.journal.events()] == [True, False]


def test_without_a_copy_the_events_are_found_again_and_the_damaged_journal_is_kept(closed_site):
    for name in ("journal.sqlite", "journal.backup"):
        scramble(closed_site / name, 0)
    with SiteFolder.open(closed_site) as folder:
        assert ("labels are lost" in mishaps(folder)[0], len(list(closed_site.glob("journal-*.damaged")))) == (True, 1)
        catch_up(folder)
        assert_judged_as_in_one_go(folder, SAMPLES)


@pytest.mark.parametrize("name", ["progress.sqlite", "history/tags.json", "models/versions.json"])
def test_what_can_be_worked_out_again_is(folder, name):
    samples = SAMPLES.between(0, at(26))
    folder.models.promote(folder.models.add(small_model()))
    Intake(folder).feed(samples.between(0, at(25)))
    folder.close()
    scramble(folder.path / name, 0)
    with SiteFolder.open(folder.path) as reopened:
        assert (reopened.history.tags, reopened.models.active_version) == (samples.tags, "v1")
        Intake(reopened).feed(samples.between(at(25), at(26)))
        assert_judged_as_in_one_go(reopened, samples)


def test_a_damaged_model_is_named_and_a_rollback_judges_the_rows_that_waited(folder):
    for cause in ("Mill A choking", "Wet coal"):
        folder.models.promote(folder.models.add(small_model(cause)))
    Intake(folder).feed(SAMPLES.between(0, at(23.5)))
    folder.close()
    scramble(folder.models.path("v2"))
    with SiteFolder.open(folder.path) as reopened:
        with pytest.raises(InputError, match=r"v2\.loadlens is damaged"):
            Intake(reopened).feed(SAMPLES.between(0, at(25)))
        reopened.models.roll_back()
        catch_up(reopened)
        assert {record.event.model_version for record in reopened.journal.events()} == {"v1"}
        with pytest.raises(InputError, match="damaged"):
            reopened.models.promote("v2")


def test_a_site_from_a_newer_release_is_refused_untouched(closed_site):
    with closing(sqlite3.connect(closed_site / "journal.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 2")
    before = (closed_site / "journal.sqlite").read_bytes()
    with pytest.raises(InputError, match="newer LoadLens"):
        SiteFolder.open(closed_site)
    assert (closed_site / "journal.sqlite").read_bytes() == before


@pytest.mark.parametrize("clock_ms", [at(-9000 * 24), at(23), at(9000 * 24)])
def test_a_clock_that_jumps_loses_no_row_and_wipes_no_history(folder, tmp_path, monkeypatch, clock_ms):
    folder.save_settings(SITE.model_copy(update={"history": HistorySettings(keep_days=5)}))
    watch = Watch(folder, write_csv(SAMPLES.between(0, at(23.9)), tmp_path / "exports/a.csv").parent)
    watch.poll()
    monkeypatch.setattr(time, "time_ns", lambda: clock_ms * 1_000_000)
    for name, end_ms in (("b", at(24) + 1), ("c", at(24) + DAY_MS * 2)):
        os.utime(write_csv(SAMPLES.between(at(23.9), end_ms), tmp_path / f"exports/{name}.csv"), (1e9, 1e9))
        assert watch.poll().judged.span.end_ms == np.minimum(end_ms, at(50) - 29_999)
    assert_judged_as_in_one_go(folder, SAMPLES)
