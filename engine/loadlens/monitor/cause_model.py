"""The forests that score one cause."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.methods.flat_forest import FlatForest
from loadlens.methods.shapes import check_shapes
from loadlens.monitor.features import WINDOWS
from loadlens.plant.roles import ANY_MILL, on_mill

MEMBERS = 3
PROJECTIONS = 3
FOREST_SIGNALS = 12
KEY_SIGNALS = 5
MOST_TREES = 1200
MOST_SIGNALS = 100
"""Past these, a few bytes of a model file could demand gigabytes, since all causes are worked at one size."""
_VOTE_FLOOR = 0.01
_FILL_SHRINKAGE = 0.3


@dataclass(frozen=True)
class CauseModel:
    """Its members were each fitted with a different part of the events held out."""

    template: str
    """The cause's name. With a `*` for the mill, here and in `signals`, it serves every mill."""
    per_mill: bool
    signals: tuple[str, ...]
    """The most telling first."""
    directions: Floats
    """Each member's linear discriminant, then its examples' mean and mean size as unit vectors.

    Shape (`PROJECTIONS`, `MEMBERS`, signals, `WINDOWS`).
    """
    forests: FlatForest
    """The members' side by side, reading `forest_inputs`."""
    events: int
    slope: float = 1.0
    offset: float = 0.0
    """With `slope`, turns the log-odds of the forests' vote into those seen on held-out events."""
    starter: bool = False

    def __post_init__(self) -> None:
        check_shapes(self, directions="pmsw")
        count = len(self.signals)
        sizes = self.directions.shape, self.forests.n_outputs, self.forests.n_features
        inputs = PROJECTIONS * MEMBERS + 1 + min(count, FOREST_SIGNALS) * WINDOWS
        if sizes != ((PROJECTIONS, MEMBERS, count, WINDOWS), MEMBERS, inputs):
            raise ValueError(f"the forests of '{self.template}' do not match its signals")
        if count > MOST_SIGNALS or self.forests.tree_counts.sum() > MOST_TREES:
            raise ValueError(f"'{self.template}' has more than {MOST_SIGNALS} signals or {MOST_TREES} trees")
        if not (count and 0 < self.events < 1e9 and 0 < self.slope < 1e9 and abs(self.offset) < 1e9):
            raise ValueError(f"the figures of '{self.template}' are impossible")

    @cached_property
    def signature(self) -> Floats:
        """Its usual features, shape (signals, `WINDOWS`)."""
        signature: Floats = self.directions[1].mean(axis=0)
        return signature

    @cached_property
    def key_signals(self) -> Ints:
        """The places of those that it moves most."""
        return np.resize(np.argsort(-(self.signature**2).sum(axis=1), kind="stable")[:KEY_SIGNALS], KEY_SIGNALS)

    def instances(self, mills: str) -> dict[str, tuple[str, ...]]:
        """The signals to read, by the name of the cause on each mill."""
        if not self.per_mill:
            return {self.template: self.signals}
        return {on_mill(self.template, mill): tuple(signal_on(name, mill) for name in self.signals) for mill in mills}


def fill_in(features: Floats, is_absent: Bools, signatures: Floats) -> tuple[Floats, Floats]:
    """The features with each absent signal guessed, and the share of each row's signature that was absent.

    An absent signal is no evidence against a cause, so it is filled in as far as the others bear the cause out.
    `signatures` has one for each row, or one for all.
    """
    present, energies = np.where(is_absent[:, :, None], 0, features), np.vecdot(signatures, signatures)
    sizes = np.vecdot(present, signatures).sum(axis=1).clip(0) / (np.vecdot(energies, ~is_absent) + _FILL_SHRINKAGE)
    return present + is_absent[:, :, None] * sizes[:, None, None] * signatures, np.vecdot(energies, is_absent)


def forest_inputs(features: Floats, absent_shares: Floats, directions: Iterable[tuple[slice, Floats]]) -> Floats:
    """Each member's three projections, the share that was guessed, then the features of the most telling signals.

    `features` has shape (rows, signals, `WINDOWS`). `directions` gives each stretch of rows its cause's, as a matrix
    of shape (features, `PROJECTIONS` x members).

    Trees cut along one feature at a time, and from a few events could not find the discriminant or the two cosines.
    Those hold whatever a fault's size, and the second whichever way it swings.
    """
    flat = features.reshape(len(features), features.shape[1] * WINDOWS)
    sizes, along, along_sizes = np.abs(flat), [], []
    for rows, matrix in directions:
        along.append(flat[rows].dot(matrix))
        along_sizes.append(sizes[rows].dot(matrix))
    projections = np.concatenate(along)
    members = projections.shape[1] // PROJECTIONS
    projections[:, -members:] = np.concatenate(along_sizes)[:, -members:]
    projections[:, members:] /= np.sqrt(np.vecdot(flat, flat) + 1e-9)[:, None]
    parts = projections, absent_shares[:, None], flat[:, : FOREST_SIGNALS * WINDOWS]
    return np.concatenate(parts, axis=1, dtype=np.float32)


def as_matrix(directions: Floats) -> Floats:
    """For `forest_inputs`, from directions of shape (`PROJECTIONS`, members, signals, `WINDOWS`)."""
    return np.ascontiguousarray(directions.reshape(-1, directions[0, 0].size).T)


def joined_forests(members: Sequence[FlatForest]) -> FlatForest:
    """From forests that each read the inputs of one member alone."""
    along = np.arange(PROJECTIONS * len(members)).reshape(PROJECTIONS, -1)
    shared = along.size + np.arange(members[0].n_features - PROJECTIONS)
    parts = [(forest, np.concatenate([own, shared])) for forest, own in zip(members, along.T, strict=True)]
    return FlatForest.join(parts, along.size + len(shared))


def signal_on(name: str, mill: str) -> str:
    """A tag's own name may hold a `*`, so only a role's is taken for the mill."""
    return name.replace(f"mill.{ANY_MILL}.", f"mill.{mill}.")


def log_odds(votes: Floats) -> Floats:
    odds: Floats = np.log((votes + _VOTE_FLOOR) / (1 - votes + _VOTE_FLOOR))
    return odds


def votes_at(odds: Floats) -> Floats:
    """The inverse of `log_odds`. It is negative where no vote is that low."""
    votes: Floats = (1 + 2 * _VOTE_FLOOR) * (1 + np.tanh(odds / 2)) / 2 - _VOTE_FLOOR
    return votes
