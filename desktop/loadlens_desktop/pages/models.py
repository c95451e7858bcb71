"""The Models page: every version, how it tested, and which one is in charge."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt

from loadlens.base.errors import InputError
from loadlens.base.task import Task
from loadlens.pipeline.retraining import Figures, figures_of
from loadlens.pipeline.upkeep import reasons_to_retrain
from loadlens.store.models import ModelVersion
from loadlens.store.site_folder import SiteFolder
from loadlens.training.comparison_verdict import Standing
from loadlens.training.model_file import bundled_model
from loadlens_desktop.models.actions import is_training, roll_back
from loadlens_desktop.models.detail import VersionDetail, VersionView
from loadlens_desktop.notices import explain
from loadlens_desktop.pages.base import Page
from loadlens_desktop.theme import set_state
from loadlens_desktop.widgets.basics import STRETCH, Panel, Text, button, column, holder, row
from loadlens_desktop.widgets.cell_table import Cell, CellTable, Column, Line
from loadlens_desktop.wording import NO_VALUE, dates_text
from loadlens_desktop.workspace import Workspace

_LIST_WIDTH = 400
_BUNDLED = ""


@dataclass(frozen=True)
class _Shelf:
    versions: tuple[ModelVersion, ...]
    figures: dict[str, Figures | None]
    active: str | None
    previous: str | None
    reasons: list[str]


class ModelsPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._shelf: _Shelf | None = None
        self._detail_worker = workspace.worker(self)
        self.versions = CellTable(self.tr("Versions"))
        self.versions.chosen_changed.connect(self._read_chosen)
        self.detail = VersionDetail(workspace)
        self.reasons = Text(wrap=True)
        notice = row(badge := Text(self.tr("WORTH RETRAINING"), "badge"), self.reasons, spacing=12)
        notice.setStretch(1, 1)
        notice.setAlignment(badge, Qt.AlignmentFlag.AlignVCenter)
        self._notice = Panel(notice)
        set_state(self._notice, "minor")
        set_state(badge, "minor")
        self._retrain = button(self.tr("Retrain…"), lambda: workspace.commands["retrain"].trigger())
        self._roll_back = button("", lambda: roll_back(workspace, self))
        self._import = button(self.tr("Import…"), lambda: workspace.commands["import_model"].trigger())
        listing = column(
            row(self._retrain, self._roll_back, STRETCH, self._import),
            self.versions,
            row(button(self.tr("Who changed what…"), workspace.commands["changes"].trigger), STRETCH),
        )
        (left := holder(listing)).setFixedWidth(_LIST_WIDTH)
        layout = column(self._notice, row(left, self.detail))
        layout.setStretch(1, 1)
        self.set_content(layout)
        workspace.journal_changed.connect(self.invalidate)
        workspace.job_started.connect(self.invalidate)

    @property
    def settled(self) -> bool:
        return super().settled and not self._detail_worker.busy

    def refresh(self) -> None:
        self.worker.follow(partial(_read_shelf, self.workspace.folder), self._show)

    def _show(self, shelf: _Shelf) -> None:
        earlier, self._shelf = self._shelf, shelf
        if not (shelf.versions or self.workspace.site.demo):
            self._show_no_model()
            return
        self.reasons.setText("\n".join(shelf.reasons))
        self._notice.setVisible(bool(shelf.reasons))
        self._retrain.setEnabled(self.workspace.is_writable and not is_training(self.workspace))
        self._roll_back.setEnabled(self.workspace.is_writable and shelf.active is not None)
        previous = shelf.previous or (self.tr("bundled") if self.workspace.site.demo else self.tr("no model"))
        self._roll_back.setText(self.tr("Roll back to {}").format(previous) if shelf.active else self.tr("Roll back"))
        if earlier and (earlier.versions, earlier.active) == (shelf.versions, shelf.active) and self.currentIndex():
            return
        self.versions.blockSignals(True)
        self._show_versions(shelf)
        is_new = bool(shelf.versions) and (earlier is None or earlier.versions != shelf.versions)
        if is_new:
            self.detail.tabs.clear()  # It opens on its test, whichever tab was last looked at.
        self.versions.choose(shelf.versions[-1].version if is_new else shelf.active or self.versions.keys[-1])
        self.versions.blockSignals(False)
        self._read_chosen()

    def _show_no_model(self) -> None:
        if self.workspace.span is None:
            self.show_no_data()
        elif is_training(self.workspace):
            self.show_empty(self.tr("Training the first model"), self.tr("Its progress is at the foot of the window."))
        else:
            text = self.tr(
                "A model learns from this site's own history what each tag should read, which lets LoadLens predict "
                "the mills and name causes. It needs no labelled events, and does best with tag roles."
            )
            self.show_empty(self.tr("This site has no model yet"), text, "retrain", "tag_roles", "import_model")

    def _show_versions(self, shelf: _Shelf) -> None:
        zone = self.workspace.zone
        standings = {
            Standing.BETTER: self.tr("Better"),
            Standing.WORSE: self.tr("Worse"),
            Standing.MIXED: self.tr("Mixed"),
            Standing.SAME: self.tr("Alike"),
            Standing.TOO_LITTLE_DATA: self.tr("Unsure"),
        }

        def name(caption: str, is_active: bool) -> Cell:
            return Cell(self.tr("{}, active").format(caption), look="strong") if is_active else Cell(caption)

        lines: list[tuple[object, Line]] = []
        for known in reversed(shelf.versions):
            figures = shelf.figures[known.version]
            period = Cell(dates_text((known.start_ms, known.end_ms), zone))
            test = (
                Cell(standings[figures.verdict.standing], tip=figures.verdict.sentence) if figures else Cell(NO_VALUE)
            )
            lines.append((known.version, [name(known.version, known.version == shelf.active), period, test]))
        if self.workspace.site.demo:
            lines.append(
                (_BUNDLED, [name(self.tr("Bundled"), not shelf.active), Cell(self.tr("Simulated")), Cell(NO_VALUE)])
            )
        columns = [Column(self.tr("Version")), Column(self.tr("Learned from"), stretches=True), Column(self.tr("Test"))]
        self.versions.show_lines(columns, lines)

    def _read_chosen(self) -> None:
        if self._shelf and isinstance(version := self.versions.chosen, str) and self.workspace.is_open:
            self._detail_worker.start(
                partial(_read_version, self.workspace.folder, version, self._shelf), self._show_version
            )

    def _show_version(self, view: VersionView) -> None:
        self.detail.show_version(view)
        self.show_content()


def _read_shelf(folder: SiteFolder, _task: Task) -> _Shelf:
    models = folder.models
    versions = models.versions()
    try:
        reasons = reasons_to_retrain(folder)
    except (InputError, OSError) as error:
        reasons = [explain(error)]
    figures = {known.version: figures_of(folder, known.version) for known in versions}
    return _Shelf(versions, figures, models.active_version, models.previous_version, reasons)


def _read_version(folder: SiteFolder, version: str, shelf: _Shelf, _task: Task) -> VersionView:
    is_active, figures = version == (shelf.active or _BUNDLED), shelf.figures.get(version)
    try:
        return VersionView(version, is_active, folder.models.load(version) if version else bundled_model(), figures)
    except (InputError, OSError) as error:
        return VersionView(version, is_active, None, figures, explain(error))
