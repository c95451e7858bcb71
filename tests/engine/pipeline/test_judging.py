"""However samples reach a site, its results are those of one Monitor fed everything in order."""

import random
import threading
import time
from dataclasses import replace

import numpy as np
import pytest

from loadlens.base.clock import DAY_MS, now_ms
from loadlens.base.errors import InputError
from loadlens.base.span import ALL_TIME
from loadlens.base.task import Cancelled, Task
from loadlens.historian.samples import Block, Samples
from loadlens.pipeline.ingesting import Intake, catch_up, import_files, reanalyze
from loadlens.plant.site import HistorySettings, TimeSettings
from loadlens.store.records import Verdict
from loadlens.store.site_folder import SiteFolder
from tests.engine.small_unit import (
    SITE,
    TAGS,
    assert_judged_as_in_one_go,
    assert_same_results,
    at,
    small_model,
    unit_samples,
    write_csv,
)


def promote(folder, cause="Mill A choking"):
    folder.models.promote(folder.models.add(small_model(cause)))


def verdicts(folder):
    events = [record.event for record in folder.journal.events() if record.event.kind == "load"]
    return [(event.model_version, *event.diagnosis.decided) for event in events]


@pytest.mark.parametrize("seed", range(2))
def test_pieces_in_any_order_with_restarts_between(folder, seed):
    chance = random.Random(seed)
    promote(folder)
    samples = Samples((*unit_samples(21, 27, (23.7, 25), 10).blocks, *unit_samples(71, 74, (71.5, 73.6), 10).blocks))
    cuts = [0, *sorted(chance.sample(samples.stamps_ms().tolist(), 5)), ALL_TIME.end_ms]
    halves = [Samples(tuple(block.only(tags) for block in samples.blocks)) for tags in (TAGS[:3], TAGS[3:])]
    pieces = [half.between(*cuts[place : place + 2]) for half in halves for place in range(len(cuts) - 1)]
    intake = Intake(folder)
    for piece in chance.sample(pieces, len(pieces)):
        intake = Intake(folder) if chance.random() < 0.3 else intake
        intake.feed(piece)
    assert len(verdicts(folder)) == 4
    assert_judged_as_in_one_go(folder, samples)


def test_a_row_at_a_time_judges_only_that_row_and_raises_an_event_once(folder):
    samples, intake, raised = unit_samples(23.7, 24.2, (23.8,)), Intake(folder), []
    for time_ms in samples.stamps_ms().tolist():
        judged = intake.feed(samples.between(time_ms, time_ms + 1))
        assert judged.span == (time_ms, time_ms + 1)
        raised += [time_ms] * len(judged.events.raised)
    [record] = folder.journal.events()
    assert raised == [record.event.raised_ms] == [record.first_told.end_ms]
    assert_judged_as_in_one_go(folder, samples)


def test_a_revision_withdraws_a_false_event_and_keeps_what_was_told(folder):
    intake = Intake(folder)
    [id_] = intake.feed(unit_samples(0, 6, (2,))).events.raised
    assert intake.feed(unit_samples(0, 6)).events.withdrawn == (id_,)
    assert folder.journal.event(id_).first_told.lost_mwh == pytest.approx(20, abs=1)
    assert_judged_as_in_one_go(folder, unit_samples(0, 6))


def test_a_revision_that_takes_back_a_reopening_restores_the_event(folder):
    intake, once = Intake(folder), unit_samples(22, 26, (23.28,))
    intake.feed(unit_samples(22, 26, (23.28, 24.01)))
    assert [record.event.end_ms > at(24.5) for record in folder.journal.events()] == [True]
    intake.feed(once)
    assert_judged_as_in_one_go(folder, once)


def test_an_older_file_fills_in_the_past_without_judging_all_that_follows(folder):
    intake, samples = Intake(folder), unit_samples(0, 24 * 6, (3, 30, 100))
    intake.feed(samples.between(at(24), ALL_TIME.end_ms))
    assert intake.feed(samples.between(0, at(24))).span == (at(0), at(48) - 30_000 + 1)
    assert_judged_as_in_one_go(folder, samples)


