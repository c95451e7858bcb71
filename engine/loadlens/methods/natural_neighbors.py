"""Natural neighbours: rows that are each among the other's nearest (Section 3.2 of Tang et al., 2025)."""

from dataclasses import dataclass

import numpy as np
from sklearn.neighbors import NearestNeighbors

from loadlens.base.arrays import Bools, Floats, Ints

# One query serves every round. Distances cost far more than extra neighbours do, so it asks generously.
_FIRST_QUERY = 48


@dataclass(frozen=True)
class Links:
    """Pairs of natural neighbours. Each pair is listed both ways round, and `rows` is sorted."""

    n_rows: int
    rows: Ints
    neighbors: Ints

    def counts(self, where: Bools | slice = slice(None)) -> Ints:
        """How many links each row has, of those chosen."""
        return np.bincount(self.rows[where], minlength=self.n_rows)

    def among(self, kept: Bools) -> "Links":
        both = kept[self.rows] & kept[self.neighbors]
        return Links(self.n_rows, self.rows[both], self.neighbors[both])

    def with_self_links(self, where: Bools) -> "Links":
        rows = np.flatnonzero(where)
        places = np.searchsorted(self.rows, rows)
        return Links(self.n_rows, np.insert(self.rows, places, rows), np.insert(self.neighbors, places, rows))


def natural_neighbors(points: Floats) -> tuple[Links, int]:
    """The mutual λ-nearest neighbours (Eq. 6), and λ.

    λ is the first r at which the count of points that are among nobody's r nearest stops changing.
    """
    n_points = len(points)
    search = NearestNeighbors().fit(points)
    asked = _FIRST_QUERY
    while True:
        nearest = search.kneighbors(n_neighbors=min(asked, n_points - 1), return_distance=False)
        rounds = _rounds_until_stable(nearest)
        if rounds or asked >= n_points - 1:
            return _mutual(nearest[:, :rounds]), rounds or n_points - 1
        asked *= 4


def _rounds_until_stable(nearest: Ints) -> int | None:
    is_a_neighbor = np.zeros(len(nearest), bool)
    for rounds, reached in enumerate(nearest.T, start=1):
        if is_a_neighbor[reached].all():
            return rounds
        is_a_neighbor[reached] = True
    return None


def _mutual(nearest: Ints) -> Links:
    n_points = len(nearest)
    points = np.arange(n_points)[:, None]
    pairs = np.intersect1d(points * n_points + nearest, nearest * n_points + points, assume_unique=True)
    return Links(n_points, *np.divmod(pairs, n_points))
