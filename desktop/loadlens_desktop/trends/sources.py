"""Trends read from a site's folder. All of these wait for the disk, so call them in a worker."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Floats
from loadlens.base.clock import DAY_MS
from loadlens.base.span import Span
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.rows import Rows, join_rows
from loadlens.historian.tag_names import TagNames
from loadlens.monitor.events import Event
from loadlens.monitor.inspection import LEAD_IN_ROWS, expected_rows
from loadlens.monitor.model import Model
from loadlens.monitor.results import Results
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.plant.site import LoadSettings, Site
from loadlens.store.records import Outline
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.trends.content import Band, Curve, Shade, Trend
from loadlens_desktop.trends.series import Series
from loadlens_desktop.wording import tr

LONGEST_EXPECTED_MS = 62 * DAY_MS
"""Expected values are not stored but worked out again, which is too slow for more than this."""

LOAD_COLUMNS = ("command_mw", "output_mw", "deviation_mw", "tolerated_low_mw", "tolerated_high_mw")
_SENSOR_PARTS = ("measured", "predicted", "low", "high")


@dataclass(frozen=True)
class Table:
    """Stored results, from which series can be taken."""

    results: Results
    gap_ms: int

    @classmethod
    def read(cls, folder: SiteFolder, span: Span, columns: Sequence[str], task: Task = UNWATCHED) -> "Table":
        return cls(folder.results.between(*span, columns, task), folder.site.time.gap_ms)

    def values(self, column: str) -> Floats:
        return self.results.columns.get(column, np.full(len(self.results), np.nan))

    def series(self, values: Floats | str) -> Series:
        return Series(self.results.times_ms, self.values(values) if isinstance(values, str) else values, self.gap_ms)


def event_spans(folder: SiteFolder, span: Span, equipment: str | None = None) -> list[Shade]:
    """With `equipment`, the events of other equipment are left out."""
    events = folder.journal.outlines(*span)
    return [
        shading(event, folder.site) for event in events if event.kind == "load" or equipment in (None, event.equipment)
    ]


def shading(event: Event | Outline, site: Site) -> Shade:
    """From the start of the period that its first row sums up."""
    return Shade(event.start_ms - site.time.period_ms, event.end_ms, "major" if event.kind == "load" else "minor")


def load_trends(table: Table, load: LoadSettings) -> list[Trend]:
    """Output against command, and their difference, from a table of `LOAD_COLUMNS`."""
    command, low, high = map(table.values, ("command_mw", "tolerated_low_mw", "tolerated_high_mw"))
    curves = Curve(table.series("output_mw"), tr("Output")), Curve(table.series(command), tr("Command"), "command")
    tolerance = Band(table.series(low), table.series(high), tr("Tolerance"))
    deviation = (Curve(table.series("deviation_mw")),)
    deviation_band = Band(table.series(low - command), table.series(high - command))
    return [
        Trend(tr("Load"), "MW", curves, tolerance, least_range=6 * load.tolerance_mw, height=2),
        Trend(tr("Output minus command"), "MW", deviation, deviation_band, 4 * load.tolerance_mw, around_zero=True),
    ]


def sensor_columns(sensors: Sequence[SoftSensor], parts: Sequence[str] = _SENSOR_PARTS) -> list[str]:
    return [f"{sensor.target}:{part}" for sensor in sensors for part in parts]


def sensor_trend(table: Table, sensor: SoftSensor, names: TagNames) -> Trend:
    """Measured against predicted, from a table of `sensor_columns`."""
    measured, predicted, low, high = map(table.series, sensor_columns([sensor]))
    curves = Curve(measured, tr("Measured")), Curve(predicted, tr("Predicted"), "expected")
    title, unit = names.label(sensor.target), names.unit(sensor.target)
    return Trend(title, unit, curves, Band(low, high, tr("95% band")), least_range=12 * sensor.rmse, height=2)


def residual_trend(table: Table, sensor: SoftSensor, names: TagNames) -> Trend:
    measured, predicted, low, high = map(table.values, sensor_columns([sensor]))
    curves = (Curve(table.series(measured - predicted)),)
    band = Band(table.series(low - predicted), table.series(high - predicted))
    return Trend(tr("Measured minus predicted"), names.unit(sensor.target), curves, band, around_zero=True)


def tag_trends(
    folder: SiteFolder, span: Span, tags: Sequence[str], model: Model | None = None, task: Task = UNWATCHED
) -> list[Trend]:
    """A trend for each tag. With a model, each has its expected value too, unless the span is too long."""
    names, gap_ms = TagNames(folder.site, folder.history.info), folder.site.time.gap_ms
    rows = folder.history.rows(*span, tags, task)
    modelled = modelled_among(tags, model, span)
    expected = expected_between(folder, model, span, modelled, task) if model and modelled else join_rows([])
    trends = []
    for tag in task.each(tr("Drawing"), tags):
        curves = [Curve(Series(rows.times_ms, rows.values[:, rows.tags.index(tag)], gap_ms))]
        if np.isfinite(values := expected.column(tag)).any():
            curves.append(Curve(Series(expected.times_ms, values, gap_ms), tr("Expected"), "expected"))
        trends.append(Trend(names.label(tag), names.unit(tag), tuple(curves)))
    return trends


def modelled_among(tags: Sequence[str], model: Model | None, span: Span) -> list[str]:
    """Those whose expected values can be had over this span."""
    if model and model.expected and span.end_ms - span.start_ms <= LONGEST_EXPECTED_MS:
        return [tag for tag in tags if tag in model.expected.tags]
    return []


def expected_between(folder: SiteFolder, model: Model, span: Span, tags: Sequence[str], task: Task = UNWATCHED) -> Rows:
    """A day at a time, so that memory stays small and a cancel is heard."""
    days = []
    for day in task.each(tr("Working out expected values"), list(folder.history.windows(*span))):
        expected = expected_rows(model, rows_with_lead_in(folder, model, day)).between(*day)
        days.append(Rows(expected.times_ms, tuple(tags), expected.matrix(tags)))
    return join_rows(days)


def rows_with_lead_in(folder: SiteFolder, model: Model, span: Span) -> Rows:
    """What the model reads, from early enough for its trailing windows to fill."""
    tags = (*folder.site.named_tags, *model.tags)
    return folder.history.rows(span.start_ms - LEAD_IN_ROWS * folder.site.time.period_ms, span.end_ms, tags)
