"""The steps from gap-free rows to an appraisal: load tracking, soft sensors, departures and causes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import starmap

import numpy as np

from loadlens.base.ahead import map_ahead
from loadlens.base.arrays import Floats
from loadlens.historian.rows import Rows
from loadlens.monitor.appraisal import Appraisal, AppraisalState, Appraiser, Measures
from loadlens.monitor.model import Model
from loadlens.monitor.soft_sensors.bank import BankState, Predictions, SoftSensorBank
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.monitor.spells import CLOSING_LEVEL
from loadlens.monitor.tracking import Tracking, TrackingState, track
from loadlens.plant.site import Site

_BATCH_VALUES = 1 << 17


@dataclass
class StagesState:
    """The trailing windows, which start afresh after a gap."""

    last_ms: int | None
    tracking: TrackingState
    soft_sensors: BankState | None
    appraisal: AppraisalState | None


@dataclass(frozen=True)
class Batch:
    """Gap-free rows, and what each step made of them."""

    rows: Rows
    follows_gap: bool
    tracking: Tracking | None
    load_levels: Floats
    """The distance from the healthy envelope, where 1 is the site's tolerance."""
    durations_ms: Floats
    predictions: Predictions | None
    appraisal: Appraisal | None = None


class Stages:
    def __init__(
        self, site: Site, soft_sensors: tuple[SoftSensor, ...] = (), appraiser: Appraiser | None = None
    ) -> None:
        self.site, self.appraiser = site, appraiser
        self._soft_sensors = SoftSensorBank(soft_sensors) if soft_sensors else None
        self.state = self._new_state()

    @classmethod
    def of(cls, site: Site, model: Model | None) -> "Stages":
        if model and model.expected and model.features:
            return cls(site, model.soft_sensors, Appraiser(site, model.expected, model.features, model.scorer))
        return cls(site, model.soft_sensors if model else ())

    def batches(self, rows: Rows) -> Iterator[Batch]:
        """Work through rows that follow those already seen, few enough at a time to stay in the processor's cache."""
        batch_rows = max(_BATCH_VALUES // max(len(self.appraiser.expected.tags) if self.appraiser else 0, 64), 16)
        runs = rows.runs(self.site.time.gap_ms)
        parts = [
            rows[at : min(at + batch_rows, run.stop)] for run in runs for at in range(run.start, run.stop, batch_rows)
        ]
        return starmap(self._appraised, map_ahead(self._measured, parts, threads=1))

    def _measured(self, rows: Rows) -> tuple[Batch, AppraisalState | None, Measures | None]:
        first_ms, last_ms, time = int(rows.times_ms[0]), self.state.last_ms, self.site.time
        if last_ms is not None and first_ms <= last_ms:
            raise ValueError("rows must follow those already judged")
        follows_gap = last_ms is None or first_ms - last_ms > time.gap_ms
        if last_ms is None or follows_gap:
            self.state, last_ms = self._new_state(), first_ms - time.period_ms
        state = self.state
        state.last_ms = int(rows.times_ms[-1])

        durations_ms = (rows.times_ms - np.concatenate([[last_ms], rows.times_ms[:-1]])).astype(float)
        load = self.site.load
        tracking = track(self.site, load, state.tracking, rows, durations_ms) if load else None
        bank = self._soft_sensors
        predictions = bank.feed(state.soft_sensors, rows) if bank and state.soft_sensors else None
        batch = Batch(rows, follows_gap, tracking, self._load_levels(tracking, len(rows)), durations_ms, predictions)
        if self.appraiser and state.appraisal:
            return batch, state.appraisal, self.appraiser.measure(state.appraisal, rows, tracking, predictions)
        return batch, None, None

    def _appraised(self, batch: Batch, state: AppraisalState | None, measures: Measures | None) -> Batch:
        if not (self.appraiser and state and measures):
            return batch
        tracking, levels = batch.tracking, batch.load_levels
        appraisal = self.appraiser.appraise(state, measures, tracking, levels >= CLOSING_LEVEL)
        if tracking and appraisal.is_stale.any():
            tracking = replace(tracking, output_mw=np.where(appraisal.is_stale, np.nan, tracking.output_mw))
            levels = self._load_levels(tracking, len(levels))
        return replace(batch, tracking=tracking, load_levels=levels, appraisal=appraisal)

    def _load_levels(self, tracking: Tracking | None, rows: int) -> Floats:
        load = self.site.load
        return tracking.outside_mw / load.tolerance_mw if tracking and load else np.full(rows, np.nan)

    def _new_state(self) -> StagesState:
        sensors = self._soft_sensors.new_state() if self._soft_sensors else None
        return StagesState(None, TrackingState(), sensors, self.appraiser.new_state() if self.appraiser else None)
