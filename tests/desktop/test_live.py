import logging
import re
import shutil
from collections import namedtuple

import pytest
from PySide6.QtWidgets import QApplication

from loadlens.base.clock import HOUR_MS, MINUTE_MS, now_ms
from loadlens.pipeline.watching import Watch
from loadlens_desktop.live import watching
from loadlens_desktop.live.freshness import Freshness
from loadlens_desktop.menus.advisories import AdvisoryCommands
from tests.desktop.driving import choose_files, click, command, notices, pick, settle, show_page, visible_text, wait_for
from tests.engine.small_unit import at


@pytest.fixture
def alerts(monkeypatch):
    calls = []
    monkeypatch.setattr(QApplication, "alert", lambda _: calls.append("flash"))
    monkeypatch.setattr(QApplication, "beep", lambda: calls.append("beep"))
    return calls


def load_advisory(window):
    [advisory] = [each for each in window.advisories.all if each.record.event.kind == "load"]
    return advisory


def test_a_healthy_unit_is_said_to_be_so(unit):
    text = visible_text(unit.window)
    for words in ("LIVE", "Data 5 s old", "Model: v1", "No advisories", "Following command", "Nothing abnormal"):
        assert words in text.splitlines()
    assert re.search(r"Mill A\n\d\d\.\d A\npredicted \d\d\.\d A", text)
    assert "on disk" in text
    assert not notices(unit.window)


def test_rows_appended_to_a_file_become_an_advisory_on_screen(unit, alerts):
    unit.write_until(3.2)
    unit.wait_for_row(3.2)
    text = visible_text(unit.window)
    assert int(re.search(r"▼ (\d+) MW below command", text)[1]) == pytest.approx(30, abs=3)
    assert float(re.search(r"Since 03:00 \(12 min\), (.+) MWh lost", text)[1]) == pytest.approx(6.2, abs=0.3)
    for words in ("Mill A choking", "CURRENT", "Check rejects", "new advisor"):
        assert words in text
    assert alerts == ["flash"]


def test_an_event_calls_for_attention_once_however_long_it_lasts(unit, alerts):
    command(unit.window, "sound")
    unit.run_until(3.2)
    told = [advisory.record.id for advisory in unit.window.advisories.all]
    for hours in (3.25, 3.3, 3.4):
        unit.run_until(hours)
    assert {advisory.record.id for advisory in unit.window.advisories.all} == set(told)
    assert alerts == ["flash", "beep"]


def test_an_advisory_goes_once_it_is_both_over_and_acknowledged(unit):
    window = unit.window
    unit.run_until(3.2)
    click(unit.overview, "Acknowledge")
    settle(window)
    assert all(record.acknowledged_by for record in window.workspace.folder.journal.events())
    assert window.advisories.all
    assert "new" not in window.advisory_button.text()
    acknowledged = load_advisory(window).record.id
    unit.run_until(4.5)
    assert acknowledged not in [advisory.record.id for advisory in window.advisories.all]


def test_an_event_that_ended_unseen_waits_to_be_acknowledged(unit):
    window = unit.window
    unit.run_until(4.5)
    window.advisory_button.click()
    assert "Ended 03:39" in visible_text(window.advisory_list)
    command(window, "acknowledge")
    settle(window)
    assert "There are no advisories" in visible_text(window.advisory_list)


def test_a_shelved_advisory_comes_back_when_its_time_is_up(unit, alerts):
    window = unit.window
    unit.run_until(3.2)
    event_id = load_advisory(window).record.id
    pick(window.advisory_list.lines[event_id].shelve.menu(), "For 1 h")
    settle(window)
    assert "1 shelved" in window.advisory_button.text()
    shelved_until_ms = window.workspace.folder.journal.event(event_id).shelved_until_ms
    assert shelved_until_ms == pytest.approx(now_ms() + HOUR_MS, abs=5 * MINUTE_MS)

    alerts.clear()
    window.advisories.shelve(event_id, 1500)
    wait_for(lambda: load_advisory(window).is_new)
    assert alerts == ["flash"]


