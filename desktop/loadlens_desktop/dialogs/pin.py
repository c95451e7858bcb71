"""Asking for the engineer's PIN, where the site has one."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from loadlens.store.pin import Pin
from loadlens_desktop.dialogs.site_dialog import SiteDialog
from loadlens_desktop.theme import set_state
from loadlens_desktop.widgets.basics import Text, named
from loadlens_desktop.wording import tr
from loadlens_desktop.workspace import Workspace


def behind_pin(workspace: Workspace, parent: QWidget, then: Callable[[], object]) -> None:
    if Pin(workspace.folder).is_set:
        dialog = PinDialog(workspace, parent)
        dialog.accepted.connect(then)
        dialog.open()
    else:
        then()


class PinDialog(SiteDialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(workspace, parent, tr("Engineer's PIN"), tr("OK"))
        self.field = named(QLineEdit(echoMode=QLineEdit.EchoMode.Password), self.tr("PIN"))
        self._prompt = Text(self.tr("This site asks for the engineer's PIN before set-up and model changes."))
        self.set_content(self._prompt, self.field)
        self.field.setFocus()

    def accept(self) -> None:
        if Pin(self.workspace.folder).accepts(self.field.text()):
            super().accept()
            return
        self._prompt.setText(self.tr("That is not the PIN. Try again."))
        set_state(self._prompt, "major")
        self.field.clear()
