import gc

from loadlens.base.clock import DAY_MS
from loadlens.monitor.events import Event
from loadlens_desktop.live.demo_site import START_MS
from loadlens_desktop.pages import events
from loadlens_desktop.widgets.period_picker import PeriodChoice
from tests.benchmarks.endurance_window import replay


def events_in_memory():
    gc.collect()
    return [each for each in gc.get_objects() if type(each) is Event]


def test_days_of_live_data_leave_no_handles_widgets_or_old_events_behind(window, monkeypatch):
    monkeypatch.setattr(events, "_LIVE_PERIOD", PeriodChoice(DAY_MS))
    of_other_tests = events_in_memory()
    first, *_, last = replay(window, days=4, bursts_a_day=4, timed_rows=1)
    assert window.workspace.latest_ms > START_MS + 4 * DAY_MS
    assert last.handles <= first.handles + 10
    assert last.qt_objects <= 1.15 * first.qt_objects

    # The Monitor keeps each machine's last event, however old.
    cut_ms = START_MS + 5 * DAY_MS // 2
    held = [event for event in events_in_memory() if event.end_ms < cut_ms and event not in of_other_tests]
    assert len(held) <= 8 < 25 < len(window.workspace.folder.journal.outlines(end_ms=cut_ms))
