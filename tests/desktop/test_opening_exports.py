import threading

import pytest
from PySide6.QtCore import QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication

from loadlens.pipeline.ingesting import Intake
from loadlens.plant.site_file import write_site
from loadlens.store.site_folder import SiteFolder
from loadlens.training.model_file import save_model
from loadlens_desktop.wizard.new_site import NewSiteWizard
from loadlens_desktop.wording import date_time
from tests.desktop.driving import (
    answer_dialog,
    choose_files,
    click,
    command,
    import_here,
    notices,
    settle,
    visible_text,
    wait_for,
)
from tests.desktop.live_unit import make_site
from tests.engine.small_unit import SITE, at, small_model, unit_samples, write_csv


@pytest.fixture
def export(tmp_path):
    return write_csv(unit_samples(0, 30, faults_h=[3, 20]), tmp_path / "month.csv")


@pytest.fixture
def model_file(tmp_path):
    save_model(small_model(), tmp_path / "unit.loadlens")
    return tmp_path / "unit.loadlens"


@pytest.fixture
def stalled(monkeypatch):
    """Holds an import at its analysis until the task is cancelled. It is set once the import has got that far."""
    reached, judge = threading.Event(), Intake.judge

    def judge_late(intake, task):
        if not reached.is_set():
            task.report("Analysing", 0.5)
            reached.set()
            while not task.cancelled:
                threading.Event().wait(0.01)
        return judge(intake, task)

    monkeypatch.setattr(Intake, "judge", judge_late)
    return reached


def open_exports(window, monkeypatch, export, choice, *target):
    choose_files(monkeypatch, export, *target)
    command(window, "open_exports")
    answer_dialog(window, choice, "OK")


def drop(window, path):
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(path)])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(
            QPoint(9, 9), Qt.DropAction.CopyAction, dropped, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        )
        QApplication.sendEvent(window, event)


def test_exports_open_with_a_model_and_give_causes_at_the_cursor(window, monkeypatch, export, model_file):
    open_exports(window, monkeypatch, export, "A model file", model_file)
    settle(window)
    assert "Read 21,600 good samples from month.csv." in notices(window)
    assert window.header.mode.text() == "REVIEW"
    overview = window.pages.page("overview")
    assert overview.browser.stack.period_ms[0] <= at(0) < at(29.9) < overview.browser.stack.period_ms[1]
    click(overview, "‹ Earlier event")
    settle(window)
    assert at(20) < overview.situation.at_ms < at(21)
    overview.look_at(at(3.3))
    settle(window)
    assert "Since 03:00 (18 min)" in visible_text(overview)
    assert "Mill A choking" in visible_text(overview.causes)


def test_labels_are_still_there_when_the_same_exports_are_opened_again(new_window, monkeypatch, export, model_file):
    for is_first in (True, False):
        open_exports(window := new_window(), monkeypatch, export, "A model file", model_file)
        settle(window)
        window.pages.page("overview").look_at(at(3.3))
        settle(window)
        if is_first:
            click(window, "Agree")
            window.close()
    assert "Recorded: Mill A choking" in visible_text(window)


def test_the_site_does_not_change_under_an_open_dialog(window, monkeypatch, export, model_file):
    open_exports(window, monkeypatch, export, "A model file", model_file)
    command(window, "about")
    settle(window)
    assert not window.workspace.is_open
    answer_dialog(window, "OK")
    click(window.banners, "Open it")
    settle(window)
    assert "Read 21,600 good samples" in notices(window)


def test_a_bare_site_file_gives_load_events_and_says_what_to_do_next(window, monkeypatch, export, tmp_path):
    write_site(SITE, tmp_path / "site.toml")
    open_exports(window, monkeypatch, export, "A model file", tmp_path / "site.toml")
    settle(window)
    assert "2 new events" in notices(window)
    assert {"No model in use", "No causes yet"} <= set(visible_text(window).splitlines())
    assert not (tmp_path / "journal.sqlite").exists()


def test_a_new_site_starts_from_the_exports_that_were_chosen(window, monkeypatch, export):
    open_exports(window, monkeypatch, export, "A new site")
    wait_for(lambda: window.findChild(NewSiteWizard).step.summary == "6 tags, 29 h 59 min")


def test_a_dropped_site_opens_and_dropped_exports_go_into_it(window, export, tmp_path):
    drop(window, make_site(tmp_path / "site"))
    settle(window)
    assert "This site has no data yet" in visible_text(window)
    drop(window, export)
    answer_dialog(window, "This site", "OK")
    settle(window)
    assert window.workspace.folder.path == tmp_path / "site"
    assert window.workspace.latest_ms == at(30) - 30_000


@pytest.mark.parametrize("is_watched", [False, True])
def test_a_doubtful_file_is_asked_about_and_the_answer_is_remembered(open_site, tmp_path, is_watched):
    (exports := tmp_path / "exports").mkdir()
    (exports / "dates.csv").write_text("time,AGC,MW\n01/02/2024 10:00:00,1,2\n01/02/2024 10:00:30,1,2\n")
    window = open_site(make_site(tmp_path / "site", trained=False))
    if is_watched:
        window.watching.start(exports)
        wait_for(lambda: "dates.csv" in notices(window))
        click(window.banners, "Check the watched files")
    else:
        import_here(window, exports)
    for caption in ("1 Feb", "Continue"):
        settle(window)
        answer_dialog(window, caption)
    wait_for(lambda: window.workspace.latest_ms)
    assert window.workspace.site.time.day_first
    assert date_time(window.workspace.latest_ms, "UTC") == "2024-02-01 10:00"


@pytest.mark.parametrize(("spoiled", "words"), [("export", "month.csv"), ("model_file", "not a LoadLens model")])
def test_bad_input_is_named_and_leaves_no_site_behind(window, monkeypatch, export, model_file, spoiled, words):
    {"export": export, "model_file": model_file}[spoiled].write_text("")
    open_exports(window, monkeypatch, export, "A model file", model_file)
    settle(window)
    assert words in notices(window)
    assert "No site is open" in visible_text(window)
    assert not list(window.workspace.preferences.sites_folder.glob("*"))


def test_cancel_stops_the_import_and_leaves_no_site_behind(window, monkeypatch, export, model_file, stalled):
    open_exports(window, monkeypatch, export, "A model file", model_file)
    wait_for(lambda: "Analysing" in visible_text(window))
    click(window, "Cancel")
    settle(window)
    wait_for(lambda: "Opening exports" not in visible_text(window))
    assert not list(window.workspace.preferences.sites_folder.glob("*"))
    assert not notices(window)


def test_closing_mid_import_loses_nothing_and_the_next_start_finishes_it(open_site, new_window, export, stalled):
    window = open_site(make_site(export.parent / "site"))
    import_here(window, export)
    wait_for(stalled.is_set)
    window.workspace.write(lambda folder: folder.journal.add_cause_name("Entered at the last moment"))
    window.close()
    with SiteFolder.open(export.parent / "site") as folder:
        assert not folder.read_only
        assert folder.journal.cause_names() == ["Entered at the last moment"]
        assert not folder.journal.events()
    window = new_window()
    window.sites.open_last()
    wait_for(lambda: window.workspace.latest_ms == at(30) - 30_000)
    assert sum(record.event.kind == "load" for record in window.workspace.folder.journal.events()) == 2
