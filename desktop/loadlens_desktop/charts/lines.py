"""Trends stacked on one time axis, as a still picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPen, QPolygonF

from loadlens.base.arrays import Floats
from loadlens.base.span import Span
from loadlens_desktop.charts.axes import TIME_AXIS_EMS, VALUE_AXIS_EMS, Axes
from loadlens_desktop.charts.canvas import BOLD, CENTRE, MUTED, RIGHT, Canvas
from loadlens_desktop.trends.content import Curve, Shade, Trend
from loadlens_desktop.trends.legend import curve_pen
from loadlens_desktop.trends.series import band_outline
from loadlens_desktop.wording import tr

_TITLE_EMS = 1.9


@dataclass(frozen=True)
class LineChart:
    trends: Sequence[Trend]
    period: Span
    zone: str
    spans: Sequence[Shade] = ()
    origin_ms: int | None = None
    """For overlaid events: the axis counts minutes from it, and one key serves every trend."""
    plot_ems: float = 4.6
    """The least height of a trend, in lines of text."""

    def least_height(self, text_px: int) -> float:
        return text_px * (sum(_TITLE_EMS + self.plot_ems * trend.height for trend in self.trends) + TIME_AXIS_EMS)

    def paint(self, canvas: Canvas, area: QRectF) -> None:
        title, left = _TITLE_EMS * canvas.text_px, area.left() + VALUE_AXIS_EMS * canvas.text_px
        room = area.height() - TIME_AXIS_EMS * canvas.text_px - title * len(self.trends)
        top = area.top()
        for trend in self.trends:
            height = room * trend.height / sum(each.height for each in self.trends)
            has_key = self.origin_ms is None or trend is self.trends[0]
            _paint_title(canvas, QRectF(area.left(), top, area.width(), title), trend, has_key=has_key)
            self._paint_trend(canvas, QRectF(left, top + title, area.right() - left, height), trend)
            top += title + height

    def _paint_trend(self, canvas: Canvas, area: QRectF, trend: Trend) -> None:
        view, theme, painter = (*self.period, 1.5 * area.width()), canvas.theme, canvas.painter
        lines = [curve.series.line(*view) for curve in trend.curves]
        outline = band_outline(trend.band.low, trend.band.high, *view) if trend.band else (np.empty(0), np.empty(0))
        axes = Axes(area, *self.period, *trend.value_range([values for _, values in (*lines, outline)]))
        canvas.fill(area, theme.field)
        self._paint_spans(canvas, axes)
        marks = axes.time_marks(canvas, self.zone, self.origin_ms)
        axes.draw_marks(canvas, marks, captions=trend is self.trends[-1])
        axes.draw_frame(canvas)
        if not any(np.isfinite(values).any() for _, values in lines):
            canvas.text(area, tr("No data"), MUTED, CENTRE)
            return
        axes.draw_values(canvas)
        painter.save()
        painter.setClipRect(area)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(theme.band))
        for polygon in _unbroken(axes, *outline):
            painter.drawPolygon(polygon)
        if trend.around_zero:
            canvas.rule(area.left(), axes.y(0), area.right(), axes.y(0), theme.muted, 0.7)
        for curve, (times_ms, values) in reversed(list(zip(trend.curves, lines, strict=True))):
            painter.setPen(_pen(canvas, curve, crowded=len(values) > area.width()))
            for polygon in _unbroken(axes, times_ms, values):
                painter.drawPolyline(polygon)
        painter.restore()

    def _paint_spans(self, canvas: Canvas, axes: Axes) -> None:
        for state, tint, edge in (
            ("minor", canvas.theme.minor_tint, canvas.theme.minor),
            ("major", canvas.theme.major_tint, canvas.theme.major),
        ):
            for span in self.spans:
                if span.state == state and span.end_ms >= axes.first and span.start_ms <= axes.last:
                    canvas.fill(strip := axes.strip(span.start_ms, span.end_ms), tint)
                    edge_top = strip.top() if state == "major" else strip.bottom() - 2
                    canvas.fill(QRectF(strip.left(), edge_top, strip.width(), 2), edge)


def _paint_title(canvas: Canvas, area: QRectF, trend: Trend, *, has_key: bool) -> None:
    entries: list[tuple[str, str | QPen]] = [(each.label, _pen(canvas, each)) for each in trend.curves if each.label]
    if trend.band and trend.band.label:
        entries.append((trend.band.label, canvas.theme.band))
    width = min(canvas.width_of(trend.caption, BOLD), 0.7 * area.width())
    canvas.text(QRectF(area.left(), area.top(), width, area.height()), trend.caption, BOLD)
    canvas.key(area.adjusted(width + canvas.text_px, 0, 0, 0), entries if has_key else [], RIGHT)


def _pen(canvas: Canvas, curve: Curve, *, crowded: bool = False) -> QPen:
    pen = curve_pen(curve, canvas.theme, crowded=crowded)
    pen.setCosmetic(False)
    pen.setWidthF(pen.widthF() * canvas.text_px / 15)
    pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
    return pen


def _unbroken(axes: Axes, times_ms: Floats, values: Floats) -> list[QPolygonF]:
    edges = np.flatnonzero(np.diff(np.isfinite(values), prepend=False, append=False)).tolist()
    xs = np.interp(times_ms, (2 * axes.first - axes.last, 2 * axes.last - axes.first), (-1, 2)) * axes.area.width()
    ys = (axes.high - values) / (axes.high - axes.low) * axes.area.height()
    points = list(map(QPointF, (xs + axes.area.left()).tolist(), (ys + axes.area.top()).tolist()))
    return [QPolygonF(points[first:end]) for first, end in zip(edges[::2], edges[1::2], strict=True)]
