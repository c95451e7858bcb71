"""Losses by the hour, day, week or month, with the largest causes stacked in each bar."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QRectF

from loadlens.base.clock import local_time
from loadlens.base.span import Span
from loadlens.review.buckets import Buckets, Step
from loadlens.review.losses import Remainder, Share, merged_shares
from loadlens_desktop.charts.axes import TIME_AXIS_EMS, VALUE_AXIS_EMS, Axes
from loadlens_desktop.charts.canvas import Canvas, mixed
from loadlens_desktop.reviewing.words import share_name
from loadlens_desktop.theme import DISTINCT_PENS, Theme
from loadlens_desktop.wording import clock_time, tr

_MOST_COLOURED = 4
_KEY_EMS = 2.0
_CAPTION_EMS = 4.6
_LEAST_GAP_PX = 2


@dataclass(frozen=True)
class OverTimeChart:
    shares: Sequence[Share]
    buckets: Buckets
    gaps: Sequence[Span]
    """Shaded, so that a day without data does not pass for a day without loss."""
    zone: str
    plot_ems: float = 6

    def least_height(self, text_px: int) -> float:
        return (_KEY_EMS + self.plot_ems + TIME_AXIS_EMS) * text_px

    def paint(self, canvas: Canvas, area: QRectF) -> None:
        em, theme, count = canvas.text_px, canvas.theme, len(self.buckets.edges_ms) - 1
        layers = self._layers(theme)
        tops_mwh = np.cumsum([np.zeros(count), *(share.over_time_mwh for share, _ in layers)], axis=0)
        plot = area.adjusted(VALUE_AXIS_EMS * em, _KEY_EMS * em, 0, -TIME_AXIS_EMS * em)
        axes = Axes(plot, 0, count, 0, 1.08 * float(tops_mwh.max()) or 1)
        canvas.fill(plot, theme.field)
        entries = [(share_name(share), colour) for share, colour in layers]
        if self._paint_gaps(canvas, axes):
            entries.append((tr("No data"), theme.invalid_tint))
        canvas.key(QRectF(area.left(), area.top(), area.width(), 0.8 * _KEY_EMS * em), entries)
        axes.draw_values(canvas)
        half = min(0.38 * plot.width() / count, 2.5 * em)
        for layer, (_, colour) in enumerate(layers):
            for bucket in np.flatnonzero(tops_mwh[layer + 1] > tops_mwh[layer]).tolist():
                top, bottom = axes.y(tops_mwh[layer + 1, bucket]), axes.y(tops_mwh[layer, bucket])
                canvas.fill(QRectF(axes.x(bucket + 0.5) - half, top, 2 * half, bottom - top), colour)
        every = math.ceil(count * _CAPTION_EMS * em * (1.3 if self.buckets.step == Step.MONTH else 1) / plot.width())
        axes.draw_marks(canvas, {bucket + 0.5: self._caption(bucket) for bucket in range(0, count, every)}, grid=False)
        axes.draw_frame(canvas)

    def _layers(self, theme: Theme) -> list[tuple[Share, str]]:
        """Colour is for the largest named shares, and grey for the rest."""
        named = [share for share in self.shares if share.lost_mwh and not isinstance(share.name, Remainder)]
        layers = [(share, theme.pens[pen]) for share, pen in zip(named[:_MOST_COLOURED], DISTINCT_PENS, strict=False)]
        if rest := [share for share in self.shares if share.lost_mwh and all(share is not each for each, _ in layers)]:
            grey = mixed(theme.muted, theme.field, 0.4)
            layers.append((merged_shares(tr("Others"), rest) if len(rest) > 1 else rest[0], grey))
        return layers

    def _paint_gaps(self, canvas: Canvas, axes: Axes) -> bool:
        edges_ms = self.buckets.edges_ms
        places = np.interp(np.array(self.gaps).reshape(-1, 2), edges_ms, range(len(edges_ms))).tolist()
        visible = [(start, end) for start, end in places if axes.x(end) - axes.x(start) >= _LEAST_GAP_PX]
        for start, end in visible:
            canvas.fill(axes.strip(start, end), canvas.theme.invalid_tint)
        return bool(visible)

    def _caption(self, bucket: int) -> str:
        start_ms = self.buckets.edges_ms[bucket]
        start = local_time(start_ms, self.zone)
        if self.buckets.step == Step.HOUR:
            return clock_time(start_ms, self.zone)
        return f"{start:%b %Y}" if self.buckets.step == Step.MONTH else f"{start.day} {start:%b}"
