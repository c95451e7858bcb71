"""Departures with their recent history: what the diagnoser reads, and what says that anything is abnormal."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.methods.shapes import check_shapes
from loadlens.monitor.trailing import TrailingMeans
from loadlens.plant.roles import find_role

LEVEL_SPANS = (1, 4, 12, 40)
UNREST_SPAN = (16,)
WINDOWS = len(LEVEL_SPANS) + 2
"""A signal's features: its mean over each span, then how large it has been, then how jumpy."""
RECENT_WINDOW = 1
SIZE_WINDOW, JUMPINESS_WINDOW = WINDOWS - 2, WINDOWS - 1
AGAINST_PEERS = "peers:"
ALL_MILLS = "all"
_LINEAR_UP_TO = 3.0
_LONGEST_OVER_NEXT = 1.5


@dataclass
class FeaturesState:
    levels: TrailingMeans = field(default_factory=TrailingMeans)
    unrest: TrailingMeans = field(default_factory=TrailingMeans)
    previous: Floats = field(default_factory=lambda: np.empty(0))


@dataclass(frozen=True)
class Signals:
    """Names the departures so that models can be shared between mills and between units.

    First comes each tag's departure at load, named by its role or else `tag:NAME`. Then what the mills have in common,
    such as `mill.all.current`. Last, where there are any, the tags' departures against their peers.
    """

    keys: tuple[str, ...]
    has_peers: bool

    @cached_property
    def sisters(self) -> dict[str, list[int]]:
        """The tags that share a role on different mills, by the name of their common signal."""
        groups = defaultdict(list)
        for column, key in enumerate(self.keys):
            if (role := find_role(key)) and role.mill:
                groups[role.on(ALL_MILLS).name].append(column)
        return dict(groups)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return (*self.keys, *self.sisters, *(AGAINST_PEERS + key for key in self.keys if self.has_peers))

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: column for column, name in enumerate(self.names)}

    @cached_property
    def tag_columns(self) -> list[list[int]]:
        """The tags behind each signal."""
        own = [[column] for column in range(len(self.keys))]
        return [*own, *self.sisters.values(), *(own if self.has_peers else [])]

    def gather(self, at_load: Floats, against_peers: Floats | None) -> Floats:
        """Shape (rows, signals), NaN where unknown."""
        parts = [at_load, self._sister_medians(at_load)]
        return np.concatenate(parts if against_peers is None else [*parts, against_peers], axis=1)

    def of_tags(self, flags: Bools) -> Bools:
        """Each tag's flag on its own signals."""
        common = np.zeros((len(flags), len(self.sisters)), bool)
        return np.concatenate([flags, common, flags] if self.has_peers else [flags, common], axis=1)

    def _sister_medians(self, at_load: Floats) -> Floats:
        columns, present = self._sister_columns
        ordered = np.where(present, at_load.take(columns, axis=1), np.nan)
        ordered.sort(axis=2)
        known = np.isfinite(ordered) @ np.ones(columns.shape[1], np.intp)
        firsts = np.arange(0, ordered.size, columns.shape[1]).reshape(known.shape)
        lower, upper = firsts + (np.maximum(known - 1, 0) >> 1), firsts + (known >> 1)
        medians: Floats = (ordered.take(lower) + ordered.take(upper)) / 2
        return medians

    @cached_property
    def _sister_columns(self) -> tuple[Ints, Bools]:
        columns = np.full((len(self.sisters), max(map(len, self.sisters.values()), default=1)), -1)
        for row, group in zip(columns, self.sisters.values(), strict=True):
            row[: len(group)] = group
        return columns, columns >= 0


@dataclass(frozen=True)
class Features:
    signals: Signals
    resting: Floats
    """Each signal's usual size and usual step, shape (2, signals)."""
    limits: Floats | None
    """The furthest that each feature goes in healthy running, shape (`WINDOWS`, signals).

    None where there were too few healthy rows, and the signals are merely standardised tags.
    """
    drift_allowance: float = 0.0
    """How many times further than its limit a healthy signal may drift. The shorter the history, the more."""
    wander: float = 1.0
    """From 0 for a plant whose healthy departures only fluctuate, to 1 for one where they plainly drift."""

    def __post_init__(self) -> None:
        check_shapes(self, resting="rs", **({} if self.limits is None else {"limits": "ws"}))
        if self.resting.shape != (2, len(self.signals.names)) or (
            self.limits is not None and len(self.limits) != WINDOWS
        ):
            raise ValueError("the features do not match their signals")

    def feed(self, state: FeaturesState, signals: Floats, is_rough: Bools | None = None) -> Floats:
        """Shape (rows, `WINDOWS`, signals). An unknown signal counts as no departure.

        `is_rough` marks the rows and tags whose expected values jitter, and whose steps are therefore not counted.
        """
        rows, count = signals.shape
        unrest = np.empty((rows, 2, count))
        unrest[:, 0], unrest[0, 1] = signals, signals[0] - state.previous if len(state.previous) else np.nan
        np.subtract(signals[1:], signals[:-1], out=unrest[1:, 1])
        state.previous = signals[-1].copy()
        if is_rough is not None and np.count_nonzero(is_rough):
            unrest[:, 1][self.signals.of_tags(is_rough)] = np.nan
        np.abs(unrest, out=unrest)
        unrest /= self.resting
        unrest -= 1
        if self.limits is None:
            # Zero is then no state of rest, only the average of whatever was trained on.
            levels = state.levels.of_rows_seen(_known(signals), LEVEL_SPANS)
        else:
            levels = state.levels.from_rest(compressed(signals), LEVEL_SPANS)
        mean_unrest = state.unrest.from_rest(compressed(unrest.reshape(rows, -1)), UNREST_SPAN)
        return np.concatenate([levels, mean_unrest.reshape(rows, 2, count)], axis=1)

    def levels(self, features: Floats) -> Floats:
        """How abnormal each signal is, where 1 is its healthy limit. A single row says too little to count."""
        if self.limits is None:
            return np.zeros((len(features), features.shape[2]))
        recent, longer, longest, size, jumpiness = features.swapaxes(0, 1)[1:]
        recent, longer = np.abs(recent), np.abs(longer)
        # The longest mean counts only while the next still agrees, or it would keep a mended fault alive.
        longest = np.minimum(np.abs(longest), _LONGEST_OVER_NEXT * longer)
        levels: Floats = recent / self.limits[1]
        for extent, limit in zip((longer, longest, size, jumpiness), self.limits[2:], strict=True):
            np.maximum(levels, extent / limit, out=levels)
        return levels


def extents(features: Floats) -> Floats:
    """How far each feature is from rest. Being steadier than usual is not counted."""
    extent = np.abs(features)
    extent[:, len(LEVEL_SPANS) :] = np.maximum(features[:, len(LEVEL_SPANS) :], 0)
    return extent


def _known(values: Floats) -> Floats:
    return np.where(np.isnan(values), 0, values)


def compressed(departures: Floats) -> Floats:
    """Keeps small departures and shrinks huge ones, which would otherwise linger in the means long after a fault."""
    known = _known(departures)
    shrinking = known * known
    shrinking *= _LINEAR_UP_TO**-2
    shrinking += 1
    known /= np.sqrt(np.sqrt(shrinking, out=shrinking), out=shrinking)
    return known
