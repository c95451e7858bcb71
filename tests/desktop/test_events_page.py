from dataclasses import replace

import pytest
from PySide6.QtCore import QDate, QPoint, Qt
from PySide6.QtTest import QTest

from loadlens.base.span import ALL_TIME, Span
from loadlens.plant.site import Site
from loadlens.review.exchange import export_labels
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.pages.events import LOSSES_TAB, SPANS_TAB
from loadlens_desktop.reviewing.event_panel import RECORD_TAB, SIMILAR_TAB
from tests.desktop.driving import (
    answer_dialog,
    choose,
    choose_files,
    click,
    command,
    drag,
    notices,
    settle,
    show_page,
    visible_text,
    wait_for,
)
from tests.desktop.reports import csv_records, pdf_pages, records, sheets
from tests.desktop.setting_up import shown_dialog
from tests.engine.review.made import load_findings, make_site, record, review_load_event
from tests.engine.small_unit import SITE, at, small_model, unit_samples, write_csv

LEFT, SHIFT = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.ShiftModifier
CAUSES, REVIEW = 4, 6


@pytest.fixture
def page(window, open_site, tmp_path):
    """Showing three load events, earliest first."""
    make_site(tmp_path / "site").close()
    page = show_page(open_site(tmp_path / "site"), "events")
    choose(page.browser.list.kind, "Load events")
    page.browser.list.table.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    page.browser.list.table.selectRow(0)
    settle(window)
    return page


def cells(page, column):
    settle(page.window())
    return [line[column] for line in page.browser.list.table.texts]


def label(window, *causes, note="", fix=""):
    dialog = shown_dialog(window)
    for cause in causes:
        QTest.keyClicks(dialog.picker.search, cause)
        QTest.keyClick(dialog.picker.search, Qt.Key.Key_Return)
    QTest.keyClicks(dialog.note, note)
    QTest.keyClicks(dialog.fix, fix)
    click(dialog, "Save")
    settle(window)


def save_report(window, monkeypatch, path):
    choose_files(monkeypatch, path)
    command(window, "period_report")
    answer_dialog(window, "Save")
    settle(window)
    assert f"Saved {path}" in notices(window)
    return path


def test_from_a_month_of_exports_to_a_report_with_the_correction(window, open_site, tmp_path, monkeypatch):
    # The two faults of 20 January run into one event, which is the costliest.
    faults_h = (30, 100, 291, 291.6, 400, 600)
    exports = [write_csv(unit_samples(h, h + 240, faults_h), tmp_path / f"{h}.csv") for h in (0, 240, 480)]
    make_site(tmp_path / "site", hours=0).close()
    page = show_page(open_site(tmp_path / "site"), "events")
    assert "no data yet" in visible_text(page)
    monkeypatch.setattr("PySide6.QtWidgets.QFileDialog.getOpenFileNames", lambda *_: (list(map(str, exports)), ""))
    click(page, "Open exports")
    answer_dialog(window, "This site", "OK")
    settle(window)
    show_page(window, "events")
    costliest = page.browser.list.table.texts[0]
    assert (costliest[0], costliest[CAUSES], costliest[REVIEW]) == ("2024-01-20 03:00", "Mill A choking", "Unreviewed")
    assert float(costliest[3]) == pytest.approx(38, abs=0.5)

    click(page, "Correct")
    label(window, "wet co", note="Rain on the stockpile")
    assert page.browser.list.table.texts[0][CAUSES:] == ["Wet coal", "–", "Corrected"]
    page.tabs.setCurrentIndex(LOSSES_TAB)
    settle(window)
    total = page.losses.tiles[0].value.text()
    assert page.browser.list.total.text().endswith(f", {total} lost")

    pages = pdf_pages(save_report(window, monkeypatch, tmp_path / "month.pdf"))
    assert f"The unit lost {total} in 5 load events." in pages[0]
    assert f"{costliest[3]} Wet coal Corrected" in pages[0]
    for said in ("corrected the cause to Wet coal; the model's verdict is Mill A choking", "Rain on the stockpile"):
        assert said in " ".join(pages)
    book = sheets(save_report(window, monkeypatch, tmp_path / "month.xlsx"))
    by_cause = {line["Cause"]: f"{line['Lost MWh']:.1f}" for line in records(book["By cause"])}
    assert (by_cause["Wet coal"], f"{by_cause['Total']} MWh") == (costliest[3], total)
    lines = csv_records(save_report(window, monkeypatch, tmp_path / "month.csv"))
    assert f"{sum(float(line['lost_mwh'] or 0) for line in lines):.1f} MWh" == total


def test_an_event_shows_its_trends_and_evidence(page, window):
    panel = page.browser.panel
    assert [trend.title for trend in panel.stack.trends][:2] == ["Load", "Causes"]
    assert panel.stack.period_ms[0] < at(2.7) < at(3.9) < panel.stack.period_ms[1]
    window.resize(1920, 1040)
    wait_for(panel.sequence.isVisible)
    assert "Mill A choking" in visible_text(panel.causes)
    click(panel.causes, "CURRENT")
    assert window.pages.current_name == "trends"


