"""One pass over the training rows' features: the healthy limits, and the examples that a diagnoser learns from."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.base.clock import DAY_MS, HOUR_MS
from loadlens.base.task import Task
from loadlens.historian.rows import Rows
from loadlens.monitor.appraisal import NAMING_LEVEL, UNEXPLAINED_LEVEL
from loadlens.monitor.cause_model import MEMBERS
from loadlens.monitor.features import SIZE_WINDOW, WINDOWS, Features, FeaturesState, Signals, compressed, extents
from loadlens.plant.labels import Label
from loadlens.plant.site import Site
from loadlens.training.expected import TrainingDepartures
from loadlens.training.healthy import labelled_normal
from loadlens.training.robust import BLOCKS, MOST_FITTED_ROWS, evenly

_MOST_FEATURE_VALUES = 100_000_000
_MOST_EXAMPLES = 60_000
_FEWEST_ROWS_PER_EVENT = 10
_BATCH_VALUES = 1 << 17
_SHIFT_MS = 12 * HOUR_MS
_TELLING_HISTORY_MS = 30 * DAY_MS
_LEAST_LIMIT = 0.5
_LEAST_LIMIT_SIZES = 4.0
_LEAST_RESTING = 0.02
_HIDDEN_UNREST = 2.0
"""The mean size and mean step, in units of scatter, that a dead band may have hidden from training."""
_WANDERING_OFFSETS = (0.2, 0.35)
"""In units of scatter, from a plant that does not wander to one that does."""


@dataclass(frozen=True)
class Examples:
    features: Floats
    """Shape (examples, `WINDOWS`, signals), float32."""
    causes: tuple[str, ...]
    at_work: Bools
    """Shape (examples, causes). A healthy example has none."""
    folds: Ints
    """An event lies whole in one fold, unless a cause has too few events to go round."""
    is_suspect: Bools
    """Whether the Monitor would seek a cause in it."""


def fit_features(
    signals: Signals,
    departures: TrainingDepartures,
    rows: Rows,
    healthy: Bools,
    knows_health: bool,
    labels: Sequence[Label],
    site: Site,
    task: Task,
) -> tuple[Features, Examples]:
    features = Features(
        signals, _resting(signals, departures, healthy if knows_health else np.ones_like(healthy)), None
    )
    if knows_health:
        features = replace(features, limits=np.ones((WINDOWS, len(signals.names))))
    causes, at_work, folds = _labelled(rows.times_ms, labels, healthy)
    room = min(_MOST_EXAMPLES, _MOST_FEATURE_VALUES // (WINDOWS * len(signals.names)))
    chosen = _chosen(rows.times_ms, labels, healthy, room) if causes else np.zeros(len(rows), bool)

    kept = np.empty((chosen.sum(), WINDOWS, len(signals.names)), np.float32)
    shifts = _ShiftExtremes(healthy, site, len(signals.names))
    done = 0
    for here, batch in _feature_batches(features, departures, rows, site):
        task.report("Learning what is normal", here.start / len(rows))
        kept[done : (done := done + chosen[here].sum())] = batch[chosen[here]]
        shifts.add(here, batch)
    is_suspect = np.ones(len(kept), bool)
    if knows_health:
        allowance = math.sqrt(_TELLING_HISTORY_MS / (healthy.sum() * site.time.period_ms))
        limits = _shared_by_sisters(shifts.limits(), signals)
        harmless = _HIDDEN_UNREST * signals.of_tags(departures.is_held[None])
        limits[SIZE_WINDOW:] = np.maximum(limits[SIZE_WINDOW:], compressed(harmless / features.resting - 1))
        wander = max(_wander(own, healthy) for own in (departures.at_load, departures.against_peers) if own is not None)
        features = replace(features, limits=limits, drift_allowance=allowance, wander=wander)
        levels = np.array([features.levels(example[None]).max() for example in kept])
        is_suspect = (levels >= NAMING_LEVEL) | departures.is_off_load[chosen]
        hides_a_fault = (levels >= UNEXPLAINED_LEVEL) & (healthy & ~labelled_normal(rows.times_ms, labels))[chosen]
        kept, is_suspect, chosen[chosen] = kept[~hides_a_fault], is_suspect[~hides_a_fault], ~hides_a_fault
    return features, Examples(kept, causes, at_work[chosen], folds[chosen], is_suspect)


class _ShiftExtremes:
    """Each feature's furthest and mean square extent in each shift's worth of healthy rows."""

    def __init__(self, healthy: Bools, site: Site, signal_count: int) -> None:
        count = int(np.clip(healthy.sum() * site.time.period_ms // _SHIFT_MS, BLOCKS, 200))
        self._shifts = np.where(healthy, (np.cumsum(healthy) - 1) * count // max(healthy.sum(), 1), -1)
        self._furthest, self._squares = np.zeros((2, count, WINDOWS, signal_count))

    def add(self, here: slice, features: Floats) -> None:
        shifts = self._shifts[here]
        for shift in np.unique(shifts[shifts >= 0]):
            own = features[shifts == shift]
            self._furthest[shift] = np.maximum(self._furthest[shift], extents(own).max(axis=0))
            self._squares[shift] += np.einsum("rws,rws->ws", own, own)

    def limits(self) -> Floats:
        """What happens in one shift in four is normal. A fault that hides in fewer does not widen the limit."""
        sizes = np.sqrt(self._squares / np.bincount(self._shifts[self._shifts >= 0])[:, None, None])
        usual_extreme, usual_size = np.quantile(self._furthest, 0.75, axis=0), np.median(sizes, axis=0)
        limits: Floats = np.maximum(np.maximum(usual_extreme, _LEAST_LIMIT_SIZES * usual_size), _LEAST_LIMIT)
        return limits


def _wander(departures: Floats, healthy: Bools) -> float:
    """By how far the typical tag's mean departure is from zero, over each long block of healthy rows."""
    blocks = np.array_split(evenly(np.flatnonzero(healthy), MOST_FITTED_ROWS), BLOCKS)
    offsets = np.array([np.nan_to_num(departures[rows]).clip(-5, 5).mean(axis=0) for rows in blocks])
    return float(np.interp(np.median(np.sqrt(np.square(offsets).mean(axis=0))), _WANDERING_OFFSETS, (0, 1)))


