"""An event's trends and record, made ready for the Events page and for reports. Call these in a worker."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from loadlens.base.span import Span
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.tag_names import TagNames
from loadlens.monitor.events import Event
from loadlens.review.detail import EventDetail, close_window
from loadlens.review.findings import Finding, ReviewState
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.charts.lines import LineChart
from loadlens_desktop.reviewing.words import energy, kind_name, listed, relative_time, verdict_text
from loadlens_desktop.theme import DISTINCT_PENS
from loadlens_desktop.trends.content import Curve, Shade, Trend
from loadlens_desktop.trends.series import Series
from loadlens_desktop.trends.sources import Table, load_trends, sensor_columns, sensor_trend, shading, tag_trends
from loadlens_desktop.wording import date_time, decided_causes, tr

_MOST_TAG_TRENDS = 5
_OVERLAID_TAGS = 2


@dataclass(frozen=True)
class EventTrends:
    load: list[Trend]
    causes: list[Trend]
    tags: list[Trend]
    spans: list[Shade]

    def fitting(self, room: int) -> list[Trend]:
        """Those that fit in so many plots' height. The deviation is dropped first, as the load plot shows it."""
        others = [*self.causes, *self.tags][: max(room - 2 * bool(self.load), 1)]
        return [*self.load[: 2 if len(others) + 3 <= room or not others else 1], *others]


def event_trends(folder: SiteFolder, detail: EventDetail, task: Task = UNWATCHED) -> EventTrends:
    site, event = folder.site, detail.finding.event
    table = Table(detail.results, site.time.gap_ms)
    scores = [
        Curve(table.series(100 * values), cause, pen=pen)
        for (cause, values), pen in zip(detail.cause_scores.items(), DISTINCT_PENS, strict=False)
    ]
    # A machine's own event is raised by its prediction, so that comes first.
    sensors = [each for each in (detail.model.soft_sensors if detail.model else ()) if each.name == event.equipment]
    predicted = Table.read(folder, detail.window, sensor_columns(sensors)) if sensors else table
    own = [replace(sensor_trend(predicted, each, TagNames(site, folder.history.info)), height=1) for each in sensors]
    tags = [tag for tag in detail.tags if tag not in [each.target for each in sensors]]
    return EventTrends(
        load=load_trends(table, site.load) if site.load else [],
        causes=[Trend(tr("Causes"), "%", tuple(scores), least_range=100, around_zero=True)] if scores else [],
        tags=[*own, *tag_trends(folder, detail.window, tags[: _MOST_TAG_TRENDS - len(own)], detail.model, task)],
        spans=[shading(event, site)],
    )


def overlay_trends(folder: SiteFolder, detail: EventDetail, task: Task = UNWATCHED) -> list[Trend]:
    """The event and its like, each moved in time so that they start together."""
    site, tags, own = folder.site, detail.tags[:_OVERLAID_TAGS], close_window(detail.finding)
    names, gap_ms = TagNames(site, folder.history.info), site.time.gap_ms
    deviations: list[Curve] = []
    by_tag: dict[str, list[Curve]] = {tag: [] for tag in tags}
    findings = [detail.finding, *(match.finding for match in detail.similar or ())]
    for place, finding in enumerate(task.each(tr("Reading similar events"), findings)):
        shift_ms = finding.event.start_ms - detail.finding.event.start_ms
        window = Span(own.start_ms + shift_ms, own.end_ms + shift_ms)
        table, rows = Table.read(folder, window, ["deviation_mw"]), folder.history.rows(*window, tags)
        deviations.append(
            _overlaid(Series(table.results.times_ms - shift_ms, table.values("deviation_mw"), gap_ms), place)
        )
        for tag, curves in by_tag.items():
            curves.append(_overlaid(Series(rows.times_ms - shift_ms, rows.column(tag), gap_ms), place))
    trends = [Trend(names.label(tag), names.unit(tag), tuple(curves)) for tag, curves in by_tag.items()]
    if np.isfinite(deviations[0].series.values).any():
        trends.insert(0, Trend(tr("Output minus command"), "MW", tuple(deviations), around_zero=True))
    return trends


def overlay_chart(detail: EventDetail, trends: Sequence[Trend], zone: str, plot_ems: float) -> LineChart:
    return LineChart(
        trends, close_window(detail.finding), zone, origin_ms=detail.finding.event.start_ms, plot_ems=plot_ems
    )


def entered_facts(finding: Finding) -> list[tuple[str, str]]:
    """What people have written, each with its caption."""
    captions = tr("Note"), tr("Work order"), tr("What fixed it")
    return [(caption, text) for caption, text in zip(captions, finding.entered, strict=True) if text]


def record_facts(detail: EventDetail, zone: str) -> list[tuple[str, str]]:
    """What was said of the event, by whom and when. No later verdict takes an earlier one off this list."""
    finding, record = detail.finding, detail.finding.record
    facts = _first_facts(record.first_told, zone)
    if record.acknowledged_ms:
        facts.append((tr("Acknowledged"), _signed(record.acknowledged_by, record.acknowledged_ms, zone)))
    facts += [(tr("Before re-analysis"), _verdict(earlier, with_cost=True)) for earlier in detail.earlier_verdicts]
    if detail.earlier_verdicts or record.first_told.diagnosis.decided != finding.event.diagnosis.decided:
        facts.append((tr("Latest analysis"), _verdict(finding.event, with_cost=True)))
    if (review := finding.review) and (finding.state == ReviewState.LOGGED or review.verdict):
        said = listed(finding.causes) if finding.state == ReviewState.LOGGED else verdict_text(review)
        caption = tr("Labelled span") if finding.state == ReviewState.LOGGED else tr("Reviewed")
        facts.append((caption, f"{_signed(review.who, review.when_ms, zone)}: {said}"))
    if detail.alongside:
        facts.append((tr("At the same time"), _alongside(finding, detail.alongside)))
    return facts


def _first_facts(first: Event, zone: str) -> list[tuple[str, str]]:
    """Data that came in bulk gives a first verdict that rests on rows after the event was raised."""
    raised = date_time(first.raised_ms, zone)
    if first.end_ms <= first.raised_ms:
        return [(tr("Raised"), f"{raised}: {_verdict(first)}")]
    rows_used = tr("{}, from the data up to {}").format(_verdict(first), date_time(first.end_ms, zone))
    return [(tr("Raised"), raised), (tr("First analysis"), rows_used)]


def _overlaid(series: Series, place: int) -> Curve:
    return Curve(series, str(place), "thin", DISTINCT_PENS[place]) if place else Curve(series, tr("This event"))


def _verdict(event: Event, *, with_cost: bool = False) -> str:
    parts = [listed(event.diagnosis.decided) or decided_causes(event)]
    if with_cost and event.kind == "load":
        parts.append(tr("{} MWh lost").format(energy(event.lost_mwh)))
    return ", ".join([*parts, tr("model {}").format(event.model_version) if event.model_version else tr("no model")])


def _signed(who: str, when_ms: int, zone: str) -> str:
    return tr("{} by {}").format(date_time(when_ms, zone), who)


def _alongside(finding: Finding, others: Sequence[Finding]) -> str:
    return "; ".join(
        tr("{}, raised {}").format(
            kind_name(other.event), relative_time(other.event.raised_ms - finding.event.start_ms)
        )
        for other in others
    )
