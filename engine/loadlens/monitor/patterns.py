"""Grouping rows by which of their values are missing, so that each pattern is worked out once."""

import numpy as np

from loadlens.base.arrays import Bools, Ints


def rows_alike(missing: Bools) -> list[tuple[Bools, Ints]]:
    """Each distinct line of `missing`, with the rows that show it."""
    if len(missing) == 1:
        return [(missing[0], np.zeros(1, np.intp))]
    packed = np.packbits(missing, axis=1)
    order = np.argsort(np.ascontiguousarray(packed).view(f"V{packed.shape[1]}").ravel(), kind="stable")
    changes = np.flatnonzero(np.diff(packed[order], axis=0).any(axis=1)) + 1
    return [(missing[rows[0]], rows) for rows in np.split(order, changes)]
