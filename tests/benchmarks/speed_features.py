"""Every page, dialog and job of the window on a small and a large simulated site, from the click until all is shown.

These have no peer, so each stands beside what a user will wait for it.
"""

import os
import time
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QFileDialog

from loadlens.base.clock import DAY_MS
from loadlens.historian.samples import Block, Samples
from loadlens.pipeline.ingesting import Intake
from loadlens.simulator.export import write_simulation
from loadlens.simulator.simulation import DEFAULT_START_MS, simulator_for
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.application import keep_collections_short, qt_application
from loadlens_desktop.pages.book import PAGE_NAMES
from loadlens_desktop.pages.events import LIST_TAB, LOSSES_TAB
from loadlens_desktop.preferences import Preferences
from loadlens_desktop.reviewing.event_panel import SIMILAR_TAB
from loadlens_desktop.waiting import wait_until
from loadlens_desktop.window import MainWindow
from tests.benchmarks.timing import Race, print_races
from tests.desktop.driving import click, import_here, pick

SITES = ((2, 200), (30, 1156))
"""Days and tags."""
A_GLANCE_S, A_JOB_S, A_TRAINING_S, A_STALL_S = 1, 10, 120, 0.1
PATIENCE_S = 600


def races(work):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    qt_application()
    keep_collections_short()
    for days, tags in SITES:
        yield from _races_on(work / f"{days}-{tags}", days, tags)


def _races_on(work, days, tags):
    _make_site(work, days, tags)
    window, size, stalls_s = MainWindow(Preferences(work / "home")), f"{days} days of {tags:,} tags", {}
    window.resize(1366, 728)
    window.show()
    # Nobody clicks within the first seconds, in which the window loads the rest of itself.
    wait_until(lambda: window.settled and window.warming.is_done, PATIENCE_S)
    for name, allowed_s, act in _features(window, work):
        wait_until(lambda: window.settled, PATIENCE_S)
        ours_s, stalls_s[name] = timed(window, act)
        yield Race(f"{name}, {size}", f"the {allowed_s} s allowed", ours_s, allowed_s, 1)
    worst = max(stalls_s, key=stalls_s.get)
    yield Race(f"Longest stall in those ({worst}), {size}", "the 100 ms allowed", stalls_s[worst], A_STALL_S, 1)
    window.close()


def timed(window, act):
    """The time until the window has settled, and the longest that it did not answer."""
    beats_s = [time.perf_counter()]
    heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    heart.timeout.connect(lambda: beats_s.append(time.perf_counter()))
    heart.start()
    act()
    wait_until(lambda: window.settled, PATIENCE_S)
    beats_s.append(time.perf_counter())
    assert not [notice.text for notice in window.banners.notices if notice.state == "major"]
    return beats_s[-1] - beats_s[0], max(later - earlier for earlier, later in pairwise(beats_s))


def _make_site(work, days, tags):
    """With an export of the day after it."""
    simulator = simulator_for(11, "demo", tags, "natural", DEFAULT_START_MS)
    *starts_ms, end_ms = (DEFAULT_START_MS + day * DAY_MS for day in range(days + 1))
    with SiteFolder.create(work / "site", simulator.site) as folder:
        intake = Intake(folder)
        for start_ms in starts_ms:
            rows = simulator.rows(start_ms, start_ms + DAY_MS)
            intake.feed(Samples((Block(rows.times_ms, rows.tags, rows.values.T),), simulator.info))
    write_simulation(simulator, end_ms, end_ms + DAY_MS, work)


def _features(window, work):
    yield "Open the site", A_GLANCE_S, partial(window.workspace.open_site, work / "site")
    for name in PAGE_NAMES[1:]:
        yield (
            f"Show the {name.title()} page",
            A_JOB_S if name == "data" else A_GLANCE_S,
            partial(window.pages.show_page, name),
        )
    yield from _browsing(window, work)
    yield from _reviewing(window, work)
    yield from _setting_up(window, work)
    yield from _keeping_up(window)


