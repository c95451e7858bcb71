import re

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QTreeWidget

from loadlens.base.span import Span
from loadlens.pipeline.ingesting import Intake
from loadlens.plant.labels import Label
from loadlens.store.records import Review, Verdict
from loadlens_desktop.pages.overview import page
from tests.desktop.driving import answer_dialog, click, click_at, pick, settle, show_page, visible_text, wait_for
from tests.engine.review.made import make_site, record
from tests.engine.small_unit import TAGS, at, unit_samples


def load_record(unit):
    [found] = [each for each in unit.window.workspace.folder.journal.events() if each.event.kind == "load"]
    return found


def test_agree_labels_the_whole_event_even_as_it_grows(unit):
    unit.run_until(3.2)
    click(unit.overview, "Agree")
    settle(unit.window)
    assert "Recorded: Mill A choking" in visible_text(unit.overview)
    unit.run_until(4.5)
    event = load_record(unit).event
    assert unit.window.workspace.folder.journal.labels() == [Label(at(3), event.end_ms + 1, ("Mill A choking",))]


def test_dont_know_and_nothing_wrong_are_recorded(unit):
    unit.run_until(3.2)
    click(unit.overview, "Don't know")
    settle(unit.window)
    assert load_record(unit).review.verdict == Verdict.DONT_KNOW
    pick(unit.overview.causes.verdicts.other_cause.menu(), "Nothing was wrong")
    settle(unit.window)
    assert load_record(unit).review.label.causes == ()
    pick(unit.overview.causes.verdicts.other_cause.menu(), "Another cause")
    answer_dialog(unit.window, "Cancel")


def test_a_click_on_evidence_opens_its_trend_at_that_time(unit):
    unit.run_until(8)
    unit.overview.look_at(at(3.3))
    settle(unit.window)
    click(unit.overview.causes, "CURRENT")
    settle(unit.window)
    assert unit.window.pages.current_name == "trends"
    stack = unit.window.pages.page("trends").browser.stack
    assert stack.trends[0].title == "CURRENT"
    assert stack.period_ms[0] < at(3) < at(3.3) < stack.period_ms[1] < at(8)
    measured, expected = (curve.series.at(at(3.2)) for curve in stack.trends[0].curves)
    assert measured - expected > 7


def test_a_click_on_the_trend_shows_that_moment_and_says_so(unit):
    unit.run_until(4.5)
    assert "Previous 24 h" in visible_text(unit.overview)
    click_at(unit.overview.browser.stack, at(3.3))
    settle(unit.window)
    text = visible_text(unit.window)
    assert re.search(r"At 2024-01-08 03:1[78]", text)
    assert all(words in text for words in ("REVIEW", "Showing the past", "MW below command", "Mill A choking"))
    click(unit.overview, "Back to live")
    settle(unit.window)
    assert {"LIVE", "Following command"} <= set(visible_text(unit.window).splitlines())


def test_a_live_screen_left_on_the_past_returns_by_itself(monkeypatch, request):
    monkeypatch.setattr(page, "BACK_TO_LIVE_MS", 300)
    unit = request.getfixturevalue("unit")
    unit.overview.look_at(at(1))
    assert unit.window.header.mode.text() == "REVIEW"
    wait_for(lambda: unit.window.header.mode.text() == "LIVE")


