"""One plot against time. `TrendStack` puts these on a shared axis and gives them the mouse and keys."""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGraphicsItem, QSizePolicy, QWidget

from loadlens.base.arrays import Floats
from loadlens_desktop.theme import current_theme
from loadlens_desktop.trends.backdrop import Backdrop
from loadlens_desktop.trends.content import Shade, Trend
from loadlens_desktop.trends.legend import Legend, curve_pen
from loadlens_desktop.trends.series import band_outline
from loadlens_desktop.trends.ticks import time_ticks, value_ticks
from loadlens_desktop.widgets.basics import column
from loadlens_desktop.wording import decimals_for, number

_VALUE_AXIS_WIDTH = 54
TIME_AXIS_HEIGHT = 22
_MOST_POINTS_SMOOTHED = 500
_TEXT_HEIGHT = 13
_PIXELS_A_TIME_TICK = 85
_PIXELS_A_VALUE_TICK = 24


class TrendPlot(QWidget):
    """A bare plot has no axes or legend."""

    def __init__(self, *, bare: bool) -> None:
        super().__init__()
        self.trend = Trend("", "", ())
        self.legend = Legend()
        self.curves: list[pg.PlotCurveItem] = []
        self._bare = bare
        self._period_ms = (0, 1)
        self._zone = "UTC"
        self._area = QRectF()
        self._view = pg.GraphicsView(background=None)
        self._view.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._view.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._view.setMinimumHeight(24 if bare else 40)
        self._box = self._added(pg.ViewBox(enableMenu=False, enableMouse=False))
        self._box.disableAutoRange()
        self._backdrop = Backdrop(self._box)
        self._value_axis, self._time_axis = (self._added(self._axis(side)) for side in ("left", "bottom"))
        self._value_axis.setVisible(not bare)
        self._cursors: list[pg.InfiniteLine] = []
        self.setLayout(column(self.legend, self._view, spacing=0))
        self.legend.setVisible(not bare)

    def show_trend(self, trend: Trend, period_ms: tuple[int, int], zone: str, *, time_axis: bool) -> None:
        self.trend, self._period_ms, self._zone = trend, period_ms, zone
        self._time_axis.setVisible(time_axis and not self._bare)
        self.setAccessibleName(trend.title)
        self._redraw()

    def show_spans(self, spans: Sequence[Shade]) -> None:
        self._backdrop.set_spans(spans)

    def show_lines(self, crosshair_ms: int | None, cursors_ms: Sequence[int]) -> None:
        theme = current_theme()
        wanted = [(cursor_ms, theme.accent) for cursor_ms in cursors_ms]
        if crosshair_ms is not None:
            wanted.append((crosshair_ms, theme.muted))
        while len(self._cursors) < len(wanted):
            self._cursors.append(pg.InfiniteLine())
            self._box.addItem(self._cursors[-1], ignoreBounds=True)
        for position, line in enumerate(self._cursors):
            line.setVisible(position < len(wanted))
        for line, (time_ms, colour) in zip(self._cursors, wanted, strict=False):
            line.setPen(colour)
            line.setPos(float(time_ms))

    def time_at(self, x: float) -> int:
        start_ms, end_ms = self._period_ms
        return round(start_ms + (x - self._area.left()) / max(self._area.width(), 1) * (end_ms - start_ms))

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._redraw()

    def showEvent(self, _event: QShowEvent) -> None:
        self._redraw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.StyleChange:
            self._redraw()

    def _added(self, item: QGraphicsItem) -> pg.GraphicsWidget:
        self._view.scene().addItem(item)
        return item

    def _axis(self, side: str) -> pg.AxisItem:
        axis = pg.AxisItem(side, pen=(0, 0, 0, 0), maxTickLength=0)
        font = QFont(self.font())
        font.setPixelSize(_TEXT_HEIGHT)
        axis.setStyle(tickFont=font, tickAlpha=0, autoExpandTextSpace=False, hideOverlappingLabels=False)
        axis.enableAutoSIPrefix(False)
        if side == "left":
            axis.setWidth(_VALUE_AXIS_WIDTH)
        return axis

    def _redraw(self) -> None:
        if not self.isVisible():
            return
        self._place()
        view = (*self._period_ms, self._area.width())
        lines = [curve.series.line(*view) for curve in self.trend.curves]
        band = self.trend.band
        outline = band_outline(band.low, band.high, *view) if band else (np.empty(0), np.empty(0))
        low, high = self.trend.value_range([values for _, values in (*lines, outline)])
        self._box.setRange(xRange=tuple(map(float, self._period_ms)), yRange=(low, high), padding=0)
        self._box.updateMatrix()  # Left until painting, it would cause a second paint.
        by_size = 0 if self.trend.around_zero else decimals_for(max(abs(low), abs(high)), 4)
        self.legend.decimals = max(decimals_for((high - low) / 10, 2), min(by_size, 2))
        self._draw_curves(lines)
        start_ms, end_ms = self._period_ms
        self._backdrop.set_view(self._box.rect(), QRectF(start_ms, low, end_ms - start_ms, high - low))
        self._backdrop.set_band(*outline)
        if not self._bare:
            self._draw_axes(low, high, has_values=any(np.isfinite(values).any() for _, values in lines))

    def _place(self) -> None:
        left, top = (0, 0) if self._bare else (_VALUE_AXIS_WIDTH, 6)
        below = TIME_AXIS_HEIGHT if self._time_axis.isVisible() else top
        area = QRectF(left, top, max(self._view.width() - left, 1), max(self._view.height() - top - below, 1))
        if area != self._area:
            self._area = area
            self._box.setGeometry(area)
            self._value_axis.setGeometry(QRectF(0, top, left, area.height()))
            self._time_axis.setGeometry(QRectF(left, area.bottom(), area.width(), TIME_AXIS_HEIGHT))

    def _draw_curves(self, lines: list[tuple[Floats, Floats]]) -> None:
        theme = current_theme()
        while len(self.curves) < len(lines):
            self.curves.append(pg.PlotCurveItem())
            self.curves[-1].setZValue(-len(self.curves))
            self._box.addItem(self.curves[-1], ignoreBounds=True)
        for position, item in enumerate(self.curves):
            item.setVisible(position < len(lines))
        for item, curve, (times_ms, values) in zip(self.curves, self.trend.curves, lines, strict=False):
            crowded = len(values) > max(self._area.width(), _MOST_POINTS_SMOOTHED)
            pen = curve_pen(curve, theme, self.devicePixelRatio() * (0.65 if self._bare else 1), crowded=crowded)
            item.setData(
                times_ms,
                values.astype(float),
                pen=pen,
                connect="finite",
                antialias=len(values) <= _MOST_POINTS_SMOOTHED,
            )

    def _draw_axes(self, low: float, high: float, *, has_values: bool) -> None:
        start_ms, end_ms = self._period_ms
        marks = time_ticks(start_ms, end_ms, self._zone, int(self._area.width() / _PIXELS_A_TIME_TICK))
        values, decimals = value_ticks(low, high, max(int(self._area.height() / _PIXELS_A_VALUE_TICK), 3))
        spacing = (values[1] - values[0]) / (high - low) * self._area.height()
        values = values[:: math.ceil(_TEXT_HEIGHT / spacing)] if has_values else []
        self._backdrop.set_grid(list(marks), values, zero=self.trend.around_zero)
        # A caption too near the right edge would be cut in half.
        last_ms = end_ms - 20 * (end_ms - start_ms) / self._area.width()
        times = [(float(time_ms), caption) for time_ms, caption in marks.items() if time_ms < last_ms]
        for axis, extent, ticks in (
            (self._time_axis, self._period_ms, times),
            (self._value_axis, (low, high), [(value, _axis_number(value, decimals)) for value in values]),
        ):
            if axis.isVisible():
                axis.setRange(*map(float, extent))
                axis.setTicks([ticks])
                if axis.textPen().color() != (colour := QColor(current_theme().muted)):
                    axis.setTextPen(colour)


def _axis_number(value: float, decimals: int) -> str:
    written = number(value, decimals)
    return written if len(written) <= 7 else f"{value:.4g}".replace("e+0", "e").replace("e-0", "e-")
