"""Asking for a period of the open site."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from loadlens.base.span import Span
from loadlens.review.period import whole_period
from loadlens_desktop.dialogs.site_dialog import SiteDialog
from loadlens_desktop.widgets.basics import STRETCH, Text, row
from loadlens_desktop.widgets.period_picker import PeriodChoice, PeriodPicker
from loadlens_desktop.workspace import Workspace


class PeriodDialog(SiteDialog):
    def __init__(
        self,
        workspace: Workspace,
        parent: QWidget,
        title: str,
        explanation: str,
        accept_caption: str,
        then: Callable[[Span], object],
        *more: QWidget,
    ) -> None:
        super().__init__(workspace, parent, title, accept_caption)
        self.picker = PeriodPicker()
        self._zone = Text(self.tr("Times are in {}.").format(workspace.zone), "muted")
        self.set_content(Text(explanation, wrap=True), row(self.picker, STRETCH), self._zone, *more)
        self.accepted.connect(lambda: then(self.picker.period))

    def ask(self, choice: PeriodChoice) -> None:
        """Opens once it knows what the site has data for."""
        folder = self.workspace.folder
        self.picker.choice = choice
        self.workspace.worker(self).start(lambda _: whole_period(folder), self._open_for)

    def _open_for(self, whole: Span | None) -> None:
        if whole is None:
            self.workspace.notify(self.tr("This site has no data yet. Open some exports first."))
            self.deleteLater()
        else:
            self.picker.show_data(whole, self.workspace.zone)
            self.open()
