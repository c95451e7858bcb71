"""Grouping rows by which of their values are missing, so that each pattern is worked out once."""

import numpy as np

from loadlens.base.arrays import Bools, Ints
from loadlens.historian.samples import run_starts
from loadlens.methods.label_sets import row_keys


def rows_alike(missing: Bools) -> list[tuple[Bools, Ints]]:
    """Each distinct line of `missing`, with the rows that show it."""
    if len(missing) == 1:
        return [(missing[0], np.zeros(1, np.intp))]
    keys = row_keys(np.packbits(missing, axis=1))
    order = keys.argsort(kind="stable")
    return [(missing[rows[0]], rows) for rows in np.split(order, run_starts(keys[order])[1:])]
