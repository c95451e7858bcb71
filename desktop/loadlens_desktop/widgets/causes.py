"""A diagnosis: the ranked causes, the evidence for each and what to check."""

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from loadlens.historian.tag_names import TagNames
from loadlens.monitor.events import Diagnosis, RankedCause
from loadlens.monitor.results import RANKED_CAUSES
from loadlens.plant.causes import find_cause
from loadlens_desktop.theme import current_theme
from loadlens_desktop.widgets.basics import Text, column
from loadlens_desktop.widgets.evidence import EvidenceList
from loadlens_desktop.wording import moment, percent, plain_tip, tr

_LEAST_SCORE_SHOWN = 0.02
_LEAST_SCORE_OPENED = 0.2
_ALWAYS_CONSIDERED = 3
_MOST_DEPARTURES = 5
_MOST_FAULTS_NAMED = 3
_INDENT = 20
_USUAL_TEXT_PIXELS = 14


class CauseLine(QAbstractButton):
    """The place, name and score of one cause. Pressing it shows its evidence."""

    def __init__(self, place: int) -> None:
        super().__init__()
        self.cause = RankedCause("", 0.0)
        self._place = place
        self._is_decided = False
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_cause(self, cause: RankedCause, *, is_decided: bool) -> None:
        self.cause, self._is_decided = cause, is_decided
        self.setText(f"{cause.name} {percent(cause.score)}")
        chance = self.tr("{}: a {} chance that this is at work. Click for its evidence.")
        self.setToolTip(plain_tip(chance.format(cause.name, percent(cause.score))))
        self.updateGeometry()
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(280, self._scaled(34 if self._is_decided else 27))

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme, middle = current_theme(), Qt.AlignmentFlag.AlignVCenter
        ink = QColor(theme.text if self._is_decided else theme.muted)
        with QPainter(self) as painter:
            if self.underMouse() or self.hasFocus():
                painter.fillRect(self.rect(), QColor(theme.selected))
            painter.setPen(QColor(theme.muted))
            painter.drawText(self.rect().adjusted(2, 0, 0, 0), middle, str(self._place))
            painter.setPen(ink)
            painter.setFont(self._font(17 if self._is_decided else 15))
            score = self.rect().adjusted(0, 0, -2, 0)
            painter.drawText(score, middle | Qt.AlignmentFlag.AlignRight, percent(self.cause.score))
            bar = QRect(
                0, self.height() // 2 - self._scaled(4), min(self._scaled(70), self.width() // 7), self._scaled(9)
            )
            bar.moveRight(self.width() - self._scaled(56))
            painter.fillRect(bar, QColor(theme.line))
            painter.fillRect(bar.adjusted(0, 0, -round(bar.width() * (1 - self.cause.score)), 0), ink)
            self._draw_name(painter, QRect(_INDENT, 0, bar.left() - _INDENT - 8, self.height()))

    def _draw_name(self, painter: QPainter, area: QRect) -> None:
        """A long name shrinks before it is cut short."""
        for size in range(22 if self._is_decided else 15, 13, -1):
            painter.setFont(self._font(size))
            if painter.fontMetrics().horizontalAdvance(self.cause.name) <= area.width():
                break
        name = painter.fontMetrics().elidedText(self.cause.name, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, Qt.AlignmentFlag.AlignVCenter, name)

    def _scaled(self, pixels: int) -> int:
        return round(pixels * self.fontInfo().pixelSize() / _USUAL_TEXT_PIXELS)

    def _font(self, pixels: int) -> QFont:
        font = self.font()
        font.setPixelSize(self._scaled(pixels))
        font.setWeight(QFont.Weight.DemiBold if self._is_decided else QFont.Weight.Normal)
        return font


class CauseEntry(QWidget):
    def __init__(self, place: int) -> None:
        super().__init__()
        self.line = CauseLine(place)
        self.evidence = EvidenceList()
        self._advice = Text(wrap=True)
        self._advice.setContentsMargins(2, 2, 0, 4)
        details = column(self.evidence, self._advice, spacing=2)
        details.setContentsMargins(_INDENT - 2, 0, 0, 0)
        self.setLayout(column(self.line, details, spacing=0))

    def show_cause(self, cause: RankedCause, names: TagNames, zone: str, *, is_decided: bool, is_open: bool) -> None:
        known = find_cause(cause.name)
        self.line.show_cause(cause, is_decided=is_decided)
        self.evidence.show_evidence(cause.evidence if is_open else (), names, zone, known.equipment if known else "")
        self._advice.setText(known.check if known else "")
        self._advice.setVisible(is_open and known is not None)