def test_a_replay_shows_what_the_operator_saw(unit):
    window, seen = unit.window, {}

    def screen():
        return [visible_text(part) for part in (unit.overview.causes.causes, unit.overview.mills)] + [
            visible_text(unit.overview.headline).removesuffix("\nAcknowledge")
        ]

    for hours in (2.9, 3.1, 3.5):
        unit.run_until(hours)
        seen[at(hours)] = screen()
    unit.run_until(8)
    show_page(window, "mills")
    window.workspace.replay(load_record(unit))
    wait_for(lambda: unit.overview.replay_bar.slider.value() > 0)
    click(unit.overview, "Pause")
    assert window.header.mode.text() == "REPLAY"
    bar = unit.overview.replay_bar
    for time_ms in (at(3.1), at(3.5), at(2.9)):
        bar.slider.setValue(bar.slider.value() + (time_ms - bar.at_ms) // 30_000)
        settle(window)
        assert screen() == seen[time_ms]
        assert unit.overview.browser.stack.trends[0].curves[0].series.times_ms[-1] == time_ms
    click(unit.overview, "End replay")
    assert window.header.mode.text() == "LIVE"


def test_a_mills_card_opens_its_page(unit):
    unit.run_until(3.2)
    QTest.mouseClick(unit.overview.mills.tiles[0], Qt.MouseButton.LeftButton, pos=QPoint(20, 20))
    settle(unit.window)
    mills = unit.window.pages.currentWidget()
    assert re.search(r"FEED [\d.]+, expected [\d.]+", visible_text(mills))
    current, residual = mills.browser.stack.trends
    assert current.band.low.at(at(2)) < current.curves[1].series.at(at(2)) < current.band.high.at(at(2))
    assert residual.curves[0].series.at(at(3.1)) == pytest.approx(9, abs=1.5)
    click(mills, "AIR")
    settle(unit.window)
    assert mills.browser.stack.trends[-1].title == "AIR"


def test_a_unit_whose_signals_have_gone_is_not_called_normal(unit):
    with unit.export.open("a") as export:
        export.writelines(f"2024-01-08 02:{minute:02}:00,500,500,,,,\n" for minute in range(1, 31))
    unit.wait_for_row(2.5)
    text = visible_text(unit.overview)
    assert "missing or frozen" in text
    assert "Nothing abnormal" not in text
    assert "NO DATA" in visible_text(unit.overview.mills)


def test_a_unit_that_is_shut_down_is_called_offline_and_not_normal(unit):
    with unit.export.open("a") as export:
        export.writelines(f"2024-01-08 05:{minute:02}:00,0,0,0,0,0,0\n" for minute in range(1, 31))
    unit.wait_for_row(5.5)
    text = visible_text(unit.overview)
    assert all(words in text for words in ("Unit offline", "not judged until it has settled at load"))


def test_a_shortfall_shows_at_once_before_it_is_an_event(unit):
    unit.run_until(3)
    assert not [each for each in unit.overview.situation.events if each.event.kind == "load"]
    assert re.search(r"▼ \d\d MW below command\nOutside tolerance", visible_text(unit.overview.headline))
    assert unit.overview.headline.property("state") == "minor"


def test_a_newer_event_of_the_plant_does_not_hide_a_mills_from_the_headline(unit):
    events = [
        record(hour, kind="equipment", equipment=name, is_open=True).event for hour, name in ((1, "Mill A"), (1.5, ""))
    ]
    unit.window.workspace.write(lambda folder: folder.journal.record(events, Span(at(1), at(2) + 1)))
    settle(unit.window)
    assert "◆ Mill A and other signals abnormal since 01:00" in visible_text(unit.overview.headline)


def test_the_first_view_of_a_site_leaves_out_the_empty_days_before_its_last_data(open_site, tmp_path):
    with make_site(tmp_path / "site", hours=2) as folder:
        Intake(folder).feed(unit_samples(240, 243))
    stack = open_site(folder.path).pages.page("overview").browser.stack
    assert stack.period_ms == pytest.approx((at(240), at(243)), abs=5 * 60_000)


def test_a_verdict_from_later_rows_is_not_recorded_as_told_when_raised(unit):
    unit.run_until(4.5)
    unit.window.workspace.show_event(load_record(unit).id)
    settle(unit.window)
    texts = [label.text() for label in unit.window.pages.currentWidget().findChildren(QLabel)]
    assert "2024-01-08 03:01" in texts
    assert "Mill A choking, model v1, from the data up to 2024-01-08 03:39" in texts


def test_a_pause_in_a_shortfall_is_not_dated_from_the_events_start(unit):
    unit.run_until(3.675)
    assert "Back within tolerance\nThe event of 03:00 is still open" in visible_text(unit.overview.headline)


def test_the_last_days_events_have_the_causes_that_a_shift_log_gave_them(unit):
    unit.run_until(5)
    span = Review(at(2.9), at(4), verdict=Verdict.CAUSES, causes=("Wet coal",))
    unit.window.workspace.write(lambda folder: folder.journal.save_reviews([span]))
    settle(unit.window)
    listed = unit.overview.findChild(QTreeWidget)
    assert {listed.topLevelItem(row).text(1) for row in range(listed.topLevelItemCount())} == {"Wet coal"}


def test_a_mills_frozen_signal_does_not_pass_for_a_normal_one(open_site, tmp_path):
    samples = unit_samples(0, 4)
    samples.blocks[0].values[TAGS.index("AIR"), 240:] = samples.blocks[0].values[TAGS.index("AIR"), 240]
    with make_site(tmp_path / "site", hours=0) as folder:
        Intake(folder).feed(samples)
    text = visible_text(show_page(open_site(folder.path), "mills"))
    assert re.search(r"FEED [\d.]+, expected [\d.]+\nAIR [\d.]+, not judged", text)
