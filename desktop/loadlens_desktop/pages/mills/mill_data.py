"""What the Mills page shows, read in a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from loadlens.base.clock import HOUR_MS
from loadlens.base.span import Span
from loadlens.base.task import Task
from loadlens.monitor.events import Evidence
from loadlens.monitor.inspection import evidence_at
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.readings import SensorReading, row_at, sensor_reading, standing_events, troubled_equipment
from loadlens_desktop.site_state import SiteState
from loadlens_desktop.trends.content import Curve, Trend
from loadlens_desktop.trends.series import Series
from loadlens_desktop.trends.sources import (
    Table,
    residual_trend,
    rows_with_lead_in,
    sensor_columns,
    sensor_trend,
    tag_trends,
)
from loadlens_desktop.wording import tr

_MEANS_ACROSS = 120
_FEWEST_ROWS_IN_A_MEAN = 6


@dataclass(frozen=True)
class MillsMoment:
    at_ms: int
    readings: dict[str, SensorReading]
    troubled: set[str]
    evidence: dict[str, Evidence]
    """By tag, for every tag that has an expected value."""


def read_moment(folder: SiteFolder, state: SiteState, at_ms: int, _task: Task) -> MillsMoment:
    model, row = state.model, row_at(folder, at_ms)
    assert model
    readings = {sensor.name: sensor_reading(row, sensor) for sensor in model.soft_sensors}
    if not len(row):
        return MillsMoment(at_ms, readings, set(), {})
    at_ms = int(row.times_ms[0])
    troubled = troubled_equipment(standing_events(folder.journal.events(at_ms - HOUR_MS, at_ms + 1), at_ms))
    return MillsMoment(
        at_ms, readings, troubled, evidence_at(model, rows_with_lead_in(folder, model, Span(at_ms, at_ms + 1)))
    )


def own_tags(sensor: SoftSensor, state: SiteState) -> list[str]:
    """What its soft sensor predicts from, and whatever else has a role on the same mill."""
    role = state.names.role(sensor.target)
    roles = {tag: state.names.role(tag) for tag in state.site.roles.values()}
    on_same_mill = [tag for tag, other in roles.items() if role and role.mill and other and other.mill == role.mill]
    return [tag for tag in dict.fromkeys([*sensor.inputs, *on_same_mill]) if tag != sensor.target]


def mill_trends(
    state: SiteState, sensor: SoftSensor, tag: str, folder: SiteFolder, span: Span, task: Task
) -> list[Trend]:
    """`tag` is one more of the mill's signals to plot, if it is not empty."""
    sisters = _sisters_of(sensor, state)
    columns = [*sensor_columns([sensor]), *sensor_columns(sisters, ("measured", "predicted"))]
    table = Table.read(folder, span, columns, task)
    trends = [sensor_trend(table, sensor, state.names), residual_trend(table, sensor, state.names)]
    if len(sisters) > 1:
        trends.append(_sisters_trend(table, sensor, sisters, span, state))
    chosen = tag_trends(folder, span, [tag], state.model, task) if tag else []
    return trends + [replace(trend, height=2) for trend in chosen]


def _sisters_of(sensor: SoftSensor, state: SiteState) -> list[SoftSensor]:
    """Those that predict the same thing: by role, or failing that by unit. The sensor itself is among them."""

    def sort_of(each: SoftSensor) -> str:
        role = state.names.role(each.target)
        return role.template if role else state.names.unit(each.target) or each.name

    return [each for each in (state.model.soft_sensors if state.model else ()) if sort_of(each) == sort_of(sensor)]


def _sisters_trend(
    table: Table, chosen: SoftSensor, sisters: Sequence[SoftSensor], span: Span, state: SiteState
) -> Trend:
    width_ms = max((span.end_ms - span.start_ms) // _MEANS_ACROSS, _FEWEST_ROWS_IN_A_MEAN * state.site.time.period_ms)
    curves = tuple(
        Curve(_mean_residuals(table, each, width_ms), each.name, "measured" if each is chosen else "thin", position)
        for position, each in enumerate(sisters)
    )
    return Trend(
        tr("Beside its sisters, averaged"), state.names.unit(chosen.target), curves, None, 4 * chosen.rmse, True, 2
    )


def _mean_residuals(table: Table, sensor: SoftSensor, width_ms: int) -> Series:
    """Wear is a slow drift that single rows hide in their noise."""
    measured, predicted = map(table.values, sensor_columns([sensor], ("measured", "predicted")))
    known = np.isfinite(residuals := measured - predicted)
    times_ms = table.results.times_ms[known]
    starts = np.flatnonzero(np.diff(times_ms // width_ms, prepend=-1))
    counts = np.diff(starts, append=len(times_ms))
    means = np.add.reduceat(residuals[known].astype(float), starts) / counts
    # A few rows around a start or stop would set the scale for months.
    kept = counts >= counts.max(initial=0) / 3
    return Series(times_ms[starts + counts // 2][kept], means[kept], 3 * width_ms)
