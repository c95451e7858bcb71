"""A dialog about the open site."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLayout, QWidget

from loadlens_desktop.widgets.basics import column
from loadlens_desktop.workspace import Workspace


class SiteDialog(QDialog):
    """It closes with the site."""

    def __init__(self, workspace: Workspace, parent: QWidget, title: str, accept_caption: str) -> None:
        super().__init__(parent)
        self.workspace = workspace
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.accept_button = self.buttons.addButton(accept_caption, QDialogButtonBox.ButtonRole.AcceptRole)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        workspace.site_closing.connect(self.reject)

    def resize_within_screen(self, width: int, height: int) -> None:
        self.resize(QSize(width, height).boundedTo(self.screen().availableSize() * 0.9))

    def set_content(self, *items: QWidget | QLayout | None) -> None:
        layout = column(*items, self.buttons, spacing=10)
        layout.setContentsMargins(16, 14, 16, 12)
        self.setLayout(layout)
        self.accept_button.setDefault(True)
