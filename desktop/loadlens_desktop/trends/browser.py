"""A stack of trends that reads more of the site's history as the user moves through it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from loadlens.base.clock import HOUR_MS
from loadlens.base.span import Span
from loadlens.base.task import Task
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.trends.content import Shade, Trend
from loadlens_desktop.trends.sources import event_spans
from loadlens_desktop.trends.stack import SHORTEST_PERIOD_MS, TrendStack
from loadlens_desktop.trends.timeline import Timeline, around, whole
from loadlens_desktop.workspace import Workspace

Source = Callable[[SiteFolder, Span, Task], Sequence[Trend]]

_USUAL_ROWS = 240
_MOST_ZOOM = 8
_LONGEST_FIRST_VIEW_MS = 7 * 24 * HOUR_MS


@dataclass(frozen=True)
class _Read:
    span: Span
    latest_ms: int

    def serves(self, period: Span) -> bool:
        """A much closer view is read afresh, since means and expected values depend on the length."""
        start_ms, end_ms = self.span
        is_inside = start_ms <= period.start_ms and period.end_ms <= end_ms
        return is_inside and end_ms - start_ms <= max(_MOST_ZOOM * (period.end_ms - period.start_ms), HOUR_MS)


class TrendBrowser(QObject):
    """Its page calls `refresh` when the data may have changed."""

    moved = Signal()

    def __init__(self, workspace: Workspace, parent: QObject) -> None:
        super().__init__(parent)
        self.stack = TrendStack()
        self.worker = workspace.worker(self)
        self._workspace = workspace
        self._timeline: Timeline | None = None
        self._source: Source | None = None
        self._equipment: str | None = None
        self._until_ms: int | None = None
        self._read: _Read | None = None
        self._was_watching = workspace.live.is_watching
        self.stack.period_changed.connect(lambda start_ms, end_ms: self.move_to(Timeline(end_ms - start_ms, end_ms)))
        self.stack.span_selected.connect(self._label_span)
        workspace.site_closing.connect(self._forget)
        workspace.live.changed.connect(self._follow_if_watching_began)

    @property
    def timeline(self) -> Timeline:
        """Until the user chooses: the last hours while live, and otherwise up to a week."""
        if self._timeline:
            return self._timeline
        span, usual = self._workspace.state.last_week, Timeline(self.usual_length_ms)
        if span is None or self._workspace.live.is_watching:
            return usual
        return Timeline(min(max(whole(span).length_ms, SHORTEST_PERIOD_MS), _LONGEST_FIRST_VIEW_MS))

    @property
    def usual_length_ms(self) -> int:
        return max(2 * HOUR_MS, _USUAL_ROWS * self._workspace.site.time.period_ms)

    @property
    def period(self) -> Span:
        return self.timeline.period(self._latest_ms)

    def set_source(self, source: Source, equipment: str | None = None) -> None:
        """With `equipment`, other equipment's events are not shaded."""
        self._source, self._equipment = source, equipment
        self.worker.cancel()
        self._load()

    def refresh(self) -> None:
        if self._read is None or self.timeline.would_show(self._latest_ms - self._read.latest_ms):
            self._load()

    def move_to(self, timeline: Timeline | None) -> None:
        """None is the view that a site opens with."""
        self._timeline = timeline
        period = self.period
        if period != self.stack.period_ms:
            self.stack.show_period(*period)
        if not (self._read and self._read.serves(period)):
            self._load()
        self.moved.emit()

    def show_span(self, span: Span) -> None:
        self.move_to(around(span, self.usual_length_ms, self._latest_ms))

    def show_length(self, length_ms: int) -> None:
        self.move_to(replace(self.timeline, length_ms=length_ms))

    def show_all(self) -> None:
        if span := self._workspace.span:
            self.move_to(Timeline(max(whole(span).length_ms, SHORTEST_PERIOD_MS)))

    def set_following(self, is_following: bool) -> None:
        self.move_to(replace(self.timeline, end_ms=None if is_following else self.period.end_ms))

    def hide_after(self, until_ms: int | None) -> None:
        """Act as if the data ended here, as a replay does."""
        self._until_ms = until_ms

    @property
    def _latest_ms(self) -> int:
        span = self._workspace.span
        return self._until_ms or (span.end_ms - 1 if span else 0)

    def _load(self) -> None:
        if not (self._source and self._workspace.is_open):
            return
        span = self.timeline.to_read(self._latest_ms, self._workspace.site.time.gap_ms)
        self._read = _Read(span, self._latest_ms)
        if self._until_ms:
            span = Span(span.start_ms, min(span.end_ms, self._until_ms + 1))
        self.worker.follow(partial(_read, self._source, self._workspace.folder, span, self._equipment), self._show)

    def _show(self, found: tuple[Sequence[Trend], list[Shade]]) -> None:
        trends, spans = found
        self.stack.show_trends(trends, self._workspace.zone, self.period, spans)
        self.moved.emit()

    def _forget(self) -> None:
        self._timeline = self._source = self._read = self._until_ms = None
        self.stack.show_trends((), "UTC")
        self.stack.show_cursors(())

    def _follow_if_watching_began(self) -> None:
        if self._workspace.live.is_watching and not self._was_watching:
            self.move_to(None)
        self._was_watching = self._workspace.live.is_watching

    def _label_span(self, start_ms: int, end_ms: int) -> None:
        from loadlens_desktop.reviewing.label_dialog import label_span

        if self._workspace.is_writable:
            label_span(self._workspace, start_ms, end_ms, self.stack)


def _read(
    source: Source, folder: SiteFolder, span: Span, equipment: str | None, task: Task
) -> tuple[Sequence[Trend], list[Shade]]:
    shaded = [replace(each, end_ms=min(each.end_ms, span.end_ms)) for each in event_spans(folder, span, equipment)]
    return source(folder, span, task), shaded
