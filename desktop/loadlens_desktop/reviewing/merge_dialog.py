"""Bringing labels in from another copy of the site or from a shift log, and sending them out."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from loadlens.base.span import Span
from loadlens.base.task import Task
from loadlens.review.exchange import LABELS_SUFFIX, LabelSet, export_labels, read_label_set
from loadlens.review.labelling import save_reviews
from loadlens.review.merging import Conflict, Merge, plan_merge
from loadlens.store.records import Review
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.dialogs.files import ask_file, ask_save_path, file_stem
from loadlens_desktop.dialogs.site_dialog import SiteDialog
from loadlens_desktop.reviewing.words import verdict_text
from loadlens_desktop.theme import set_state
from loadlens_desktop.widgets.basics import STRETCH, Text, button, named, row
from loadlens_desktop.wording import counted, date_time, span_text, tr
from loadlens_desktop.workspace import Workspace


def ask_to_export_labels(workspace: Workspace, parent: QWidget) -> None:
    kinds = tr("Everything entered, to merge into another copy (*.labels);;A table of the labels (*.csv)")
    name, folder = file_stem(workspace.site.name) + LABELS_SUFFIX, workspace.folder
    if path := ask_save_path(parent, workspace.preferences, "labels", tr("Export labels"), kinds, name):
        target = path if path.suffix.lower() in (LABELS_SUFFIX, ".csv") else path.with_name(path.name + LABELS_SUFFIX)
        workspace.run(
            tr("Exporting labels"),
            lambda _: export_labels(folder, target),
            lambda count: workspace.notify(tr("Saved {} to {}.").format(_labels(count), target)),
        )


def ask_to_import_labels(workspace: Workspace, parent: QWidget) -> None:
    kinds = tr("Labels and shift logs (*.labels *.csv *.tsv *.txt *.xlsx *.xls)")
    if path := ask_file(parent, workspace.preferences, "labels", tr("Import labels or a shift log"), kinds):
        work = partial(_plan, workspace.folder, path)
        workspace.run(tr("Reading labels"), work, lambda plan: MergeDialog(workspace, parent, path, *plan).open())


def _plan(folder: SiteFolder, path: Path, _task: Task) -> tuple[LabelSet, Merge]:
    label_set = read_label_set(path, folder.site)
    return label_set, plan_merge(folder.journal.reviews(), label_set.reviews)


class MergeDialog(SiteDialog):
    """Says what an import would do, and lets the user settle each conflict. Unless told, this site's label stays."""

    def __init__(self, workspace: Workspace, parent: QWidget, path: Path, label_set: LabelSet, merge: Merge) -> None:
        super().__init__(workspace, parent, tr("Import labels"), tr("Import"))
        self._label_set, self._merge = label_set, merge
        self.conflicts = named(QTableWidget(len(merge.conflicts), 3, self), self.tr("Conflicts"))
        self.ticks = [self._show_conflict(place, conflict) for place, conflict in enumerate(merge.conflicts)]
        self._shape_table()
        told: list[QWidget] = [Text(path.name, "heading"), Text(self._summary(), wrap=True)]
        for doubt in self._doubts():
            told.append(warning := Text(doubt, wrap=True))
            set_state(warning, "major")
        if merge.conflicts:
            advice = Text(self.tr("Tick where the file is right. Elsewhere this site's label stays."), "muted")
            self.set_content(*told, self.conflicts, row(advice, STRETCH, *self._shortcuts()))
            self.resize_within_screen(900, 480)
        else:
            self.set_content(*told, STRETCH)
            self.setMinimumWidth(480)
        self.accept_button.setEnabled(bool(merge.added or merge.completed or merge.conflicts))

    def accept(self) -> None:
        chosen = [
            conflict.theirs if item.checkState() == Qt.CheckState.Checked else conflict.ours
            for conflict, item in zip(self._merge.conflicts, self.ticks, strict=True)
        ]
        reviews, workspace = [*self._merge.added, *self._merge.completed, *chosen], self.workspace
        done = self.tr("The labels are imported. Edit > Undo takes them out again.")
        save = partial(save_reviews, reviews=reviews, cause_names=self._label_set.cause_names)
        workspace.write(save, lambda _: workspace.notify(done))
        super().accept()

    def _summary(self) -> str:
        merge = self._merge
        parts = (
            (len(merge.added), self.tr("{:,} new")),
            (len(merge.completed), self.tr("{:,} adding to a label here")),
            (merge.duplicates, self.tr("{:,} here already")),
            (len(merge.conflicts), self.tr("{:,} in conflict")),
        )
        counts = ", ".join(text.format(count) for count, text in parts if count)
        return f"{_labels(len(self._label_set.reviews))}: {counts}." if counts else self.tr("It holds no labels.")

    def _doubts(self) -> list[str]:
        doubts, whole = [], self.workspace.span or Span(0, 0)
        if self._label_set.site_name != self.workspace.site.name:
            doubts.append(
                self.tr("They come from {}, and this is {}.").format(
                    self._label_set.site_name, self.workspace.site.name
                )
            )
        if outside := [
            each for each in self._merge.added if each.end_ms <= whole.start_ms or each.start_ms >= whole.end_ms
        ]:
            first = date_time(min(each.start_ms for each in outside), self.workspace.zone)
            doubts.append(
                self.tr("This site has no data for {}, the first at {}.").format(_labels(len(outside)), first)
            )
        return doubts

    def _shortcuts(self) -> list[QWidget]:
        conflicts = self._merge.conflicts
        return [
            button(
                self.tr("Tick the newer"),
                lambda: self._tick([each.theirs.when_ms > each.ours.when_ms for each in conflicts]),
            ),
            button(self.tr("Tick all"), lambda: self._tick([True] * len(conflicts))),
        ]

    def _tick(self, ticks: list[bool]) -> None:
        for item, is_ticked in zip(self.ticks, ticks, strict=True):
            item.setCheckState(Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked)

    def _show_conflict(self, place: int, conflict: Conflict) -> QTableWidgetItem:
        """Returns the cell to tick."""
        ours, theirs = conflict.ours, conflict.theirs
        when = span_text(Span(ours.start_ms, ours.end_ms), self.workspace.zone)
        cells = [QTableWidgetItem(text) for text in (when, self._side(ours, theirs), self._side(theirs, ours))]
        cells[-1].setCheckState(Qt.CheckState.Unchecked)
        for column, cell in enumerate(cells):
            self.conflicts.setItem(place, column, cell)
        return cells[-1]

    def _shape_table(self) -> None:
        table, modes = self.conflicts, QHeaderView.ResizeMode
        table.setHorizontalHeaderLabels([self.tr("When"), self.tr("This site says"), self.tr("The file says")])
        table.setEditTriggers(table.EditTrigger.NoEditTriggers)
        table.setSelectionMode(table.SelectionMode.NoSelection)
        table.setTabKeyNavigation(False)
        table.setVerticalScrollMode(table.ScrollMode.ScrollPerPixel)
        table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        table.horizontalHeader().setSectionResizeMode(modes.Stretch)
        table.horizontalHeader().setSectionResizeMode(0, modes.ResizeToContents)
        table.verticalHeader().setSectionResizeMode(modes.ResizeToContents)
        table.verticalHeader().hide()
        table.setVisible(bool(self.ticks))

    def _side(self, review: Review, other: Review) -> str:
        """Its verdict, the texts in which it differs from the other, and who entered it."""
        texts = (
            (self.tr("Note"), review.note, other.note),
            (self.tr("Work order"), review.work_order, other.work_order),
            (self.tr("What fixed it"), review.fix, other.fix),
        )
        differing = (f"{caption}: {own}" for caption, own, theirs in texts if own != theirs)
        return "\n".join(
            [verdict_text(review), *differing, f"{review.who}, {date_time(review.when_ms, self.workspace.zone)}"]
        )


def _labels(count: int) -> str:
    return counted(count, tr("{} label"), tr("{} labels"))