def test_a_mills_event_shows_its_current_against_the_prediction(page, window):
    choose(page.browser.list.kind, "Equipment events")
    page.browser.list.search.setText("mill a event")
    settle(window)
    [current] = [trend for trend in page.browser.panel.stack.trends if trend.title == "CURRENT"]
    assert [curve.label for curve in current.curves] == ["Measured", "Predicted"]


def test_working_down_the_unreviewed_list_by_keyboard_and_undoing(page, window):
    choose(page.browser.list.state, "Unreviewed")
    table = page.browser.list.table
    window.activateWindow()
    table.setFocus()
    wait_for(table.hasFocus)
    for key in (Qt.Key.Key_C, Qt.Key.Key_N):
        settle(window)
        QTest.keyClick(table, key)
    assert cells(page, 0) == ["2024-01-08 15:00"]
    choose(page.browser.list.state, "Any review")
    assert cells(page, REVIEW) == ["Confirmed", "Normal", "Unreviewed"]
    command(window, "undo")
    assert cells(page, REVIEW) == ["Confirmed", "Unreviewed", "Unreviewed"]
    command(window, "redo")
    assert cells(page, REVIEW) == ["Confirmed", "Normal", "Unreviewed"]


def test_two_quick_verdicts_on_one_event_leave_the_later_alone(page, window):
    click(page, "Confirm")
    click(page, "Normal")
    settle(window)
    assert [review.verdict for review in window.workspace.folder.journal.reviews()] == ["normal"]


def test_labelling_several_keeps_their_own_notes_and_is_one_step(page, window):
    click(page, "Correct")
    label(window, note="<b>only</b> this one")
    page.browser.list.table.selectAll()
    settle(window)
    click(page, "Correct")
    label(window, "Belt slip", "tube leak")
    assert [set(each.causes) for each in load_findings(window.workspace.folder)] == [{"Belt slip", "Tube leak"}] * 3
    assert len(page.browser.list.selected) == 3
    page.browser.panel.tabs.setCurrentIndex(RECORD_TAB)
    assert "<b>only</b> this one" in visible_text(page)
    command(window, "undo")
    assert cells(page, CAUSES) == ["Mill A choking"] * 3


def test_the_label_dialog_saves_nothing_doubtful(page, window):
    click(page, "Correct")
    dialog = shown_dialog(window)
    for typed, told in (("mill", "Several causes match"), ("a|b", "cannot be a cause")):
        dialog.picker.search.setText(typed)
        click(dialog, "Save")
        assert told in visible_text(dialog)
    dialog.picker.search.clear()
    dialog.verdicts["causes"].click()
    click(dialog, "Save")
    assert "Tick at least one" in visible_text(dialog)
    click(dialog, "Cancel")
    assert window.workspace.folder.journal.reviews() == []


def test_similar_events_tell_what_fixed_them_and_are_labelled_together(page, window):
    click(page, "Correct")
    label(window, "Wet coal", fix="Dried the coal")
    page.browser.list.table.selectRow(1)
    page.browser.panel.tabs.setCurrentIndex(SIMILAR_TAB)
    settle(window)
    similar = page.browser.panel.similar
    assert "What fixed it: Dried the coal" in visible_text(similar)
    assert [len(trend.curves) for trend in similar.overlay.chart.trends] == [3, 3]
    [last] = similar.list.findItems("15:00", Qt.MatchFlag.MatchContains)
    last.setCheckState(0, Qt.CheckState.Checked)
    click(similar, "Label together")
    label(window)
    assert cells(page, REVIEW) == ["Corrected", "Confirmed", "Confirmed"]


def test_a_dragged_span_is_labelled_listed_and_removed(page, window):
    drag(page.browser.panel.stack, at(2.9), at(3.5), SHIFT)
    label(window, "Tube leak")
    [span] = window.workspace.folder.journal.labels()
    assert (span.start_ms, span.end_ms) == pytest.approx((at(2.9), at(3.5)), abs=30_000)
    assert (cells(page, CAUSES)[0], cells(page, REVIEW)[0]) == ("Tube leak", "From span")
    page.tabs.setCurrentIndex(SPANS_TAB)
    click(page, "Remove")
    assert cells(page, CAUSES)[0] == "Mill A choking"
    assert "No labelled spans" in visible_text(page)


def test_a_period_and_a_bar_narrow_the_list(page, window):
    click(page, "Normal")
    page.tabs.setCurrentIndex(LOSSES_TAB)
    settle(window)
    QTest.mouseClick(page.losses.by_cause, LEFT, pos=QPoint(200, 60))  # the second bar
    assert cells(page, CAUSES) == ["Marked as normal"]
    click(page, "Marked as normal")
    choose(page.browser.list.kind, "Load events")
    choose(page.picker.presets, "Last 12 hours")
    assert cells(page, 0) == ["2024-01-08 15:00"]
    page.picker.start.setDate(QDate(2024, 1, 20))
    assert cells(page, 0) == []
    assert "No events in this period" in visible_text(page)
    window.workspace.show_event(wanted := load_findings(window.workspace.folder)[1].id)
    settle(window)
    assert page.browser.panel.detail.finding.id == wanted


