"""What a report holds, whichever kind of file it becomes."""

from collections.abc import Iterator
from dataclasses import dataclass

from loadlens.base.clock import now_ms
from loadlens.base.errors import InputError
from loadlens.base.span import Span
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.tag_names import TagNames
from loadlens.plant.site import Site
from loadlens.review.detail import EventDetail, read_detail, readable_model
from loadlens.review.kinds import ReportKind
from loadlens.review.machines import MachineRun, machine_columns, machine_runs
from loadlens.review.period import PeriodEvents, PeriodSummary, events_within, read_findings, summarise
from loadlens.store.site_folder import SiteFolder

EVENTS_IN_DETAIL = 3


@dataclass(frozen=True)
class Report:
    kind: ReportKind
    site: Site
    names: TagNames
    model_versions: tuple[str, ...]
    """Those that judged the period. Empty where there was no model."""
    summary: PeriodSummary
    machines: tuple[MachineRun, ...]
    details: tuple[EventDetail, ...]
    """The one event, or the weightiest few."""
    made_ms: int

    @property
    def zone(self) -> str:
        return self.site.time.zone


def period_report(folder: SiteFolder, period: Span, kind: ReportKind, task: Task = UNWATCHED) -> Report:
    if period.end_ms <= period.start_ms:
        raise InputError("The report's period ends before it starts. Give a later end.")
    events = events_within(folder, period)
    detailed = events.weightiest()[:EVENTS_IN_DETAIL] if kind == ReportKind.PERIOD else []
    details = [read_detail(folder, finding, with_similar=False) for finding in detailed]
    report = _report(folder, kind, events, details, task)
    if not (len(report.summary.results) or events.findings):
        raise InputError("There is no data in the report's period. Choose a period that the exports cover.")
    return report


def event_report(folder: SiteFolder, event_id: str, task: Task = UNWATCHED) -> Report:
    record = folder.journal.event(event_id)
    near = read_findings(folder, Span(record.event.start_ms, record.event.end_ms + 1)) if record else []
    finding = next((each for each in near if each.id == event_id), None)
    if finding is None:
        raise InputError("That event no longer stands after late data or a re-analysis. Choose another.")
    events = PeriodEvents(finding.span, [finding], {finding.id: finding.lost_mwh})
    detail = read_detail(folder, finding, task.part(0, 0.8), with_similar=True)
    return _report(folder, ReportKind.EVENT, events, [detail], task.part(0.8, 1))


def _report(
    folder: SiteFolder, kind: ReportKind, events: PeriodEvents, details: list[EventDetail], task: Task
) -> Report:
    site, model = folder.site, readable_model(folder, folder.judge)
    sensors = model.soft_sensors if model and kind != ReportKind.EVENT else ()
    summary = summarise(folder, events, ["deviation_mw", *machine_columns(sensors)], task)
    return Report(
        kind=kind,
        site=site,
        names=TagNames(site, folder.history.info),
        model_versions=tuple(dict.fromkeys(filter(None, _model_versions(folder, summary)))),
        summary=summary,
        machines=machine_runs(site, sensors, summary.results, events.findings),
        details=tuple(details),
        made_ms=now_ms(),
    )


def _model_versions(folder: SiteFolder, summary: PeriodSummary) -> Iterator[str]:
    yield from (finding.event.model_version for finding in summary.events.findings)
    # A model that found no event judged the period too.
    later_ms = summary.results.times_ms
    while len(later_ms) and (term := folder.judges.term_at(int(later_ms[0]))):
        # A passing site files its model as v1, whatever the model is called.
        model = readable_model(folder, term.judge)
        yield model.version if model else term.judge.model_version
        later_ms = later_ms[later_ms >= term.span.end_ms]
