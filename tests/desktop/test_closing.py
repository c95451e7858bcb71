"""Closing the window in the middle of each kind of job. Importing has its own, in test_opening_exports."""

import threading

import pytest

from loadlens.base.span import ALL_TIME
from loadlens.base.task import Task
from tests.desktop.driving import (
    answer_dialog,
    choose_files,
    click,
    command,
    notices,
    pick,
    settle,
    show_page,
    wait_for,
)
from tests.desktop.setting_up import open_dialog, press, shown_dialog, start_retraining
from tests.engine.review.made import load_findings, make_site, review_load_event
from tests.engine.small_unit import at, unit_samples, write_csv


@pytest.fixture
def stall(monkeypatch):
    """From the call on, jobs wait for a cancel once they are `done` so far. The event is set when one does."""
    reached, report = threading.Event(), Task.report

    def from_now_on(done):
        def report_and_wait(task, stage, so_far):
            if task.on_progress and task._start + so_far * task._share >= done and not reached.is_set():
                reached.set()
                assert task._cancelled.wait(60)
            report(task, stage, so_far)

        monkeypatch.setattr(Task, "report", report_and_wait)
        return reached

    return from_now_on


def retrain(window, stall):
    start_retraining(window)
    return stall(0.3)


def analyse_again(window, stall):
    dialog, reached = open_dialog(window, "reanalyse"), stall(0.3)
    click(dialog, "Analyse")
    return reached


def write_a_report(window, stall):
    dialog, reached = open_dialog(window, "period_report"), stall(0.8)
    click(dialog, "Save")
    return reached


def export_a_snapshot(window, stall):
    dialog, reached = open_dialog(window, "export_snapshot"), stall(0.3)
    click(dialog, "Export")
    return reached


def export_trends(window, stall):
    page, reached = show_page(window, "trends"), stall(0.3)
    pick(page.export.menu(), "Values")
    return reached


def forget_samples(window, stall):
    (dialog := open_dialog(window, "forget_samples")).picker.presets.activated.emit(0)
    press(dialog, "Count")
    question, reached = shown_dialog(window), stall(0.1)
    click(question, "Forget")
    return reached


def what_is_kept(window):
    folder = window.workspace.folder
    findings = [(each.event.start_ms, each.event.lost_mwh, each.causes, each.entered) for each in load_findings(folder)]
    rows = len(folder.history.rows(*ALL_TIME)), len(folder.results.between(*ALL_TIME))
    return findings, rows, [known.version for known in folder.models.versions()], folder.read_only


@pytest.fixture
def site(open_site, tmp_path):
    with make_site(tmp_path / "site", hours=72, faults_h=(3, 30, 60)) as folder:
        review_load_event(folder, 1, "Wet coal", note="Rain")
    open_site(folder.path)
    return folder.path


def reopened(new_window):
    (window := new_window()).sites.open_last()
    settle(window)
    assert not notices(window)
    return window


@pytest.mark.parametrize(
    "job", [retrain, analyse_again, write_a_report, export_a_snapshot, export_trends, forget_samples]
)
def test_closing_mid_job_leaves_the_site_whole_and_no_half_file(window, site, new_window, stall, monkeypatch, job):
    before, out = what_is_kept(window), site.parent / "out"
    out.mkdir()
    choose_files(monkeypatch, out / "result")
    wait_for(job(window, stall).is_set)
    window.close()
    assert not list(out.iterdir())
    assert what_is_kept(reopened(new_window)) == before


def test_closing_in_a_watched_backlog_goes_on_from_there(window, site, new_window, stall, monkeypatch):
    (exports := site.parent / "exports").mkdir()
    write_csv(unit_samples(72, 144, (80, 130)), exports / "backlog.csv")
    choose_files(monkeypatch, exports)
    command(window, "watch_folder")
    reached = stall(0.5)
    answer_dialog(window, "This site", "OK")
    wait_for(reached.is_set)
    window.close()
    again = reopened(new_window)
    wait_for(lambda: again.workspace.latest_ms == at(144) - 30_000)
    assert [each.event.start_ms for each in load_findings(again.workspace.folder)] == list(
        map(at, (3, 30, 60, 80, 130))
    )