def _browsing(window, work):
    overview, span = window.pages.show_page("overview"), window.workspace.span
    yield "Show a week on the Overview", A_GLANCE_S, partial(click, overview, "7 d")
    yield "Step to an earlier event", A_GLANCE_S, partial(click, overview, "‹ Earlier event")
    mills = window.pages.show_page("mills")
    yield "Show all of a mill's history", A_GLANCE_S, mills.browser.show_all
    trends = window.pages.show_page("trends")
    trends.browser.show_length(span.end_ms - span.start_ms)
    yield "Plot 12 tags over all the history", A_GLANCE_S, partial(trends.choose, window.workspace.model.tags[:12])
    yield "Search the tags", A_GLANCE_S, partial(trends.tag_list.query.setText, "mill c")
    yield "Add their expected values", A_JOB_S, partial(trends.expected.setChecked, True)
    with _answering(work / "trends.csv"):
        yield "Export them as CSV", A_JOB_S, partial(pick, trends.export.menu(), "Values")


def _reviewing(window, work):
    events = window.pages.show_page("events")
    browser = events.browser
    yield "Choose an event", A_GLANCE_S, partial(browser.list.table.selectRow, 1)
    yield "Find and overlay its like", A_GLANCE_S, partial(browser.panel.tabs.setCurrentIndex, SIMILAR_TAB)
    yield "Confirm its causes", A_GLANCE_S, partial(click, browser, "Confirm")
    yield "Open the label dialog", A_GLANCE_S, partial(click, browser, "Correct")
    _dialog(window).reject()
    yield "Start its replay", A_GLANCE_S, partial(click, browser, "Replay")
    click(window, "End replay")
    window.pages.show_page("events")
    with _answering(work / "site.labels"):
        yield "Export the labels", A_GLANCE_S, window.workspace.commands["export_labels"].trigger
        yield "Compare a labels file", A_GLANCE_S, window.workspace.commands["import_labels"].trigger
    _dialog(window).reject()
    yield "Sum up the losses", A_GLANCE_S, partial(events.tabs.setCurrentIndex, LOSSES_TAB)
    events.tabs.setCurrentIndex(LIST_TAB)
    with _answering(work / "event.pdf"):
        yield "Write an event report", A_JOB_S, partial(click, browser, "Report")
    for name, command, file_name in (
        ("Write the period report as PDF", "period_report", "period.pdf"),
        ("Write the period report as a workbook", "period_report", "period.xlsx"),
        ("Write a shift handover", "shift_report", "shift.pdf"),
        ("Export a snapshot", "export_snapshot", "snapshot"),
        ("Analyse all the history again", "reanalyse", ""),
    ):
        timed(window, window.workspace.commands[command].trigger)
        with _answering(work / file_name):
            yield name, A_JOB_S, _dialog(window).accept


def _setting_up(window, work):
    commands = window.workspace.commands
    yield "Import and analyse a day", A_JOB_S, partial(import_here, window, work / "export.csv")
    yield "Open the set-up wizard", A_GLANCE_S, commands["new_site"].trigger
    wizard = _dialog(window)
    yield "Preview and read its export", A_JOB_S, partial(wizard.step.choose, [work / "export.csv"])
    for step in wizard.steps[1:]:
        yield f"Go on to its {step.name} step", A_GLANCE_S, partial(click, wizard, "Next")
    wizard.done(0)
    for name, command, allowed_s in (
        ("Open the manual", "help", A_GLANCE_S),
        ("Open the Retrain dialog", "retrain", A_GLANCE_S),
        ("Open the settings at the roles", "tag_roles", A_JOB_S),
    ):
        yield name, allowed_s, commands[command].trigger
        _dialog(window).done(0)


def _keeping_up(window):
    commands = window.workspace.commands
    timed(window, commands["forget_samples"].trigger)
    timed(window, _dialog(window).accept)
    yield "Forget a day's samples", A_JOB_S, partial(click, _dialog(window), "Forget")
    timed(window, commands["retrain"].trigger)
    yield "Retrain and test on all the history", A_TRAINING_S, partial(click, _dialog(window), "Train")


def _dialog(window):
    [dialog] = [each for each in window.findChildren(QDialog) if each.isVisible()]
    return dialog


def _answering(path):
    names = ("getSaveFileName", "getOpenFileName")
    return patch.multiple(QFileDialog, **dict.fromkeys(names, lambda *_: (str(path), "")))


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        print_races(races(Path(folder)))
