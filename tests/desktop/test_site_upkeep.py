"""Settings, the PIN, and the Data and Models pages of a site that exists."""

import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTime
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTabWidget

from loadlens.base.span import Span
from loadlens.historian.samples import Samples
from loadlens.monitor.soft_sensor_options import SoftSensorOptions
from loadlens.monitor.training_options import TrainingOptions
from loadlens.pipeline.ingesting import Intake
from loadlens.plant.site import Site
from loadlens.store.pin import Pin
from loadlens.store.records import Verdict
from loadlens.store.site_folder import SiteFolder
from loadlens.training import fit
from loadlens_desktop.dialogs.changes import ChangesTable
from tests.desktop.driving import (
    PATIENCE_S,
    choose_files,
    click,
    command,
    import_here,
    notices,
    settle,
    show_page,
    visible_text,
    wait_for,
)
from tests.desktop.setting_up import go_to, open_dialog, press, retrain, shown_dialog, start_retraining, type_into
from tests.engine.small_unit import SITE, TAGS, at, small_model, unit_samples

FAULTS_H = range(2, 40, 4)


@pytest.fixture
def open_with(open_site, tmp_path):
    def make(samples, site=SITE, model=None):
        with SiteFolder.create(tmp_path / "site", site) as folder:
            if model:
                folder.models.promote(folder.models.add(model))
            Intake(folder).feed(samples)
        open_site(folder.path)

    return make


def confirm_load_events(workspace, cause):
    journal = workspace.folder.journal
    drafts = [record.draft_review() for record in journal.events() if record.event.kind == "load"]
    journal.save_reviews(replace(draft, verdict=Verdict.CAUSES, causes=(cause,)) for draft in drafts)


def test_looking_through_the_settings_changes_nothing(window, workspace, open_with):
    load = SITE.load.model_copy(update={"rated_mw": 612.345, "tolerance_pct": 1.234})
    open_with(unit_samples(0, 2), site := SITE.model_copy(update={"load": load, "roles": {"mill.B.feed": "GONE"}}))
    dialog = open_dialog(window, "site_settings")
    for step in dialog.steps:
        go_to(dialog, step.name)
    press(dialog, "Save")
    assert workspace.site == site


def test_load_tags_that_are_chosen_later_give_the_historys_events(window, workspace, open_with):
    open_with(unit_samples(0, 6, faults_h=(2,)), Site())
    go_to(dialog := open_dialog(window, "site_settings"), "Load")
    press(dialog, "Save")
    assert len(workspace.folder.journal.events()) == 1


def test_deleting_history_and_disabling_the_model_are_asked_about_first(window, workspace, open_with):
    open_with(unit_samples(0, 30), model=small_model())
    dialog = open_dialog(window, "site_settings")
    type_into(dialog.step.keep_days, "1")
    type_into(dialog.step.period, "60")
    press(dialog, "Save")
    question = shown_dialog(dialog)
    assert "switched off" in question.text()
    assert "before 2024-01-08 will be deleted" in question.text()
    assert workspace.site == SITE
    click(question, "Save")
    settle(window)
    assert (workspace.site.history.keep_days, workspace.model) == (1, None)


def test_the_pin_guards_changes_until_it_is_removed(window, workspace, open_with):
    open_with(unit_samples(0, 1), model=small_model())
    dialog = open_dialog(window, "site_settings")
    click(dialog, "Ask for a PIN")
    type_into(dialog.step.pin, "4711")
    assert "twice" in dialog.problem.text()
    type_into(dialog.step.pin_again, "4711")
    press(dialog, "Save")

    click(show_page(window, "models"), "Roll back")
    type_into((guard := shown_dialog(window)).field, "1234")
    assert "not the PIN" in visible_text(guard)
    press(guard, "Cancel")
    assert workspace.model.version == "v1"

    type_into(open_dialog(window, "site_settings").field, "4711")
    press(shown_dialog(window), "Ask for a PIN", "Save")
    click(window, "Roll back")
    settle(window)
    assert workspace.model is None
    assert "Removed the engineer's PIN" in [change.what for change in workspace.folder.journal.changes()]


