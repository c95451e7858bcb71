"""A tag against its expected value, as a line that opens the tag's trend."""

import math
from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy, QWidget

from loadlens.historian.tag_names import TagNames
from loadlens.monitor.events import Evidence
from loadlens_desktop.theme import current_theme
from loadlens_desktop.widgets.basics import column
from loadlens_desktop.wording import NO_VALUE, clock_time, decimals_for, number, plain_tip, quantity, tr

_TELLING_DEPARTURE = 2.0
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class EvidenceLine(QAbstractButton):
    def __init__(self) -> None:
        super().__init__()
        self.tag = ""
        self.is_marked = False
        self._mark = self._label = self._actual = self._expected = ""
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def show_evidence(self, evidence: Evidence, label: str, names: TagNames, zone: str) -> None:
        self.tag, self._label = evidence.tag, label
        is_telling = abs(evidence.departure) >= _TELLING_DEPARTURE
        self._mark = ("▲" if evidence.actual > evidence.expected else "▼") if is_telling else ""
        self._actual, expected = evidence_figures(evidence, names)
        self._expected = self.tr("expected {}").format(expected) if math.isfinite(evidence.expected) else ""
        if math.isfinite(evidence.actual) and math.isnan(evidence.departure):
            # Beside an expected value and with no arrow, a doubted reading would pass for a normal one.
            self._expected = self.tr("not judged")
        self.setText(f"{label} {self._actual}, {self._expected}")
        since = evidence.since_ms and self.tr("Away from expected since {}").format(clock_time(evidence.since_ms, zone))
        lines = dict.fromkeys([names.label(evidence.tag), evidence.tag, since, self.tr("Click for its trend")])
        self.setToolTip(plain_tip("\n".join(str(line) for line in lines if line)))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(280, self.fontMetrics().height() + 4)

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme, metrics = current_theme(), self.fontMetrics()
        with QPainter(self) as painter:
            if self.underMouse() or self.hasFocus() or self.is_marked:
                painter.fillRect(self.rect(), QColor(theme.selected))
            area = self.rect().adjusted(2, 0, -2, 0)
            expected_width = max(map(metrics.horizontalAdvance, (self._expected, self.tr("expected {}").format(888.8))))
            painter.setPen(QColor(theme.muted))
            painter.drawText(area.adjusted(area.width() - expected_width, 0, 0, 0), _LEFT, self._expected)
            area.setRight(area.right() - expected_width - 10)
            bold = self.font()
            bold.setWeight(QFont.Weight.DemiBold)
            painter.setFont(bold)
            painter.setPen(QColor(theme.text))
            painter.drawText(area, _RIGHT, self._actual)
            area.setRight(area.right() - painter.fontMetrics().horizontalAdvance(self._actual) - 8)
            painter.setFont(self.font())
            painter.drawText(area, _LEFT, self._mark)
            area.setLeft(metrics.height())
            painter.drawText(area, _LEFT, metrics.elidedText(self._label, Qt.TextElideMode.ElideRight, area.width()))


class EvidenceList(QWidget):
    """Its lines are kept and reused, so that new values neither flicker nor take the focus away."""

    tag_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[EvidenceLine] = []
        self._layout = column(spacing=0)
        self.setLayout(self._layout)

    def show_evidence(self, evidence: Sequence[Evidence], names: TagNames, zone: str, equipment: str = "") -> None:
        """The name of `equipment` is left off its own tags, since the heading above gives it."""
        while len(self.lines) < len(evidence):
            self.lines.append(line := EvidenceLine())
            line.clicked.connect(self._tell_clicked)
            self._layout.addWidget(line)
        for position, line in enumerate(self.lines):
            line.setVisible(position < len(evidence))
        for line, each in zip(self.lines, evidence, strict=False):
            label = names.label(each.tag)
            if equipment and (own := label.removeprefix(f"{equipment} ")) != label:
                label = own[:1].upper() + own[1:]
            line.show_evidence(each, label, names, zone)

    def mark(self, tag: str) -> None:
        for line in self.lines:
            line.is_marked = line.tag == tag
            line.update()

    def _tell_clicked(self) -> None:
        if isinstance(line := self.sender(), EvidenceLine):
            self.tag_clicked.emit(line.tag)


def evidence_figures(evidence: Evidence, names: TagNames) -> tuple[str, str]:
    """The actual value with its unit, and the expected one."""
    role = names.role(evidence.tag)
    if role and role.kind == "switch":
        return _switch_word(evidence.actual), _switch_word(evidence.expected)
    decimals = _decimals(evidence)
    return quantity(evidence.actual, names.unit(evidence.tag), decimals), number(evidence.expected, decimals)


def _switch_word(value: float) -> str:
    return NO_VALUE if math.isnan(value) else tr("on") if value >= 0.5 else tr("off")


def _decimals(evidence: Evidence) -> int:
    """Three figures, and up to two more where a telling difference would not show."""
    usual = decimals_for(max(abs(evidence.actual), abs(evidence.expected)))
    if abs(evidence.departure) >= _TELLING_DEPARTURE:
        return min(max(usual, decimals_for(evidence.actual - evidence.expected, 1)), usual + 2)
    return usual
