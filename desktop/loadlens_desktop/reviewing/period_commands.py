"""Asking for a period, then reporting on it, copying it or analysing it again."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from loadlens.base.span import Span
from loadlens.base.task import Task
from loadlens.review.findings import Finding
from loadlens.review.kinds import ReportKind
from loadlens.review.report import Report, event_report, period_report
from loadlens.review.request import SHIFT_MS
from loadlens.store.site_folder import SiteFolder
from loadlens.store.snapshot import export_snapshot
from loadlens_desktop.dialogs.files import ask_save_path, file_stem
from loadlens_desktop.dialogs.period import PeriodDialog
from loadlens_desktop.notices import Notice
from loadlens_desktop.reports.writing import SUFFIXES, write_report
from loadlens_desktop.reviewing.words import report_title
from loadlens_desktop.widgets.period_picker import PeriodChoice
from loadlens_desktop.wording import date_time, dates_text, tr
from loadlens_desktop.workspace import Workspace


def ask_for_period_report(workspace: Workspace, parent: QWidget, choice: PeriodChoice) -> None:
    explanation = tr("What the period's load events cost, why, and how well the unit followed its command.")
    _ask_for_report(workspace, parent, ReportKind.PERIOD, explanation, choice)


def ask_for_shift_report(workspace: Workspace, parent: QWidget) -> None:
    explanation = tr("What happened in the shift, what is still going on, and the state of each mill.")
    _ask_for_report(workspace, parent, ReportKind.SHIFT, explanation, PeriodChoice(SHIFT_MS))


def ask_for_event_report(workspace: Workspace, parent: QWidget, finding: Finding) -> None:
    when = date_time(finding.event.start_ms, workspace.zone).replace(":", "")
    _save_report(workspace, parent, ReportKind.EVENT, when, lambda folder, task: event_report(folder, finding.id, task))


def ask_for_snapshot(workspace: Workspace, parent: QWidget, choice: PeriodChoice) -> None:
    def export(period: Span) -> None:
        name, folder = (
            file_stem(workspace.site.name, tr("snapshot"), dates_text(period, workspace.zone)),
            workspace.folder,
        )
        if path := ask_save_path(
            parent, workspace.preferences, "snapshots", tr("Name the snapshot's folder"), "", name
        ):
            done = tr("The snapshot is in {}. Open it on any PC with File > Open site.").format(path)
            work = partial(export_snapshot, folder, path, *period)
            workspace.run(tr("Exporting a snapshot"), work, lambda _: workspace.notify(done))

    explanation = tr(
        "A copy of the site for these days, with its events, labels and models. Monitoring goes on meanwhile."
    )
    PeriodDialog(workspace, parent, tr("Export snapshot"), explanation, tr("Export…"), export).ask(choice)


def ask_to_reanalyse(workspace: Workspace, parent: QWidget, choice: PeriodChoice) -> None:
    from loadlens_desktop.models.actions import start_reanalysis

    explanation = tr(
        "These days are judged again with the present model and settings. "
        "Labels and notes stay, and each event keeps its earlier verdict on record."
    )
    then = partial(start_reanalysis, workspace)
    PeriodDialog(workspace, parent, tr("Analyse again"), explanation, tr("Analyse"), then).ask(choice)


def _ask_for_report(
    workspace: Workspace, parent: QWidget, kind: ReportKind, explanation: str, choice: PeriodChoice
) -> None:
    def save(period: Span) -> None:
        when = dates_text(period, workspace.zone)
        _save_report(workspace, parent, kind, when, lambda folder, task: period_report(folder, period, kind, task))

    PeriodDialog(workspace, parent, report_title(kind), explanation, tr("Save…"), save).ask(choice)


def _save_report(
    workspace: Workspace, parent: QWidget, kind: ReportKind, when: str, make: Callable[[SiteFolder, Task], Report]
) -> None:
    name, folder = file_stem(workspace.site.name, report_title(kind).lower(), when), workspace.folder
    kinds = tr("PDF (*.pdf);;Excel workbook (*.xlsx);;CSV (*.csv)")
    chosen = ask_save_path(parent, workspace.preferences, "reports", report_title(kind), kinds, f"{name}.pdf")
    if chosen is None:
        return
    path = chosen if chosen.suffix.lower() in SUFFIXES else chosen.with_name(f"{chosen.name}.pdf")

    def write(task: Task) -> None:
        write_report(folder, make(folder, task.part(0, 0.5)), path, task.part(0.5, 1))

    saved = Notice(tr("Saved {}.").format(path), topic="news", offer=(tr("Open"), partial(_open_file, path)))
    workspace.run(tr("Writing the report"), write, lambda _: workspace.noticed.emit(saved))


def _open_file(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
