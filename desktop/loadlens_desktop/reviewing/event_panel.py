"""One event in detail: its trends, its evidence, its like and its record."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFormLayout, QStackedWidget, QWidget

from loadlens.base.task import Task
from loadlens.review.detail import EventDetail, read_detail
from loadlens.review.findings import Finding
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.charts.sequence import SequenceChart
from loadlens_desktop.charts.view import ChartView
from loadlens_desktop.reviewing.event_story import (
    EventTrends,
    entered_facts,
    event_trends,
    overlay_trends,
    record_facts,
)
from loadlens_desktop.reviewing.label_dialog import label_span
from loadlens_desktop.reviewing.similar_panel import SimilarPanel
from loadlens_desktop.trends.content import Trend
from loadlens_desktop.trends.stack import TrendStack
from loadlens_desktop.widgets.basics import STRETCH, ShortText, Text, column, holder, row, scrolling
from loadlens_desktop.widgets.causes import CauseList, evidence_time
from loadlens_desktop.widgets.sections import section_tabs
from loadlens_desktop.workspace import Workspace

TRENDS_TAB, EVIDENCE_TAB, SIMILAR_TAB, RECORD_TAB = range(4)
_PATIENCE_MS = 250
_PIXELS_A_TREND = 86
_PIXELS_ABOVE = 340
"""Counted from the window, since the panel's own height would grow with each trend that it takes."""
_WIDTH_FOR_BOTH = 980
"""From here on the evidence stands beside the trends, and needs no tab."""
_EVIDENCE_WIDTH = 450


@dataclass(frozen=True)
class _Story:
    detail: EventDetail
    trends: EventTrends
    overlay: list[Trend]


class EventPanel(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._worker = workspace.worker(self)
        self._story: _Story | None = None
        self._wanted: Finding | None = None
        self.stack, self.causes, self.similar = TrendStack(), CauseList(), SimilarPanel(workspace)
        self.sequence = ChartView(self.tr("The order in which signals departed"))
        self._sequence_heading = Text(self.sequence.accessibleName(), "heading")
        self._no_evidence = Text(self.tr("No model judged this event, so it has no evidence."), "muted", wrap=True)
        self._record = QFormLayout(horizontalSpacing=16)
        self.tabs = section_tabs(
            self.tr("Trends"), self.tr("Evidence"), self.tr("Similar"), self.tr("Notes and record")
        )
        hint = ShortText(self.tr("Drag to pan, scroll to zoom, Shift+drag to label a span."), "muted")
        self._trends = holder(column(self.stack, hint, spacing=0))
        self._overruled = Text(self.tr("The model's verdict, which the review overrules"), "muted")
        self._evidence_time = Text(kind="muted", wrap=True)
        verdict = self._overruled, self._evidence_time, self.causes, self._no_evidence
        self._evidence = scrolling(holder(column(*verdict, self._sequence_heading, self.sequence, STRETCH)))
        self._pages = QStackedWidget()
        for page in (
            holder(row(self._trends, self._evidence, spacing=16)),
            scrolling(self.similar),
            scrolling(holder(self._record)),
        ):
            self._pages.addWidget(page)
        self.setLayout(column(self.tabs, holder(column(self._pages)), spacing=6))
        # If reading is slow, the last event's evidence must not pass for the chosen one's.
        self._blanking = QTimer(self, singleShot=True, interval=_PATIENCE_MS)
        self._blanking.timeout.connect(self._pages.hide)
        self.tabs.currentChanged.connect(self._change_tab)
        self.causes.tag_clicked.connect(self._open_trend)
        self.stack.span_selected.connect(partial(label_span, workspace, parent=self))

    @property
    def detail(self) -> EventDetail | None:
        return self._story.detail if self._story else None

    def show_event(self, finding: Finding) -> None:
        begin = self._worker.follow if self._wanted and self._wanted.id == finding.id else self._worker.start
        self._wanted, with_similar = finding, self.tabs.currentIndex() == SIMILAR_TAB
        if self.detail and self.detail.finding.id != finding.id:
            self._blanking.start()
        begin(partial(_read_story, self._workspace.folder, finding, with_similar), self._show_story)

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._arrange()

    def _change_tab(self, tab: int) -> None:
        self._arrange()
        if tab == SIMILAR_TAB and self._wanted and self._workspace.is_open:
            self.show_event(self._wanted)

    def _show_story(self, story: _Story) -> None:
        earlier, self._story, workspace = self.detail, story, self._workspace
        detail, diagnosis = story.detail, story.detail.finding.event.diagnosis
        if earlier is None or earlier.finding.id != detail.finding.id or self.stack.period_ms == earlier.window:
            self.stack.period_ms = detail.window
        has_evidence = bool(diagnosis.ranking or diagnosis.departures)
        self.causes.show_diagnosis(diagnosis, workspace.names, workspace.zone)
        self._evidence_time.setText(evidence_time(diagnosis, workspace.zone, detail.finding.event.start_ms))
        for widget in (self._evidence_time, self.causes):
            widget.setVisible(has_evidence)
        self._overruled.setVisible(has_evidence and set(detail.finding.causes) != set(diagnosis.decided))
        self._no_evidence.setVisible(not has_evidence)
        self.sequence.show_chart(SequenceChart(detail, workspace.names, workspace.zone) if detail.sequence else None)
        self._sequence_heading.setVisible(bool(detail.sequence))
        self.similar.show_similar(detail, story.overlay)
        self._show_record([*entered_facts(detail.finding), *record_facts(detail, workspace.zone)])
        self._blanking.stop()
        self._pages.show()
        self._arrange()

    def _show_record(self, facts: Sequence[tuple[str, str]]) -> None:
        while self._record.rowCount():
            self._record.removeRow(0)
        for caption, text in facts:
            said = Text(text, wrap=True)
            said.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            self._record.addRow(heading := Text(caption, "muted"), said)
            for label in (heading, said):
                label.setAlignment(Qt.AlignmentFlag.AlignTop)

    def _arrange(self) -> None:
        is_wide = self.width() >= _WIDTH_FOR_BOTH
        if is_wide and self.tabs.currentIndex() == EVIDENCE_TAB:
            self.tabs.setCurrentIndex(TRENDS_TAB)
        tab = self.tabs.currentIndex()
        self.tabs.setTabVisible(EVIDENCE_TAB, not is_wide)
        self.tabs.setTabText(TRENDS_TAB, self.tr("Trends and evidence") if is_wide else self.tr("Trends"))
        self._pages.setCurrentIndex(max(tab - EVIDENCE_TAB, 0))
        self._trends.setVisible(tab == TRENDS_TAB)
        self._evidence.setVisible(is_wide or tab == EVIDENCE_TAB)
        self._evidence.setMaximumWidth(_EVIDENCE_WIDTH if is_wide else _WIDTH_FOR_BOTH)
        if self._story:
            trends = self._story.trends
            self.stack.show_trends(
                trends.fitting((self.window().height() - _PIXELS_ABOVE) // _PIXELS_A_TREND),
                self._workspace.zone,
                None,
                trends.spans,
            )

    def _open_trend(self, tag: str) -> None:
        if self.detail:
            self._workspace.show_trends([tag], self.detail.finding.span)


def _read_story(folder: SiteFolder, finding: Finding, with_similar: bool, task: Task) -> _Story:
    detail = read_detail(folder, finding, task, with_similar=with_similar)
    overlay = overlay_trends(folder, detail, task) if detail.similar else []
    return _Story(detail, event_trends(folder, detail, task), overlay)
