"""All that the Overview says of one moment, read in a worker."""

from dataclasses import dataclass

from loadlens.base.clock import DAY_MS
from loadlens.base.span import Span
from loadlens.base.task import Task
from loadlens.monitor.events import Diagnosis
from loadlens.monitor.inspection import diagnosis_at
from loadlens.plant.labels import NORMAL
from loadlens.review.findings import Finding
from loadlens.review.period import read_findings
from loadlens.store.records import EventRecord
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.pages.overview.hindsight import Hindsight
from loadlens_desktop.readings import (
    LoadReading,
    SensorReading,
    load_reading,
    row_at,
    sensor_reading,
    standing_events,
    text_of,
    troubled_equipment,
)
from loadlens_desktop.site_state import SiteState
from loadlens_desktop.trends.content import Trend
from loadlens_desktop.trends.sources import Table, rows_with_lead_in, sensor_columns, sensor_trend

RECENT_MS = DAY_MS
_SPARKLINE_ROWS = 120


@dataclass(frozen=True)
class MillSituation:
    name: str
    reading: SensorReading
    trend: Trend
    has_event: bool


@dataclass(frozen=True)
class Situation:
    at_ms: int
    has_row: bool
    """False in a gap."""
    load: LoadReading | None
    events: tuple[EventRecord, ...]
    """Those in progress, as they stood then. A load event comes first."""
    recent: tuple[Finding, ...]
    """Those that ended in the day before, newest first."""
    is_unusual: bool
    """The row itself is not normal, whether or not that has lasted long enough to be an event."""
    row_diagnosis: Diagnosis | None
    """Given outside events, where there are expected values."""
    is_blind: bool
    """Most of the model's tags are missing or faulty, so that a quiet diagnosis means nothing."""
    mills: tuple[MillSituation, ...]
    sparkline_span: Span


def read_situation(folder: SiteFolder, state: SiteState, hindsight: Hindsight, at_ms: int, task: Task) -> Situation:
    site, model = state.site, state.model
    span = Span(at_ms - _SPARKLINE_ROWS * site.time.period_ms, at_ms + 1)
    sensors = model.soft_sensors if model else ()
    table, row = Table.read(folder, span, sensor_columns(sensors)), row_at(folder, at_ms)
    at_ms = int(row.times_ms[0]) if len(row) else at_ms

    findings = read_findings(folder, Span(at_ms - RECENT_MS, at_ms + 1))
    standing = standing_events([each.record for each in findings], at_ms) if len(row) else []
    events = tuple(hindsight.as_it_stood(record, at_ms, task) for record in standing)
    recent = tuple(each for each in reversed(findings) if each.event.end_ms < at_ms and each.record not in standing)

    diagnosis, is_blind = None, False
    if len(row) and model and model.expected and not events:
        diagnosis = diagnosis_at(model, rows_with_lead_in(folder, model, Span(at_ms, at_ms + 1)))
        is_blind = 2 * len(diagnosis.sensor_faults) > len(model.expected.tags)
    troubled = troubled_equipment(events)
    mills = tuple(
        MillSituation(
            each.name, sensor_reading(row, each), sensor_trend(table, each, state.names), each.name in troubled
        )
        for each in sensors
    )
    load = load_reading(row) if site.load else None
    is_unusual = text_of(row, "causes") not in (NORMAL, "")
    return Situation(at_ms, bool(len(row)), load, events, recent, is_unusual, diagnosis, is_blind, mills, span)
