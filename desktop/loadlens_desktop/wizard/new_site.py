"""The New site wizard."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimeZone
from PySide6.QtWidgets import QWidget

from loadlens.base.task import Task
from loadlens.pipeline.ingesting import Imported, import_files
from loadlens.pipeline.retraining import Plan
from loadlens.pipeline.setting_up import completed, new_site_path
from loadlens.plant.site import Site, TimeSettings
from loadlens.store.pin import Pin
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.models.actions import start_training
from loadlens_desktop.notices import explain
from loadlens_desktop.wizard.dialog import StepDialog
from loadlens_desktop.wizard.exports_step import ExportsStep
from loadlens_desktop.wizard.load_step import LoadStep
from loadlens_desktop.wizard.predictions_step import PredictionsStep
from loadlens_desktop.wizard.roles_step import RolesStep
from loadlens_desktop.wizard.site_step import SiteStep
from loadlens_desktop.wizard.step import Draft
from loadlens_desktop.wording import tr
from loadlens_desktop.workspace import Workspace


class NewSiteWizard(StepDialog):
    def __init__(self, workspace: Workspace, parent: QWidget, paths: Sequence[Path] = ()) -> None:
        super().__init__(tr("New site"), tr("&Create site"), parent, in_order=True)
        unused_name = new_site_path(workspace.preferences.sites_folder, Site().name).name
        draft = Draft(workspace, Site(name=unused_name, time=_time_of_this_pc()), self)
        self._site_step, exports = SiteStep(draft, None, has_pin=False), ExportsStep(draft)
        self._maker = workspace.worker(self)
        self.begin(draft, [exports, LoadStep(draft), RolesStep(draft), PredictionsStep(draft), self._site_step])
        draft.changed.connect(self._return_to_unreadable_exports)
        exports.choose(paths)

    def finish(self) -> None:
        # The wizard stays open until the folder is made, so that a refusal loses none of the engineer's work.
        draft, step = self.draft, self._site_step
        make = partial(_make_site, step.path, completed(draft.site, draft.sample), step.new_pin)
        if not self._maker.busy:
            self._maker.start(make, self._open, lambda error: self.problem.setText(explain(error)))

    def _return_to_unreadable_exports(self) -> None:
        if self.steps[0].problem:
            self.show_step(0)

    def _open(self, path: Path) -> None:
        workspace = self.draft.workspace
        workspace.open_site(
            path, partial(_import, workspace, self.draft.paths, learn=self._site_step.learn.isChecked())
        )
        self.accept()


def _time_of_this_pc() -> TimeSettings:
    try:
        return TimeSettings(zone=QTimeZone.systemTimeZoneId().toStdString())
    except ValueError:
        return TimeSettings()


def _make_site(path: Path, site: Site, pin: str | None, _task: Task) -> Path:
    with SiteFolder.create(path, site) as folder:
        folder.journal.log("Created the site")
        if pin:
            Pin(folder).change(pin)
    return path


def _import(workspace: Workspace, paths: Sequence[Path], *, learn: bool) -> None:
    folder = workspace.folder

    def go_on(imported: Imported) -> None:
        workspace.notify(" ".join(imported.report.sentences()))
        for doubt in imported.doubts:
            workspace.warn(doubt)
        if learn and imported.judged.span:
            start_training(workspace, Plan(imported.judged.span))

    if paths:
        workspace.show_page("events" if workspace.site.load else "data")
        workspace.run(tr("Importing"), partial(import_files, folder, paths), go_on)
