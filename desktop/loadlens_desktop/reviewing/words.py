"""How events, losses and tracking quality are worded, on screen and in reports alike."""

import math
from dataclasses import dataclass

from loadlens.monitor.events import Event
from loadlens.plant.causes import find_cause
from loadlens.plant.site import Site
from loadlens.review.buckets import Step
from loadlens.review.findings import Finding, ReviewState
from loadlens.review.indices import SLOWEST_FOR_RATE_S, SLOWEST_FOR_RESPONSE_S
from loadlens.review.kinds import ReportKind
from loadlens.review.losses import Remainder, Share
from loadlens.review.period import PeriodSummary
from loadlens.review.quality import TrackingQuality
from loadlens.store.records import Review, Verdict
from loadlens_desktop.wording import NO_VALUE, counted, decided_causes, duration, number, percent, signed, tr


@dataclass(frozen=True)
class Figure:
    caption: str
    value: str
    remark: str = ""


def energy(mwh: float) -> str:
    return number(mwh, 1)


def hours(count: float) -> str:
    return tr("{} h").format(number(count, int(count < 10)))


def listed(names: tuple[str, ...] | list[str]) -> str:
    return " + ".join(names)


def relative_time(offset_ms: int) -> str:
    if not offset_ms:
        return tr("at the start")
    return (tr("{} after") if offset_ms > 0 else tr("{} before")).format(duration(abs(offset_ms)))


def report_title(kind: ReportKind) -> str:
    titles = {
        ReportKind.PERIOD: tr("Load performance report"),
        ReportKind.SHIFT: tr("Shift handover"),
        ReportKind.EVENT: tr("Event report"),
    }
    return titles[kind]


def state_name(state: ReviewState) -> str:
    return {
        ReviewState.UNREVIEWED: tr("Unreviewed"),
        ReviewState.CONFIRMED: tr("Confirmed"),
        ReviewState.CORRECTED: tr("Corrected"),
        ReviewState.LOGGED: tr("From span"),
        ReviewState.NORMAL: tr("Normal"),
        ReviewState.UNSURE: tr("Don't know"),
    }[state]


def kind_name(event: Event) -> str:
    if event.kind == "load":
        return tr("Load event")
    return tr("{} event").format(event.equipment) if event.equipment else tr("Equipment event")


def causes_text(finding: Finding) -> str:
    if finding.state == ReviewState.NORMAL:
        return tr("Marked as normal")
    if finding.causes:
        return listed(finding.causes)
    equipment = finding.event.equipment
    return tr("{}, cause unknown").format(equipment) if equipment else decided_causes(finding.event)


def checks(finding: Finding) -> list[str]:
    """What the catalogue says to look at first, for each cause that it knows."""
    return [cause.check for cause in map(find_cause, finding.causes) if cause]


def lessons(finding: Finding) -> tuple[str, str]:
    """What a past event has to teach: its causes, and what fixed it or else its note."""
    note, _, fix = finding.entered
    return causes_text(finding), fix or note or ("" if finding.is_settled else tr("not reviewed"))


def verdict_text(review: Review) -> str:
    named = {Verdict.NORMAL: tr("Normal"), Verdict.DONT_KNOW: tr("Don't know"), Verdict.NONE: tr("No verdict")}
    return named.get(review.verdict) or listed(review.causes)


def share_name(share: Share) -> str:
    named: dict[str, str] = {
        Remainder.UNKNOWN: tr("Unknown cause"),
        Remainder.NORMAL: tr("Marked as normal"),
        Remainder.OTHER_EQUIPMENT: tr("Other equipment"),
    }
    return named.get(share.name, share.name)


def over_time_title(step: Step) -> str:
    return {
        Step.HOUR: tr("Lost each hour (MWh)"),
        Step.DAY: tr("Lost each day (MWh)"),
        Step.WEEK: tr("Lost each week (MWh)"),
        Step.MONTH: tr("Lost each month (MWh)"),
    }[step]


def gaps_text(summary: PeriodSummary) -> str:
    if not summary.gaps:
        return tr("none")
    return counted(len(summary.gaps), tr("{} gap"), tr("{} gaps")) + f", {duration(summary.missing_ms)}"


def headline_figures(summary: PeriodSummary) -> list[Figure]:
    losses, quality, load_events = summary.losses, summary.quality, summary.events.load_events
    of_output = losses.total_mwh / quality.generated_mwh if quality and quality.generated_mwh > 0 else math.nan
    settled = sum(finding.is_settled for finding in load_events)
    return [
        Figure(
            tr("Energy lost"),
            tr("{} MWh").format(energy(losses.total_mwh)),
            tr("{}% of output").format(number(100 * of_output, 2)) if math.isfinite(of_output) else "",
        ),
        Figure(tr("Load events"), f"{len(load_events):,}", tr("{:,} reviewed").format(settled) if load_events else ""),
        Figure(
            tr("Time in band"),
            f"{number(math.floor(1000 * quality.in_band) / 10, 1)}%" if quality else NO_VALUE,
            tr("of {} on AGC").format(hours(quality.on_agc_h)) if quality else tr("never on AGC"),
        ),
        Figure(
            tr("Mean error"),
            tr("{} MW").format(number(quality.mean_error_mw, 1)) if quality else NO_VALUE,
            tr("bias {}").format(signed(quality.bias_mw, tr("MW"), 1)) if quality else "",
        ),
    ]


def indices_text(site: Site, quality: TrackingQuality | None) -> str:
    indices, period_s = quality and quality.indices, site.time.period_ms // 1000
    if period_s > SLOWEST_FOR_RATE_S:
        return tr("The grid's tracking indices need a row every {} s or faster. This site has one every {} s.").format(
            SLOWEST_FOR_RATE_S, period_s
        )
    if not (indices and indices.commands):
        return tr("No command was large enough, and stood long enough, to score the grid's tracking indices.")
    known = tr("Estimated tracking indices over {}, where 1 meets the standard: rate K1 {}, accuracy K2 {}").format(
        counted(indices.commands, tr("{} command"), tr("{} commands")),
        number(indices.rate, 2),
        number(indices.accuracy, 2),
    )
    if math.isnan(indices.response):
        return known + tr(". Response K3 and Kp need a row every {} s or faster.").format(SLOWEST_FOR_RESPONSE_S)
    return known + tr(", response K3 {}, overall Kp {}.").format(
        number(indices.response, 2), number(indices.overall, 2)
    )


def event_figures(finding: Finding) -> list[Figure]:
    event = finding.event
    figures = [Figure(tr("Duration"), duration(finding.duration_ms), tr("still open") if event.is_open else "")]
    if event.kind == "load":
        excess = tr("{} MWh in excess").format(energy(event.excess_mwh)) if round(event.excess_mwh, 1) else ""
        figures = [
            Figure(tr("Energy lost"), tr("{} MWh").format(energy(event.lost_mwh)), excess),
            Figure(tr("Peak deviation"), signed(event.peak_deviation_mw, tr("MW"), 0)),
            *figures,
        ]
    if not (finding.is_settled or math.isnan(finding.confidence)):
        figures.append(Figure(tr("Confidence"), percent(finding.confidence)))
    return figures
