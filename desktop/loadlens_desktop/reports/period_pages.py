"""The pages of a period report and of a shift handover."""

import math
from collections.abc import Sequence
from dataclasses import replace

from loadlens.review.findings import Finding
from loadlens.review.report import Report
from loadlens_desktop.charts.canvas import SMALL, Style
from loadlens_desktop.charts.lines import LineChart
from loadlens_desktop.charts.over_time import OverTimeChart
from loadlens_desktop.charts.pareto import ParetoChart
from loadlens_desktop.readings import troubled_equipment
from loadlens_desktop.reports.document import Column, Document
from loadlens_desktop.reports.summaries import period_summary
from loadlens_desktop.reviewing import words
from loadlens_desktop.reviewing.event_story import entered_facts
from loadlens_desktop.trends.sources import Table, load_trends, shading
from loadlens_desktop.wording import NO_VALUE, date_time, duration, percent, quantity, signed, span_text, tr

LEAD = Style(1.1)
MOST_EVENTS_LISTED = 500
_MOST_GAPS_LISTED = 12
_FIRST_PAGE_CAUSES = 9
_FIRST_PAGE_EVENTS = 5


def add_period_report(document: Document, report: Report) -> None:
    summary, losses = report.summary, report.summary.losses
    _add_opening(document, report)
    if losses.total_mwh:
        document.heading(tr("Losses by cause"))
        document.chart(ParetoChart(losses.by_cause, _FIRST_PAGE_CAUSES))
        document.heading(tr("Costliest events"))
        _add_events(document, report, summary.events.costliest()[:_FIRST_PAGE_EVENTS], brief=True)
        document.heading(words.over_time_title(losses.buckets.step))
        document.chart(OverTimeChart(losses.by_cause, losses.buckets, summary.gaps, report.zone), may_grow=1.3)
    if any(finding.causes for finding in summary.events.load_events) and losses.total_mwh:
        document.heading(tr("Losses by equipment"))
        document.chart(ParetoChart(losses.by_equipment, 12))
    _add_tracking(document, report)
    _add_machines(document, report, with_state=False)
    _add_gaps(document, report)


def add_shift_report(document: Document, report: Report) -> None:
    events = report.summary.events
    _add_opening(document, report)
    _add_going_on(document, report)
    _add_tracking(document, report)
    for heading, findings in (
        (tr("Load events"), events.load_events),
        (tr("Equipment events"), events.equipment_events),
    ):
        if findings:
            document.heading(heading)
            _add_events(document, report, findings, with_total=True)
    _add_machines(document, report, with_state=True)
    _add_gaps(document, report)


def add_event_list(document: Document, report: Report) -> None:
    """Load events, and the equipment events that people have written about or that no load event tells of."""
    events = report.summary.events
    costliest = events.costliest()
    if len(costliest) > _FIRST_PAGE_EVENTS or any(map(entered_facts, costliest)):
        document.new_page()
        document.heading(tr("Load events, costliest first"))
        _add_events(document, report, costliest, with_total=True)
    if others := [each for each in events.equipment_events if entered_facts(each) or not events.cost_load(each)]:
        document.heading(tr("Equipment events, longest first"))
        if costliest:
            document.paragraph(tr("Those during which no load event ran, and any with a note."), SMALL)
        _add_events(document, report, sorted(others, key=lambda finding: -finding.duration_ms))


def _add_opening(document: Document, report: Report) -> None:
    if report.site.load:
        document.figures(words.headline_figures(report.summary))
    document.paragraph(period_summary(report), LEAD)


def _add_going_on(document: Document, report: Report) -> None:
    going_on, facts = report.summary.events.going_on, []
    for each in going_on:
        since = tr("{}, since {}").format(words.causes_text(each), date_time(each.event.start_ms, report.zone))
        facts.append((words.kind_name(each.event), since))
    if checks := dict.fromkeys(check for each in going_on for check in words.checks(each)):
        facts.append((tr("What to check"), "\n".join(checks)))
    document.heading(tr("Going on at the end of the shift"))
    if facts:
        document.facts(facts)
    else:
        document.paragraph(tr("No event was open."))