def test_importing_a_file_twice_changes_nothing(folder, tmp_path):
    export = write_csv(unit_samples(0, 5, (2,)), tmp_path / "export.csv")
    import_files(folder, [export])
    before = {path: path.read_bytes() for path in folder.path.rglob("*.*") if path.suffix != ".lock"}
    assert not import_files(folder, [export]).judged
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize(
    "stray_ms", [0, 47_117 * DAY_MS, now_ms() + 40 * DAY_MS], ids=["1970", "2099", "ahead of the clock"]
)
def test_a_stray_stamp_does_not_make_later_rows_late(folder, stray_ms):
    intake, samples = Intake(folder), unit_samples(0, 2.01)
    intake.feed(samples.between(0, at(1)))
    intake.feed(Samples((Block(np.array([stray_ms]), TAGS, np.ones((len(TAGS), 1))),)))
    intake.feed(samples.between(0, at(2)))
    assert intake.feed(samples.between(0, at(2) + 1)).span == (at(2), at(2) + 1)
    assert folder.history.span() == (at(0), at(2) + 1)


@pytest.mark.parametrize("stray_h", [9, 30])
def test_nor_does_one_a_few_hours_ahead_of_the_clock(folder, monkeypatch, stray_h):
    monkeypatch.setattr(time, "time_ns", lambda: at(2) * 1_000_000)
    intake, samples = Intake(folder), unit_samples(1, 2.01, (1.8,))
    stray = Block(np.array([at(stray_h)]), TAGS, np.ones((len(TAGS), 1)))
    intake.feed(Samples((*samples.between(0, at(2)).blocks, stray)))
    assert intake.feed(samples.between(0, at(2) + 1)).span == (at(2), at(2) + 1)
    assert [record.event.is_open for record in folder.journal.events()] == [True]
    assert_judged_as_in_one_go(folder, Samples((*samples.between(0, at(2) + 1).blocks, stray)))


def test_live_rows_do_not_wait_for_a_long_reanalysis(folder):
    intake, samples = Intake(folder), unit_samples(0, 24 * 12)
    intake.feed(samples.between(0, at(24 * 12 - 1)))
    begun, live_row_judged, waited = threading.Event(), threading.Event(), []

    def on_progress(_stage, done):
        begun.set()
        waited.append(not live_row_judged.is_set())
        # Each day takes a while, as it does at a real site.
        live_row_judged.wait(0.3)

    background = threading.Thread(target=reanalyze, args=(folder,), kwargs={"task": Task(on_progress)})
    background.start()
    begun.wait()
    intake.feed(samples)
    live_row_judged.set()
    background.join()
    assert not all(waited)
    assert_judged_as_in_one_go(folder, samples)


def test_a_promotion_changes_no_past_verdict_even_through_late_data(folder):
    intake, samples = Intake(folder), unit_samples(20, 30, (22, 28))
    promote(folder)
    intake.feed(samples.between(at(21), at(26)))
    promote(folder, "Wet coal")
    intake.feed(samples)
    assert verdicts(folder) == [("v1", "Mill A choking"), ("v2", "Wet coal")]


def test_an_event_open_at_a_promotion_stays_one_event(folder):
    intake, samples = Intake(folder), unit_samples(0, 4, (2,))
    intake.feed(samples.between(0, at(2.3)))
    [before] = folder.journal.events()
    promote(folder)
    intake.feed(samples)
    [after] = [record for record in folder.journal.events() if record.event.kind == "load"]
    assert (after.id, after.event.lost_mwh) == (before.id, pytest.approx(20, abs=1))


def test_a_day_from_the_past_gets_the_active_model_and_leaves_the_judged_days_alone(folder):
    intake, samples = Intake(folder), unit_samples(20, 28, (22, 26))
    intake.feed(samples.between(at(24), ALL_TIME.end_ms))
    before = folder.results.between(*ALL_TIME)
    promote(folder)
    intake.feed(samples)
    assert verdicts(folder) == [("v1", "Mill A choking"), ("",)]
    assert_same_results(folder.results.between(at(24), ALL_TIME.end_ms), before)


