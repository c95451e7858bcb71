"""The pages that tell of one event."""

from loadlens.historian.tag_names import TagNames
from loadlens.monitor.events import Evidence
from loadlens.review.detail import EventDetail
from loadlens.review.report import Report
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.charts.canvas import SMALL, Style
from loadlens_desktop.charts.lines import LineChart
from loadlens_desktop.charts.sequence import SequenceChart
from loadlens_desktop.reports.document import Column, Document
from loadlens_desktop.reports.period_pages import LEAD
from loadlens_desktop.reports.summaries import event_summary
from loadlens_desktop.reviewing import words
from loadlens_desktop.reviewing.event_story import (
    entered_facts,
    event_trends,
    overlay_chart,
    overlay_trends,
    record_facts,
)
from loadlens_desktop.widgets.causes import evidence_time, sensor_faults_text
from loadlens_desktop.widgets.evidence import evidence_figures
from loadlens_desktop.wording import date_time, percent, tr

_EVENT_TITLE = Style(1.4, bold=True)
_DEPARTURES_LISTED = 5
_TRENDS_ON_A_PAGE = 6


def add_event_report(document: Document, folder: SiteFolder, report: Report) -> None:
    (detail,) = report.details
    _add_event(document, folder, report, detail)
    if detail.sequence:
        document.heading(tr("The order in which signals departed"))
        document.chart(SequenceChart(detail, report.names, report.zone))
    _add_similar(document, folder, report, detail)
    document.heading(tr("Record"))
    document.facts(record_facts(detail, report.zone))


def add_weighty_event(document: Document, folder: SiteFolder, report: Report, detail: EventDetail, rank: int) -> None:
    if detail.tags or document.room < document.area.height() / 2:
        document.new_page()
    else:
        document.space(20)
    titles = tr("Costliest event: {}"), tr("Second costliest: {}"), tr("Third costliest: {}")
    if not report.summary.events.lost_mwh[detail.finding.id]:
        titles = tr("Longest event: {}"), tr("Second longest: {}"), tr("Third longest: {}")
    document.paragraph(titles[rank].format(words.causes_text(detail.finding)), _EVENT_TITLE)
    _add_event(document, folder, report, detail)


def _add_event(document: Document, folder: SiteFolder, report: Report, detail: EventDetail) -> None:
    finding, trends = detail.finding, event_trends(folder, detail)
    document.figures(words.event_figures(finding))
    document.paragraph(event_summary(finding, report.zone), LEAD)
    checks = [(tr("What to check"), " ".join(checks))] if (checks := words.checks(finding)) else []
    document.facts([*entered_facts(finding), *checks], indent_share=0.14)
    if shown := trends.fitting(_TRENDS_ON_A_PAGE):
        document.space(6)
        document.chart(LineChart(shown, detail.window, report.zone, trends.spans, plot_ems=3.6 if trends.tags else 7))
    _add_evidence(document, report, detail)


def _add_evidence(document: Document, report: Report, detail: EventDetail) -> None:
    diagnosis, names = detail.finding.event.diagnosis, report.names
    causes = [cause for cause in diagnosis.ranking if cause.name in detail.finding.causes and cause.evidence]
    groups = [(f"{cause.name} ({percent(cause.score)})", cause.evidence) for cause in causes]
    rows = [
        ["" if position else caption, names.label(each.tag), *_with_units(each, names)]
        for caption, evidence in groups or [(tr("Furthest from expected"), diagnosis.departures[:_DEPARTURES_LISTED])]
        for position, each in enumerate(evidence)
    ]
    if not rows:
        return
    document.heading(tr("Evidence"))
    if diagnosis.at_ms:
        document.paragraph(evidence_time(diagnosis, report.zone, detail.finding.event.start_ms), SMALL)
    figures = (Column(heading, 1, is_figure=True) for heading in (tr("Actual"), tr("Expected")))
    document.table([Column(tr("For"), 2.6), Column(tr("Signal"), 2.8), *figures], rows)
    if detail.finding.is_from_starter:
        document.paragraph(tr("From the starter model, not yet confirmed at this site."), SMALL)
    if diagnosis.sensor_faults:
        document.paragraph(tr("Left out: {}.").format(sensor_faults_text(diagnosis.sensor_faults, names)), SMALL)


def _with_units(evidence: Evidence, names: TagNames) -> tuple[str, str]:
    actual, expected = evidence_figures(evidence, names)
    return actual, f"{expected} {names.unit(evidence.tag)}".rstrip()


def _add_similar(document: Document, folder: SiteFolder, report: Report, detail: EventDetail) -> None:
    if not detail.similar:
        return
    columns = [
        Column("", 0.1),
        Column(tr("Start"), 1.15),
        Column(tr("Likeness"), 0.6, is_figure=True),
        Column(tr("Causes"), 2.2),
        Column(tr("What fixed it, or note"), 2.4),
    ]
    rows = [
        [
            str(place),
            date_time(each.finding.event.start_ms, report.zone),
            percent(each.likeness),
            *words.lessons(each.finding),
        ]
        for place, each in enumerate(detail.similar, 1)
    ]
    document.heading(tr("Similar events"))
    document.table(columns, rows)
    if trends := overlay_trends(folder, detail):
        document.chart(overlay_chart(detail, trends, report.zone, plot_ems=5))
