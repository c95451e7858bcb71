"""A candidate, the active model and a baseline, run through the Monitor on the same later rows."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.base.span import Span
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.rows import Rows
from loadlens.monitor.events import Event
from loadlens.monitor.model import Model
from loadlens.monitor.monitor import Monitor
from loadlens.monitor.results import Results, SensorState
from loadlens.plant.labels import Label
from loadlens.plant.site import Site
from loadlens.training.comparison_baseline import Baseline
from loadlens.training.comparison_events import LEAD_IN_MS, EventScores, score_events
from loadlens.training.healthy import healthy_rows, within

TESTED_SHARE = 0.3
_LEAST_UNSEEN_SHARE = 0.1
_FEWEST_FAULTS_TO_SPLIT_BY = 6
_UNSETTLED = (SensorState.OFF, SensorState.STARTING, SensorState.BAD_SENSOR)
_CANDIDATE, _ACTIVE, _BASELINE = "candidate", "active", "baseline"


@dataclass(frozen=True)
class SensorScore:
    """Over healthy running, in the rows that every model with this soft sensor predicted."""

    name: str
    rmse: float
    coverage: float
    rows: int


@dataclass(frozen=True)
class Scores:
    events: EventScores
    sensors: dict[str, SensorScore]
    """By target."""


@dataclass(frozen=True)
class Comparison:
    tested: Span
    candidate: Scores
    baseline: Scores
    active: Scores | None
    active_version: str = ""
    active_saw_rows: bool = False
    """The active model was trained on some of the tested rows, which flatters it."""
    active_saw_labels: bool = False
    novel_faults: int = 0
    """Those tested whose causes the candidate had no way to know."""


def held_back_span(times_ms: Ints, labels: Sequence[Label], seen_until_ms: int | None = None) -> Span:
    """The end of these rows, to be tested on: about 30% of the faults or else of the rows, and no part of a fault.

    It begins after `seen_until_ms`, the end of the active model's training, if that leaves enough.
    """
    starts_ms = sorted(label.start_ms for label in labels if label.causes)
    start_ms, end_ms = int(times_ms[int((1 - TESTED_SHARE) * len(times_ms))]), int(times_ms[-1]) + 1
    if len(starts_ms) >= _FEWEST_FAULTS_TO_SPLIT_BY:
        first_tested_ms = starts_ms[-round(TESTED_SHARE * len(starts_ms))] - LEAD_IN_MS
        start_ms = max(first_tested_ms, int(times_ms[len(times_ms) // 2]))
    if seen_until_ms is not None and seen_until_ms >= start_ms:
        kept, unseen = (sum(fault_ms > after_ms for fault_ms in starts_ms) for after_ms in (start_ms, seen_until_ms))
        if np.mean(times_ms > seen_until_ms) >= _LEAST_UNSEEN_SHARE and 2 * unseen >= kept:
            start_ms = seen_until_ms + 1
    for label in sorted(labels, key=lambda label: label.start_ms):
        if label.causes and label.start_ms < start_ms < label.end_ms:
            start_ms = label.end_ms
    return Span(min(start_ms, end_ms), end_ms)


@dataclass(frozen=True)
class Truth:
    """What is known of the tested rows."""

    span: Span
    labels: Sequence[Label]
    undecided: Sequence[Span] = ()
    """Load events without a label, and events that people could not explain. No advisory in them counts as false."""
    left_out: Sequence[Span] = ()


def compare(
    chunks: Iterable[Rows],
    site: Site,
    truth: Truth,
    candidate: Model,
    baseline: Baseline,
    active: Model | None,
    task: Task = UNWATCHED,
) -> Comparison:
    """`chunks` are the rows of `truth.span` in order, from which neither the candidate nor the baseline has learned."""
    monitors = {_CANDIDATE: Monitor(site, candidate), _BASELINE: Monitor(site)}
    monitors |= {_ACTIVE: Monitor(site, active)} if active else {}
    events: dict[str, dict[object, Event]] = {side: {} for side in monitors}
    errors, watched_ms = _SensorErrors(baseline), 0
    for chunk in chunks:
        if not len(rows := chunk[~within(chunk.times_ms, truth.left_out)]):
            continue
        part = task.part(*((int(rows.times_ms[end]) - truth.span.start_ms) / _length(truth.span) for end in (0, -1)))
        results = {}
        for turn, (side, monitor) in enumerate(monitors.items()):
            update = monitor.feed(rows, part.part(turn / len(monitors), (turn + 1) / len(monitors)))
            results[side] = update.results
            events[side] |= {event.key: event for event in update.events}
        errors.add(rows, healthy_rows(rows, site, truth.labels, truth.undecided), results)
        watched_ms += len(rows) * site.time.period_ms

    normal = [Span(label.start_ms, label.end_ms) for label in truth.labels if not label.causes]
    # A load event is a fact of the data, whichever model looks at it, until someone calls it normal.
    load_events = [Span(event.start_ms, event.end_ms + 1) for event in events[_BASELINE].values()]
    undecided = [*truth.undecided, *(span for span in load_events if not any(map(span.overlaps, normal)))]
    events[_BASELINE] = {key: baseline.diagnosed(event) for key, event in events[_BASELINE].items()}
    names = {sensor.target: sensor.name for model in (active, candidate) if model for sensor in model.soft_sensors}
    scores = {
        side: Scores(score_events(list(told.values()), truth.labels, watched_ms, undecided), errors.scores(side, names))
        for side, told in events.items()
    }
    novel = sum(set(candidate.causes).isdisjoint(label.causes) for label in truth.labels if label.causes)
    return Comparison(truth.span, scores[_CANDIDATE], scores[_BASELINE], scores.get(_ACTIVE), novel_faults=novel)


def _length(span: Span) -> int:
    return span.end_ms - span.start_ms


class _SensorErrors:
    def __init__(self, baseline: Baseline) -> None:
        self._lines = baseline.lines
        self._sums: dict[tuple[str, str], Floats] = defaultdict(lambda: np.zeros(3))

    def add(self, rows: Rows, healthy: Bools, results: dict[str, Results]) -> None:
        columns = (name for told in results.values() for name in told.columns)
        for target in {name.removesuffix(":state") for name in columns if name.endswith(":state")}:
            measured = rows.column(target)
            bands, counted = {}, healthy & np.isfinite(measured)
            for side, told in results.items():
                if (states := told.columns.get(f"{target}:state")) is not None:
                    bands[side] = [told.columns[f"{target}:{part}"] for part in ("predicted", "low", "high")]
                    counted &= np.isfinite(bands[side][0]) & ~np.isin(states, _UNSETTLED)
            if line := self._lines.get(target):
                predicted = line.predict(rows)
                bands[_BASELINE] = [predicted, predicted - line.half_band, predicted + line.half_band]
            for side, (predicted, low, high) in bands.items():
                squares, inside = (predicted - measured)[counted] ** 2, (measured >= low) & (measured <= high)
                self._sums[side, target] += (squares.sum(), inside[counted].sum(), counted.sum())

    def scores(self, side: str, names: dict[str, str]) -> dict[str, SensorScore]:
        sums = {target: self._sums[side, target].tolist() for target in sorted(names, key=names.__getitem__)}
        return {
            target: SensorScore(names[target], (squares / rows) ** 0.5, inside / rows, round(rows))
            for target, (squares, inside, rows) in sums.items()
            if rows
        }
