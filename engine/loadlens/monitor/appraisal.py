"""For each row: how abnormal each part of the plant is, and which causes would explain it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from loadlens.base.arrays import Bools, Floats
from loadlens.historian.rows import Rows
from loadlens.monitor.belief import Belief
from loadlens.monitor.drift import Drift, DriftState
from loadlens.monitor.expected import Departures, ExpectedState, ExpectedValues, Readings
from loadlens.monitor.features import Features, FeaturesState
from loadlens.monitor.groups import ColumnGroups
from loadlens.monitor.scoring import Scorer
from loadlens.monitor.sensor_checks import SensorFault
from loadlens.monitor.soft_sensors.bank import Predictions
from loadlens.monitor.spells import CLOSING_LEVEL
from loadlens.monitor.tracking import Tracking
from loadlens.monitor.trailing import rows_since
from loadlens.plant.causes import find_cause
from loadlens.plant.site import Site
from loadlens.plant.symptoms import symptom_tags
from loadlens.plant.units import convert

# Abnormality is in units of the furthest that a feature goes in healthy running.
NAMING_LEVEL = 1.3
"""From here a cause may be named."""
UNEXPLAINED_LEVEL = 2.0
"""From here something is wrong even if no cause fits."""
_ASTIR_DEPARTURE = 2.5


@dataclass
class AppraisalState:
    expected: ExpectedState
    features: FeaturesState
    rows_astir: Floats
    belief: Belief
    drift: DriftState
    was_suspect: bool = False


class Measures(NamedTuple):
    readings: Readings
    departures: Departures
    features: Floats
    is_unknown: Bools
    levels: Floats
    """This and `is_unknown` are of each signal."""


@dataclass(frozen=True)
class Appraisal:
    """Each array has a line for each row."""

    departures: Departures
    features: Floats
    rows_astir: Floats
    """For how many rows each tag has been away from its expected value."""
    equipment_levels: Floats
    """For each of `Appraiser.equipment`, the level of its most abnormal signal, less what may be drift."""
    scores: Floats
    decided: Bools
    is_unexplained: Bools
    """Abnormal, or too short of data to tell."""
    is_stale: Bools
    """The output is frozen, and so are most tags or else they show that the unit has moved on."""


class Appraiser:
    def __init__(self, site: Site, expected: ExpectedValues, features: Features, scorer: Scorer | None) -> None:
        self.expected, self.features, self.scorer = expected, features, scorer
        self.period_ms = site.time.period_ms
        self._drift = None if features.limits is None else Drift(features, features.limits, self.period_ms)
        self.causes = scorer.names if scorer else ()
        self.equipment = (*(machine.name for machine in expected.machines), "")
        """The machines, then the rest of the plant."""
        self.cause_equipment = np.array([self._equipment_of(cause) for cause in self.causes], np.intp)

        owners = expected.owners.copy()
        self._output, self._output_unit = expected.output, site.units.get(site.load.actual, "") if site.load else ""
        self._unnoticed_mw = CLOSING_LEVEL * site.load.tolerance_mw if site.load else 0
        self.is_symptom = np.isin(expected.tags, symptom_tags(site))
        owners[expected.is_switch | self.is_symptom] = -1  # lost load has events of its own
        plant = len(expected.machines)
        signal_owners = np.array(
            [owners[tags[0]] if len(tags) == 1 else plant for tags in features.signals.tag_columns]
        )
        self._equipment_signals = ColumnGroups([np.flatnonzero(signal_owners == own) for own in range(plant + 1)])
        self.equipment_causes = ColumnGroups([np.flatnonzero(self.cause_equipment == own) for own in range(plant + 1)])

    def new_state(self) -> AppraisalState:
        return AppraisalState(
            self.expected.new_state(), FeaturesState(), np.zeros(len(self.expected.tags)), Belief(), DriftState()
        )

    def measure(
        self, state: AppraisalState, rows: Rows, tracking: Tracking | None, predictions: Predictions | None
    ) -> Measures:
        """The first half of the work on gap-free rows. It shares no state with `appraise`, so it can run ahead."""
        readings = self.expected.readings(state.expected, rows, tracking, predictions, self.period_ms)
        departures = self.expected.departures(state.expected, readings)
        signals = self.features.signals.gather(departures.at_load, departures.against_peers)
        # Off AGC the output, noise and all, stands in for the demand.
        is_rough = departures.is_guesswork | tracking.off_agc[:, None] if tracking else None
        features = self.features.feed(state.features, signals, is_rough)
        return Measures(readings, departures, features, np.isnan(signals), self.features.levels(features))

    def appraise(
        self, state: AppraisalState, measures: Measures, tracking: Tracking | None, is_off_load: Bools
    ) -> Appraisal:
        """Causes are sought in the abnormal rows, and in those that are off their load."""
        readings, departures, features, is_unknown, levels = measures
        rows_astir = rows_since(~(np.abs(departures.shown) >= _ASTIR_DEPARTURE), state.rows_astir)
        state.rows_astir = rows_astir[-1]
        changes, news = None, levels
        if self._drift:
            changes = self._drift.changes(state.drift, features, is_unknown)
            news = self._drift.news(features, levels, changes)
        equipment_levels = self._equipment_signals.largest(news)
        is_abnormal = self._equipment_signals.largest(levels).max(axis=1) >= NAMING_LEVEL

        tags_judged = readings.judged.sum(axis=1)
        is_blind = readings.faults.astype(bool).sum(axis=1) >= tags_judged
        is_suspect = (is_off_load | is_abnormal | (self.features.limits is None)) & (tags_judged > 0)
        scores, decided = self._causes(state, measures, changes, is_suspect)
        decided[is_blind] = False
        is_unexplained = is_blind | (equipment_levels.max(axis=1) >= UNEXPLAINED_LEVEL)
        is_stale = self._is_output_stale(departures, tracking, is_blind)
        return Appraisal(departures, features, rows_astir, equipment_levels, scores, decided, is_unexplained, is_stale)

    def _is_output_stale(self, departures: Departures, tracking: Tracking | None, is_blind: Bools) -> Bools:
        """A unit that is stuck, or a historian that drops small changes, can also give a flat output."""
        if not tracking or self._output is None:
            return np.zeros(len(is_blind), bool)
        is_frozen: Bools = departures.faults[:, self._output] == SensorFault.FROZEN.value
        if np.count_nonzero(is_frozen):
            implied_mw = convert(departures.implied[:, self._output], self._output_unit, "MW")
            explained_mw = np.maximum(np.abs(implied_mw - tracking.demand_mw), self._unnoticed_mw)
            is_frozen &= is_blind | (np.abs(implied_mw - tracking.output_mw) > explained_mw)
        return is_frozen

    def _causes(
        self, state: AppraisalState, measures: Measures, changes: Floats | None, is_suspect: Bools
    ) -> tuple[Floats, Bools]:
        readings, _, features, is_unknown, levels = measures
        shape = len(features), len(self.causes)
        scores, decided, (rows,) = np.zeros(shape), np.zeros(shape, bool), is_suspect.nonzero()
        if self.scorer and len(rows):
            is_idle = self.features.signals.of_tags(~(readings.judged[rows] | readings.faults[rows].astype(bool)))
            features, levels = features[rows], np.ones((len(rows), levels.shape[1]))  # with no limits, all are astir
            if self._drift and changes is not None:
                self._drift.discount(features, changes[rows])
                levels = self.features.levels(features)
            levels[is_unknown[rows] & ~is_idle] = np.nan
            follows = np.concatenate([[state.was_suspect], is_suspect])[rows]
            scores[rows], decided[rows] = self.scorer.judge(state.belief, features, levels, follows)
        state.was_suspect = bool(is_suspect[-1])
        return scores, decided

    def _equipment_of(self, cause_name: str) -> int:
        cause, mills = find_cause(cause_name), [machine.mill for machine in self.expected.machines]
        return mills.index(cause.mill) if cause and cause.mill and cause.mill in mills else len(mills)
