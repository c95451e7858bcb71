"""What the stored results say of one moment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from loadlens.monitor.results import LoadState, Results, SensorState
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.plant.causes import find_cause
from loadlens.store.records import EventRecord
from loadlens.store.site_folder import SiteFolder


@dataclass(frozen=True)
class LoadReading:
    state: LoadState
    command_mw: float
    output_mw: float
    is_tolerated: bool

    @property
    def deviation_mw(self) -> float:
        return self.output_mw - self.command_mw


@dataclass(frozen=True)
class SensorReading:
    state: SensorState = SensorState.NO_DATA
    measured: float = np.nan
    predicted: float = np.nan


def row_at(folder: SiteFolder, at_ms: int) -> Results:
    """The last line up to this time, or no line in a gap."""
    return folder.results.between(at_ms - folder.site.time.gap_ms + 1, at_ms + 1)[-1:]


def standing_events(records: Sequence[EventRecord], at_ms: int) -> list[EventRecord]:
    """Those that had been raised and were not over: a load event, then named equipment, each newest first."""
    raised = [record for record in records if record.event.raised_ms <= at_ms]
    standing = [each for each in raised if each.event.is_open or at_ms <= max(each.event.end_ms, each.event.raised_ms)]
    return sorted(
        standing, key=lambda each: (each.event.kind != "load", not each.event.equipment, -each.event.raised_ms)
    )


def troubled_equipment(records: Sequence[EventRecord]) -> set[str]:
    """What has an event of its own, or is named by a decided cause."""
    causes = (find_cause(name) for record in records for name in record.event.diagnosis.decided)
    return {record.event.equipment for record in records} | {cause.equipment for cause in causes if cause}


def load_reading(row: Results) -> LoadReading:
    command, output, low, high = (
        _number(row, name) for name in ("command_mw", "output_mw", "tolerated_low_mw", "tolerated_high_mw")
    )
    return LoadReading(
        LoadState(text_of(row, "load_state") or LoadState.NO_DATA), command, output, low <= output <= high
    )


def sensor_reading(row: Results, sensor: SoftSensor) -> SensorReading:
    state = SensorState(text_of(row, f"{sensor.target}:state") or SensorState.NO_DATA)
    return SensorReading(state, _number(row, f"{sensor.target}:measured"), _number(row, f"{sensor.target}:predicted"))


def text_of(row: Results, column: str) -> str:
    return str(row.columns[column][-1]) if len(row) and column in row.columns else ""


def _number(row: Results, column: str) -> float:
    return float(row.columns[column][-1]) if len(row) and column in row.columns else np.nan
