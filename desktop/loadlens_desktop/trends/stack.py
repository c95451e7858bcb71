"""Plots on one time axis, with a crosshair, cursors, panning and zooming."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from loadlens.base.clock import DAY_MS, HOUR_MS, MINUTE_MS
from loadlens_desktop.trends.content import Shade, Trend
from loadlens_desktop.trends.plot import TIME_AXIS_HEIGHT, TrendPlot
from loadlens_desktop.widgets.basics import column

SHORTEST_PERIOD_MS = MINUTE_MS
LONGEST_PERIOD_MS = 20 * 365 * DAY_MS
_ZOOM_STEP = 1.3
_PAN_SHARE = 0.2


class TrendStack(QWidget):
    """Drag or the arrow keys pan, the wheel or + and - zoom, and Shift+drag selects a span.

    Times in its signals are `object`s, since milliseconds overflow a Qt `int`.
    """

    period_changed = Signal(object, object)
    """The user panned or zoomed."""
    crosshair_moved = Signal(object)
    """The time under the mouse, or None when it has left."""
    clicked = Signal(object)
    span_selected = Signal(object, object)

    def __init__(self, *, movable: bool = True, bare: bool = False) -> None:
        """A stack that is not `movable` keeps the period that it is given. A `bare` one has no axes or legend."""
        super().__init__()
        self.period_ms = (0, HOUR_MS)
        self.crosshair_ms: int | None = None
        self.cursors_ms: tuple[int, ...] = ()
        self.trends: Sequence[Trend] = ()
        self._movable, self._bare = movable, bare
        self._zone = "UTC"
        self._plots: list[TrendPlot] = []
        self._spans: Sequence[Shade] = ()
        self._span_times_ms = np.empty((0, 2), np.int64)
        self._values_at_ms: int | None = None
        self._is_marked = False
        self._grabbed: tuple[float, int] | None = None
        self._dragged = False
        self._selection: Shade | None = None
        self._layout = column(spacing=2)
        self.setLayout(self._layout)
        self.setMouseTracking(not bare)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents, bare)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if movable and not bare else Qt.FocusPolicy.NoFocus)

    @property
    def plots(self) -> list[TrendPlot]:
        return self._plots[: len(self.trends)]

    def show_trends(
        self, trends: Sequence[Trend], zone: str, period_ms: tuple[int, int] | None = None, spans: Sequence[Shade] = ()
    ) -> None:
        self.trends, self._zone, self._spans = trends, zone, spans
        self._span_times_ms = np.array([(span.start_ms, span.end_ms) for span in spans], np.int64).reshape(-1, 2)
        # Plots are kept and reused, since pyqtgraph leaks when they are rebuilt.
        while len(self._plots) < len(trends):
            self._plots.append(TrendPlot(bare=self._bare))
            self._plots[-1].setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            self._layout.addWidget(self._plots[-1])
        for position, plot in enumerate(self._plots):
            plot.setVisible(position < len(trends))
        self._share_height()
        self.show_period(*(period_ms or self.period_ms))

    def show_period(self, start_ms: int, end_ms: int) -> None:
        self.period_ms = (int(start_ms), int(max(end_ms, start_ms + SHORTEST_PERIOD_MS)))
        for plot, trend in zip(self.plots, self.trends, strict=True):
            plot.show_trend(trend, self.period_ms, self._zone, time_axis=plot is self.plots[-1])
        self._show_spans()
        self._show_cursors()

    def show_cursors(self, cursors_ms: Sequence[int]) -> None:
        """Up to two, between which the legends give the difference."""
        self.cursors_ms = tuple(cursors_ms)
        self._show_cursors()

    def show_values_at(self, time_ms: int | None, *, marked: bool = False) -> None:
        """The time whose values the legends give while the mouse is elsewhere."""
        self._values_at_ms, self._is_marked = time_ms, marked
        self._show_cursors()

    def resizeEvent(self, _event: QResizeEvent) -> None:
        self._share_height()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._grabbed, self._dragged = (event.position().x(), self._time_at(event)), False

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        time_ms = self._time_at(event)
        if self._grabbed is None:
            self._move_crosshair(time_ms if time_ms >= self.period_ms[0] else None)
            return
        grabbed_x, grabbed_ms = self._grabbed
        self._dragged |= abs(event.position().x() - grabbed_x) >= QApplication.startDragDistance()
        if self._dragged and (self._selection or event.modifiers() & Qt.KeyboardModifier.ShiftModifier):
            self._selection = Shade(min(grabbed_ms, time_ms), max(grabbed_ms, time_ms), "selected")
            self._show_spans()
        elif self._dragged:
            self._pan(grabbed_ms - time_ms)

    def mouseReleaseEvent(self, _event: QMouseEvent) -> None:
        grabbed, self._grabbed = self._grabbed, None
        if self._selection:
            self.span_selected.emit(self._selection.start_ms, self._selection.end_ms)
            self._selection = None
            self._show_spans()
        elif grabbed and not self._dragged:
            self.clicked.emit(grabbed[1])

    def leaveEvent(self, _event: QEvent) -> None:
        self._move_crosshair(None)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.setAccepted(self._movable)
        self._zoom(_ZOOM_STEP ** (-event.angleDelta().y() / 120), self._time_at(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        start_ms, end_ms = self.period_ms
        middle_ms = (start_ms + end_ms) // 2
        direction = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(Qt.Key(event.key()))
        if direction and event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            moved_ms = (self.crosshair_ms or middle_ms) + direction * (end_ms - start_ms) // 100
            self._move_crosshair(min(max(moved_ms, start_ms), end_ms))
        elif direction:
            self._pan(round(direction * _PAN_SHARE * (end_ms - start_ms)))
        elif event.text() in ("+", "=", "-"):
            self._zoom(_ZOOM_STEP if event.text() == "-" else 1 / _ZOOM_STEP, self.crosshair_ms or middle_ms)
        elif event.key() == Qt.Key.Key_Space:
            self.clicked.emit(self.crosshair_ms or middle_ms)
        else:
            super().keyPressEvent(event)

    def _share_height(self) -> None:
        """Shares are of the room left by the legends and the time axis, which would otherwise squeeze the last plot."""
        fixed = [plot.legend.sizeHint().height() + TIME_AXIS_HEIGHT * (plot is self.plots[-1]) for plot in self.plots]
        share = max(self.height() - sum(fixed), 0) / max(sum(trend.height for trend in self.trends), 1)
        for position, trend in enumerate(self.trends):
            self._layout.setStretch(position, fixed[position] + round(share * trend.height))

    def _time_at(self, event: QMouseEvent | QWheelEvent) -> int:
        return self._plots[0].time_at(event.position().x()) if self._plots else self.period_ms[0]

    def _move_crosshair(self, time_ms: int | None) -> None:
        if time_ms != self.crosshair_ms:
            self.crosshair_ms = time_ms
            self._show_cursors()
            self.crosshair_moved.emit(time_ms)

    def _pan(self, by_ms: int) -> None:
        self._move_to(self.period_ms[0] + by_ms, self.period_ms[1] + by_ms)

    def _zoom(self, factor: float, about_ms: int) -> None:
        start_ms, end_ms = self.period_ms
        length_ms = min(max(round((end_ms - start_ms) * factor), SHORTEST_PERIOD_MS), LONGEST_PERIOD_MS)
        start_ms = about_ms - (about_ms - start_ms) * length_ms // (end_ms - start_ms)
        self._move_to(start_ms, start_ms + length_ms)

    def _move_to(self, start_ms: int, end_ms: int) -> None:
        if self._movable:
            self.show_period(max(start_ms, 0), end_ms - min(start_ms, 0))
            self.period_changed.emit(*self.period_ms)

    def _show_spans(self) -> None:
        starts_ms, ends_ms = self._span_times_ms.T
        in_view = np.flatnonzero((ends_ms >= self.period_ms[0]) & (starts_ms <= self.period_ms[1]))
        spans = [self._spans[position] for position in in_view.tolist()] + (
            [self._selection] if self._selection else []
        )
        for plot in self.plots:
            plot.show_spans(spans)

    def _show_cursors(self) -> None:
        marks_ms = [*self.cursors_ms, *filter(None, [self._values_at_ms] if self._is_marked else [])]
        read_ms = self._values_at_ms if self.crosshair_ms is None else self.crosshair_ms
        if read_ms is not None and not self.period_ms[0] <= read_ms <= self.period_ms[1]:
            read_ms = None
        for plot in self.plots:
            plot.show_lines(self.crosshair_ms, marks_ms)
            plot.legend.show_values(plot.trend, read_ms, self.cursors_ms)
