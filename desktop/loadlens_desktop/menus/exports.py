"""File > Open exports and File > Watch folder."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QApplication

from loadlens.base.task import Task
from loadlens.historian.reading.questions import Question
from loadlens.historian.reading.sources import SUFFIXES
from loadlens.pipeline.ingesting import Imported, import_files
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.destination import Destination, destination_of
from loadlens_desktop.dialogs.files import ask_files, ask_folder
from loadlens_desktop.live.watching import Watching
from loadlens_desktop.menus.bar import MenuBar
from loadlens_desktop.notices import Notice

Step = Callable[[Sequence[Path], Destination], None]


class ExportCommands(QObject):
    def __init__(self, menus: MenuBar, watching: Watching) -> None:
        super().__init__(menus)
        self._window, self._workspace, self._watching = menus.window, menus.workspace, watching
        self._worker = self._workspace.worker(self)
        menus.add("file.data", "open_exports", self.tr("&Open exports…"), self._ask_exports, "Ctrl+O")
        menus.add("file.data", "watch_folder", self.tr("&Watch folder…"), self._ask_watched, "Ctrl+W")
        self._check = menus.add("file.data", "check_watched", self.tr("&Check the watched files…"), self._check_watched)
        self._stop = menus.add("file.data", "stop_watching", self.tr("Stop watchin&g"), watching.stop)
        self._workspace.live.changed.connect(self._enable_watch_commands)
        self._enable_watch_commands()

    def open_exports(self, paths: Sequence[Path]) -> None:
        subject = paths[0].name if len(paths) == 1 else self.tr("{:,} files").format(len(paths))
        self._ask_target(self.tr("Open exports"), self.tr("Analyse {} with").format(subject), paths, self.import_into)

    def _enable_watch_commands(self) -> None:
        for action in (self._check, self._stop):
            action.setEnabled(self._workspace.live.is_watching and not self._workspace.live.has_own_clock)

    def _check_watched(self) -> None:
        if watched := self._workspace.live.watched:
            self._preview(self._watch, [watched], self._open_destination())

    def _ask_exports(self) -> None:
        kinds = self.tr("Historian exports ({});;All files (*)").format(" ".join(f"*{suffix}" for suffix in SUFFIXES))
        if paths := ask_files(self._window, self._workspace.preferences, "exports", self.tr("Open exports"), kinds):
            self.open_exports(paths)

    def _ask_watched(self) -> None:
        if path := ask_folder(self._window, self._workspace.preferences, "exports", self.tr("Watch a folder")):
            self._ask_target(self.tr("Watch folder"), self.tr("Monitor {} with").format(path), [path], self._watch)

    def _ask_target(self, title: str, subject: str, paths: Sequence[Path], then: Step) -> None:
        from loadlens_desktop.dialogs.export_target import ExportTargetDialog

        def resolve(target: Path, preview_first: bool) -> None:
            find = partial(destination_of, target, paths, self._workspace.preferences.sites_folder)
            self._worker.start(
                lambda _: find(), partial(partial(self._preview, then) if preview_first else then, paths)
            )

        dialog = ExportTargetDialog(title, subject, self._workspace, self._window)
        dialog.chosen.connect(resolve)
        dialog.new_site_chosen.connect(partial(self._set_up_from, paths))
        dialog.open()

    def _set_up_from(self, paths: Sequence[Path]) -> None:
        from loadlens_desktop.wizard.new_site import NewSiteWizard

        NewSiteWizard(self._workspace, self._window, paths).open()

    def _preview(
        self, then: Step, paths: Sequence[Path], destination: Destination, question: Question | None = None
    ) -> None:
        from loadlens_desktop.dialogs.import_preview import ImportPreviewDialog

        dialog = ImportPreviewDialog(paths, destination.site, self._workspace, self._window, question)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.accepted.connect(lambda: then(paths, replace(destination, site=dialog.site)))
        dialog.open()

    def _open_destination(self) -> Destination:
        return Destination(self._workspace.folder.path, self._workspace.site)

    def _is_open(self, destination: Destination) -> bool:
        return self._workspace.is_open and self._workspace.folder.path.absolute() == destination.path.absolute()

    def _folder_of(self, destination: Destination) -> AbstractContextManager[SiteFolder]:
        """Another site is filled in the background, while this one goes on being monitored."""
        return nullcontext(self._workspace.folder) if self._is_open(destination) else destination.opened()

    def import_into(self, paths: Sequence[Path], destination: Destination) -> None:
        opened = self._folder_of(destination)

        def work(task: Task) -> Imported:
            with opened as folder:
                _keep_answers(folder, destination)
                return import_files(folder, paths, task)

        def ask_or_report(error: Exception) -> None:
            if isinstance(error, Question):
                self._preview(self.import_into, paths, destination, error)
            else:
                self._workspace.report(error, topic="import")

        self._workspace.notice_withdrawn.emit("import")
        self._workspace.run(self.tr("Opening exports"), work, partial(self._show_imported, destination), ask_or_report)

    def _show_imported(self, destination: Destination, imported: Imported) -> None:
        def tell() -> None:
            report, found = imported.report, len(imported.judged.events.raised)
            events = {0: self.tr("No new events."), 1: self.tr("1 new event.")}.get(found, self.tr("{:,} new events."))
            text = " ".join([*imported.doubts, *report.sentences(), events.format(found)])
            self._workspace.noticed.emit(Notice(text, "minor" if imported.doubts else "normal", "import"))

        self._once_open(destination, tell)

    def _watch(self, paths: Sequence[Path], destination: Destination) -> None:
        opened = self._folder_of(destination)

        def prepare(_task: Task) -> None:
            with opened as folder, folder.writing():
                _keep_answers(folder, destination)

        start = partial(self._once_open, destination, partial(self._watching.start, paths[0]))
        self._workspace.run(self.tr("Preparing the site"), prepare, lambda _: start())

    def _once_open(self, destination: Destination, then: Callable[[], None]) -> None:
        if self._is_open(destination):
            then()
        elif QApplication.activeModalWidget():
            # What the user is entering in that dialog belongs to the site that is open now.
            offer = self.tr("Open it"), partial(self._once_open, destination, then)
            self._workspace.noticed.emit(
                Notice(self.tr("{} is ready.").format(destination.path), "minor", "import", offer)
            )
        else:
            self._workspace.open_site(destination.path, then)
            self._workspace.show_page("overview")


def _keep_answers(folder: SiteFolder, destination: Destination) -> None:
    """Only what the preview asks about, since other settings may have changed meanwhile."""
    answered, site = destination.site, folder.site
    time = answered.time.model_copy(update={"period_s": site.time.period_s})
    folder.save_settings(
        site.model_copy(update={"time": time, "export": answered.export}), what="Changed how exports are read"
    )
