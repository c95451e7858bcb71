"""Analysing simulated data, live and from files, beside pandas, scikit-learn and gmr."""

import pickle
import subprocess
import sys
import sysconfig
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from threadpoolctl import threadpool_limits

from loadlens.base.clock import DAY_MS
from loadlens.monitor.monitor import Monitor, analyze_rows
from loadlens.pipeline.analysis import analyze_files
from loadlens.plant.site_file import read_site
from loadlens.simulator.export import write_simulation
from loadlens.simulator.simulation import DEFAULT_START_MS, simulate, simulator_for
from loadlens.training.model_file import bundled_model
from tests.benchmarks.demo_trials import label_sets
from tests.benchmarks.speed_soft_sensor import peer_like
from tests.benchmarks.timing import Race, best_time_s, print_races
from tests.benchmarks.usual_stack import PeerMonitor

LIVE_ROWS = 40


def peer_for(model, history):
    """A forest of 100 trees, and kernels and mixtures of the model's sizes."""
    rows, tags = history.rows, model.expected.tags
    forest = RandomForestClassifier(random_state=0)
    forest.fit(np.nan_to_num(rows.matrix(tags))[::4], label_sets(rows, history.labels)[::4])
    pairs = zip(model.soft_sensors, model.site.soft_sensor, strict=True)
    return PeerMonitor(tags, forest, {sensor.inputs: peer_like(sensor, rows, settings) for sensor, settings in pairs})


def live_races(model, peer, run):
    event = max(analyze_rows(model.site, model, run.rows).events, key=lambda event: event.lost_mwh)
    for when, first in ("healthy", 100), ("during an event", int(np.searchsorted(run.rows.times_ms, event.raised_ms))):
        monitor, live = Monitor(model.site, model), [run.rows[row : row + 1] for row in range(first, first + LIVE_ROWS)]
        monitor.feed(run.rows[:first])
        ours_s = np.median([best_time_s(partial(monitor.feed, row), 1) for row in live])
        peer_s = np.median(
            [best_time_s(partial(peer.judge, lambda tags, row=row: np.nan_to_num(row.matrix(tags))), 1) for row in live]
        )
        yield Race(
            f"One live row, {when}: features, causes, six mills", "forest, KernelPCA and gmr", ours_s, peer_s, 10
        )


def analysis_races(model, peer, work):
    (fitted := work / "peer.pickle").write_bytes(pickle.dumps(peer))
    for name, days, tags in ("a day", 1, None), ("a week", 7, None), ("a week of 1,156 tags", 7, 1156):
        folder = work / name
        simulator = simulator_for(8301, "demo", tags, "natural", DEFAULT_START_MS)
        write_simulation(simulator, DEFAULT_START_MS, DEFAULT_START_MS + days * DAY_MS, folder)
        export, site, out = folder / "export.csv", folder / "site.toml", folder / "out"
        program = [Path(sysconfig.get_path("scripts")) / "loadlens", "analyze", export, "--site", site, "--out", out]
        script = [sys.executable, "-m", PeerMonitor.__module__, fitted, folder]
        times_s = (
            best_time_s(partial(subprocess.run, one, check=True, capture_output=True)) for one in (program, script)
        )
        yield Race(f"`loadlens analyze`, {name}", "a script of pandas and those peers", *times_s, 2)
        with threadpool_limits(1):  # as the program sets for itself
            ours_s = best_time_s(partial(analyze_files, [export], read_site(site), model, out))
        peer_s = best_time_s(partial(peer.analyze, folder))
        yield Race(f"Analyse {name}, in a running Python", "pandas and those peers", ours_s, peer_s, 2)


def races(work):
    model = bundled_model()
    peer = peer_for(model, simulate(8300, 7, mix="even"))
    yield from live_races(model, peer, simulate(8301, 1))
    yield from analysis_races(model, peer, work)


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        print_races(races(Path(temporary)))
