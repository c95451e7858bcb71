"""The site's record of who changed what."""

from PySide6.QtWidgets import QHeaderView, QWidget

from loadlens.store.records import Change
from loadlens_desktop.dialogs.site_dialog import SiteDialog
from loadlens_desktop.widgets.cell_table import Cell, CellTable, Column
from loadlens_desktop.wording import date_time, tr
from loadlens_desktop.workspace import Workspace


class ChangesTable(CellTable):
    def __init__(self, workspace: Workspace, starting: str = "") -> None:
        super().__init__(tr("Who changed what"), sortable=True, selectable=False)
        self.setWordWrap(True)
        self.verticalHeader().setMinimumSectionSize(self.verticalHeader().defaultSectionSize())
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self._zone, journal = workspace.zone, workspace.folder.journal
        workspace.worker(self).start(
            lambda _: [each for each in journal.changes() if each.what.startswith(starting)], self._show
        )

    def _show(self, changes: list[Change]) -> None:
        self.show_lines(
            [Column(self.tr("When")), Column(self.tr("Who")), Column(self.tr("What"), stretches=True)],
            [
                (each, [Cell(date_time(each.when_ms, self._zone), each.when_ms), Cell(each.who), Cell(each.what)])
                for each in changes
            ],
        )


class ChangesDialog(SiteDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, tr("Who changed what"), tr("Close"))
        self.buttons.setStandardButtons(self.buttons.StandardButton.NoButton)
        self.table = ChangesTable(workspace)
        self.set_content(self.table)
        self.resize_within_screen(980, 560)
