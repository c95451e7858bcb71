import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog

from loadlens.base.clock import DAY_MS, HOUR_MS
from loadlens.historian.reader import read_export
from loadlens.historian.samples import TagInfo
from loadlens.historian.tag_names import TagNames
from loadlens.plant.site import Site
from loadlens_desktop.pages.trends.go_to import GoToButton
from loadlens_desktop.pages.trends.tag_list import TagSearch
from loadlens_desktop.trends.content import Curve, Trend
from loadlens_desktop.trends.legend import Legend
from loadlens_desktop.trends.series import Series
from tests.desktop.driving import (
    answer_dialog,
    choose_files,
    click,
    click_at,
    drag,
    pick,
    place_of,
    settle,
    show_page,
    visible_text,
)
from tests.engine.small_unit import at, unit_samples

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def trends(unit):
    unit.run_until(4.5)
    return show_page(unit.window, "trends")


def titles(trends):
    settle(trends.window())
    return [trend.title for trend in trends.browser.stack.trends]


def test_tags_are_found_by_any_words_of_their_name_role_or_description():
    info = {f"10HFC{number:04}": TagInfo(f"Wall thermocouple {number}") for number in range(5000)}
    info |= {"X1": TagInfo("磨煤机 C 电流"), "X2": TagInfo(), "X3": TagInfo()}
    search = TagSearch(TagNames(Site(roles={"mill.A.current": "X2", "mill.C.current": "X3"}), info))
    assert search.find("hfc4321") == search.find("4321 THERMO") == ["10HFC4321"]
    assert search.find("电流") == ["X1"]
    assert search.find("mill c current")[0] == "X3"


def test_tags_are_ticked_by_keyboard_or_mouse_and_remembered(trends, unit, new_window):
    assert titles(trends) == ["AGC", "MW"]
    QTest.keyClicks(trends.tag_list.query, "press")
    assert "1 of 6 tags" in visible_text(trends)
    QTest.keyClick(trends.tag_list.query, Qt.Key.Key_Return)
    trends.tag_list.query.clear()
    QTest.mouseClick(trends.tag_list.view.viewport(), LEFT, pos=QPoint(60, 10))
    assert titles(trends) == ["MW", "PRESSURE"]
    unit.window.close()
    unit.window = new_window()
    unit.window.sites.open_last()
    settle(unit.window)
    assert titles(show_page(unit.window, "trends")) == ["MW", "PRESSURE"]


def test_a_group_is_saved_recalled_and_deleted(trends):
    trends.choose(["FEED"])
    settle(trends.window())
    pick(trends.groups.menu(), "Save")
    trends.findChild(QInputDialog).setTextValue("Mill A/B & feed")
    answer_dialog(trends.window(), "OK")
    click(trends, "Untick all")
    assert titles(trends) == []
    assert "No tag is chosen" in visible_text(trends)
    pick(trends.groups.menu(), "Mill A/B && feed")
    assert titles(trends) == ["FEED"]
    pick(trends.groups.menu().actions()[-1].menu(), "Mill")
    trends.groups.menu().aboutToShow.emit()
    assert not [action for action in trends.groups.menu().actions() if "Mill" in action.text()]


def test_two_cursors_give_values_and_their_difference(trends):
    stack = trends.browser.stack
    click_at(stack, at(2.75))
    click_at(stack, at(3.25))
    [block] = unit_samples(0, 9, faults_h=[3]).blocks
    first, second = block.values[1][[330, 390]]
    legend = stack.plots[1].legend
    figures = [float(word.replace("−", "-")) for word in legend.cursor_text.split()[1::3]]
    assert figures == pytest.approx([first, second, second - first], abs=0.51)
    assert "Δ 30 min" in visible_text(trends)
    QTest.mouseMove(stack, place_of(stack, at(2.75)))
    assert float(legend.entries[0][1].removesuffix(" MW")) == pytest.approx(first, abs=0.51)


def test_dragging_back_pauses_and_follow_live_catches_up(trends, unit):
    stack = trends.browser.stack
    start_ms, _ = stack.period_ms
    drag(stack, at(2.7), at(4.2))
    assert stack.period_ms[0] == pytest.approx(start_ms - 1.5 * HOUR_MS, abs=30_000)
    paused = stack.period_ms
    unit.run_until(6)
    assert stack.period_ms == paused
    assert np.isfinite(stack.trends[0].curves[0].series.at(paused[0]))
    click(trends, "Follow live")
    unit.run_until(7)
    assert stack.period_ms[0] < at(7) == stack.trends[0].curves[0].series.times_ms[-1] < stack.period_ms[1]


def test_presets_keys_wheel_and_calendar_set_the_period(trends):
    stack = trends.browser.stack

    def length_ms():
        return stack.period_ms[1] - stack.period_ms[0]

    click(trends, "8 h")
    assert length_ms() == 8 * HOUR_MS
    start_ms = stack.period_ms[0]
    QTest.keyClick(stack, Qt.Key.Key_Left)
    assert stack.period_ms[0] < start_ms
    QTest.keyClick(stack, "+")
    shorter_ms = length_ms()
    assert shorter_ms < 8 * HOUR_MS
    place, none = QPointF(place_of(stack, at(1))), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    wheel = QWheelEvent(place, place, QPoint(), QPoint(0, 240), *none, Qt.ScrollPhase.NoScrollPhase, False)
    QApplication.sendEvent(stack, wheel)
    assert length_ms() < shorter_ms
    assert place_of(stack, at(1)).x() == pytest.approx(place.x(), abs=2)
    go_to = trends.findChild(GoToButton)
    go_to.menu().aboutToShow.emit()
    go_to.calendar.activated.emit(go_to.calendar.selectedDate())
    assert stack.period_ms == (at(0), at(0) + DAY_MS)


def test_shift_dragging_offers_to_label_the_span(trends):
    drag(trends.browser.stack, at(4), at(4.25), Qt.KeyboardModifier.ShiftModifier)
    answer_dialog(trends.window(), "Cancel")
    assert trends.browser.timeline.end_ms is None


def test_the_view_exports_as_a_csv_that_reads_back_and_as_a_picture(trends, monkeypatch, tmp_path):
    trends.choose(["CURRENT", "AGC"])
    click(trends, "Expected values")
    settle(trends.window())
    choose_files(monkeypatch, tmp_path / "view.csv", tmp_path / "view.png")
    pick(trends.export.menu(), "Values")
    pick(trends.export.menu(), "Picture")
    settle(trends.window())
    frame = read_export(tmp_path / "view.csv").to_frame()
    assert list(frame.columns[:3]) == ["CURRENT", "AGC", "CURRENT:expected"]
    [block] = unit_samples(0, 9, faults_h=[3]).blocks
    np.testing.assert_allclose(frame["CURRENT"], block.values[4][541 - len(frame) : 541], rtol=1e-6)
    assert len(frame) == pytest.approx(240, abs=6)
    assert QImage(str(tmp_path / "view.png")).width() > trends.browser.stack.width()


def test_a_narrow_legend_still_names_every_curve():
    series = Series(np.arange(2), np.zeros(2), 1)
    names = ("Low heating value", "Low reheat temperature", "Mill C bunker or feeder blockage")
    legend = Legend()
    legend.show_values(Trend("Causes", "%", tuple(Curve(series, name) for name in names)), 0, ())
    for width in (1400, 600, 380):
        assert [text[:1] for _, text in legend.fitting(width)] == ["L", "L", "M"]
    legend.deleteLater()
