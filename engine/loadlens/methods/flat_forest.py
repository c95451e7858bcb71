"""Fitted random forests as a few plain arrays, which need only numpy to evaluate and no pickle to store."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.methods.label_sets import row_keys
from loadlens.methods.tree_search import Nodes, Sweep

if TYPE_CHECKING:
    from sklearn.ensemble import RandomForestClassifier

MAX_DEPTH = 5000
MAX_TREE_OUTPUTS = 10_000_000
LEAF = -1
# Sums of multiples of this are exact in any order, so a row's result cannot depend on the rows beside it.
_VALUE_STEP = 2.0**-24
_BLOCK_WALKS = 1 << 15
# Where each of the other searches takes about as long as a walk.
_MOST_NODES_A_LEVEL_TO_CHASE = 1500
_FEWEST_ROWS_TO_SWEEP = 1000
_MOST_NODES_TO_SWEEP = 2000


@dataclass(frozen=True, eq=False)
class FlatForest:
    """One or more forests that read the same feature matrix.

    Nodes are listed level by level across all trees, roots first, so the children of the k-th split are nodes
    `n_trees + 2k` and the one after. With no links stored, no file can describe a loop.
    """

    n_features: int
    tree_counts: Ints
    """For each forest."""
    features: Ints
    """For each node, the column that it splits on, or LEAF."""
    thresholds: Floats
    """For each split. Greater values go right."""
    missing_goes_right: Bools
    """For each split."""
    leaf_values: Ints
    """For each leaf, its row of `values`."""
    values: Floats
    """The distinct class probabilities in leaves, shape (n_distinct, outputs of each forest)."""

    def __post_init__(self) -> None:
        lists = self.tree_counts, self.features, self.thresholds, self.missing_goes_right, self.leaf_values
        if any(array.ndim != 1 for array in lists) or self.values.ndim != 2 or not self.values.size:
            raise ValueError("a forest's arrays have the wrong shape")
        if not 0 < self.n_features < 1 << 31 or not _within(self.features, LEAF, self.n_features - 1):
            raise ValueError("a tree splits on a column that does not exist")
        n_nodes, n_splits = len(self.features), np.count_nonzero(self.features != LEAF)
        if not _within(self.tree_counts, 1, n_nodes) or n_nodes != self._n_trees + 2 * n_splits:
            raise ValueError("a forest's nodes do not make up its trees")
        if not len(self.thresholds) == len(self.missing_goes_right) == n_splits or np.isnan(self.thresholds).any():
            raise ValueError("a split has no threshold")
        if len(self.leaf_values) != n_nodes - n_splits or not _within(self.leaf_values, 0, len(self.values) - 1):
            raise ValueError("a leaf has no value")
        if not _within(self.values, 0, 1):
            raise ValueError("a leaf's value is not a probability")
        if self._n_trees * self.values.shape[1] > MAX_TREE_OUTPUTS:
            raise ValueError(f"a forest's trees have more than {MAX_TREE_OUTPUTS:,} outputs between them")
        if sum(self._level_sizes) != n_nodes:
            raise ValueError("a forest has nodes that belong to no tree")

    @classmethod
    def from_fitted(cls, forest: "RandomForestClassifier", classes: Sequence[object] | None = None) -> Self:
        """Flatten a fitted scikit-learn forest. The outputs are those of `classes`, or else of `forest.classes_`.

        A class that the forest never saw has probability 0.
        """
        if forest.n_outputs_ != 1:
            raise ValueError("only a forest with one target can be flattened")
        trees = [estimator.tree_ for estimator in forest.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
        is_split = np.concatenate([tree.children_left != -1 for tree in trees])
        children = np.concatenate(
            [np.column_stack([tree.children_left, tree.children_right]) + roots[n] for n, tree in enumerate(trees)]
        )
        levels = [roots]
        while len(levels[-1]):
            levels.append(children[levels[-1][is_split[levels[-1]]]].ravel())
        nodes = np.concatenate(levels)
        splits, leaves = nodes[is_split[nodes]], nodes[~is_split[nodes]]

        values = np.concatenate([tree.value[:, 0] for tree in trees])[leaves]
        if classes is not None:
            values = values @ np.array([[known == wanted for wanted in classes] for known in forest.classes_])
        values = (np.round(values / _VALUE_STEP) * _VALUE_STEP).astype(np.float32)
        _, distinct, leaf_values = np.unique(row_keys(values), return_index=True, return_inverse=True)
        return cls(
            n_features=int(forest.n_features_in_),
            tree_counts=np.array([len(trees)]),
            features=np.where(is_split, np.concatenate([tree.feature for tree in trees]), LEAF)[nodes].astype(np.int32),
            thresholds=_float32_below(np.concatenate([tree.threshold for tree in trees])[splits]),
            missing_goes_right=np.concatenate([tree.missing_go_to_left for tree in trees])[splits] == 0,
            leaf_values=leaf_values.astype(np.int32),
            values=values[distinct],
        )

    @classmethod
    def join(cls, parts: Sequence[tuple["FlatForest", ArrayLike]], n_features: int) -> Self:
        """Forests side by side, with their outputs in the order given.

        Each part is a forest and, for each column that it was fitted on, that column's place in the shared matrix.
        A forest may appear many times. All must have as many outputs as each other.
        """
        forests = [forest for forest, _ in parts]
        if len({forest.values.shape[1] for forest in forests}) != 1:
            raise ValueError("joining needs one or more forests, all with the same number of outputs")
        depths = np.concatenate([forest._depths() for forest in forests])
        features = np.concatenate([forest._features_through(np.asarray(columns)) for forest, columns in parts])
        splits, leaves = (np.argsort(depths[kind], kind="stable") for kind in (features != LEAF, features == LEAF))
        first_values = np.cumsum([0] + [len(forest.values) for forest in forests])
        leaf_values = np.concatenate([forest.leaf_values + first_values[n] for n, forest in enumerate(forests)])
        return cls(
            n_features=n_features,
            tree_counts=np.concatenate([forest.tree_counts for forest in forests]),
            features=features[np.argsort(depths, kind="stable")].astype(np.int32),
            thresholds=np.concatenate([forest.thresholds for forest in forests])[splits],
            missing_goes_right=np.concatenate([forest.missing_goes_right for forest in forests])[splits],
            leaf_values=leaf_values[leaves].astype(np.int32),
            values=np.concatenate([forest.values for forest in forests]),
        )

    @property
    def n_outputs(self) -> int:
        return len(self.tree_counts) * int(self.values.shape[1])

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Shape (n_rows, n_outputs): scikit-learn's probabilities to within 1e-7. X may hold NaN."""
        rows = np.asarray(X)
        if rows.ndim != 2 or rows.shape[1] != self.n_features:
            raise ValueError(f"the forest reads rows of {self.n_features} features, not shape {rows.shape}")
        if len(rows) < _FEWEST_ROWS_TO_SWEEP:
            sum_trees, block_rows = self._sum_all_trees_at_once, max(1, _BLOCK_WALKS // self._n_trees)
        else:
            sum_trees, block_rows = self._sum_tree_by_tree, ceil(len(rows) / ceil(len(rows) / _BLOCK_WALKS))
        result = np.empty((len(rows), len(self.tree_counts), self.values.shape[1]))
        for start in range(0, len(rows), block_rows):
            result[start : start + block_rows] = sum_trees(rows[start : start + block_rows])
        result /= self.tree_counts[:, None]
        return result.reshape(len(rows), self.n_outputs)

    def _sum_all_trees_at_once(self, rows: Floats) -> Floats:
        rows = np.ascontiguousarray(rows, np.float32)
        roots, depth = np.arange(self._n_trees), len(self._level_sizes) - 1
        any_missing = bool(np.isnan(rows).any())
        if len(rows) == 1 and len(self.features) < depth * _MOST_NODES_A_LEVEL_TO_CHASE:
            reached = self.nodes.chase(roots, rows, any_missing, depth)
        else:
            reached = self.nodes.walk(roots, rows, any_missing)
        sums: Floats = np.add.reduceat(self.values.take(reached, axis=0), self._first_trees, axis=1, dtype=float)
        return sums

    def _sum_tree_by_tree(self, rows: Floats) -> Floats:
        columns = _columns(rows)
        any_missing, rows = bool(np.isnan(columns).any()), rows if all(self._sweeps) else columns.T.copy()
        sums = np.zeros((len(self.tree_counts), len(rows), self.values.shape[1]))
        for total, first, count in zip(sums, self._first_trees, self.tree_counts.tolist(), strict=True):
            usual_total = np.zeros(self.values.shape[1])
            for root, sweep in enumerate(self._sweeps[first : first + count], start=first):
                if sweep:
                    values, reached = self.values[sweep.leaf_values], sweep.reached(columns)
                else:
                    values, reached = self.values, self.nodes.walk(np.array([root]), rows, any_missing)[:, 0]
                # Most rows are healthy and share one value, so only the others are added one by one.
                usual = int(np.bincount(reached[::64]).argmax())
                (others,) = (reached != usual).nonzero()
                total[others] += values.take(reached[others], axis=0) - values[usual]
                usual_total += values[usual]
            total += usual_total
        return sums.swapaxes(0, 1)

    @cached_property
    def nodes(self) -> Nodes:
        is_split, n_nodes = self.features != LEAF, len(self.features)
        thresholds, missing_goes_right = np.full(n_nodes, np.inf, np.float32), np.zeros(n_nodes, bool)
        left, leaf_values = np.arange(n_nodes), np.zeros(n_nodes, np.intp)
        thresholds[is_split], missing_goes_right[is_split] = self.thresholds, self.missing_goes_right
        left[is_split], leaf_values[~is_split] = np.arange(self._n_trees, n_nodes, 2), self.leaf_values
        return Nodes(np.maximum(self.features, 0).astype(np.intp), thresholds, missing_goes_right, left, leaf_values)

    @cached_property
    def _sweeps(self) -> list[Sweep | None]:
        """For each tree, unless it is too large."""
        owners = [np.arange(self._n_trees)]
        for is_split in np.split(self.features != LEAF, np.cumsum(self._level_sizes)[:-1]):
            owners.append(owners[-1][is_split].repeat(2))
        owner = np.concatenate(owners)
        trees = np.split(np.argsort(owner, kind="stable"), np.cumsum(np.bincount(owner))[:-1])
        return [Sweep(self.nodes, tree) if len(tree) <= _MOST_NODES_TO_SWEEP else None for tree in trees]

    @cached_property
    def _first_trees(self) -> Ints:
        counts = self.tree_counts.astype(np.intp)
        return np.cumsum(counts) - counts

    @cached_property
    def _n_trees(self) -> int:
        return int(self.tree_counts.sum())

    @cached_property
    def _level_sizes(self) -> list[int]:
        sizes: list[int] = []
        start, size = 0, self._n_trees
        while size:
            if len(sizes) > MAX_DEPTH:
                raise ValueError(f"a tree is more than {MAX_DEPTH} levels deep")
            sizes.append(size)
            start, size = start + size, 2 * int(np.count_nonzero(self.features[start : start + size] != LEAF))
        return sizes

    def _depths(self) -> Ints:
        sizes = self._level_sizes
        return np.repeat(np.arange(len(sizes), dtype=np.int16), sizes)

    def _features_through(self, columns: Ints) -> Ints:
        if columns.shape != (self.n_features,) or columns.dtype.kind not in "iu" or columns.min() < 0:
            raise ValueError(f"a column map must give a place to each of the forest's {self.n_features} features")
        return np.append(columns.astype(np.int64), LEAF)[self.features]


def _columns(rows: Floats) -> Floats:
    """The transpose as float32. Copied in strips that fit the processor's cache, it is several times quicker."""
    if rows.flags.f_contiguous:
        return np.asarray(rows.T, np.float32)
    columns = np.empty(rows.shape[::-1], np.float32)
    for start in range(0, len(rows), 128):
        columns[:, start : start + 128] = rows[start : start + 128].T
    return columns


def _within(array: Ints | Floats, lowest: int, highest: int) -> bool:
    return bool(array.size and lowest <= array.min() and array.max() <= highest)


def _float32_below(thresholds: Floats) -> Floats:
    """Trees compare float32 features with float64 thresholds. Rounding down sends every value the same way."""
    rounded = thresholds.astype(np.float32)
    return np.where(rounded > thresholds, np.nextafter(rounded, np.float32(-np.inf)), rounded)
