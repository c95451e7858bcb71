"""What the cause panel shows while nothing is wrong: doubtful sensors, and the last day's events."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem, QWidget

from loadlens.review.findings import Finding
from loadlens_desktop.pages.overview.situation import Situation
from loadlens_desktop.reviewing.words import causes_text
from loadlens_desktop.widgets.basics import Text, column
from loadlens_desktop.widgets.causes import sensor_faults_text
from loadlens_desktop.wording import clock_time, event_cost, event_subject, number, plain_tip
from loadlens_desktop.workspace import Workspace

_MOST_EVENTS = 30


class CalmView(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._listed: list[tuple[str, str, str, str]] = []
        self._signals, self._total = Text(wrap=True), Text(kind="heading", wrap=True)
        self._total.setContentsMargins(0, 12, 0, 0)
        self.events = QTreeWidget(columnCount=3)
        self.events.setHeaderHidden(True)
        self.events.setRootIsDecorated(False)
        self.events.header().setStretchLastSection(False)
        self.events.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.events.header().setSectionResizeMode(1, QHeaderView.ResizeMode.Stretch)
        self.events.setMinimumHeight(40)
        self.events.setCursor(Qt.CursorShape.PointingHandCursor)
        for signal in (self.events.itemClicked, self.events.itemActivated):
            signal.connect(self._open_event)
        self.setLayout(column(self._signals, self._total, self.events, spacing=4))

    def show_situation(self, situation: Situation) -> None:
        faults = situation.row_diagnosis.sensor_faults if situation.row_diagnosis else {}
        text = self.tr("No signal has stayed away from its expected value.")
        if faults:
            text += "\n" + self.tr("Not trusted: {}.").format(sensor_faults_text(faults, self._workspace.names))
        self._signals.setText(text)
        self._total.setText(self._total_text(situation))
        listed = [
            (clock_time(finding.event.start_ms, self._workspace.zone), *_described(finding), finding.id)
            for finding in situation.recent[:_MOST_EVENTS]
        ]
        if listed != self._listed:
            self._listed = listed
            self.events.clear()
            for *cells, _ in listed:
                item = QTreeWidgetItem(self.events, cells)
                item.setToolTip(1, plain_tip(cells[1]))
                item.setTextAlignment(2, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)

    def _total_text(self, situation: Situation) -> str:
        count = len(situation.recent)
        events = {0: self.tr("no events"), 1: self.tr("1 event")}.get(count, self.tr("{} events").format(count))
        lost_mwh = sum(finding.lost_mwh for finding in situation.recent)
        lost = self.tr(", {} MWh lost").format(number(lost_mwh, 1)) if lost_mwh else ""
        return self.tr("Previous 24 h: {}").format(events) + lost

    def _open_event(self, item: QTreeWidgetItem) -> None:
        self._workspace.show_event(self._listed[self.events.indexOfTopLevelItem(item)][-1])


def _described(finding: Finding) -> tuple[str, str]:
    event = finding.event
    return causes_text(finding), event_cost(event) or event_subject(event)
