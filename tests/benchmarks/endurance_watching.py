"""Watching a simulated unit for months: python -m tests.benchmarks.endurance_watching [DAYS [TAGS]]

Each day's export grows an hour at a time, and its last rows one at a time. Those rows and some idle polls are timed.
Memory, handles and both times should be flat after the first day, however many files have been read.
"""

import gc
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
import pyarrow as pa

from loadlens.base.clock import DAY_MS
from loadlens.historian.writing import export_header, export_lines
from loadlens.pipeline.watching import POLL_S, Watch
from loadlens.simulator.simulation import DEFAULT_START_MS, simulator_for
from loadlens.store.site_folder import SiteFolder

SINGLE_ROWS = 20
ROWS_AT_ONCE = 120


@dataclass(frozen=True)
class Day:
    memory_mb: float
    live_blocks: int
    """Python's allocations still in use. They show a leak that the allocators' own spare memory would hide."""
    arrow_mb: float
    handles: int
    row_s: float
    slowest_row_s: float
    idle_cpu_s: float


def watch_days(work, days, tags):
    simulator, process = simulator_for(47, "demo", tags, "natural", DEFAULT_START_MS), psutil.Process()
    (exports := work / "exports").mkdir()
    with SiteFolder.create(work / "site", simulator.site) as folder:
        watch = Watch(folder, exports)
        for day in range(days):
            rows = simulator.rows(DEFAULT_START_MS + day * DAY_MS, DEFAULT_START_MS + (day + 1) * DAY_MS)
            lines, path = export_lines(rows, folder.site.time.zone).splitlines(keepends=True), exports / f"{day:04}.csv"
            path.write_bytes(export_header(simulator.info))
            bulk = lines[:-SINGLE_ROWS]
            for start in range(0, len(bulk), ROWS_AT_ONCE):
                _time_to_judge_s(watch, path, bulk[start : start + ROWS_AT_ONCE])
            rows_s = [_time_to_judge_s(watch, path, [line]) for line in lines[-SINGLE_ROWS:]]
            assert folder.results.last_ms() == rows.times_ms[-1]
            handles = process.num_handles() if sys.platform == "win32" else process.num_fds()
            gc.collect()
            memory = process.memory_info().rss / 1e6, sys.getallocatedblocks(), pa.total_allocated_bytes() / 1e6
            yield Day(*memory, handles, median(rows_s), max(rows_s), _idle_cpu_s(watch))


def _time_to_judge_s(watch, path, lines):
    with path.open("ab") as export:
        export.writelines(lines)
    started_s = time.perf_counter()
    assert watch.poll().judged
    return time.perf_counter() - started_s


def _idle_cpu_s(watch, polls=50):
    started_s = time.process_time()
    for _ in range(polls):
        watch.poll()
    return (time.process_time() - started_s) / polls


if __name__ == "__main__":
    day_count, tag_count = [*map(int, sys.argv[1:]), *[90, 1156][len(sys.argv) - 1 :]]
    columns = "Memory, MB | Python's blocks | Arrow, MB | Handles | A new row, ms | Slowest | Idle, % of a core"
    print(f"| Day ({tag_count:,} simulated tags) | {columns} |\n" + "| --- " * 8 + "|")
    with TemporaryDirectory() as temporary:
        for number, seen in enumerate(watch_days(Path(temporary), day_count, tag_count), 1):
            if number in (1, 2, 5, day_count) or number % 10 == 0:
                times = (
                    f"{seen.row_s * 1000:.0f} | {seen.slowest_row_s * 1000:.0f} | {seen.idle_cpu_s / POLL_S * 100:.2f}"
                )
                memory = f"{seen.memory_mb:.0f} | {seen.live_blocks:,} | {seen.arrow_mb:.0f}"
                print(f"| {number} | {memory} | {seen.handles} | {times} |", flush=True)
