"""Three ways to find the leaf that each row reaches. They agree, and each is quickest for some trees and rows.

All read float32.
"""

from collections import deque
from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints

_STEPS_BETWEEN_CHECKS = 4


@dataclass(frozen=True)
class Nodes:
    """Trees as one table with a line for each node. A leaf is its own left child, and nothing goes right there."""

    features: Ints
    thresholds: Floats
    missing_goes_right: Bools
    left: Ints
    """The right child is the node after."""
    leaf_values: Ints

    def walk(self, roots: Ints, rows: Floats, any_missing: bool) -> Ints:
        """The leaf values reached, shape (n_rows, n_roots), by stepping every row down every tree at once.

        `roots` has a line for each row, or one for all.
        """
        shape, cells = (len(rows), roots.shape[-1]), rows.ravel()
        nodes: Ints = np.full(shape, roots).ravel()
        leaves = np.empty_like(nodes)
        walking, row_starts = np.arange(len(nodes)), np.arange(0, cells.size, rows.shape[1]).repeat(shape[1])
        while len(nodes):
            for _ in range(_STEPS_BETWEEN_CHECKS):
                places = self.features.take(nodes)
                places += row_starts
                nodes = self._successors(nodes, cells.take(places), any_missing)
            leaves[walking] = nodes
            (going_on,) = (self.left.take(nodes) != nodes).nonzero()
            nodes, row_starts, walking = nodes.take(going_on), row_starts.take(going_on), walking.take(going_on)
        return self.leaf_values.take(leaves).reshape(shape)

    def chase(self, roots: Ints, row: Floats, any_missing: bool, depth: int) -> Ints:
        """As `walk`, for one row in deep, narrow trees: every split is settled first, so a step is one look-up."""
        successors = self._successors(slice(None), row.take(self.features), any_missing)
        nodes = roots
        for _ in range(depth):
            nodes = successors[nodes]
        return self.leaf_values[None, nodes]

    def _successors(self, nodes: Ints | slice, seen: Floats, any_missing: bool) -> Ints:
        goes_right = seen > self.thresholds[nodes]
        if any_missing:
            goes_right |= np.isnan(seen) & self.missing_goes_right[nodes]
        return self.left[nodes] + goes_right


class Sweep:
    """One small tree, for many rows: every split is tested on every row.

    That is more work than a walk, but it runs on whole columns at the speed of vector instructions, where a walk
    waits on memory at each step.
    """

    def __init__(self, nodes: Nodes, tree: Ints) -> None:
        backwards = tree[::-1]
        splits = backwards[nodes.left[backwards] != backwards]
        leaves = backwards[nodes.left[backwards] == backwards]
        self.leaf_values, positions = np.unique(nodes.leaf_values[leaves], return_inverse=True)
        answers = dict(zip(leaves.tolist(), positions.astype(np.min_scalar_type(positions.max())), strict=True))
        fields = nodes.features, nodes.thresholds, nodes.missing_goes_right, nodes.left
        self._splits = [
            (feature, threshold, missing_goes_right, answers.get(left + 1), answers.get(left))
            for feature, threshold, missing_goes_right, left in zip(*(f[splits].tolist() for f in fields), strict=True)
        ]

    def reached(self, columns: Floats) -> Ints:
        """Each row's position in `leaf_values`. `columns` has shape (n_features, n_rows)."""
        # From the last split to the root, a child that is no leaf is always the oldest answer not yet used.
        answers: deque[Ints] = deque()
        for feature, threshold, missing_goes_right, right_leaf, left_leaf in self._splits:
            on_right = answers.popleft() if right_leaf is None else right_leaf
            on_left = answers.popleft() if left_leaf is None else left_leaf
            if missing_goes_right:  # NaN fails either comparison
                answers.append(_choose(columns[feature] <= threshold, on_left, on_right))
            else:
                answers.append(_choose(columns[feature] > threshold, on_right, on_left))
        return answers.pop() if answers else np.zeros(columns.shape[1], np.uint8)


def _choose(condition: Bools, if_true: Ints, if_false: Ints) -> Ints:
    """`np.where` without a branch, which is many times quicker on small unsigned integers."""
    chosen: Ints = condition.view(np.uint8) * (if_true ^ if_false)
    chosen ^= if_false
    return chosen
