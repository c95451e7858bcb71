"""The events most like the chosen one, with what fixed them, laid over it from their starts."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QStackedWidget, QTreeWidget, QTreeWidgetItem

from loadlens.review.detail import EventDetail
from loadlens_desktop.charts.view import ChartView
from loadlens_desktop.reviewing.event_story import entered_facts, overlay_chart
from loadlens_desktop.reviewing.label_dialog import edit_review
from loadlens_desktop.reviewing.words import lessons
from loadlens_desktop.trends.content import Trend
from loadlens_desktop.widgets.basics import Text, button, column, holder, named, row
from loadlens_desktop.widgets.empty import EmptyState
from loadlens_desktop.wording import date_time, percent, plain_tip
from loadlens_desktop.workspace import Workspace

_ID_ROLE = Qt.ItemDataRole.UserRole
_WINDOW_HEIGHT_A_TREND = 300
_LONGEST_LESSON = 240
_TICK_PADDING = 16


class SimilarPanel(QStackedWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._detail: EventDetail | None = None
        self.list = named(QTreeWidget(), self.tr("Similar events"))
        self.list.setRootIsDecorated(False)
        self.list.setHeaderLabels([self.tr("Start"), self.tr("Alike"), self.tr("Causes"), self.tr("Fix or note")])
        self.list.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Fixed)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.list.itemActivated.connect(lambda item: workspace.show_event(item.data(0, _ID_ROLE)))
        self.list.itemChanged.connect(self._enable_labelling)
        self.overlay = ChartView(self.tr("Similar events from their starts"))
        self._together = button(
            self.tr("Label together…"), self._label_together, tip=self.tr("This event and the ticked ones.")
        )
        self._empty = EmptyState("heading")
        self.lesson = Text(kind="muted", wrap=True)
        self.list.currentItemChanged.connect(self._show_lesson)
        self.addWidget(self._empty)
        below = row(self.lesson, self._together)
        below.setStretch(0, 1)
        self.addWidget(holder(column(self.list, below, self.overlay, spacing=4)))

    def show_similar(self, detail: EventDetail, overlay: Sequence[Trend]) -> None:
        ticked = self._ticked_ids() if self._detail and self._detail.finding.id == detail.finding.id else ()
        self._detail = detail
        self.setCurrentIndex(int(bool(detail.similar)))
        if detail.similar is None:
            self._empty.explain("", self.tr("Looking through the site's events…"))
            return
        if not detail.similar:
            without_model = self.tr("Events are compared by how their signals departed, which needs a trained model.")
            unlike = self.tr("In no other event of this site did the signals depart in this way.")
            self._empty.explain(
                self.tr("No similar event"), unlike if detail.finding.event.model_version else without_model
            )
            return
        self.list.clear()
        for place, match in enumerate(detail.similar, 1):
            finding = match.finding
            start = date_time(finding.event.start_ms, self._workspace.zone)
            causes, lesson = lessons(finding)
            item = QTreeWidgetItem([f"{place}   {start}", percent(match.likeness), causes, " ".join(lesson.split())])
            item.setData(0, _ID_ROLE, finding.id)
            item.setCheckState(0, Qt.CheckState.Checked if finding.id in ticked else Qt.CheckState.Unchecked)
            item.setToolTip(2, plain_tip(causes))
            self.list.addTopLevelItem(item)
        self.list.setColumnHidden(3, not any(any(match.finding.entered) for match in detail.similar))
        self.list.setFixedHeight(
            self.list.header().sizeHint().height() + len(detail.similar) * self.list.sizeHintForRow(0) + 4
        )
        self.list.setColumnWidth(0, self.list.sizeHintForColumn(0) + _TICK_PADDING)
        fitting = overlay[: max(self.window().height() // _WINDOW_HEIGHT_A_TREND, 1)]
        self.overlay.show_chart(overlay_chart(detail, fitting, self._workspace.zone, plot_ems=2.4) if fitting else None)
        self._show_lesson()
        self._enable_labelling()

    def _show_lesson(self) -> None:
        """All that was written of the chosen one, or else of the first that has anything."""
        written = [entered_facts(match.finding) for match in (self._detail and self._detail.similar) or ()]
        chosen = self.list.currentIndex().row()
        place = next((at for at, facts in enumerate(written) if facts and chosen in (-1, at)), None)
        if place is None:
            self.lesson.setText(self.tr("Double-click one to open it."))
        else:
            told = "  ·  ".join(f"{caption}: {' '.join(text.split())}" for caption, text in written[place])
            self.lesson.setText(f"({place + 1}) {told[:_LONGEST_LESSON]}{'…' if told[_LONGEST_LESSON:] else ''}")

    def _ticked_ids(self) -> list[str]:
        items = (self.list.topLevelItem(place) for place in range(self.list.topLevelItemCount()))
        return [item.data(0, _ID_ROLE) for item in items if item and item.checkState(0) == Qt.CheckState.Checked]

    def _enable_labelling(self) -> None:
        self._together.setEnabled(self._workspace.is_writable and bool(self._ticked_ids()))

    def _label_together(self) -> None:
        if (detail := self._detail) and detail.similar:
            others = (match.finding.record for match in detail.similar if match.finding.id in self._ticked_ids())
            edit_review(self._workspace, [detail.finding.record, *others], self, detail.finding.causes)