def _shared_by_sisters(limits: Floats, signals: Signals) -> Floats:
    """What one mill does in good health, such as running empty before a stop, its sisters may."""
    firsts = [0, len(signals.keys) + len(signals.sisters)] if signals.has_peers else [0]
    for columns in (np.add(own, first) for own in signals.sisters.values() for first in firsts):
        limits[:, columns] = limits[:, columns].max(axis=1, keepdims=True)
    return limits


def _feature_batches(
    features: Features, departures: TrainingDepartures, rows: Rows, site: Site
) -> Iterator[tuple[slice, Floats]]:
    batch_rows = max(16, _BATCH_VALUES // len(features.signals.names))
    for run in rows.runs(site.time.gap_ms):
        state = FeaturesState()
        for start in range(run.start, run.stop, batch_rows):
            here = slice(start, min(start + batch_rows, run.stop))
            yield here, features.feed(state, _signals(features.signals, departures, here))


def _signals(signals: Signals, departures: TrainingDepartures, rows: slice | Ints) -> Floats:
    against_peers = None if departures.against_peers is None else departures.against_peers[rows]
    return signals.gather(departures.at_load[rows], against_peers).astype(float)


def _resting(signals: Signals, departures: TrainingDepartures, usable: Bools) -> Floats:
    later = evenly(np.flatnonzero(usable[1:]) + 1, 3000)
    values = _signals(signals, departures, later)
    sizes = np.minimum(np.abs([values, values - _signals(signals, departures, later - 1)]), 4)
    means: Floats = np.nansum(sizes, axis=1) / np.maximum((~np.isnan(sizes)).sum(axis=1), 1)
    return np.maximum(means, _LEAST_RESTING)


def _labelled(times_ms: Ints, labels: Sequence[Label], healthy: Bools) -> tuple[tuple[str, ...], Bools, Ints]:
    """The causes, which are at work in each row, and each row's fold."""
    events = Counter(cause for label in labels for cause in label.causes)
    causes, seen = tuple(sorted(events)), Counter[str]()
    at_work = np.zeros((len(times_ms), len(causes)), bool)
    folds = (np.cumsum(healthy) - 1).clip(0) * MEMBERS // max(healthy.sum(), 1)
    for label in labels:
        if label.causes:
            first, last = np.searchsorted(times_ms, [label.start_ms, label.end_ms])
            at_work[first:last, [causes.index(cause) for cause in label.causes]] = True
            rarest = min(label.causes, key=events.__getitem__)
            thirds = np.arange(last - first) * MEMBERS // (last - first)
            folds[first:last] = seen[rarest] % MEMBERS if events[rarest] >= MEMBERS else thirds
            seen.update(label.causes)
    return causes, at_work, folds


def _chosen(times_ms: Ints, labels: Sequence[Label], healthy: Bools, room: int) -> Bools:
    """Two thirds of the room go to faults, shared equally so that one long event cannot drown the rest."""
    faults = [label for label in labels if label.causes]
    chosen = np.zeros(len(times_ms), bool)
    chosen[evenly(np.flatnonzero(healthy), room // 3)] = True
    share = max(_FEWEST_ROWS_PER_EVENT, 2 * room // 3 // len(faults))
    spans = np.searchsorted(times_ms, [(label.start_ms, label.end_ms) for label in faults])
    lengths = defaultdict(list)
    for label, (first, last) in zip(faults, spans, strict=True):
        for cause in label.causes:
            lengths[cause].append(last - first)
    for label, span in zip(faults, spans, strict=True):
        usual_rows = max(int(np.median(lengths[cause])) for cause in label.causes)
        chosen[evenly(np.arange(*span), min(share, max(_FEWEST_ROWS_PER_EVENT, 3 * usual_rows)))] = True
    return chosen
