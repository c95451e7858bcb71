"""Trailing means, counts and held values that carry on from one batch of rows to the next."""

from dataclasses import dataclass, field
from functools import cache, lru_cache

import numpy as np

from loadlens.base.arrays import Bools, Floats

NEVER_ROWS = 1e9
"""Where `rows_since` starts for what has not happened yet."""
_BLOCK_ROWS = 8
_SPANS_TO_FORGET_REST = 20


@dataclass
class TrailingMeans:
    """The weighted sums so far, shape (spans, columns), with zeros standing for the time before the first row."""

    sums: Floats = field(default_factory=lambda: np.empty((0, 0)))
    rows_seen: int = 0

    def from_rest(self, values: Floats, spans: tuple[int, ...]) -> Floats:
        """Means that start at zero, shape (rows, spans, columns). `values` holds no NaN; spans are in rows."""
        if not self.rows_seen:
            self.sums = np.zeros((len(spans), values.shape[1]))
        means = np.empty((len(values), *self.sums.shape))
        for start in range(0, len(values), _BLOCK_ROWS):
            block = values[start : start + _BLOCK_ROWS]
            weights, decay = _block_weights(spans, len(block))
            within = means[start : start + _BLOCK_ROWS]
            np.dot(weights, block, out=within.reshape(len(weights), -1))
            within += decay * self.sums
            self.sums = within[-1].copy()
        self.rows_seen += len(values)
        return means

    def of_rows_seen(self, values: Floats, spans: tuple[int, ...]) -> Floats:
        """Like `from_rest`, but of the rows seen alone, so that the first row's means are that row."""
        rows_before, means = self.rows_seen, self.from_rest(values, spans)
        if rows_before < _SPANS_TO_FORGET_REST * max(spans):
            counts = np.arange(rows_before + 1, self.rows_seen + 1)
            means /= 1 - _retained(spans)[:, None] ** counts[:, None, None]
        return means

    def unseen_shares(self, rows: int, spans: tuple[int, ...]) -> Floats:
        """For each of the latest rows, the share of each mean that belongs to the time before the first row."""
        return _retained(spans) ** np.arange(self.rows_seen - rows + 1, self.rows_seen + 1)[:, None]


@cache
def _retained(spans: tuple[int, ...]) -> Floats:
    return np.array([1 - 2 / (span + 1) for span in spans])


@lru_cache(maxsize=256)
def _block_weights(spans: tuple[int, ...], rows: int) -> tuple[Floats, Floats]:
    """What each row of a block, and the sums before it, add to each row's means."""
    retained = _retained(spans)[:, None]
    ages = np.subtract.outer(np.arange(rows), np.arange(rows))[:, None, :]
    weights = np.where(ages >= 0, (1 - retained) * retained ** np.abs(ages), 0)
    return weights.reshape(-1, rows), retained ** np.arange(1, rows + 1)[:, None, None]


def rows_since(happened: Bools, before: Floats) -> Floats:
    """For each row and column, how many rows ago `happened` was last true. `before` is the previous row's."""
    if len(happened) == 1:
        return np.where(happened, 0, before + 1)
    # Counting down a column is slow, and in most columns it happens on every row.
    counts, lapsing = np.zeros(happened.shape), np.flatnonzero(~happened.all(axis=0))
    row_numbers = np.arange(len(happened), dtype=float)
    latest = np.maximum.accumulate(np.where(happened.T[lapsing], row_numbers, -1 - before[lapsing, None]), axis=1)
    counts[:, lapsing] = (row_numbers - latest).T
    return counts


def last_known(values: Floats, before: Floats) -> Floats:
    """Each NaN replaced by the value above it. `before` is the previous row, filled in the same way."""
    if not np.isnan(values).any():
        return values
    padded = np.concatenate([before[None], values])
    latest = np.maximum.accumulate(np.where(np.isnan(padded), 0, np.arange(len(padded))[:, None]), axis=0)
    return np.take_along_axis(padded, latest, axis=0)[1:]