def test_stale_data_withdraws_the_diagnosis_until_rows_return(unit, alerts):
    window = unit.window
    unit.run_until(3.2)
    command(window, "advisories")
    alerts.clear()
    unit.clock_ms = at(3.2) + 10 * MINUTE_MS
    wait_for(lambda: "No new data for 10 min" in visible_text(window))
    settle(window)
    text = visible_text(window)
    assert all(words in text for words in ("NOT LIVE", "Diagnosis withdrawn", "STALE"))
    assert not any(words in text for words in ("choking", "below command", "predicted"))
    assert alerts == ["flash"]
    assert "predicted" not in visible_text(show_page(window, "mills"))

    show_page(window, "overview")
    unit.run_until(3.4)
    assert "Mill A choking" in visible_text(unit.overview)
    assert window.header.mode.text() == "LIVE"


def test_a_site_that_exports_seldom_can_wait_longer(unit):
    pick(unit.window.findChild(AdvisoryCommands).stale_menu, "20 min")
    settle(unit.window)
    unit.clock_ms = at(2) + 10 * MINUTE_MS
    wait_for(lambda: "Data 10 min old" in visible_text(unit.window))
    assert unit.window.header.mode.text() == "LIVE"


def test_a_clock_that_steps_back_cannot_hide_a_stop():
    freshness = Freshness()
    freshness.take(at(5), steady_ms=0)
    freshness.take(at(5), steady_ms=MINUTE_MS)
    assert freshness.age_ms(clock_ms=at(1), steady_ms=10 * MINUTE_MS) == 10 * MINUTE_MS


def test_data_from_the_future_is_questioned(unit):
    assert not notices(unit.window)
    unit.clock_ms = at(1)
    wait_for(lambda: notices(unit.window))
    assert "ahead of this PC's clock" in notices(unit.window)


def test_a_fault_in_a_poll_gives_a_banner_and_monitoring_recovers(unit, monkeypatch, caplog, tmp_path):
    window, faults, poll = unit.window, [RuntimeError("gremlin")], Watch.poll

    def failing_once(*arguments):
        if faults:
            raise faults.pop()
        return poll(*arguments)

    monkeypatch.setattr(watching, "RETRY_MS", 10)
    monkeypatch.setattr(Watch, "poll", failing_once)
    logging.getLogger().addHandler(log := logging.FileHandler(window.workspace.preferences.log_path))
    try:
        wait_for(lambda: "unexpected fault (RuntimeError: gremlin)" in notices(window))
    finally:
        logging.getLogger().removeHandler(log)
        log.close()
    caplog.clear()
    unit.write_until(2.5)
    unit.wait_for_row(2.5)
    choose_files(monkeypatch, tmp_path / "sent.txt")
    click(window.banners, "Save log")
    settle(window)
    assert "failing_once" in (tmp_path / "sent.txt").read_text()


def test_a_vanished_share_is_reported_until_it_returns(unit):
    folder = unit.export.parent
    away = folder.rename(folder.with_name("away"))
    wait_for(lambda: notices(unit.window))
    assert f"{folder} cannot be read" in notices(unit.window)
    away.rename(folder)
    unit.run_until(2.5)
    wait_for(lambda: not notices(unit.window))
    assert (unit.window.workspace.latest_ms, unit.window.header.mode.text()) == (at(2.5), "LIVE")


def test_a_disk_that_is_nearly_full_is_warned_of_once(unit, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(300e6))
    wait_for(lambda: "nearly full" in notices(unit.window))
    unit.run_until(2.5)
    assert notices(unit.window).count("nearly full") == 1


def test_watching_resumes_at_the_next_start_with_what_was_missed(unit, new_window):
    unit.window.close()
    unit.write_until(3.2)
    unit.window = new_window()
    unit.window.sites.open_last()
    unit.wait_for_row(3.2)
    assert "MW below command" in visible_text(unit.window)
    assert unit.window.header.mode.text() == "LIVE"


def test_a_stopped_watch_stays_stopped(unit, new_window):
    command(unit.window, "stop_watching")
    assert unit.window.header.mode.text() == "REVIEW"
    unit.window.close()
    window = new_window()
    window.sites.open_last()
    settle(window)
    assert window.header.mode.text() == "REVIEW"
    assert "Data ends 2024-01-08 02:00" in visible_text(window)


def test_a_second_window_gets_the_site_read_only(unit, new_window):
    unit.run_until(3.2)
    second = new_window()
    second.sites.open_last()
    settle(second)
    assert {"READ-ONLY", "REVIEW"} <= set(visible_text(second).splitlines())
    assert not second.pages.page("overview").causes.verdicts.isEnabled()