def test_the_data_page_names_each_flaw_and_what_depends_on_the_tag(window, open_with):
    samples = unit_samples(0, 10)
    values = samples.blocks[0].values
    values[TAGS.index("FEED"), 120:240], values[TAGS.index("AIR"), 600:840] = 48.5, np.nan
    open_with(samples, SITE.model_copy(update={"roles": {"mill.A.feed": "FEED", "mill.B.feed": "GONE"}}), small_model())
    page = show_page(window, "data")
    lines = {line[0]: line[1:] for line in page.table.texts}

    assert page.headline.text() == "7 tags, 3 to look at"
    assert lines["FEED"] == ["Mill A coal feed", "", "30 s", "100.0%", "–", "1 (59 min)", "–", "Mill A, diagnosis"]
    assert lines["AIR"][3:5] == ["80.0%", "1 (2 h)"]
    assert (lines["GONE"][3], lines["AGC"][-1]) == ("no data", "load events")
    QTest.keyClicks(page.search, "a coal")
    settle(window)
    assert page.spells.table.texts == [["Frozen", "2024-01-08 01:00", "59 min"]]


def test_one_tag_is_forgotten_after_the_pin_and_a_count_and_can_be_brought_back(window, workspace, open_with):
    open_with(unit_samples(0, 2))
    Pin(workspace.folder).change("4711")
    page = show_page(window, "data")
    page.table.choose("AIR")

    def without_data():
        return [line[0] for line in page.table.texts if "no data" in line]

    click(page, "Forget samples")
    type_into(shown_dialog(window).field, "4711")
    press(shown_dialog(window), "Only those of AIR", "Count")
    assert shown_dialog(window).text().startswith("Forget 240 samples of AIR, from 2024-01-08 00:00 to 01:59?")
    assert without_data() == []
    press(shown_dialog(window), "Forget")
    assert without_data() == ["AIR"]

    import_here(window, Path(notices(window).rpartition("import ")[2].removesuffix(".")))
    settle(window)
    assert without_data() == []
    click(page, "Forget samples")
    type_into(shown_dialog(window).field, "4711")
    [(_, _, told)] = shown_dialog(window).findChild(ChangesTable).texts
    assert "samples from 2024-01-08 00:00:00 until" in told


def test_forgetting_a_period_withdraws_its_events_and_watching_goes_on(unit):
    window, journal = unit.window, unit.window.workspace.folder.journal
    unit.run_until(5)
    assert journal.events()
    dialog = open_dialog(window, "forget_samples")
    dialog.picker.start.setTime(QTime(2, 30))
    dialog.picker.end.setTime(QTime(4, 30))
    press(dialog, "Count")
    press(shown_dialog(window), "Forget")
    unit.run_until(6)
    assert (journal.events(), window.header.mode.text()) == ([], "LIVE")


def test_the_retrain_dialog_counts_the_events_of_the_period_that_is_left(window, workspace, open_with):
    open_with(unit_samples(0, 40, FAULTS_H))
    confirm_load_events(workspace, "Wet coal")
    dialog = open_dialog(window, "retrain")
    assert dialog.causes.texts == [["Wet coal", "10", "3"]]
    dialog.start.setDateTime(dialog.start.dateTime().addSecs(4 * 3600))
    dialog.out_start.show_time(at(5))
    dialog.out_end.show_time(at(12))
    press(dialog, "Leave out")
    assert dialog.causes.texts[0][:2] == ["Wet coal", "7"]
    assert (dialog.plan.period.start_ms, dialog.plan.options.left_out) == (at(4), (Span(at(5), at(12)),))


def test_a_gap_does_not_count_towards_the_data_to_be_tested_on(window, open_with):
    open_with(Samples((*unit_samples(0, 9).blocks, *unit_samples(100, 101).blocks)))
    assert "the last 3 h of data" in open_dialog(window, "retrain").outlook.text()


def test_the_soft_sensors_numbers_reach_the_model_and_are_offered_again(window, workspace, open_with):
    open_with(unit_samples(0, 12))
    dialog = open_dialog(window, "retrain")
    assert dialog.plan.options == TrainingOptions()
    dialog.findChild(QTabWidget).setCurrentWidget(dialog.advanced)
    typed = {"kernel_width": 2.5, "components": 6, "gaussians": 2, "members": 3, "sample_share": 0.8}
    for name, number in typed.items():
        dialog.advanced.numbers[name].setValue(number)
    press(dialog, "Train")
    click(page := show_page(window, "models"), "Make active")
    settle(window)
    assert workspace.model.options.soft_sensor == SoftSensorOptions(**typed)
    page.detail.tabs.setCurrentIndex(page.detail.tabs.count() - 1)
    assert "Kernel width: 2.5. Kernel components: 6" in visible_text(page)

    dialog = open_dialog(window, "retrain")
    assert dialog.plan.options.soft_sensor == SoftSensorOptions(**typed)
    dialog.findChild(QTabWidget).setCurrentWidget(dialog.advanced)
    click(dialog, "Restore defaults")
    assert dialog.plan.options == TrainingOptions()


