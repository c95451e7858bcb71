"""Asks which site, or which model, some exports belong to."""

from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QDialog, QDialogButtonBox, QRadioButton, QWidget

from loadlens.training.model_file import BUNDLED_MODEL_PATH
from loadlens_desktop.dialogs.files import ask_file, ask_folder
from loadlens_desktop.live.demo_site import demo_path
from loadlens_desktop.widgets.basics import STRETCH, ShortText, Text, column, row
from loadlens_desktop.wording import plain_caption
from loadlens_desktop.workspace import Workspace


class ExportTargetDialog(QDialog):
    chosen = Signal(Path, bool)
    """A site folder, a model file or a site.toml; and whether to look at the preview first."""
    new_site_chosen = Signal()

    def __init__(self, title: str, subject: str, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(560)
        self._workspace = workspace
        self._choices = QButtonGroup(self)
        self._layout = column(ShortText(subject, "heading"), spacing=2)
        self._layout.setContentsMargins(16, 12, 16, 12)
        name = plain_caption(workspace.site.name)
        # Other data in the demo's own site would be mixed up with the story that it plays.
        can_add = workspace.is_writable and workspace.folder.path != demo_path(workspace.preferences.home)
        self._choice(self.tr("This site, {}").format(name), self.tr("The data is added to its history."), can_add)
        self._other_site = self._choice(self.tr("Another site…"), self.tr("A site folder that is set up already."))
        self._file = self._choice(
            self.tr("A model file or a site.toml…"), self.tr("The data gets a site of its own, so labels are kept.")
        )
        self._demo = self._choice(
            self.tr("The demo unit's model"), self.tr("Only for exports of the simulated demo unit.")
        )
        self._new_site = self._choice(
            self.tr("A new site…"),
            self.tr("Set up a unit that LoadLens has not seen."),
        )
        self._choices.buttons()[0].setChecked(True)
        self.preview = QCheckBox(self.tr("Check how the files are read first"))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel)
        buttons.accepted.connect(self._settle)
        buttons.rejected.connect(self.reject)
        self._layout.addSpacing(14)
        if can_add and workspace.live.is_watching:
            self._layout.addWidget(
                Text(self.tr("This site is not watched while another is open. It catches up afterwards."), wrap=True)
            )
            self._layout.addSpacing(14)
        self._layout.addLayout(row(self.preview, STRETCH, buttons))
        self.setLayout(self._layout)

    def _choice(self, caption: str, meaning: str, is_offered: bool = True) -> QRadioButton | None:
        if not is_offered:
            return None
        choice, note = QRadioButton(caption), Text(meaning, "muted")
        note.setContentsMargins(22, 0, 0, 0)
        self._choices.addButton(choice)
        self._layout.addSpacing(8)
        self._layout.addWidget(choice)
        self._layout.addWidget(note)
        return choice

    def _settle(self) -> None:
        if self._choices.checkedButton() is self._new_site:
            self.accept()
            self.new_site_chosen.emit()
        elif target := self._target():
            self.accept()
            self.chosen.emit(target, self.preview.isChecked())

    def _target(self) -> Path | None:
        choice, preferences = self._choices.checkedButton(), self._workspace.preferences
        if choice is self._other_site:
            return ask_folder(self, preferences, "sites", self.tr("Choose a site"))
        if choice is self._file:
            kinds = self.tr("Models and site settings (*.loadlens *.toml);;All files (*)")
            return ask_file(self, preferences, "models", self.tr("Choose a model or a site.toml"), kinds)
        return BUNDLED_MODEL_PATH if choice is self._demo else self._workspace.folder.path
