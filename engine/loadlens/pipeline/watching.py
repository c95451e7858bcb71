"""Keeping a site up to date with a folder of exports."""

import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from pydantic import TypeAdapter

from loadlens.base.errors import InputError
from loadlens.base.span import Span
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.export import Report
from loadlens.historian.watcher import Batch, FileState, FolderWatcher
from loadlens.pipeline.doubts import Doubt
from loadlens.pipeline.forgetting import forget_samples
from loadlens.pipeline.ingesting import Intake, doubts_about
from loadlens.pipeline.judging import Judged
from loadlens.store.site_folder import SiteFolder

POLL_S = 0.5
_DOUBTS_EVERY_S = 20


@dataclass(frozen=True)
class Polled:
    judged: Judged = field(default_factory=Judged)
    """False when nothing changed."""
    report: Report = field(default_factory=Report)
    """Of what this poll read."""
    problems: tuple[str, ...] = ()
    """All that is wrong now, as sentences: a bad file, a lost share, a full disk. Each goes once it is mended."""
    found_doubts: tuple[Doubt, ...] = ()
    """Why the data may not give the results that the user expects: a missing tag, or samples too far apart."""
    failure: str | None = None
    """The one among the problems, if any, that stops new rows from being stored or judged."""

    @property
    def doubts(self) -> list[str]:
        return [doubt.sentence for doubt in self.found_doubts]


class Watch:
    """Call `poll` every `POLL_S`, from one thread at a time. It takes up promotions and new settings by itself."""

    def __init__(
        self,
        folder: SiteFolder,
        watched: Path,
        ignored: Collection[Path] = (),
        clock_s: Callable[[], float] = time.monotonic,
    ) -> None:
        self._folder, self._key, self._clock_s = folder, str(watched.absolute()), clock_s
        self._states = TypeAdapter(FileState)
        self._watcher = FolderWatcher(watched, self._saved_states(), (folder.path, *ignored), clock_s)
        self._intake = Intake(folder)
        self._has_work = self._doubts_are_stale = True
        self._doubts: tuple[Doubt, ...] = ()
        self._next_doubts_s = clock_s()

    def poll(self, task: Task = UNWATCHED) -> Polled:
        """What fails is told among the problems and tried again by the next poll, so nothing is lost."""
        judged, report, failure = Judged(), Report(), None
        try:
            for batch in self._watcher.poll(self._folder.site, task.part(0, 0.6)):
                judged += self._take_out(batch.misread)
                report += self._store(batch)
            if self._has_work:
                judged += self._intake.judge(task.part(0.6, 1))
                self._has_work, self._doubts_are_stale = False, True
            self._renew_doubts()
        except InputError as error:
            failure = str(error)
        except OSError as error:
            failure = f"{self._folder.path} cannot be written ({error.strerror}). Exports wait until it can be."
        problems = (*filter(None, [failure]), *self._watcher.problems, *self._folder.warnings())
        return Polled(judged, report, problems, self._doubts, failure)

    def _take_out(self, misread: set[tuple[int, str]]) -> Judged:
        judged = Judged()
        for time_ms, samples in groupby(sorted(misread), itemgetter(0)):
            if tags := [tag for _, tag in samples if tag in self._folder.history.info]:
                judged += forget_samples(self._folder, Span(time_ms, time_ms + 1), tags).judged
        return judged

    def _store(self, batch: Batch) -> Report:
        export = batch.export
        if export.samples.blocks:
            self._has_work = True
            self._intake.store(export.samples)
        spelled = {name: self._spelled(state) for name, state in batch.files.items()}
        self._folder.progress.save_bookmarks(self._key, spelled)
        return export.report

    def _spelled(self, state: FileState | None) -> str | None:
        return self._states.dump_json(state).decode() if state else None

    def _saved_states(self) -> dict[str, FileState]:
        states = {}
        for name, spelled in self._folder.progress.bookmarks(self._key).items():
            with suppress(ValueError):  # Without its state, a file is only read again.
                states[name] = self._states.validate_json(spelled)
        return states

    def _renew_doubts(self) -> None:
        if self._doubts_are_stale and self._clock_s() >= self._next_doubts_s:
            self._doubts = tuple(doubts_about(self._folder))
            self._doubts_are_stale, self._next_doubts_s = False, self._clock_s() + _DOUBTS_EVERY_S
