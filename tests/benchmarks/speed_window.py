"""The window: starting, panning, stalls and idling. It draws off screen unless QT_QPA_PLATFORM says otherwise."""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEventLoop, QTimer

from loadlens.base.clock import DAY_MS
from loadlens.base.span import Span
from loadlens.base.task import UNWATCHED
from loadlens.historian.samples import Block, Samples
from loadlens.pipeline.retraining import Plan
from loadlens.plant.site import Site, TimeSettings
from loadlens.simulator.export import write_simulation
from loadlens.simulator.simulation import simulator_for
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.application import keep_collections_short, qt_application
from loadlens_desktop.live.demo_site import START_MS
from loadlens_desktop.models.actions import start_training
from loadlens_desktop.pages.book import PAGE_NAMES
from loadlens_desktop.preferences import Preferences
from loadlens_desktop.trends.timeline import Timeline
from loadlens_desktop.waiting import wait_until
from loadlens_desktop.window import MainWindow
from tests.benchmarks.speed_features import timed
from tests.benchmarks.timing import Race, print_races
from tests.desktop.driving import import_here

SIZE = (1366, 728)
PATIENCE_S = 600
IDLE_S = 31
"""Long enough for a row to arrive."""

BARE_WINDOW = """
import pyqtgraph as pg
application = pg.mkQApp()
pg.plot([1, 2, 3])
application.processEvents()
print("shown", flush=True)
"""
OUR_WINDOW = """
from PySide6.QtCore import QTimer
import loadlens_desktop.application as starting
from loadlens_desktop.main import main

def look():
    [window] = [each for each in starting.QApplication.topLevelWidgets() if each.isVisible()]
    if not said:
        window.repaint()
        said.append(print("shown", flush=True))
    if window.pages.count() and window.pages.currentWidget().browser.stack.trends:
        window.repaint()
        print("filled", flush=True)
        window.close()
    else:
        QTimer.singleShot(5, look)

said = []
QTimer.singleShot(0, starting.qt_application(), look)
main()
"""


def races(work):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    qt_application()
    keep_collections_short()
    yield from _starting(work)
    for days in (7, 365):
        yield _panning(work / f"panning-{days}", days)
    yield from _stalling(work / "stalling")
    yield _idling(work / "idling")


def _starting(work):
    def times_s(script, home):
        # Both run from cached bytecode, as an installed program does.
        settings = {"LOADLENS_HOME": str(home), "PYTHONPYCACHEPREFIX": str(work / "pyc"), "PYTHONDONTWRITEBYTECODE": ""}
        command, started_s = [sys.executable, "-c", script], time.perf_counter()
        with subprocess.Popen(
            command, env=os.environ | settings, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as run:
            return [time.perf_counter() - started_s for _ in run.stdout]

    [bare_s] = np.min([times_s(BARE_WINDOW, work) for _ in range(4)], axis=0)
    shown_s, filled_s = np.min([times_s(OUR_WINDOW, work / "used") for _ in range(4)], axis=0)
    _, first_s = times_s(OUR_WINDOW, work / "fresh")
    yield Race("Start to a window that takes commands", "a bare pyqtgraph window", shown_s, bare_s, 0.5)
    yield Race("Start to the last site's Overview", "a bare pyqtgraph window", filled_s, bare_s, 0.5)
    yield Race("First start, simulating the demo's history", "a bare pyqtgraph window", first_s, bare_s, 0.5)


def _panning(work, days):
    random, times_ms = np.random.default_rng(days), START_MS + np.arange(0, days * DAY_MS, 30_000)
    tags = tuple(f"TAG{number}" for number in range(8))
    values = (random.normal(size=(8, len(times_ms))).cumsum(axis=1) + 500).astype(np.float32)
    values[random.random(values.shape) < 0.001] = np.nan
    with SiteFolder.create(work / "site", Site(time=TimeSettings(period_s=30))) as folder:
        folder.history.add(Samples((Block(times_ms, tags, values),)))
    views = [
        (START_MS + step * days * DAY_MS // 200, START_MS + (200 + step) * days * DAY_MS // 200) for step in range(30)
    ]

    window = _window(work)
    window.workspace.open_site(work / "site")
    _settle(window)
    page = window.pages.show_page("trends")
    page.choose(tags)
    page.browser.move_to(Timeline(days * DAY_MS, views[0][1]))
    _settle(window)
    ours_s = _frame_s(views, lambda start_ms, end_ms: page.browser.move_to(Timeline(end_ms - start_ms, end_ms)))
    window.close()

    peer = pg.GraphicsLayoutWidget(show=True, size=SIZE)
    plots = [peer.addPlot(row=row, col=0) for row in range(8)]
    curves = [plot.plot(connect="finite") for plot in plots]

    def pan_peer(start_ms, end_ms):
        for plot, curve, line in zip(plots, curves, values, strict=True):
            curve.setData(times_ms / 1000, line)
            plot.setXRange(start_ms / 1000, end_ms / 1000, padding=0)

    peer_s = _frame_s(views[:4], pan_peer)
    peer.close()
    return Race(f"Pan 8 tags over {days} days, a frame", "plain setData", ours_s, peer_s, 10 if days == 365 else 2)


def _frame_s(views, show):
    times_s = []
    for view in views:
        started_s = time.perf_counter()
        show(*view)
        qt_application().processEvents()
        times_s.append(time.perf_counter() - started_s)
    return float(np.median(times_s))


def _stalling(work):
    """With the demo playing all the while."""
    end_ms = START_MS - DAY_MS
    write_simulation(
        simulator_for(7, "demo", 1156, "natural", end_ms - 3 * DAY_MS), end_ms - 3 * DAY_MS, end_ms, work, UNWATCHED
    )
    window = _playing(work)
    workspace = window.workspace

    def visit_pages():
        for name in (*PAGE_NAMES, "overview"):
            QTimer.singleShot(0, lambda name=name: window.pages.show_page(name))
            wait_until(lambda name=name: window.pages.current_name == name and window.settled, PATIENCE_S)

    for doing, start in (
        ("importing 3 days of 1,156 tags", lambda: import_here(window, work / "export.csv")),
        ("retraining", lambda: start_training(workspace, Plan(Span(end_ms - DAY_MS, end_ms)))),
        ("opening each page", visit_pages),
    ):
        yield Race(f"Longest stall while {doing}", "the 100 ms allowed", timed(window, start)[1], 0.1, 1)
    window.close()


def _idling(work):
    window = _playing(work)
    window.demo.set_speed(1)
    _settle(window)
    started_s = time.process_time()
    QTimer.singleShot(IDLE_S * 1000, (loop := QEventLoop()).quit)
    loop.exec()
    used_s = time.process_time() - started_s
    window.close()
    return Race(f"CPU time in {IDLE_S} s of watching", "3% of a core", used_s, 0.03 * IDLE_S, 1)


def _window(work):
    window = MainWindow(Preferences(work / "home"))
    window.resize(*SIZE)
    window.show()
    return window


def _playing(work):
    (window := _window(work)).sites.open_last()
    wait_until(lambda: window.demo.is_playing and window.settled, PATIENCE_S)
    return window


def _settle(window):
    wait_until(lambda: window.settled, PATIENCE_S)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        print_races(races(Path(folder)))
