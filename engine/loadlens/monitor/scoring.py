"""What the Monitor needs of a diagnoser, whichever recipe made it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.monitor.belief import Belief

LIKELY = 0.5


class Scorer(ABC):
    """A diagnoser bound to one site's signals."""

    names: tuple[str, ...]
    is_starter: Bools
    """For each cause, whether only the bundled diagnoser vouches for it."""

    least_scores: Floats
    """For each cause, the score from which it is decided on when no other scores higher."""

    def decide(self, scores: Floats) -> Bools:
        """Every likely cause, or else the best one if it reaches its least score."""
        is_best = scores == scores.max(axis=-1, keepdims=True)
        return np.asarray((scores >= LIKELY) | (is_best & (scores >= self.least_scores)))

    @abstractmethod
    def judge(self, belief: Belief, features: Floats, levels: Floats, follows: Bools) -> tuple[Floats, Bools]:
        """For some suspect rows, each cause's score and whether it is decided on, shape (rows, causes) each.

        `levels` says how abnormal each signal is, and is NaN for one that is not known. `follows` says whether the
        row just before was suspect too.
        """

    @abstractmethod
    def support(self, features: Floats, cause: int) -> Floats:
        """How much each signal in one row's features speaks for the cause."""


def signal_columns(wanted: Sequence[str], columns: Mapping[str, int]) -> Ints:
    """An absent signal gets -1."""
    return np.array([columns.get(name, -1) for name in wanted], np.intp)
