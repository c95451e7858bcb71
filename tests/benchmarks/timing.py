"""Timing LoadLens beside a peer in the same run."""

import time
from dataclasses import dataclass

from tests.benchmarks.tables import print_table


@dataclass(frozen=True)
class Race:
    work: str
    peer: str
    ours_s: float
    peer_s: float
    goal: float
    """How many times faster than the peer LoadLens should be."""

    @property
    def speedup(self):
        return self.peer_s / self.ours_s


def best_time_s(work, repeats=3):
    times_s = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times_s.append(time.perf_counter() - started)
    return min(times_s)


def print_races(races):
    print_table(["Work", "LoadLens", "Peer", "Peer's time", "Times faster", "Goal"], map(_cells, races))


def _cells(race):
    goal = f"{race.goal:g}" + ("" if race.speedup >= race.goal else ", missed")
    return race.work, _spelled(race.ours_s), race.peer, _spelled(race.peer_s), f"{race.speedup:.1f}", goal


def _spelled(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
