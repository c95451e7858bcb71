"""Buttons for how much time a browser shows, and whether it follows the newest row."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from loadlens.base.clock import DAY_MS, HOUR_MS
from loadlens_desktop.trends.browser import TrendBrowser
from loadlens_desktop.widgets.basics import STRETCH, ShortText, button, row
from loadlens_desktop.wording import plain_tip, span_text
from loadlens_desktop.workspace import Workspace

HOURS_TO_A_WEEK = (2 * HOUR_MS, 8 * HOUR_MS, DAY_MS, 7 * DAY_MS)
HOURS_TO_A_YEAR = (*HOURS_TO_A_WEEK, 30 * DAY_MS, 90 * DAY_MS, 365 * DAY_MS)


class RangeBar(QWidget):
    def __init__(self, browser: TrendBrowser, workspace: Workspace, lengths_ms: Sequence[int]) -> None:
        super().__init__()
        self._browser, self._workspace = browser, workspace
        self._presets: dict[int, QPushButton] = {}
        for length_ms in lengths_ms:
            caption = (
                self.tr("{} h").format(length_ms // HOUR_MS)
                if length_ms <= DAY_MS
                else self.tr("{} d").format(length_ms // DAY_MS)
            )
            self._presets[length_ms] = button(caption, partial(browser.show_length, length_ms), kind="flat")
            self._presets[length_ms].setCheckable(True)
        everything = button(self.tr("All"), browser.show_all, kind="flat")
        self.period_text = ShortText(kind="muted")
        self.period_text.setContentsMargins(8, 0, 8, 0)
        self.follow = button(
            self.tr("Follow live"), lambda: browser.set_following(browser.timeline.end_ms is not None), kind="flat"
        )
        self.follow.setCheckable(True)
        self.setLayout(row(*self._presets.values(), everything, self.period_text, STRETCH, self.follow, spacing=2))
        self.setToolTip(
            plain_tip(self.tr("On the trend, drag to move, turn the wheel to zoom, and Shift+drag to label."))
        )
        browser.moved.connect(self._show)
        browser.worker.progressed.connect(self._show_progress)
        workspace.live.changed.connect(self._show)

    def _show(self) -> None:
        timeline = self._browser.timeline
        for length_ms, preset in self._presets.items():
            preset.setChecked(length_ms == timeline.length_ms)
        self.follow.setText(self.tr("Follow live") if self._workspace.live.is_watching else self.tr("Latest"))
        self.follow.setChecked(timeline.end_ms is None)
        self.period_text.setText(span_text(self._browser.period, self._workspace.zone))

    def _show_progress(self, stage: str, done: float) -> None:
        if self._browser.timeline.length_ms > HOURS_TO_A_WEEK[-1]:
            self.period_text.setText(f"{stage}… {done:.0%}")
