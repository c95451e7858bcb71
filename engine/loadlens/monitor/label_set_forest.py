"""The paper's diagnoser as published: one forest whose classes are whole sets of causes."""

from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Bools, Floats
from loadlens.methods.flat_forest import FlatForest
from loadlens.methods.shapes import check_shapes
from loadlens.monitor.belief import Belief
from loadlens.monitor.features import Signals
from loadlens.monitor.scoring import LIKELY, Scorer


@dataclass(frozen=True)
class LabelSetForest:
    names: tuple[str, ...]
    label_sets: Bools
    """Shape (the forest's classes, causes)."""
    signatures: Floats
    """Each cause's mean standardised tags, shape (causes, tags)."""
    forest: FlatForest

    def __post_init__(self) -> None:
        check_shapes(self, label_sets="kc", signatures="ct")
        if self.label_sets.shape != (self.forest.n_outputs, len(self.names)):
            raise ValueError("the label sets do not match the forest")

    def bind(self, signals: Signals) -> Scorer:
        if not self.forest.n_features == self.signatures.shape[1] == len(signals.keys):
            raise ValueError("the forest does not match the tags")
        return _LabelSetScorer(self)


class _LabelSetScorer(Scorer):
    def __init__(self, model: LabelSetForest) -> None:
        self.names, self.is_starter, self._model = model.names, np.zeros(len(model.names), bool), model
        self.least_scores = np.full(len(model.names), LIKELY)

    def judge(self, belief: Belief, features: Floats, levels: Floats, follows: Bools) -> tuple[Floats, Bools]:
        model = self._model
        chances = model.forest.predict_proba(features[:, 0, : model.forest.n_features])
        return chances @ model.label_sets, model.label_sets[chances.argmax(axis=1)]

    def support(self, features: Floats, cause: int) -> Floats:
        signature = self._model.signatures[cause]
        support = np.zeros(features.shape[1])
        support[: len(signature)] = features[0, : len(signature)] * signature
        return support
