"""The line above a plot: its title, what each curve is, and the values under the cursors."""

from collections.abc import Sequence
from itertools import chain

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from loadlens_desktop.theme import Theme, current_theme
from loadlens_desktop.trends.content import Curve, Trend
from loadlens_desktop.wording import quantity, signed

Entry = tuple[Curve | None, str]
"""A curve, or None for the band, and what is written beside it."""

_SAMPLE_WIDTH = 18
_SPACING = 14
_LEAST_TITLE_WIDTH = 150
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter


def curve_pen(curve: Curve, theme: Theme, scale: float = 1.0, *, crowded: bool = False) -> QPen:
    """`scale` is the screen's. A crowded curve gets a thin, solid pen: any other takes many times as long to draw."""
    colour = {"expected": theme.muted, "command": theme.text}.get(curve.look, theme.pens[curve.pen % len(theme.pens)])
    pen = QPen(QColor(colour), 1 if crowded else scale * (2 if curve.look == "measured" else 1))
    pen.setCosmetic(True)
    if curve.look == "expected" and not crowded:
        pen.setDashPattern([5, 3])
    return pen


class Legend(QWidget):
    """Painted rather than made of labels, since it changes with every move of the mouse."""

    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.decimals = 0
        self._trend = Trend("", "", ())
        self.entries: list[Entry] = []
        self.cursor_text = ""

    def sizeHint(self) -> QSize:
        return QSize(0, self.fontMetrics().height() + 3)

    def show_values(self, trend: Trend, time_ms: int | None, cursors_ms: Sequence[int]) -> None:
        self._trend = trend
        self.entries = [(curve, f"{curve.label} {self._value(curve, time_ms)}".strip()) for curve in trend.curves]
        if trend.band and trend.band.label:
            self.entries.append((None, trend.band.label))
        self.cursor_text = self._compare(trend.curves[0], cursors_ms) if trend.curves else ""
        self.update()

    def _value(self, curve: Curve, time_ms: int | None) -> str:
        return "" if time_ms is None else quantity(curve.series.at(time_ms), self._trend.unit, self.decimals)

    def _compare(self, curve: Curve, cursors_ms: Sequence[int]) -> str:
        values = [curve.series.at(cursor_ms) for cursor_ms in cursors_ms]
        parts = [f"{name}: {self._value(curve, cursor_ms)}" for name, cursor_ms in enumerate(cursors_ms, 1)]
        if len(values) == 2:
            parts.append(f"Δ {signed(values[1] - values[0], self._trend.unit, self.decimals)}")
        return "    ".join(parts)

    def paintEvent(self, _event: QPaintEvent) -> None:
        theme = current_theme()
        with QPainter(self) as painter:
            right = self.width()
            if self.cursor_text:
                right = self._draw_text(painter, self.cursor_text, right, theme.text) - _SPACING
            for curve, text in reversed(self.fitting(right)):
                right = self._draw_text(painter, text, right, theme.text if curve else theme.muted) - 5
                self._draw_sample(painter, curve, right - _SAMPLE_WIDTH, theme)
                right -= _SAMPLE_WIDTH + _SPACING
            self._draw_title(painter, right, theme)

    def fitting(self, width: int) -> list[Entry]:
        """Where room is short, the band gives way first, then the values. Names are shortened, but never dropped."""
        title_width = self.fontMetrics().horizontalAdvance(self._trend.caption) + _SPACING
        room = width - min(title_width, _LEAST_TITLE_WIDTH, width // 4)
        named = [(curve, text) for curve, text in self.entries if text]
        curves = [entry for entry in named if entry[0]]
        choices = chain([named, curves], map(self._labels_within, range(room, 0, -8)))
        return next((entries for entries in choices if self._width_of(entries) <= room), [])

    def _labels_within(self, width: int) -> list[Entry]:
        metrics, right = self.fontMetrics(), Qt.TextElideMode.ElideRight
        return [(curve, metrics.elidedText(curve.label, right, width)) for curve in self._trend.curves if curve.label]

    def _width_of(self, entries: list[Entry]) -> int:
        return sum(self.fontMetrics().horizontalAdvance(text) + _SAMPLE_WIDTH + _SPACING + 5 for _, text in entries)

    def _draw_text(self, painter: QPainter, text: str, right: int, colour: str) -> int:
        left = right - self.fontMetrics().horizontalAdvance(text)
        painter.setPen(QColor(colour))
        painter.drawText(QRect(left, 0, self.width(), self.height()), _LEFT, text)
        return left

    def _draw_sample(self, painter: QPainter, curve: Curve | None, left: int, theme: Theme) -> None:
        middle = self.height() // 2
        if curve:
            painter.setPen(curve_pen(curve, theme, self.devicePixelRatio()))
            painter.drawLine(left, middle, left + _SAMPLE_WIDTH, middle)
        else:
            painter.fillRect(left, middle - 5, _SAMPLE_WIDTH, 10, QColor(theme.band))

    def _draw_title(self, painter: QPainter, width: int, theme: Theme) -> None:
        font = self.font()
        font.setWeight(QFont.Weight.DemiBold)
        painter.setFont(font)
        painter.setPen(QColor(theme.text))
        title = painter.fontMetrics().elidedText(self._trend.caption, Qt.TextElideMode.ElideMiddle, width)
        painter.drawText(self.rect(), _LEFT, title)
