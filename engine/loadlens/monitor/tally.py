"""An event's diagnosis, as it builds up over the event's rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from loadlens.base.arrays import Bools, Floats
from loadlens.monitor.appraisal import Appraisal, Appraiser
from loadlens.monitor.events import Diagnosis
from loadlens.monitor.evidence import Explainer, Moment, moment_of
from loadlens.monitor.features import compressed

SIGNATURE_TAGS = 40
_CLEARLY_HIGHER = 1.02
_LEAST_WEIGHT = 0.2
_ODDS_POWER = 1.3
_ODDS_FACTOR = 1.5
_SUREST = 0.99
_SECOND_CAUSE_SCORE = 0.7
"""A second cause that scores less is as often a side effect of the first."""


class RowTerms:
    """What each row of an appraisal adds to a tally. Nothing is worked out until a row is asked for."""

    def __init__(self, appraisal: Appraisal, is_symptom: Bools) -> None:
        self.appraisal, self._is_symptom = appraisal, is_symptom

    @cached_property
    def weighted(self) -> Floats:
        """Each row's weight and its weighted departures, then each cause's weight and its weighted score.

        Rows in which a cause shows count for more than the tail in which the unit is only catching up.
        """
        scores, row_weights = self.appraisal.scores, self._row_weights[:, None]
        weights = _LEAST_WEIGHT + scores
        return np.concatenate([row_weights, row_weights * self._departures, weights, weights * scores], axis=1)

    @cached_property
    def clarities(self) -> Floats:
        """By the row's own departures. Trailing levels peak as a fault ends, when its tags are back to normal."""
        clarities: Floats = self._row_weights * (np.abs(self._departures) * ~self._is_symptom).max(axis=1)
        return clarities

    @cached_property
    def _departures(self) -> Floats:
        return compressed(self.appraisal.departures.shown)

    @cached_property
    def _row_weights(self) -> Floats:
        weights: Floats = _LEAST_WEIGHT + self.appraisal.scores.max(axis=1, initial=0)
        return weights


@dataclass
class Tally:
    """Weighted sums over an event's rows. Their mean ranks the causes, so the ranking does not flicker."""

    sums: Floats
    """Of `RowTerms.weighted`."""
    peak: float
    moment: Moment
    """The row at the peak, where the evidence is clearest."""

    @classmethod
    def empty(cls, terms: RowTerms, row: int, time_ms: int) -> "Tally":
        return cls(np.zeros(terms.weighted.shape[1]), 0.0, moment_of(terms.appraisal, row, time_ms))

    def add(self, terms: RowTerms, row: int, time_ms: int) -> None:
        self.sums += terms.weighted[row]
        if (clarity := terms.clarities.item(row)) > _CLEARLY_HIGHER * self.peak:
            self.peak, self.moment = clarity, moment_of(terms.appraisal, row, time_ms)

    def absorb(self, later: "Tally") -> None:
        self.sums += later.sums
        if later.peak > self.peak:
            self.peak, self.moment = later.peak, later.moment

    def diagnosis(self, explainer: Explainer, equipment: int | None) -> Diagnosis:
        """For a machine's event, the causes that belong to other machines are left out."""
        appraiser = explainer.appraiser
        weights, sums = self.sums[1 + len(appraiser.expected.tags) :].reshape(2, -1)
        scores = _event_scores(sums / weights)
        plant = len(appraiser.equipment) - 1
        if equipment is not None and equipment != plant:
            scores *= (appraiser.cause_equipment == equipment) | (appraiser.cause_equipment == plant)
        decided = appraiser.scorer.decide(scores) if appraiser.scorer else scores > 0
        decided &= scores >= min(_SECOND_CAUSE_SCORE, scores.max(initial=0))
        return explainer.diagnose(self.moment, scores, decided)

    def signature(self, appraiser: Appraiser) -> dict[str, float]:
        tags = appraiser.expected.tags
        means = self.sums[1 : 1 + len(tags)] * ~appraiser.is_symptom / self.sums[0]
        furthest = (-np.abs(means)).argsort(kind="stable")[:SIGNATURE_TAGS]
        pairs = zip(furthest.tolist(), means[furthest].round(3).tolist(), strict=True)
        return {tags[column]: mean for column, mean in pairs if abs(mean) >= 1}


def _event_scores(mean_scores: Floats) -> Floats:
    """Scores are calibrated on single rows, and a mean over many is surer. The constants were set on the demo unit."""
    chances_for = _ODDS_FACTOR * mean_scores**_ODDS_POWER
    return _SUREST * chances_for / (chances_for + np.abs(1 - mean_scores) ** _ODDS_POWER)
