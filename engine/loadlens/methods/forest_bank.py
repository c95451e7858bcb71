"""Many forests that each vote on one question, put to different rows in a single pass."""

from collections.abc import Sequence

import numpy as np

from loadlens.base.arrays import Floats, Ints
from loadlens.methods.flat_forest import FlatForest
from loadlens.methods.tree_search import Nodes

FIRST_TREES = 9


class ForestBank:
    """Each forest's vote is the mean of its trees' first output. The rows that it reads hold no NaN."""

    def __init__(self, forests: Sequence[FlatForest]) -> None:
        tables = [forest.nodes for forest in forests]
        *firsts, blank = np.cumsum([0, *(len(table.left) for table in tables)]).tolist()
        # A blank leaf comes last, and stands for the trees that a smaller forest lacks.
        self._nodes = Nodes(
            features=np.concatenate([*(table.features for table in tables), [0]]),
            thresholds=np.concatenate([*(table.thresholds for table in tables), [np.inf]], dtype=np.float32),
            missing_goes_right=np.zeros(blank + 1, bool),
            left=np.concatenate([*(table.left + first for table, first in zip(tables, firsts, strict=True)), [blank]]),
            leaf_values=np.arange(blank + 1),
        )
        self._votes = np.concatenate([*(forest.values[forest.nodes.leaf_values, 0] for forest in forests), [0.0]])
        self._trees = np.array([forest.tree_counts.sum() for forest in forests])
        self._roots = np.full((len(forests), self._trees.max()), blank)
        for roots, forest, first in zip(self._roots, forests, firsts, strict=True):
            # Joined forests take turns, so that the first trees are a fair sample.
            turns = np.concatenate([np.arange(count) for count in forest.tree_counts])
            roots[: len(turns)] = first + np.argsort(turns, kind="stable")

    def votes(self, forests: Ints, rows: Floats, least_votes: Floats) -> Floats:
        """The vote of one forest on each row. Where its first trees vote under `least_votes`, theirs stands."""
        roots, trees = self._roots.take(forests, axis=0), self._trees.take(forests)
        sums = self._sum(roots[:, :FIRST_TREES], rows)
        votes: Floats = sums / np.minimum(trees, FIRST_TREES)
        (going_on,) = (votes >= least_votes).nonzero()
        rest = self._sum(roots[going_on, FIRST_TREES:], rows.take(going_on, axis=0))
        votes[going_on] = (sums[going_on] + rest) / trees[going_on]
        return votes

    def _sum(self, roots: Ints, rows: Floats) -> Floats:
        sums: Floats = self._votes.take(self._nodes.walk(roots, rows, any_missing=False)).sum(axis=1)
        return sums
