"""A soft sensor's training examples: how its inputs will be read, and the features that this gives."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from loadlens.base.arrays import Floats, Ints
from loadlens.base.clock import MINUTE_MS
from loadlens.base.task import Task
from loadlens.methods.kernel_pca import spread
from loadlens.monitor.soft_sensors.bank import BLOCK_ROWS
from loadlens.monitor.soft_sensors.input_profile import LAG_EDGES, InputProfile
from loadlens.monitor.soft_sensors.inputs import InputReader
from loadlens.training.robust import evenly
from loadlens.training.soft_sensors.rows import Material

LONGEST_LAG_MS = 32 * MINUTE_MS
"""Slower rows still look 64 back."""
ROWS_PER_LAG = 40
MOST_FEATURES = 600
MOST_VALUES = 4_000_000
"""Rows are thinned until their features come to this many, which bounds time and memory."""
TRUST_BLOCKS = 48
REACH_RANGES = 2
"""A fully trusted input is followed this many of its ranges past its range."""
FOLDS = 6


@dataclass(frozen=True)
class Examples:
    """In order of time."""

    features: Floats
    target: Floats
    trust: Floats
    """For each input, from 0 to 1: see `_trust`."""
    profile: InputProfile

    @property
    def rows(self) -> Ints:
        return np.arange(len(self.target))

    @property
    def blocks(self) -> list[slice]:
        """The stretches of time that validation leaves out in turn."""
        return [slice(*ends) for ends in pairwise(len(self.target) * fold // FOLDS for fold in range(FOLDS + 1))]


def make_examples(material: Material, rows: Ints, period_ms: int, task: Task, stage: str, *, plain: bool) -> Examples:
    """From these usable rows. `plain` examples are the paper's: the present row alone, however far out of range."""
    inputs = material.inputs[rows]
    centre = np.nansum(inputs, axis=0) / np.isfinite(inputs).sum(axis=0).clip(1)
    inputs = np.where(np.isnan(inputs), centre, inputs)
    scale = spread(inputs)
    standard = (inputs - centre) / scale
    lowest, highest, trust = standard.min(axis=0), standard.max(axis=0), _trust(standard)
    reach = (highest - lowest) * (1e3 if plain else REACH_RANGES * trust)
    # The ridge keeps twin inputs from making an estimate of one look certain.
    correlation = standard.T @ standard / len(standard) + 1e-3 * np.eye(len(centre))
    lags = 1 if plain else _lags(len(rows), len(centre), period_ms)
    profile = InputProfile(centre, scale, lowest, highest, reach, correlation, lags)
    rows = evenly(rows, MOST_VALUES // ((lags + 1) * len(centre)))
    features = _features_at(InputReader([profile]), material, rows, task, stage)
    return Examples(features, material.target[rows], trust, profile)


def _features_at(reader: InputReader, material: Material, rows: Ints, task: Task, stage: str) -> Floats:
    """The features of these rows, just as the Monitor would read them."""
    wanted = np.zeros(len(material.target), bool)
    wanted[rows] = True
    features = []
    for span in material.spans_around(rows):
        state = reader.new_state()
        for start in range(span.start, span.stop, BLOCK_ROWS):
            task.report(stage, start / len(wanted))
            block = slice(start, min(start + BLOCK_ROWS, span.stop))
            features.append(reader.read(state, material.inputs[block]).features[wanted[block]])
    return np.concatenate(features)


def _trust(standard: Floats) -> Floats:
    """The share of each input's variance that lies within short stretches, relative to the liveliest input's.

    An input that crossed its range once, such as a warming bearing, correlates with any drift in the target. One
    that went up and down many times has shown what it does.
    """
    stretches = np.array_split(standard, min(TRUST_BLOCKS, len(standard) // 4))
    within = np.mean([stretch.var(axis=0) for stretch in stretches], axis=0) + 1e-6
    trust: Floats = within / within.max()
    return trust


def _lags(rows: int, inputs: int, period_ms: int) -> int:
    """As far back as the rows can support and the inputs leave room for."""
    longest = min(max(64, LONGEST_LAG_MS // period_ms), max(rows // ROWS_PER_LAG, 2))
    return min(int(np.count_nonzero(longest >= LAG_EDGES)), MOST_FEATURES // inputs) - 1