def test_new_labels_prompt_retraining_and_a_confusion_cell_opens_its_event(window, workspace, open_with):
    open_with(unit_samples(0, 40, FAULTS_H), model=small_model())
    confirm_load_events(workspace, "Wet coal")
    assert "10 events have been given causes" in visible_text(show_page(window, "models"))
    page = retrain(window)
    assert "WORTH RETRAINING" not in visible_text(page)
    assert page.detail.headlines.events.texts[0][1:3] == ["100%  (3/3)", "0%  (0/3)"]

    confusion = page.detail.confusion
    page.detail.tabs.setCurrentWidget(confusion)
    confusion.side.setCurrentText("v1")
    assert confusion.matrix.texts[confusion.matrix.keys.index("Wet coal")] == ["3", "", "", "", "3"]
    opened = []
    workspace.event_requested.connect(opened.append)
    for table, place in ((confusion.matrix, (1, 4)), (confusion.events, (2, 0))):
        centre = table.visualRect(table.model().index(*place)).center()
        QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=centre)
        settle(window)
    event = workspace.folder.journal.event(*opened).event
    assert (event.kind, event.start_ms) == ("load", pytest.approx(at(FAULTS_H[-1]), abs=60_000))


def test_cancelling_adds_no_version(window, workspace, open_with):
    open_with(unit_samples(0, 400), model=small_model())
    start_retraining(window)
    wait_for(lambda: "Training a model" in visible_text(window))
    click(window, "Cancel")
    settle(window)
    assert show_page(window, "models").versions.keys == ["v1"]


def test_a_model_travels_by_file_to_a_workstation_with_no_site(window, new_window, open_with, monkeypatch, tmp_path):
    open_with(unit_samples(0, 1), model=small_model())
    choose_files(monkeypatch, *[tmp_path / "stick.loadlens"] * 3)
    click(page := show_page(window, "models"), "Export")
    settle(window)
    click(page, "Import")
    settle(window)
    assert [line[0] for line in page.versions.texts] == ["v2", "v1, active"]

    command(other := new_window(), "import_model")
    settle(other)
    assert (other.workspace.site, other.workspace.model.causes) == (SITE, small_model().causes), notices(other)


def test_a_damaged_active_model_can_be_rolled_back(window, workspace, open_site, tmp_path):
    with SiteFolder.create(tmp_path / "site", SITE) as folder:
        for _ in range(2):
            folder.models.promote(folder.models.add(small_model()))
        folder.models.path("v2").write_bytes(b"half a file")
    page = show_page(open_site(folder.path), "models")
    assert "damaged" in page.detail.verdict.text()
    click(page, "Roll back to v1")
    settle(window)
    assert workspace.model.version == "v1"


def test_watching_goes_on_during_retraining_and_the_promoted_model_judges_the_next_event(unit, monkeypatch):
    window, rows_were_judged, fit_model = unit.window, threading.Event(), fit.fit_model
    monkeypatch.setattr(fit, "fit_model", lambda *given: rows_were_judged.wait(PATIENCE_S) and fit_model(*given))
    start_retraining(window)
    unit.write_until(2.5)
    wait_for(lambda: window.workspace.latest_ms == at(2.5))
    rows_were_judged.set()
    settle(window)
    click(show_page(window, "models"), "Make active")
    settle(window)
    unit.run_until(3.2)
    events = [record.event for record in window.workspace.folder.journal.events()]
    assert {event.model_version for event in events if event.is_open} == {"v2"}


def test_pages_lead_to_a_model_that_is_trained_but_not_in_use(window, workspace, open_with):
    open_with(unit_samples(0, 2))
    workspace.write(lambda folder: folder.models.add(small_model()))
    for name in ("overview", "mills"):
        page = show_page(window, name)
        assert "is not in use" in visible_text(page)
        click(page, "Model versions")
        assert window.pages.current_name == "models"


def test_going_by_way_of_no_model_keeps_earlier_verdicts(window, workspace, open_with):
    open_with(unit_samples(0, 6, faults_h=(2,)), model=small_model())
    workspace.write(lambda folder: folder.models.add(small_model()))
    click(page := show_page(window, "models"), "Roll back to no model")
    settle(window)
    assert "Analyse" not in visible_text(window.banners)
    page.versions.choose("v2")
    settle(window)
    click(page, "Make active")
    settle(window)
    assert workspace.model.version == "v2"
    assert {record.event.model_version for record in workspace.folder.journal.events()} == {"v1"}


def test_a_new_version_opens_on_its_test(window, open_with):
    open_with(unit_samples(0, 12), model=small_model())
    tabs = show_page(window, "models").detail.tabs
    assert tabs.tabText(tabs.currentIndex()) == "Causes it knows"
    retrain(window)
    assert tabs.tabText(tabs.currentIndex()) == "Test"
