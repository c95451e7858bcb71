"""A report as tables of times, numbers and text, for spreadsheets."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise

from loadlens import __version__
from loadlens.base.clock import HOUR_MS, MINUTE_MS, local_time
from loadlens.plant.labels import CAUSE_SEPARATOR, NORMAL, UNKNOWN
from loadlens.review.findings import Finding, ReviewState
from loadlens.review.losses import Share
from loadlens.review.report import Report

Cell = str | float | datetime | None
"""A float that is NaN is a blank."""


@dataclass(frozen=True)
class Table:
    name: str
    headings: Sequence[str]
    """One that ends in `%` has shares from 0 to 1 under it."""
    rows: Sequence[Sequence[Cell]]
    totals: Sequence[Cell] = field(default=())


def report_tables(report: Report) -> list[Table]:
    losses = report.summary.losses
    tables = [
        _summary(report),
        events_table(report),
        _shares("By cause", "Cause", losses.by_cause, losses.total_mwh),
        _shares("By equipment", "Equipment", losses.by_equipment, losses.total_mwh),
        _over_time(report),
        _gaps(report),
    ]
    return tables + [table for table in (_evidence(report), _machines(report)) if table.rows]


def data_origin(report: Report) -> str:
    return "SIMULATED" if report.site.is_simulated else "plant data"


def model_versions(report: Report) -> str:
    return ", ".join(report.model_versions) or "none"


def events_table(report: Report) -> Table:
    events = report.summary.events
    headings = (
        *("Kind", "Equipment", "Start", "End", "Duration min", "Peak deviation MW", "Lost MWh"),
        *("Causes", "Confidence %", "Review", "Note", "Work order", "What fixed it", "Reviewed by"),
        *("Causes from the model", "Model", "Whole event lost MWh", "Whole event excess MWh"),
    )
    return Table(
        "Events", headings, [_event_row(each, events.lost_mwh[each.id], report.zone) for each in events.findings]
    )


def _event_row(finding: Finding, lost_mwh: float, zone: str) -> tuple[Cell, ...]:
    event, is_load = finding.event, finding.event.kind == "load"
    return (
        event.kind,
        event.equipment,
        local_time(event.start_ms, zone),
        local_time(event.end_ms, zone),
        finding.duration_ms / MINUTE_MS,
        *((event.peak_deviation_mw, lost_mwh) if is_load else (None, None)),
        CAUSE_SEPARATOR.join(finding.causes) or (NORMAL if finding.state == ReviewState.NORMAL else UNKNOWN),
        finding.confidence,
        finding.state.value,
        *finding.entered,
        finding.review.who if finding.review else "",
        CAUSE_SEPARATOR.join(event.diagnosis.decided) or UNKNOWN,
        event.model_version,
        *((event.lost_mwh, event.excess_mwh) if is_load else (None, None)),
    )


def _summary(report: Report) -> Table:
    summary, events = report.summary, report.summary.events
    rows: list[tuple[str, Cell]] = [
        ("Site", report.site.name),
        ("Data", data_origin(report)),
        ("Report", report.kind.value),
        ("From", local_time(summary.period.start_ms, report.zone)),
        ("To", local_time(summary.period.end_ms, report.zone)),
        ("Time zone", report.zone),
        ("Model", model_versions(report)),
        ("Data gaps", len(summary.gaps)),
        ("Without data h", summary.missing_ms / HOUR_MS),
        ("Load events", len(events.load_events)),
        ("Equipment events", len(events.equipment_events)),
        ("Lost MWh", summary.losses.total_mwh if report.site.load else None),
        ("Reviewed MWh", summary.losses.settled_mwh if report.site.load else None),
    ]
    if quality := summary.quality:
        rows += [
            ("Generated MWh", quality.generated_mwh),
            ("On AGC h", quality.on_agc_h),
            ("Off AGC h", quality.off_agc_h),
            ("Time in band %", quality.in_band),
            ("Mean error MW", quality.mean_error_mw),
            ("Mean of output minus command MW", quality.bias_mw),
        ]
    if quality and (indices := quality.indices).commands:
        rows += [
            ("Commands scored", indices.commands),
            ("Rate K1 (estimate)", indices.rate),
            ("Accuracy K2 (estimate)", indices.accuracy),
            ("Response K3 (estimate)", indices.response),
            ("Overall Kp (estimate)", indices.overall),
        ]
    rows += [("Made", local_time(report.made_ms, report.zone)), ("Made with", f"LoadLens {__version__}")]
    return Table("Summary", (), rows)


def _shares(name: str, subject: str, shares: Sequence[Share], total_mwh: float) -> Table:
    rows = [
        (str(each.name), each.lost_mwh, each.lost_mwh / (total_mwh or 1), each.settled_mwh, len(each.event_ids))
        for each in shares
    ]
    totals = ("Total", total_mwh, float(bool(total_mwh)), sum(each.settled_mwh for each in shares), None)
    return Table(name, (subject, "Lost MWh", "Share %", "Reviewed MWh", "Events"), rows, totals)


def _over_time(report: Report) -> Table:
    losses = report.summary.losses
    rows: list[tuple[Cell, ...]] = []
    for bucket, edges_ms in enumerate(pairwise(losses.buckets.edges_ms)):
        parts = [float(share.over_time_mwh[bucket]) for share in losses.by_cause]
        rows.append((*(local_time(edge_ms, report.zone) for edge_ms in edges_ms), float(sum(parts)), *parts))
    headings = ("From", "To", "Lost MWh", *(f"{share.name} MWh" for share in losses.by_cause))
    totals = ("Total", None, losses.total_mwh, *(share.lost_mwh for share in losses.by_cause))
    return Table("Over time", headings, rows, totals)


def _gaps(report: Report) -> Table:
    rows = [
        (local_time(start_ms, report.zone), local_time(end_ms, report.zone), (end_ms - start_ms) / MINUTE_MS)
        for start_ms, end_ms in report.summary.gaps
    ]
    return Table("Data gaps", ("From", "To", "Duration min"), rows)


def _evidence(report: Report) -> Table:
    names, rows = report.names, []
    for finding in (detail.finding for detail in report.details):
        diagnosis, start = finding.event.diagnosis, local_time(finding.event.start_ms, report.zone)
        cited = [(cause.name, cause.evidence) for cause in diagnosis.ranking if cause.name in diagnosis.decided]
        for cause, evidence in (*cited, ("", diagnosis.departures)):
            for each in evidence:
                since = None if each.since_ms is None else local_time(each.since_ms, report.zone)
                named = each.tag, names.label(each.tag), names.unit(each.tag)
                rows.append((start, cause, *named, each.actual, each.expected, since))
    return Table("Evidence", ("Event", "For cause", "Tag", "Signal", "Unit", "Actual", "Expected", "Departed"), rows)


def _machines(report: Report) -> Table:
    rows = [
        (run.name, run.target, report.names.unit(run.target), run.compared_h, run.measured, run.predicted, run.events)
        for run in report.machines
    ]
    return Table("Mills", ("Name", "Tag", "Unit", "Compared h", "Mean measured", "Mean predicted", "Events"), rows)