def test_reanalysis_changes_only_the_days_asked_for_and_keeps_verdicts_and_labels(folder):
    promote(folder)
    Intake(folder).feed(unit_samples(20, 52, (22, 30, 50)))
    [middle] = [record for record in folder.journal.events(at(24), at(48)) if record.event.kind == "load"]
    folder.journal.save_reviews([replace(middle.draft_review(), verdict=Verdict.NORMAL, note="A test run")])
    last_day = folder.results.between(at(48), ALL_TIME.end_ms)
    promote(folder, "Wet coal")
    reanalyze(folder, at(29), at(31), who="Li")
    assert verdicts(folder) == [("v1", "Mill A choking"), ("v2", "Wet coal"), ("v1", "Mill A choking")]
    assert folder.journal.earlier_verdicts(middle.id) == [middle.event]
    assert folder.journal.event(middle.id).review.note == "A test run"
    assert folder.journal.changes()[0].what == "Re-analysed 2024-01-09 to 2024-01-09 with model v2"
    assert_same_results(folder.results.between(at(48), ALL_TIME.end_ms), last_day)


def test_a_cancelled_reanalysis_with_a_new_period_is_finished_later(folder):
    samples = unit_samples(20, 52, (23.8, 50))
    Intake(folder).feed(samples)
    folder.save_settings(SITE.model_copy(update={"time": TimeSettings(period_s=60)}))
    task = Task(lambda _stage, _done: task.cancel())
    with pytest.raises(Cancelled):
        reanalyze(folder, task=task)
    catch_up(folder)
    assert_judged_as_in_one_go(folder, samples)


def test_settings_that_the_model_cannot_work_under_are_refused_until_they_are_put_back(folder):
    samples = unit_samples(0, 2, (1,))
    promote(folder)
    Intake(folder).feed(samples)
    folder.save_settings(SITE.model_copy(update={"time": TimeSettings(period_s=60)}))
    with pytest.raises(InputError, match="every 30 s"):
        reanalyze(folder)
    folder.save_settings(SITE)
    catch_up(folder)
    assert_judged_as_in_one_go(folder, samples)


def test_a_period_left_out_is_settled_by_the_first_rows(tmp_path):
    samples = unit_samples(0, 3, (1,), step_s=300)
    with SiteFolder.create(tmp_path, SITE.model_copy(update={"time": TimeSettings()})) as folder:
        intake = Intake(folder)
        for end_h in (0.01, 0.1, 0.2, 3):
            intake.feed(samples.between(0, at(end_h)))
    assert SiteFolder.open(tmp_path).site.time.period_s == 300
    assert len(folder.journal.events()) == 1
    assert_judged_as_in_one_go(folder, samples)


def test_an_import_says_what_would_keep_it_from_finding_events(folder, tmp_path):
    samples = Samples((unit_samples(0, 5, step_s=600).blocks[0].only({"AGC", "FEED"}),))
    missing, coarse = import_files(folder, [write_csv(samples, tmp_path / "export.csv")]).doubts
    assert "'MW'" in missing
    assert "period_s = 600" in coarse


def test_files_before_a_bad_one_are_kept_and_judged(folder, tmp_path):
    samples = unit_samples(0, 3, (1,))
    (tmp_path / "b.csv").write_text("no,table\nin,here\n")
    with pytest.raises(InputError, match=r"b\.csv"):
        import_files(folder, [write_csv(samples, tmp_path / "a.csv"), tmp_path / "b.csv"])
    assert_judged_as_in_one_go(folder, samples)


def test_history_goes_only_under_a_retention_period_and_events_and_labels_never(folder):
    intake, samples = Intake(folder), unit_samples(0, 100, (2,))
    intake.feed(samples.between(0, at(99)))
    [record] = folder.journal.events()
    folder.journal.save_reviews([replace(record.draft_review(), verdict=Verdict.NORMAL)])
    assert folder.history.span().start_ms == at(0)
    folder.save_settings(SITE.model_copy(update={"history": HistorySettings(keep_days=2)}))
    intake.feed(samples.between(at(99), at(100)))
    assert folder.history.span().start_ms == folder.results.between(*ALL_TIME).times_ms[0] == at(48)
    reanalyze(folder)
    assert [(kept.id, kept.review.verdict) for kept in folder.journal.events()] == [(record.id, Verdict.NORMAL)]
