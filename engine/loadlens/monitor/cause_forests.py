"""The default diagnoser: forests for each cause, so that causes can combine in ways never seen in training."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.monitor.belief import Belief
from loadlens.monitor.cause_bank import CauseBank
from loadlens.monitor.cause_model import CauseModel
from loadlens.monitor.features import WINDOWS, Signals
from loadlens.monitor.results import FEWEST_RANKED_CAUSES
from loadlens.monitor.scoring import LIKELY, Scorer, signal_columns
from loadlens.plant.roles import mills_among

STARTER_WORTH_EVENTS = 4
"""A site's own forests count as much as the starter's once it has confirmed this many events of the cause."""
_BLOCK_VALUES = 1 << 18


@dataclass(frozen=True)
class CauseForests:
    causes: tuple[CauseModel, ...]
    off: tuple[str, ...] = ()
    """Starter causes that this site lacks the roles for."""

    def bind(self, signals: Signals) -> Scorer:
        return _CauseScorer(self, signals)


class _CauseScorer(Scorer):
    """An *instance* is one model reading one mill's signals, or the plant's. Several may share a cause's name."""

    def __init__(self, forests: CauseForests, signals: Signals) -> None:
        self._models, mills, places = forests.causes, mills_among(signals.keys), dict[str, int]()
        instances = [
            (number, places.setdefault(name, len(places)), signal_columns(own, signals.columns))
            for number, model in enumerate(forests.causes)
            for name, own in model.instances(mills).items()
            if not (model.starter and name in forests.off)
        ]
        if not places:
            raise ValueError("the diagnoser has no cause that this site can show")
        self._numbers, self._causes = np.transpose([instance[:2] for instance in instances])
        # Two columns follow the signals: one for what this site lacks, and a calm one to fill out a short list.
        lacking, self._width = len(signals.names), max(len(model.signals) for model in forests.causes)
        self._columns = np.full((len(instances), self._width), lacking + 1)
        key_columns: list[list[int]] = [[] for _ in places]
        for columns, (number, cause, own) in zip(self._columns, instances, strict=True):
            columns[: len(own)] = np.where(own < 0, lacking, own)
            key_columns[cause] += columns[forests.causes[number].key_signals].tolist()
        self._key_columns = np.transpose([np.resize(own, max(map(len, key_columns))) for own in key_columns]).copy()

        is_own = np.array([not model.starter for model in forests.causes])[self._numbers]
        events = np.array([model.events for model in forests.causes])[self._numbers]
        weights = np.where(is_own, events, STARTER_WORTH_EVENTS)
        total_weights = np.bincount(self._causes, weights)
        self._shares = weights / total_weights[self._causes]
        self.names, self.is_starter = tuple(places), np.bincount(self._causes, is_own) == 0
        # The next event of a cause that was seen once will resemble it less than its own rows do each other.
        self.least_scores = LIKELY * (1 - 0.5 / total_weights)

    def judge(self, belief: Belief, features: Floats, levels: Floats, follows: Bools) -> tuple[Floats, Bools]:
        """Asks only the causes whose own signals are astir, and the few that come nearest to it."""
        rows, signals = levels.shape
        table, padded_levels = np.zeros((rows, signals + 2, WINDOWS)), np.zeros((rows, signals + 2))
        table[:, :signals], padded_levels[:, :signals], padded_levels[:, signals] = features.mT, levels, np.nan
        stir = np.fmax.reduce(padded_levels.take(self._key_columns, axis=1), axis=1, initial=0)
        nearest = np.sort(stir, axis=1)[:, -FEWEST_RANKED_CAUSES:][:, :1]
        instances, asked_rows = (stir >= np.minimum(nearest, 1)).T[self._causes].nonzero()
        found = self._ask(instances, asked_rows * (signals + 2), table.reshape(-1, WINDOWS), np.isnan(padded_levels))
        cells = asked_rows * len(self.names) + self._causes[instances]
        scores = np.asarray(np.bincount(cells, found * self._shares[instances], stir.size), float).reshape(stir.shape)
        believed = belief.update(scores, (stir >= 1) & follows[:, None])
        return believed, self.decide(believed)

    def _ask(self, instances: Ints, row_starts: Ints, table: Floats, is_absent: Bools) -> Floats:
        scores, block_size = np.empty(len(instances)), max(_BLOCK_VALUES // (self._width * WINDOWS), 1)
        for start in range(0, len(instances), block_size):
            block = slice(start, start + block_size)
            cells = self._columns[instances[block]] + row_starts[block, None]
            models = self._numbers[instances[block]]
            scores[block] = self._bank.scores(models, table.take(cells, axis=0), is_absent.take(cells))
        return scores

    @cached_property
    def _bank(self) -> CauseBank:
        return CauseBank(self._models, self._width)

    def support(self, features: Floats, cause: int) -> Floats:
        signals = features.shape[1]
        support = np.zeros(signals + 2)
        for instance in (self._causes == cause).nonzero()[0].tolist():
            signature = self._models[self._numbers[instance]].signature
            columns = self._columns[instance, : len(signature)]
            agreement = np.vecdot(features.take(columns, axis=1, mode="clip").T, signature)
            support[columns] += self._shares[instance] * agreement
        return support[:signals]
