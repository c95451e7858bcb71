"""Putting a diagnosis together: the ranking, and the tags that speak for each cause."""

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.monitor.appraisal import Appraisal, Appraiser
from loadlens.monitor.events import Diagnosis, Evidence, RankedCause
from loadlens.monitor.features import ALL_MILLS
from loadlens.monitor.results import FEWEST_RANKED_CAUSES, RANKED_CAUSES
from loadlens.monitor.sensor_checks import SensorFault
from loadlens.plant.causes import find_cause
from loadlens.plant.roles import on_mill

FEWEST_EVIDENCE_TAGS = 3
MOST_EVIDENCE_TAGS = 5
LISTED_DEPARTURES = 10
_TELLING_SHARE = 0.1
_UNLISTED_WEIGHT = 0.2


@dataclass(frozen=True, eq=False)
class Moment:
    """One row of an appraisal, kept as evidence."""

    time_ms: int
    features: Floats
    actual: Floats
    expected: Floats
    departures: Floats
    rows_astir: Floats
    faults: Ints


def moment_of(appraisal: Appraisal, row: int, time_ms: int) -> Moment:
    found = appraisal.departures
    parts = appraisal.features, found.actual, found.expected, found.shown, appraisal.rows_astir
    features, actual, expected, departures, rows_astir = (values[row].copy() for values in parts)
    return Moment(time_ms, features, actual, expected, departures, rows_astir, found.faults[row].copy())


class Explainer:
    """It remembers its latest findings, since an open event is told of on every row but its moment seldom changes."""

    def __init__(self, appraiser: Appraiser) -> None:
        self.appraiser = appraiser
        remembered = lru_cache(maxsize=8 * RANKED_CAUSES)
        self._evidence, self._furthest = remembered(self._find_evidence), remembered(self._find_furthest)
        self._weights = cache(self._find_weights)

    def diagnose(self, moment: Moment, scores: Floats, decided: Bools) -> Diagnosis:
        causes, tags, scorer = self.appraiser.causes, self.appraiser.expected.tags, self.appraiser.scorer
        ranked = (-scores).argsort(kind="stable")
        shown = ranked[: min(max(int(np.count_nonzero(scores)), FEWEST_RANKED_CAUSES), RANKED_CAUSES)]
        ranking = (
            RankedCause(causes[cause], score, self._evidence(moment, cause) if score > 0 else (), starter)
            for cause, score, starter in zip(
                shown.tolist(), scores[shown].tolist(), scorer.is_starter[shown].tolist() if scorer else (), strict=True
            )
        )
        faulty = moment.faults.nonzero()[0].tolist()
        return Diagnosis(
            decided=tuple(causes[cause] for cause in ranked[decided[ranked]].tolist()),
            ranking=tuple(ranking),
            departures=self._furthest(moment),
            sensor_faults={tags[column]: SensorFault(moment.faults[column]).name.lower() for column in faulty},
            at_ms=moment.time_ms,
        )

    def _find_evidence(self, moment: Moment, cause: int) -> tuple[Evidence, ...]:
        assert self.appraiser.scorer
        by_signal, weights = self.appraiser.scorer.support(moment.features, cause), self._weights(cause)
        sizes, tag_columns = np.fmax(np.abs(moment.departures), -1), self.appraiser.features.signals.tag_columns
        (signals,) = by_signal.nonzero()
        # Of a signal that the mills have in common, the mill that shows it best is cited.
        cited = [
            columns[0] if len(columns) == 1 else max(columns, key=sizes.item)
            for columns in map(tag_columns.__getitem__, signals.tolist())
        ]
        support = np.bincount(np.array(cited, np.intp), by_signal[signals], len(sizes)) * weights * (sizes >= 0)
        best = (-support).argsort(kind="stable")[:MOST_EVIDENCE_TAGS].tolist()
        return tuple(
            evidence_of(self.appraiser, moment, column)
            for place, column in enumerate(best)
            if support[column] > (0 if place < FEWEST_EVIDENCE_TAGS else _TELLING_SHARE * support[best[0]])
        )

    def _find_furthest(self, moment: Moment) -> tuple[Evidence, ...]:
        sizes = np.abs(moment.departures)
        judged = np.flatnonzero(~np.isnan(sizes) & ~self.appraiser.is_symptom)
        furthest = judged[(-sizes[judged]).argsort(kind="stable")[:LISTED_DEPARTURES]]
        return tuple(evidence_of(self.appraiser, moment, column) for column in furthest.tolist())

    def _find_weights(self, cause: int) -> Floats:
        """The tags that the catalogue lists for a cause come first, and no other symptom of lost load counts."""
        entry, signals = find_cause(self.appraiser.causes[cause]), self.appraiser.features.signals
        weights = np.where(self.appraiser.is_symptom, 0, _UNLISTED_WEIGHT if entry else 1.0)
        for role in entry.roles if entry else ():
            if (signal := signals.columns.get(on_mill(role, ALL_MILLS))) is not None:
                weights[signals.tag_columns[signal]] = 1
        return weights


def evidence_of(appraiser: Appraiser, moment: Moment, column: int) -> Evidence:
    rows_astir = int(moment.rows_astir.item(column))
    return Evidence(
        tag=appraiser.expected.tags[column],
        actual=moment.actual.item(column),
        expected=moment.expected.item(column),
        departure=moment.departures.item(column),
        since_ms=moment.time_ms - (rows_astir - 1) * appraiser.period_ms if rows_astir else None,
    )
