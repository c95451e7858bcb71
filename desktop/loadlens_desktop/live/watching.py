"""Polling a folder of exports in the background, for as long as its site is open."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QElapsedTimer, QObject, QTimer

from loadlens.base.clock import SECOND_MS
from loadlens.base.task import Task
from loadlens.pipeline.ingesting import catch_up
from loadlens.pipeline.watching import POLL_S, Polled, Watch
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.live.freshness import stale_after_ms
from loadlens_desktop.preferences import site_key
from loadlens_desktop.site_state import SiteState, read_state
from loadlens_desktop.workers import Worker
from loadlens_desktop.workspace import Workspace

RETRY_MS = 5 * SECOND_MS
_READ_ONLY_REFRESH_MS = 10 * SECOND_MS
_BACKLOG_AFTER_MS = 2 * SECOND_MS


@dataclass
class _Poller:
    """Only its worker touches it, one poll at a time."""

    folder: SiteFolder
    watched: Path
    watch: Watch | None = None
    problems: tuple[str, ...] = ()

    def poll(self, task: Task) -> tuple[Polled, SiteState | None]:
        # If the poll fails, the next one starts afresh from what was stored.
        watch, self.watch = self.watch or Watch(self.folder, self.watched), None
        polled = watch.poll(task)
        has_news = polled.judged or polled.report.good_samples or polled.problems != self.problems
        self.watch, self.problems = watch, polled.problems
        return polled, read_state(self.folder) if has_news else None


class Watching(QObject):
    """The watched folder is remembered for each site on this PC, and watching resumes when the site opens."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._poller: _Poller | None = None
        self._polling = QElapsedTimer()
        self._worker = workspace.worker(self)
        self._worker.progressed.connect(self._show_progress)
        self._checker = workspace.worker(self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.poll)
        self._read_only_timer = QTimer(self, interval=_READ_ONLY_REFRESH_MS)
        self._read_only_timer.timeout.connect(self._follow_other_program)
        workspace.site_opened.connect(self._resume)
        workspace.site_closing.connect(self._halt)

    def start(self, watched: Path, *, is_demo: bool = False) -> None:
        self._halt()
        if not is_demo:
            self._workspace.preferences.set(self._key(), str(watched))
        self._poller = _Poller(self._workspace.folder, watched)
        self._workspace.live.start(watched, self._workspace.state, has_own_clock=is_demo)
        self.poll()

    def stop(self) -> None:
        self._workspace.preferences.set(self._key(), "")
        self._halt()
        self._workspace.reload()

    def pause_for(self, job: Worker) -> None:
        """Until a job that takes away what the watch remembers has ended. Watching then starts afresh."""
        folder = self._workspace.folder

        def resume() -> None:
            if self._workspace.is_open and self._workspace.folder is folder:
                self._resume()

        self._halt()
        job.busy_changed.connect(resume)

    def poll(self) -> None:
        if self._poller:
            self._timer.stop()
            self._polling.start()
            self._worker.follow(self._poller.poll, self._show_polled, self._recover)

    def _key(self) -> str:
        return site_key(self._workspace.folder.path, "watched")

    def _resume(self) -> None:
        folder, watched = self._workspace.folder, self._workspace.preferences.text(self._key())
        if folder.read_only:
            self._read_only_timer.start()
        elif watched:
            self.start(Path(watched))
        else:
            self._checker.start(lambda _: _has_unfinished_work(folder), self._finish_analysis)

    def _finish_analysis(self, is_unfinished: bool) -> None:
        if is_unfinished and not self._poller:
            self._workspace.run(self.tr("Finishing the analysis"), partial(catch_up, self._workspace.folder))

    def _follow_other_program(self) -> None:
        folder, known_ms = self._workspace.folder, self._workspace.latest_ms
        self._checker.follow(lambda _: folder.results.last_ms() != known_ms, self._reload_if)

    def _reload_if(self, has_changed: bool) -> None:
        if has_changed:
            self._workspace.reload()

    def _halt(self) -> None:
        self._poller = None
        self._timer.stop()
        self._read_only_timer.stop()
        self._worker.cancel()
        self._workspace.keep_warning("watch", ())
        self._workspace.live.stop()

    def _show_progress(self, _stage: str, done: float) -> None:
        if self._polling.elapsed() > _BACKLOG_AFTER_MS:
            self._workspace.live.catching_up = done

    def _show_polled(self, outcome: tuple[Polled, SiteState | None]) -> None:
        (polled, state), workspace = outcome, self._workspace
        self._timer.start(round(POLL_S * SECOND_MS))
        workspace.live.catching_up = None
        if state:
            workspace.show_state(state)
        if polled.judged.events:
            workspace.journal_changed.emit()
        problems = [problem for problem in polled.problems if problem not in workspace.state.warnings]
        workspace.keep_warning("watch", [*problems, *polled.doubts, *self._clock_doubts()], "check_watched")

    def _clock_doubts(self) -> list[str]:
        workspace = self._workspace
        if workspace.latest_ms is None or workspace.latest_ms - workspace.live.clock_ms < stale_after_ms(
            workspace.site
        ):
            return []
        return [self.tr("The newest data is ahead of this PC's clock. Check the site's time zone and the clock.")]

    def _recover(self, error: Exception) -> None:
        self._timer.start(RETRY_MS)
        self._workspace.live.catching_up = None
        self._workspace.report(error, topic="watch fault")


def _has_unfinished_work(folder: SiteFolder) -> bool:
    """As a crash or a cancel leaves it."""
    span, waiting_ms = folder.history.span(), folder.progress.unjudged_ms()
    return bool(span and waiting_ms and waiting_ms[0] < span.end_ms - folder.site.time.period_ms)