def _add_events(
    document: Document, report: Report, findings: Sequence[Finding], *, brief: bool = False, with_total: bool = False
) -> None:
    lost_mwh, listed = report.summary.events.lost_mwh, findings[:MOST_EVENTS_LISTED]
    columns = [
        Column(tr("Start"), 104),
        Column(tr("Duration"), 70, is_figure=True),
        Column(tr("Peak MW"), 54, is_figure=True),
        Column(tr("Lost MWh"), 58, is_figure=True),
        Column(tr("Causes"), 220),
        Column(tr("Review, confidence"), 110),
    ]
    rows = [_event_row(finding, lost_mwh[finding.id], report.zone, brief=brief) for finding in listed]
    if rest := findings[len(listed) :]:
        rest_mwh = words.energy(sum(lost_mwh[finding.id] for finding in rest))
        rows.append([tr("{:,} more").format(len(rest)), "", "", rest_mwh, tr("The spreadsheet report lists them."), ""])
    if not any(finding.event.kind == "load" for finding in findings):
        document.table(
            [*columns[:2], replace(columns[4], width=360), columns[5]], [[*row[:2], *row[4:]] for row in rows]
        )
        return
    total = [tr("Total"), "", "", words.energy(report.summary.losses.total_mwh), "", ""]
    document.table(columns, rows, total if with_total else ())


def _event_row(finding: Finding, lost_mwh: float, zone: str, *, brief: bool) -> list[str]:
    event, state = finding.event, words.state_name(finding.state)
    written = [] if brief else [f"{caption}: {text}" for caption, text in entered_facts(finding)]
    is_scored = not (finding.is_settled or math.isnan(finding.confidence))
    return [
        date_time(event.start_ms, zone),
        duration(finding.duration_ms),
        *((signed(event.peak_deviation_mw, "", 0), words.energy(lost_mwh)) if event.kind == "load" else [NO_VALUE] * 2),
        "\n".join([words.causes_text(finding), *written]),
        f"{state}, {percent(finding.confidence)}" if is_scored else state,
    ]


def _add_tracking(document: Document, report: Report) -> None:
    summary, site = report.summary, report.site
    if not site.load:
        return
    trends = load_trends(Table(summary.results, site.time.gap_ms), site.load)
    spans = [shading(finding.event, site) for finding in summary.events.load_events]
    document.heading(tr("Following the command"))
    document.chart(LineChart(trends, summary.period, report.zone, spans, plot_ems=5))
    told = [tr("Load events are shaded."), words.indices_text(site, summary.quality)]
    if summary.quality and summary.quality.off_agc_h:
        told.insert(1, tr("The {} off AGC are not judged.").format(words.hours(summary.quality.off_agc_h)))
    document.paragraph(" ".join(told), SMALL)


def _add_machines(document: Document, report: Report, *, with_state: bool) -> None:
    if not report.machines:
        return
    figures = tr("Compared for"), tr("Measured"), tr("Predicted"), tr("Events")
    columns = [Column(tr("Signal"), 1.8), *(Column(heading, 1, is_figure=True) for heading in figures)]
    columns += [Column(tr("State at the end"), 1.4, is_figure=True)] if with_state else []
    troubled = troubled_equipment([each.record for each in report.summary.events.going_on])
    rows = [
        [
            report.names.label(run.target) if report.names.role(run.target) else f"{run.name}: {run.target}",
            words.hours(run.compared_h),
            *(quantity(mean, report.names.unit(run.target)) for mean in (run.measured, run.predicted)),
            f"{run.events:,}",
            tr("in an event") if run.name in troubled else tr(run.last_state),
        ][: len(columns)]
        for run in report.machines
    ]
    document.heading(tr("Mills"))
    document.table(columns, rows)
    document.paragraph(tr("Means over the running time that has both a measured and a predicted value."), SMALL)


def _add_gaps(document: Document, report: Report) -> None:
    gaps = report.summary.gaps
    longest = sorted(sorted(gaps, key=lambda gap: gap.start_ms - gap.end_ms)[:_MOST_GAPS_LISTED])
    if gaps:
        is_all = len(longest) == len(gaps)
        document.heading(
            tr("Data gaps") if is_all else tr("The longest {} of {:,} data gaps").format(len(longest), len(gaps))
        )
        told = (f"{span_text(gap, report.zone)} ({duration(gap.end_ms - gap.start_ms)})" for gap in longest)
        document.paragraph("; ".join(told) + ".")
