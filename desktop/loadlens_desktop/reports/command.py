"""`loadlens report`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from loadlens.cli.console import OptionalModelPath, OptionalSitePath, running, tell
from loadlens.review.kinds import ReportKind


def report(
    out: Annotated[Path, typer.Option("--out", help="The report: a .pdf, .xlsx or .csv file.")],
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Historian exports. Without any, a site folder's own history."),
    ] = None,
    model: OptionalModelPath = None,
    site: OptionalSitePath = None,
    kind: Annotated[
        ReportKind, typer.Option(case_sensitive=False, help="The period, its last 12 hours, or its costliest event.")
    ] = ReportKind.PERIOD,
    start: Annotated[str | None, typer.Option("--from", metavar="TIME", help="In the site's zone.")] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="TIME", help="Exclusive.")] = None,
) -> None:
    """Write a report on a period, a shift or one event."""
    with running() as task:
        from loadlens.base.files import check_is_no_input
        from loadlens.historian.reader import export_files
        from loadlens.pipeline.source import resolve_source
        from loadlens.review.request import asked_report, site_to_report
        from loadlens_desktop.reports.writing import report_suffix, write_report

        if report_suffix(out) == ".pdf":
            _start_qt_without_display()
        check_is_no_input(out, export_files(files) if files else [])
        source = resolve_source(model, site)
        with site_to_report(source, files or [], task.part(0, 0.7)) as (folder, told):
            made = asked_report(folder, kind, start, end, task.part(0.7, 0.8))
            write_report(folder, made, out, task.part(0.8, 1))
    summary = made.summary
    lost = f", lost {summary.losses.total_mwh:,.1f} MWh" if made.site.load else ""
    told.append(f"Wrote {out}: events {len(summary.events.findings):,}{lost}.")
    tell("\n".join(told))


def _start_qt_without_display() -> None:
    # Windows' own platform needs no display either, and the offscreen one finds no fonts there.
    os.environ["QT_QPA_PLATFORM"] = "windows" if sys.platform == "win32" else "offscreen"
    from loadlens_desktop.application import qt_application

    qt_application()
