"""Model > Retrain: choosing what the next model learns from."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from loadlens.base.arrays import Ints
from loadlens.base.clock import DAY_MS
from loadlens.base.span import ALL_TIME, Span
from loadlens.base.task import Task
from loadlens.monitor.training_options import TrainingOptions
from loadlens.pipeline.retraining import Plan, labels_within, learned_until_ms, planned_times_ms
from loadlens.plant.labels import Label
from loadlens.review.period import every_finding
from loadlens.store.site_folder import SiteFolder
from loadlens.training.comparison import held_back_span
from loadlens_desktop.dialogs.pin import behind_pin
from loadlens_desktop.models.actions import is_training, start_training
from loadlens_desktop.models.advanced import AdvancedOptions
from loadlens_desktop.theme import set_state
from loadlens_desktop.trends.content import Shade, Trend
from loadlens_desktop.trends.sources import event_spans, tag_trends
from loadlens_desktop.trends.stack import TrendStack
from loadlens_desktop.widgets.basics import STRETCH, Panel, Text, button, column, holder, row
from loadlens_desktop.widgets.cell_table import Cell, CellTable, Column
from loadlens_desktop.widgets.sections import sections
from loadlens_desktop.widgets.time_field import TimeField
from loadlens_desktop.wording import date_time, duration, tr
from loadlens_desktop.workspace import Workspace

_USUAL_PERIOD_MS = 365 * DAY_MS


@dataclass(frozen=True)
class _Past:
    times_ms: Ints
    labels: list[Label]
    unreviewed: list[Span]
    learned_until_ms: int | None
    trends: list[Trend]
    events: list[Shade]


def ask_to_retrain(workspace: Workspace, parent: QWidget) -> None:
    if is_training(workspace):
        workspace.notify(tr("A model is being trained already. Its progress is at the foot of the window."))
    elif (span := workspace.span) is None:
        workspace.warn(tr("This site has no data to learn from yet. Open some exports first."))
    else:
        behind_pin(workspace, parent, lambda: RetrainDialog(workspace, span, parent).open())


class RetrainDialog(QDialog):
    def __init__(self, workspace: Workspace, history: Span, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.tr("Retrain"))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize(min(1040, parent.width()), min(680, parent.height()))
        self._workspace, self._history = workspace, history
        self._past = _Past(np.empty(0, np.int64), [], [], None, [], [])
        options = workspace.model.options if workspace.model and not workspace.site.demo else TrainingOptions()
        self._left_out = [span for span in options.left_out if span.overlaps(history)]

        self.start, self.end = TimeField(workspace.zone, self.tr("From")), TimeField(workspace.zone, self.tr("To"))
        self.out_start = TimeField(workspace.zone, self.tr("Leave out from"))
        self.out_end = TimeField(workspace.zone, self.tr("Leave out to"))
        self.start.show_time(max(history.start_ms, history.end_ms - _USUAL_PERIOD_MS))
        self.out_start.show_time(max(history.start_ms, history.end_ms - DAY_MS))
        for field in (self.end, self.out_end):
            field.show_time(history.end_ms)
        for field in (self.start, self.end):
            field.dateTimeChanged.connect(self._show_plan)
        self.timeline = TrendStack()
        self.timeline.span_selected.connect(lambda start_ms, end_ms: self._leave_out(Span(start_ms, end_ms)))
        self.left_out = CellTable(self.tr("Spans left out"))
        self._restore = button(self.tr("Put back"), self._put_back)
        self.left_out.chosen_changed.connect(lambda: self._restore.setEnabled(self.left_out.chosen is not None))
        self.causes = CellTable(self.tr("Events for each cause"), selectable=False)
        self._causes_note, self.outlook = Text(kind="muted", wrap=True), Text(wrap=True)
        self.advanced = AdvancedOptions(options)
        tabs = sections((self.tr("&Data"), self._data_tab()), (self.tr("&Advanced"), self.advanced))
        self._train = button(self.tr("&Train"), self._start, kind="primary")
        buttons = row(self.outlook, self._train, button(self.tr("Cancel"), self.reject), spacing=12)
        buttons.setStretch(0, 1)
        layout = column(tabs, buttons, spacing=12)
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)
        self._train.setDefault(True)

        workspace.site_closing.connect(self.reject)
        self.worker = workspace.worker(self)
        self.worker.start(partial(_read_past, workspace.folder, history), self._take_past)
        self._show_plan()

    @property
    def plan(self) -> Plan:
        period = Span(max(self.start.time_ms, self._history.start_ms), min(self.end.time_ms, self._history.end_ms))
        return Plan(period, replace(self.advanced.options, left_out=tuple(self._left_out)))

    def _data_tab(self) -> QWidget:
        hint = Text(self.tr("Shift+drag on the plot to leave out a span."), "muted")
        period = row(Text(self.tr("Learn from"), "heading"), self.start, Text(self.tr("to")), self.end, STRETCH, hint)
        add = button(self.tr("Leave out"), lambda: self._leave_out(Span(self.out_start.time_ms, self.out_end.time_ms)))
        leaving = column(
            Text(self.tr("Left out, such as tests and outages"), "heading"),
            self.left_out,
            row(self.out_start, Text(self.tr("to")), self.out_end, add, self._restore),
        )
        heading = Text(self.tr("Events with confirmed causes"), "heading")
        counting = column(heading, self.causes, self._causes_note)
        lower = row(leaving, counting, spacing=16)
        lower.setStretch(1, 1)
        layout = column(period, Panel(column(self.timeline)), lower, spacing=12)
        layout.setStretch(1, 2)
        layout.setStretch(2, 3)
        layout.setContentsMargins(0, 12, 0, 0)
        return holder(layout)

    def _take_past(self, past: _Past) -> None:
        self._past = past
        self.timeline.show_period(*self._history)
        self._show_plan()

    def _leave_out(self, span: Span) -> None:
        if span.start_ms != span.end_ms:
            self._left_out = sorted({*self._left_out, Span(*sorted(span))})
            self._show_plan()

    def _put_back(self) -> None:
        self._left_out = [span for span in self._left_out if span != self.left_out.chosen]
        self._show_plan()

    def _show_plan(self) -> None:
        period, past, zone = self.plan.period, self._past, self._workspace.zone
        unused = [
            Span(self._history.start_ms, period.start_ms),
            Span(period.end_ms, self._history.end_ms),
            *self._left_out,
        ]
        shaded = [Shade(*span, "selected") for span in unused if span.start_ms < span.end_ms]
        self.timeline.show_trends(past.trends, zone, spans=[*past.events, *shaded])
        self.left_out.show_lines(
            [Column(self.tr("From")), Column(self.tr("To")), Column(self.tr("Length"), stretches=True)],
            [
                (
                    span,
                    [*(Cell(date_time(end_ms, zone)) for end_ms in span), Cell(duration(span.end_ms - span.start_ms))],
                )
                for span in self._left_out
            ],
        )
        self._restore.setEnabled(self.left_out.chosen is not None)
        times_ms = planned_times_ms(past.times_ms, self.plan)
        self._train.setEnabled(len(times_ms) > 0)
        set_state(self.outlook, "normal" if len(times_ms) or self.worker.busy else "major")
        if not len(times_ms):
            self.outlook.setText(
                self.tr("Reading the history…") if self.worker.busy else self.tr("That leaves no data.")
            )
            self._show_causes([], period, 0)
            return
        labels = labels_within(past.labels, period, self._left_out)
        tested = held_back_span(times_ms, labels, past.learned_until_ms)
        self._show_causes(labels, tested, sum(map(period.overlaps, past.unreviewed)))
        tested_ms = int((times_ms >= tested.start_ms).sum()) * self._workspace.site.time.period_ms
        outlook = self.tr(
            "It will be tested on the last {} of data. Monitoring goes on, and nothing changes until you say so."
        )
        self.outlook.setText(outlook.format(duration(tested_ms)))

    def _show_causes(self, labels: list[Label], tested: Span, unreviewed: int) -> None:
        events = Counter(cause for label in labels for cause in label.causes)
        held = Counter(cause for label in labels_within(labels, tested, ()) for cause in label.causes)
        self.causes.show_lines(
            [
                Column(self.tr("Cause"), stretches=True),
                Column(self.tr("Events"), is_number=True),
                Column(self.tr("In the test"), is_number=True),
            ],
            [(cause, [Cell(cause), Cell(str(count)), Cell(str(held[cause]))]) for cause, count in events.most_common()],
        )
        notes = (
            [] if events else [self.tr("None yet, and none is needed. Each one that you confirm improves the causes.")]
        )
        if unreviewed:
            notes.append(self.tr("Unreviewed events ({}) do not count as healthy running.").format(unreviewed))
        self._causes_note.setText(" ".join(notes))

    def _start(self) -> None:
        start_training(self._workspace, self.plan)
        self.accept()


def _read_past(folder: SiteFolder, history: Span, task: Task) -> _Past:
    site = folder.site
    shown = [site.load.actual] if site.load else [*site.named_tags, *folder.history.tags]
    return _Past(
        folder.history.rows(*history, (), task).times_ms,
        folder.journal.labels(),
        [finding.span for finding in every_finding(folder, task) if not finding.is_settled],
        learned_until_ms(folder),
        tag_trends(folder, history, shown[:1], task=task),
        event_spans(folder, ALL_TIME),
    )
