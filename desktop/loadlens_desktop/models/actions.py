"""What the Model menu and the Models page can do."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from loadlens.base.span import ALL_TIME, Span
from loadlens.base.task import Task
from loadlens.pipeline import promotion
from loadlens.pipeline.ingesting import reanalyze
from loadlens.pipeline.retraining import Plan, figures_of, retrain
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.dialogs.files import ask_file, ask_save_path
from loadlens_desktop.dialogs.pin import behind_pin
from loadlens_desktop.notices import Notice
from loadlens_desktop.wording import tr
from loadlens_desktop.workers import Worker
from loadlens_desktop.workspace import Workspace

_TRAINING = "training"


def is_training(workspace: QObject) -> bool:
    return any(worker.busy for worker in workspace.findChildren(Worker, _TRAINING))


def start_training(workspace: Workspace, plan: Plan) -> None:
    """It ends in a banner, never a pop-up, since the window may be on watch by then."""
    folder = workspace.folder

    def train(task: Task) -> str:
        version = retrain(folder, plan, task)
        figures = figures_of(folder, version)
        ready = tr("Model {} is ready, but not in use yet.").format(version)
        return f"{ready} {figures.verdict.sentence}" if figures else ready

    def tell(news: str) -> None:
        offer = tr("Show it"), partial(workspace.show_page, "models")
        workspace.noticed.emit(Notice(news, topic="news", offer=offer, lasts=True))

    workspace.run(tr("Training a model"), train, tell).setObjectName(_TRAINING)


def start_reanalysis(workspace: Workspace, period: Span = ALL_TIME) -> None:
    folder = workspace.folder
    workspace.notice_withdrawn.emit("news")
    done = tr("The history has been analysed again. Labels and notes are kept.")
    workspace.run(
        tr("Analysing the history"), lambda task: reanalyze(folder, *period, task), lambda _: workspace.notify(done)
    )


def promote(workspace: Workspace, parent: QWidget, version: str) -> None:
    """The latest rows are analysed again if no model judged them, since they have no verdicts to keep."""

    def change(folder: SiteFolder) -> Span | None:
        latest_ms = folder.results.last_ms()
        term = folder.judges.term_at(latest_ms) if latest_ms else None
        promotion.promote(folder, version)
        return term.span if term and not (term.judge.model_version or folder.site.demo) else None

    def go_on(undiagnosed: Span | None) -> None:
        if undiagnosed:
            start_reanalysis(workspace, undiagnosed)
        else:
            _tell_active(workspace)

    behind_pin(workspace, parent, lambda: workspace.write(change, go_on))


def roll_back(workspace: Workspace, parent: QWidget) -> None:
    behind_pin(workspace, parent, lambda: workspace.write(promotion.roll_back, lambda _: _tell_active(workspace)))


def export_model(workspace: Workspace, parent: QWidget, version: str) -> None:
    name = f"{workspace.folder.path.name} {version}.loadlens"
    if path := ask_save_path(parent, workspace.preferences, "models", tr("Export model"), _file_kinds(), name):
        done = tr("Saved model {} as {}.").format(version, path)
        workspace.write(lambda folder: folder.models.export_file(version, path), lambda _: workspace.notify(done))


def import_model(workspace: Workspace, parent: QWidget) -> None:
    """On a workstation that has no site of its own open, the model brings its site's settings with it."""

    def add(path: Path) -> None:
        workspace.write(partial(promotion.import_model, path=path), tell)

    def tell(version: str) -> None:
        workspace.show_page("models")
        workspace.notify(tr("Imported as model {}. It is not in use until you make it active.").format(version))

    if not (path := ask_file(parent, workspace.preferences, "models", tr("Import model"), _file_kinds())):
        return
    if workspace.is_open and not workspace.site.demo:
        behind_pin(workspace, parent, partial(add, path))
    else:
        sites_folder = workspace.preferences.sites_folder
        news = tr("Made a site from the model's settings. Open its exports or watch their folder.")
        workspace.open_site(lambda _: promotion.site_from_model(path, sites_folder), partial(workspace.notify, news))


def _tell_active(workspace: Workspace) -> None:
    model = workspace.model
    news = tr("Model {} is active, and judges new data.").format(model.version) if model else tr("No model is active.")
    offer = (
        (tr("Analyse the history again"), partial(start_reanalysis, workspace)) if model and workspace.span else None
    )
    workspace.noticed.emit(Notice(news, topic="news", offer=offer))


def _file_kinds() -> str:
    return tr("LoadLens models (*.loadlens);;All files (*)")
