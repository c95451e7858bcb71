"""The largest value in each of some groups of columns, in a few array operations however many groups there are."""

from collections.abc import Sequence

import numpy as np

from loadlens.base.arrays import Floats, Ints


class ColumnGroups:
    def __init__(self, groups: Sequence[Ints]) -> None:
        filled = [group if len(group) else np.zeros(1, np.intp) for group in groups]
        self._columns, self._firsts = np.concatenate(filled), np.cumsum([0, *map(len, filled[:-1])])
        self._has_columns = np.array([len(group) > 0 for group in groups], float)

    def largest(self, values: Floats) -> Floats:
        """Shape (rows, groups). An empty group's is zero."""
        largest: Floats = np.maximum.reduceat(values.take(self._columns, axis=1), self._firsts, axis=1)
        largest *= self._has_columns
        return largest