def test_a_watched_site_lists_its_last_week_until_another_period_is_wanted(unit):
    window = unit.window
    window.workspace.folder.journal.record([record(-24 * 30).event], Span(at(-24 * 30), at(-24 * 29)))
    [old] = window.workspace.folder.journal.outlines()
    page = show_page(window, "events")
    assert (page.picker.presets.currentText(), cells(page, 0)) == ("Last 7 days", [])

    window.workspace.show_event(old.id)
    unit.run_until(2.5)
    assert (page.picker.presets.currentText(), cells(page, 0)) == ("All data", ["2023-12-09 00:00"])


def test_ten_thousand_events_are_searched_and_sorted(window, open_site, tmp_path):
    with make_site(tmp_path / "site", hours=0, with_model=False) as folder:
        events = [record(hour, 20, hour % 997, [f"Mill {'ABCD'[hour % 4]} choking"]).event for hour in range(10_000)]
        folder.journal.record(events, ALL_TIME)
    page = show_page(open_site(tmp_path / "site"), "events")
    listed = page.browser.list
    QTest.keyClicks(listed.search, "mill c")
    assert listed.total.text().startswith("2,500 of 10,000 events")
    assert listed.current.lost_mwh == 996
    listed.search.setText("2024-01-09 choking b")
    assert cells(page, 3) == ["45.0", "41.0", "37.0", "33.0", "29.0", "25.0"]
    listed.search.setText("mill e")
    assert cells(page, 0) == []


def test_importing_labels_shows_conflicts_and_keeps_ours_unless_told(page, window, tmp_path, monkeypatch):
    page.browser.list.table.selectAll()
    settle(window)
    click(page, "Confirm")
    with make_site(tmp_path / "laptop") as laptop:
        for place, cause in enumerate(("Wet coal", "Tube leak", "Mill A choking")):
            review_load_event(laptop, place, cause)
        export_labels(laptop, path := tmp_path / "laptop.labels")
    choose_files(monkeypatch, path)
    settle(window)
    command(window, "import_labels")
    dialog = shown_dialog(window)
    assert "3 labels: 1 here already, 2 in conflict." in visible_text(dialog)
    dialog.ticks[1].setCheckState(Qt.CheckState.Checked)
    click(dialog, "Import")
    assert cells(page, CAUSES) == ["Mill A choking", "Tube leak", "Mill A choking"]


def test_a_snapshot_opens_elsewhere_and_a_site_in_use_opens_read_only(page, window, new_window, tmp_path, monkeypatch):
    click(page, "Normal")
    settle(window)
    choose_files(monkeypatch, tmp_path / "snapshot")
    command(window, "export_snapshot")
    answer_dialog(window, "Export")
    settle(window)
    with SiteFolder.open(tmp_path / "snapshot") as snapshot:
        assert [each.state for each in load_findings(snapshot)] == ["marked normal", "unreviewed", "unreviewed"]
    second = new_window()
    second.workspace.open_site(tmp_path / "site")
    settle(second)
    show_page(second, "events")
    with pytest.raises(AssertionError, match="disabled"):
        click(second.pages.currentWidget(), "Correct")
    assert "Total" in pdf_pages(save_report(second, monkeypatch, tmp_path / "r.pdf"))[0]


def test_a_verdict_changes_only_on_request_and_the_original_stays_on_record(page, window):
    window.workspace.write(lambda site: site.models.promote(site.models.add(small_model("Mill A trip"))))
    assert cells(page, CAUSES)[0] == "Mill A choking"
    command(window, "reanalyse")
    answer_dialog(window, "Analyse")
    assert cells(page, CAUSES)[0] == "Mill A trip"
    page.browser.panel.tabs.setCurrentIndex(RECORD_TAB)
    assert "Before re-analysis\nMill A choking" in visible_text(page)


def test_an_event_is_replayed_and_reported_from_its_buttons(page, window, tmp_path, monkeypatch):
    choose_files(monkeypatch, tmp_path / "event")
    click(page.browser, "Report")
    settle(window)
    assert "From 2024-01-08 03:00 the unit was up to" in pdf_pages(tmp_path / "event.pdf")[0]
    click(page, "Replay")
    wait_for(lambda: window.header.mode.text() == "REPLAY")
    assert window.pages.current_name == "overview"


def test_a_site_without_load_tags_lists_no_megawatts_and_its_longest_event_first(open_site, tmp_path):
    with make_site(tmp_path / "site", 6, (), Site(time=SITE.time), with_model=False) as folder:
        short, long = (record(hour, kind="equipment").event for hour in (1, 3))
        folder.journal.record([short, replace(long, end_ms=at(5))], ALL_TIME)
    page = show_page(open_site(tmp_path / "site"), "events")
    assert cells(page, 1)[0] == "2 h"
    assert [place for place in range(7) if page.browser.list.table.isColumnHidden(place)] == [2, 3]
