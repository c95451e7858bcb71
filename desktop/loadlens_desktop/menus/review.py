"""Commands for labels, reports and snapshots. Each imports its dialog when used, to keep start-up quick."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from loadlens_desktop.menus.bar import MenuBar
from loadlens_desktop.wording import tr
from loadlens_desktop.workspace import Workspace

if TYPE_CHECKING:
    from loadlens_desktop.pages.events import EventsPage
    from loadlens_desktop.widgets.period_picker import PeriodChoice


def add_review_commands(menus: MenuBar) -> None:
    read, write = partial(menus.add, needs="site"), partial(menus.add, needs="writable site")
    write("file.import", "import_labels", tr("&Import labels or a shift log…"), partial(_import_labels, menus))
    read("file.export", "export_labels", tr("Export &labels…"), partial(_export_labels, menus))
    read("file.export", "export_snapshot", tr("Export snaps&hot…"), partial(_export_snapshot, menus))
    read("reports", "period_report", tr("&Period report…"), partial(_period_report, menus), "Ctrl+R")
    read("reports", "shift_report", tr("&Shift handover…"), partial(_shift_report, menus), "Ctrl+Shift+R")
    read("reports", "event_report", tr("Selected &event…"), partial(_event_report, menus))
    write("model.again", "reanalyse", tr("&Analyse again…"), partial(_reanalyse, menus))
    _add_undo(menus)


def _add_undo(menus: MenuBar) -> None:
    workspace, keys = menus.workspace, QKeySequence.StandardKey
    menus.add(
        "edit", "undo", tr("&Undo labelling"), lambda: workspace.write(lambda site: site.journal.undo()), keys.Undo
    )
    menus.add(
        "edit", "redo", tr("&Redo labelling"), lambda: workspace.write(lambda site: site.journal.redo()), keys.Redo
    )
    for changed in (workspace.site_changed, workspace.journal_changed):
        changed.connect(partial(_enable_undo, workspace))
    _enable_undo(workspace)


def _enable_undo(workspace: Workspace) -> None:
    workspace.commands["undo"].setEnabled(workspace.is_writable and workspace.folder.journal.can_undo)
    workspace.commands["redo"].setEnabled(workspace.is_writable and workspace.folder.journal.can_redo)


def _events_page(menus: MenuBar) -> EventsPage | None:
    """If it is on screen."""
    from loadlens_desktop.pages.events import EventsPage

    page = menus.window.findChild(EventsPage)
    return page if page and page.isVisible() else None


def _period_on_screen(menus: MenuBar) -> PeriodChoice:
    from loadlens_desktop.widgets.period_picker import PeriodChoice

    page = _events_page(menus)
    return page.picker.choice if page else PeriodChoice()


def _import_labels(menus: MenuBar) -> None:
    from loadlens_desktop.reviewing.merge_dialog import ask_to_import_labels

    ask_to_import_labels(menus.workspace, menus.window)


def _export_labels(menus: MenuBar) -> None:
    from loadlens_desktop.reviewing.merge_dialog import ask_to_export_labels

    ask_to_export_labels(menus.workspace, menus.window)


def _export_snapshot(menus: MenuBar) -> None:
    from loadlens_desktop.reviewing.period_commands import ask_for_snapshot

    ask_for_snapshot(menus.workspace, menus.window, _period_on_screen(menus))


def _period_report(menus: MenuBar) -> None:
    from loadlens_desktop.reviewing.period_commands import ask_for_period_report

    ask_for_period_report(menus.workspace, menus.window, _period_on_screen(menus))


def _shift_report(menus: MenuBar) -> None:
    from loadlens_desktop.reviewing.period_commands import ask_for_shift_report

    ask_for_shift_report(menus.workspace, menus.window)


def _event_report(menus: MenuBar) -> None:
    from loadlens_desktop.reviewing.period_commands import ask_for_event_report

    if (page := _events_page(menus)) and (finding := page.browser.list.current):
        ask_for_event_report(menus.workspace, menus.window, finding)
    else:
        menus.workspace.show_page("events")
        menus.workspace.notify(tr("Choose an event in the list, then press Report."))


def _reanalyse(menus: MenuBar) -> None:
    from loadlens_desktop.dialogs.pin import behind_pin
    from loadlens_desktop.reviewing.period_commands import ask_to_reanalyse

    ask = partial(ask_to_reanalyse, menus.workspace, menus.window, _period_on_screen(menus))
    behind_pin(menus.workspace, menus.window, ask)
