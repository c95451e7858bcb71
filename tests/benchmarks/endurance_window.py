"""Months of the demo unit through the live window. Memory, handles and the time for a row should stay flat.

python -m tests.benchmarks.endurance_window [DAYS]
"""

import os
import sys
import time
from dataclasses import astuple, dataclass
from itertools import cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from PySide6.QtCore import QObject

from loadlens.base.clock import DAY_MS
from loadlens_desktop.application import keep_collections_short, qt_application
from loadlens_desktop.live.demo_site import START_MS, DemoHistorian
from loadlens_desktop.preferences import Preferences
from loadlens_desktop.waiting import wait_until
from loadlens_desktop.window import MainWindow

ROW_MS = 30_000
PATIENCE_S = 300


@dataclass(frozen=True)
class Vitals:
    day: int
    memory_mb: int
    handles: int
    qt_objects: int
    python_blocks: int
    """Unlike the memory, this leaves out what the allocator keeps for use again."""
    row_cpu_ms: int
    """From a line in the file to the Overview redrawn."""


def replay(window, days, bursts_a_day=12, timed_rows=5):
    """Yields each day's vitals. Most rows come in bursts, while an operator changes page and acknowledges."""
    historian, workspace = DemoHistorian(window.workspace.preferences.home), window.workspace
    window.sites.open_last()
    wait_until(lambda: window.demo.is_playing, PATIENCE_S)
    window.demo.set_playing(False)
    pages = cycle(("mills", "trends", "events", "overview"))

    def advance_to(time_ms):
        historian.write(workspace.latest_ms, time_ms)
        started_s = time.process_time()
        window.watching.poll()
        wait_until(lambda: window.settled, PATIENCE_S)
        assert not [notice.text for notice in window.banners.notices]
        return time.process_time() - started_s

    for day in range(days):
        for burst in range(1, bursts_a_day + 1):
            window.pages.show_page(next(pages))
            advance_to(START_MS + day * DAY_MS + burst * DAY_MS // bursts_a_day)
            window.advisories.acknowledge_all()
        window.pages.show_page("overview")
        row_s = median(advance_to(workspace.latest_ms + ROW_MS) for _ in range(timed_rows))
        process = psutil.Process()
        handles = process.num_handles() if sys.platform == "win32" else process.num_fds()
        objects = len(window.findChildren(QObject)), sys.getallocatedblocks()
        yield Vitals(day + 1, process.memory_info().rss >> 20, handles, *objects, round(1000 * row_s))


def main(days=90):
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    qt_application()
    keep_collections_short()
    with TemporaryDirectory() as home:
        window = MainWindow(Preferences(Path(home)))
        window.resize(1366, 728)
        window.show()
        print("| Day | Memory, MB | Handles | Qt objects | Python blocks | CPU for a row, ms |\n|" + " --- |" * 6)
        for vitals in replay(window, days):
            if vitals.day in (1, 2, 5, days) or vitals.day % 10 == 0:
                print(f"| {' | '.join(map(str, astuple(vitals)))} |", flush=True)
        window.close()


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