class CauseList(QWidget):
    """The first `most_open` causes show their evidence, until the user picks another."""

    tag_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._shown: tuple[Diagnosis, TagNames, str] | None = None
        self.most_open = 1
        self._picked = ""
        self._unknown = Text(kind="title", wrap=True)
        self._departures_heading = Text(self.tr("Furthest from expected"), "muted")
        self._departures = EvidenceList()
        self._ranking_heading = Text(self.tr("The nearest known causes"), "muted")
        self._entries = [CauseEntry(place + 1) for place in range(RANKED_CAUSES)]
        self._caveats = Text(kind="muted", wrap=True)
        self._departures.tag_clicked.connect(self.tag_clicked)
        for entry in self._entries:
            entry.evidence.tag_clicked.connect(self.tag_clicked)
            entry.line.clicked.connect(self._pick)
        above = self._unknown, self._departures_heading, self._departures, self._ranking_heading
        self.setLayout(column(*above, *self._entries, self._caveats, spacing=2))

    def show_diagnosis(self, diagnosis: Diagnosis, names: TagNames, zone: str) -> None:
        self._shown = diagnosis, names, zone
        causes = [
            cause
            for place, cause in enumerate(diagnosis.ranking)
            if cause.score >= _LEAST_SCORE_SHOWN * (1 if place < _ALWAYS_CONSIDERED else 5)
        ]
        is_known = bool(diagnosis.decided)
        self._unknown.setText(self.tr("Cause unknown"))
        self._unknown.setVisible(not is_known)
        departures = () if is_known else diagnosis.departures[:_MOST_DEPARTURES]
        self._departures.show_evidence(departures, names, zone)
        self._departures_heading.setVisible(bool(departures))
        self._ranking_heading.setVisible(bool(causes) and not is_known)
        if self._picked not in [cause.name for cause in causes]:
            self._picked = ""
        likely = [cause.name for cause in causes if cause.score >= _LEAST_SCORE_OPENED and is_known]
        opened = [self._picked] if self._picked else likely[: self.most_open]
        for position, entry in enumerate(self._entries):
            entry.setVisible(position < len(causes))
        for entry, cause in zip(self._entries, causes, strict=False):
            is_decided = cause.name in diagnosis.decided
            entry.show_cause(cause, names, zone, is_decided=is_decided, is_open=cause.name in opened)
        self._caveats.setText(self._caveats_of(diagnosis, causes, names))
        self._caveats.setVisible(bool(self._caveats.text()))

    def _caveats_of(self, diagnosis: Diagnosis, causes: list[RankedCause], names: TagNames) -> str:
        caveats = []
        if any(cause.starter for cause in causes):
            caveats.append(self.tr("From the starter model, not yet confirmed at this site."))
        if diagnosis.sensor_faults:
            caveats.append(
                self.tr("Not trusted, so left out: {}.").format(sensor_faults_text(diagnosis.sensor_faults, names))
            )
        return " ".join(caveats)

    def _pick(self) -> None:
        if self._shown and isinstance(line := self.sender(), CauseLine):
            self._picked = line.cause.name
            self.show_diagnosis(*self._shown)


def evidence_time(diagnosis: Diagnosis, zone: str, seen_from_ms: int) -> str:
    if not diagnosis.at_ms:
        return ""
    return tr("Evidence from {}, when it was clearest").format(moment(diagnosis.at_ms, zone, seen_from_ms))


def sensor_faults_text(faults: dict[str, str], names: TagNames) -> str:
    named = [f"{names.label(tag)} ({reason})" for tag, reason in faults.items()]
    more = len(named) - _MOST_FAULTS_NAMED
    return ", ".join(named[:_MOST_FAULTS_NAMED]) + (f", +{more}" if more > 0 else "")
