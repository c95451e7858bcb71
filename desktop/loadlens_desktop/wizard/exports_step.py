"""Choosing a new site's first exports, and confirming how they are read."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QStackedWidget

from loadlens.pipeline.setting_up import sample_exports
from loadlens_desktop.dialogs.files import ask_files, ask_folder, dropped_paths
from loadlens_desktop.dialogs.import_preview import ImportPreview
from loadlens_desktop.widgets.basics import ShortText, button, column, holder, row
from loadlens_desktop.widgets.empty import EmptyState
from loadlens_desktop.wizard.step import Draft, Step
from loadlens_desktop.wording import counted, duration, tr


class ExportsStep(Step):
    needs_data = False

    def __init__(self, draft: Draft) -> None:
        hint = tr("A week or more of ordinary running, with a sample every minute or faster, is a good start.")
        super().__init__(draft, tr("Exports"), tr("Choose exports from the historian"), hint)
        self.setAcceptDrops(True)
        choose_files, choose_folder = (
            QAction(self.tr("Choose files…"), self),
            QAction(self.tr("Choose a folder…"), self),
        )
        choose_files.triggered.connect(self._ask_files)
        choose_folder.triggered.connect(self._ask_folder)
        self._invitation = EmptyState()
        self._invitation.explain(
            self.tr("Drop CSV or Excel exports here"),
            self.tr("LoadLens works out their layout, and shows you what it has read."),
            [choose_files, choose_folder],
        )
        self._chosen = ShortText(kind="heading")
        self.preview = ImportPreview(draft.workspace)
        self.preview.changed.connect(self._take_answers)
        self._read_with: tuple[object, ...] = ()
        draft.question_raised.connect(lambda question: self.preview.show_files(draft.paths, draft.site, question))
        draft.sample_changed.connect(self._forget_another_units_tags)
        files = row(self._chosen, button(self.tr("Choose other files…"), self._ask_files))
        files.setStretch(0, 1)
        previewed = column(files, self.preview)
        previewed.setStretch(1, 1)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._invitation)
        self._stack.addWidget(holder(previewed))
        self.setLayout(column(self._stack))

    @property
    def summary(self) -> str:
        rows = self.draft.sample.rows
        if not len(rows):
            unread = self.tr("Not read") if self.problem else self.tr("Reading…")
            return unread if self.draft.paths else self.tr("None chosen")
        length = duration(int(rows.times_ms[-1] - rows.times_ms[0]))
        return f"{counted(len(rows.tags), self.tr('{} tag'), self.tr('{} tags'))}, {length}"

    @property
    def problem(self) -> str:
        if self.draft.paths and self.preview.problem.isVisibleTo(self.preview):
            return self.tr("Settle how the exports are read, or choose others.")
        return self.draft.trouble

    def enter(self) -> None:
        if self.draft.paths and self.preview.site.time != self.draft.site.time:
            self.preview.show_files(self.draft.paths, self.draft.site)

    def skip(self) -> None:
        self.choose([])

    def choose(self, paths: Sequence[Path]) -> None:
        self.draft.paths, self._read_with = tuple(paths), ()
        self.draft.forget_sample()
        self._stack.setCurrentIndex(bool(paths))
        self._chosen.setText(", ".join(path.name for path in paths))
        if paths:
            self.preview.show_files(paths, self.draft.site)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(bool(dropped_paths(event.mimeData())))

    def dropEvent(self, event: QDropEvent) -> None:
        self.choose(dropped_paths(event.mimeData()))

    def _ask_files(self) -> None:
        title, kinds = self.tr("Choose exports"), self.tr("All files (*)")
        if paths := ask_files(self, self.draft.workspace.preferences, "exports", title, kinds):
            self.choose(paths)

    def _ask_folder(self) -> None:
        if path := ask_folder(self, self.draft.workspace.preferences, "exports", self.tr("Choose a folder of exports")):
            self.choose([path])

    def _take_answers(self) -> None:
        draft, answered = self.draft, self.preview.site
        draft.change(draft.site.model_copy(update={"time": answered.time, "export": answered.export}))
        if not (draft.paths and self.preview.is_readable):
            self._read_with = ()
            draft.forget_sample()
        elif self._read_with != (answered.time, answered.export):
            self._read_with = answered.time, answered.export
            draft.read(partial(sample_exports, draft.paths, draft.site))

    def _forget_another_units_tags(self) -> None:
        site, tags = self.draft.site, self.draft.sample.rows.tags
        if tags and not set(tags).issuperset(site.named_tags):
            self.draft.change(site.model_copy(update={"load": None, "roles": {}, "soft_sensor": ()}))
