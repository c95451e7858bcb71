"""What lies behind a plot's curves: shaded events, the grid and the band."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from loadlens.base.arrays import Floats
from loadlens_desktop.theme import current_theme
from loadlens_desktop.trends.content import Shade

_EDGE_HEIGHT = 3
_MOST_TINTED = 40
"""More events than this keep only their edges, or the plot would look like a bar code."""


class Backdrop(QGraphicsItem):
    """One item for all of it, in pixels, since an item for each event would not scale to a year of them."""

    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__(parent)
        self.setZValue(-1000)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)
        self._area = QRectF()
        self._view = QRectF(0, 0, 1, 1)
        self._spans: Sequence[Shade] = ()
        self._grid: list[QLineF] = []
        self._zero: list[QLineF] = []
        self._band = QPainterPath()

    def boundingRect(self) -> QRectF:
        return self._area

    def set_view(self, area: QRectF, view: QRectF) -> None:
        """Call this first: `view` in times and values fills `area` in pixels."""
        self.prepareGeometryChange()
        self._area, self._view = area, view
        self.update()

    def set_grid(self, times_ms: Sequence[int], values: Sequence[float], *, zero: bool) -> None:
        width, height = self._area.width(), self._area.height()
        self._grid = [QLineF(x, 0, x, height) for x in self._x(np.array(times_ms)).tolist()]
        self._grid += [QLineF(0, y, width, y) for y in self._y(np.array(values)).tolist()]
        self._zero = [QLineF(0, y, width, y) for y in self._y(np.zeros(int(zero))).tolist()]

    def set_band(self, times_ms: Floats, values: Floats) -> None:
        self._band = pg.arrayToQPath(self._x(times_ms), self._y(values), connect="finite")

    def set_spans(self, spans: Sequence[Shade]) -> None:
        self._spans = spans
        self.update()

    def paint(self, painter: QPainter, _option: QStyleOptionGraphicsItem, _widget: QWidget | None = None) -> None:
        theme = current_theme()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.fillRect(self._area, QColor(theme.field))
        boxes = {state: self._boxes(state) for state in ("minor", "major", "selected")}
        # Equipment events last for hours, and at full strength would flood the plot.
        faint = QColor(theme.minor_tint)
        faint.setAlphaF(0.45)
        tints = {"minor": faint, "major": QColor(theme.major_tint)} if len(self._spans) <= _MOST_TINTED else {}
        for state, tint in (*tints.items(), ("selected", QColor(theme.selected))):
            _fill(painter, boxes[state], tint, 0, self._area.height())
        painter.setPen(QColor(theme.grid))
        painter.drawLines(self._grid)
        painter.fillPath(self._band, QColor(theme.band))
        painter.setPen(QColor(theme.muted))
        painter.drawLines(self._zero)
        # The edge is on top for a load event and below for an equipment one, so colour is not the only sign.
        _fill(painter, boxes["major"], QColor(theme.major), 0, _EDGE_HEIGHT)
        _fill(painter, boxes["minor"], QColor(theme.minor), self._area.height() - _EDGE_HEIGHT, _EDGE_HEIGHT)

    def _boxes(self, state: str) -> set[tuple[int, int]]:
        """Left and right, in pixels. In a long view many events share the same."""
        if not (times_ms := [(span.start_ms, span.end_ms) for span in self._spans if span.state == state]):
            return set()
        pixels = self._x(np.array(times_ms)).clip(-2, self._area.width() + 2).astype(int)
        return {(left, right) for left, right in pixels.tolist()}

    def _x(self, times_ms: Floats) -> Floats:
        return (times_ms - self._view.left()) * (self._area.width() / self._view.width())

    def _y(self, values: Floats) -> Floats:
        return (values.astype(np.float64) - self._view.bottom()) * (-self._area.height() / self._view.height())


def _fill(painter: QPainter, boxes: set[tuple[int, int]], colour: QColor, top: float, height: float) -> None:
    if boxes:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRects([QRectF(left, top, max(right - left, 1), height) for left, right in boxes])
