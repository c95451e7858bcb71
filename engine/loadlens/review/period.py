"""A period of a site, read and summed up. The window and every report take their figures from here."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from loadlens.base.clock import DAY_MS
from loadlens.base.span import ALL_TIME, Span, covering
from loadlens.base.task import UNWATCHED, Task
from loadlens.monitor.results import Results
from loadlens.review.buckets import buckets_of
from loadlens.review.findings import Finding, findings_of
from loadlens.review.losses import SHORTFALL_COLUMNS, Losses, add_up_losses, lost_in_buckets
from loadlens.review.quality import LOAD_COLUMNS, TrackingQuality, data_gaps, tracking_quality
from loadlens.store.site_folder import SiteFolder

_READ_AT_ONCE_MS = 7 * DAY_MS


@dataclass(frozen=True)
class PeriodEvents:
    period: Span
    findings: Sequence[Finding]
    """Those that overlap the period, earliest first."""
    lost_mwh: Mapping[str, float]
    """For each one's id, what it lost within the period."""

    @cached_property
    def load_events(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.event.kind == "load"]

    @property
    def equipment_events(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.event.kind != "load"]

    @property
    def going_on(self) -> list[Finding]:
        """At the end of the period, load events first."""
        load_first = (*self.load_events, *self.equipment_events)
        return [each for each in load_first if each.event.is_open or each.event.end_ms >= self.period.end_ms]

    def cost_load(self, finding: Finding) -> bool:
        """A load event ran at the same time. Those follow one another, so only the last to start before its end can."""
        before = bisect_right(self.load_events, finding.event.end_ms, key=lambda each: each.event.start_ms)
        return before > 0 and self.load_events[before - 1].overlaps(finding)

    def costliest(self) -> list[Finding]:
        """The load events, costliest first."""
        return sorted(self.load_events, key=lambda finding: -self.lost_mwh[finding.id])

    def weightiest(self) -> list[Finding]:
        """Those that lost energy, costliest first. If none did, all of them, longest first."""
        costly = [finding for finding in self.costliest() if self.lost_mwh[finding.id] > 0]
        return costly or sorted(self.findings, key=lambda finding: -finding.duration_ms)


@dataclass(frozen=True)
class PeriodSummary:
    events: PeriodEvents
    losses: Losses
    quality: TrackingQuality | None
    gaps: tuple[Span, ...]
    results: Results

    @property
    def period(self) -> Span:
        return self.events.period

    @property
    def missing_ms(self) -> int:
        return sum(gap.end_ms - gap.start_ms for gap in self.gaps)


def read_findings(folder: SiteFolder, span: Span = ALL_TIME) -> list[Finding]:
    """Those that overlap the span, earliest first."""
    if not (records := folder.journal.events(*span)):
        return []
    reviews = folder.journal.reviews(records[0].event.start_ms, max(each.event.end_ms for each in records) + 1)
    return findings_of(records, reviews)


def every_finding(folder: SiteFolder, task: Task = UNWATCHED) -> Iterator[Finding]:
    """Read a week at a time, so that years of events are never in memory together."""
    start_ms, end_ms = folder.journal.extent() or (0, 0)
    for from_ms in task.each("Reading events", range(start_ms, end_ms, _READ_AT_ONCE_MS)):
        findings = read_findings(folder, Span(from_ms, from_ms + _READ_AT_ONCE_MS))
        yield from (finding for finding in findings if finding.event.start_ms >= from_ms)


def whole_period(folder: SiteFolder) -> Span | None:
    """The history and the events, which outlast a history that is kept for a limited time."""
    return covering(folder.history.span(), folder.journal.extent())


def events_within(folder: SiteFolder, period: Span) -> PeriodEvents:
    """Quick, since it reads the rows only of events that cross an end of the period."""
    findings = read_findings(folder, period)
    lost_mwh = {finding.id: finding.lost_mwh for finding in findings}
    for finding in findings:
        if finding.lost_mwh and not period.start_ms <= finding.event.start_ms <= finding.event.end_ms < period.end_ms:
            results = folder.results.between(*finding.span, SHORTFALL_COLUMNS)
            lost_mwh[finding.id] = float(lost_in_buckets([finding], results, period).sum())
    return PeriodEvents(period, findings, lost_mwh)


def summarise(
    folder: SiteFolder, events: PeriodEvents, more_columns: Sequence[str] = (), task: Task = UNWATCHED
) -> PeriodSummary:
    site, period = folder.site, events.period
    columns = (*LOAD_COLUMNS, *more_columns)
    with_events = covering(period, *(each.span for each in events.load_events)) or period
    around = folder.results.between(*with_events, columns, task)
    results = around.between(*period)
    losses = add_up_losses(events.findings, around, buckets_of(period, site.time.zone))
    return PeriodSummary(events, losses, tracking_quality(site, results), data_gaps(site, results, period), results)
