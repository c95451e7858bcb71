"""A site on disk: its settings, history, results, journal and models."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import RLock
from typing import Self

from filelock import BaseFileLock, FileLock

from loadlens.base.clock import DAY_MS, now_ms
from loadlens.base.errors import InputError
from loadlens.base.span import ALL_TIME, Span, day_span
from loadlens.monitor.model import Model
from loadlens.plant.site import Site
from loadlens.plant.site_file import JOURNAL_NAME, is_site_folder, read_site, write_site
from loadlens.store import SETTINGS_NAME, journal_schema, progress, repair
from loadlens.store.database import Database
from loadlens.store.day_files import DayFiles, day_name
from loadlens.store.errors import ReadOnlySite
from loadlens.store.history import History
from loadlens.store.journal import Journal
from loadlens.store.judges import Judge, Judges
from loadlens.store.models import Models
from loadlens.store.stored_results import StoredResults
from loadlens.training.model_file import bundled_model

PROGRESS_NAME = "progress.sqlite"
LOCK_NAME = "site.lock"
LEAST_FREE_BYTES = 1 << 30


class SiteFolder:
    """One program at a time may write a site; any other gets it read-only. Any thread may use it."""

    def __init__(self, path: Path, lock: BaseFileLock | None) -> None:
        self.path = path
        self._lock = lock
        self._writing = RLock()
        self._mishaps: list[str] = []
        self._site = read_site(path / SETTINGS_NAME)
        is_owner = lock is not None
        self.journal = Journal(
            Database(path / JOURNAL_NAME, journal_schema.SCHEMA, is_owner=is_owner), self._judge_event_again
        )
        self.judges = Judges(self.journal.database)
        self.progress = progress.Progress(Database(path / PROGRESS_NAME, progress.SCHEMA, is_owner=is_owner))
        self.models = Models(path / "models", self.journal, self.writing)
        samples = DayFiles(path / "history", is_owner=is_owner, on_damage=self._report_lost_samples)
        self.history = History(samples, lambda: self._site.time.period_ms)
        self.results = StoredResults(DayFiles(path / "results", is_owner=is_owner, on_damage=self._judge_day_again))
        if is_owner:
            self._make_whole()
        else:
            self.journal.database.check()

    @classmethod
    def create(cls, path: Path, site: Site) -> Self:
        if cls.exists(path):
            raise InputError(f"{path} is a site already. Open it, or choose another folder.")
        write_site(site, path / SETTINGS_NAME)
        return cls.open(path)

    @classmethod
    def open(cls, path: Path, *, read_only: bool = False) -> Self:
        """A folder that holds only a `site.toml` becomes a site. See `read_only` for how it was opened."""
        if not cls.exists(path):
            raise InputError(f"{path} is not a LoadLens site, as it has no {SETTINGS_NAME}. Choose a site's folder.")
        lock = None if read_only else _locked(path)
        if lock is None and not is_site_folder(path):
            raise ReadOnlySite(path)
        try:
            return cls(path, lock)
        except BaseException:
            if lock:
                lock.release()
            raise

    @staticmethod
    def exists(path: Path) -> bool:
        return (path / SETTINGS_NAME).is_file()

    def close(self) -> None:
        """Let another program write the site. Reading goes on working."""
        with self._writing:
            if lock := self._lock:
                with suppress(InputError, OSError):
                    repair.back_up(self.journal.database)
                self._lock = None
                self.journal.database.is_owner = self.progress.database.is_owner = False
                self.history.files.is_owner = self.results.files.is_owner = False
                lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def read_only(self) -> bool:
        return self._lock is None

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Held for each step that changes the history, results, models or settings."""
        with self._writing:
            if self.read_only:
                raise ReadOnlySite(self.path)
            # Writing to a site whose share or disk has gone would begin a new, broken one in its place.
            if not self.exists(self.path):
                raise InputError(f"{self.path} can no longer be found. Connect its disk or share again.")
            yield

    @property
    def site(self) -> Site:
        return self._site

    def save_settings(self, site: Site, who: str | None = None, what: str = "Changed the settings") -> None:
        """They apply from the next row on. Earlier verdicts stay until someone asks for re-analysis."""
        with self.writing():
            if site != self._site:
                self.journal.log(what, who)
                write_site(site, self.path / SETTINGS_NAME)
                self._site = site

    @property
    def model(self) -> Model | None:
        """The active model, or the bundled one for the demo unit, or none."""
        return self.model_of(self.judge)

    @property
    def judge(self) -> Judge:
        """The model and settings for rows to come."""
        return Judge.of(self._site, self.models.active_version)

    def model_of(self, judge: Judge) -> Model | None:
        if judge.model_version:
            return self.models.load(judge.model_version)
        return bundled_model() if judge.site.demo else None

    def size_bytes(self) -> int:
        return sum(_size_bytes(path) for path in self.path.rglob("*"))

    def warnings(self) -> list[str]:
        """What was found damaged since the site was opened, and whether its disk is nearly full."""
        with suppress(OSError):
            if not self.read_only and (free_bytes := shutil.disk_usage(self.path).free) < self._fortnight_bytes():
                return [
                    *self._mishaps,
                    f"The disk that holds {self.path} is nearly full, with {free_bytes / 1e9:.1f} GB left. "
                    "Free some space, or set how many days of history to keep.",
                ]
        return list(self._mishaps)

    def warn(self, sentence: str) -> None:
        if sentence not in self._mishaps:
            self._mishaps.append(sentence)

    def tidy(self) -> None:
        """Join each finished day into one file, drop history past the retention period, and copy the journal."""
        for store in (self.history, self.results):
            for day in store.files.days_in_pieces():
                with self.writing():
                    store.compact(day)
        with self.writing():
            self._apply_retention()
            repair.back_up(self.journal.database, unless_within_ms=repair.BACKUP_EVERY_MS)

    def _apply_retention(self) -> None:
        keep_days, span = self._site.history.keep_days, self.history.span()
        if keep_days is None or span is None:
            return
        # Counted from the earliest of these, so that no wrong clock or timestamp can wipe the history.
        first_kept_ms = min(now_ms(), span.end_ms) - keep_days * DAY_MS
        first_kept_day = min([first_kept_ms, *self.progress.unjudged_ms()]) // DAY_MS
        if self.history.files.days(end_ms=first_kept_day * DAY_MS):
            self.progress.forget_checkpoints(Span(ALL_TIME.start_ms, first_kept_day * DAY_MS))
            for files in (self.results.files, self.history.files):
                for day in files.days(end_ms=first_kept_day * DAY_MS):
                    files.remove(day)

    def _fortnight_bytes(self) -> int:
        recent_days = self.history.files.days()[-2:-1]
        day_bytes = sum(_size_bytes(part.path) for day in recent_days for part in self.history.files.parts(day))
        return max(LEAST_FREE_BYTES, 14 * day_bytes)

    def _make_whole(self) -> None:
        for draft in (*self.path.glob(".*.part"), *self.path.glob("models/.*.part")):
            draft.unlink()
        journal, days = self.journal.database, self.history.files.days()
        has_journal = repair.is_whole(journal)
        if not (has_journal and repair.is_whole(self.progress.database)):
            # Without a record of progress, the next catching up judges everything again, and a crash here repeats this.
            self.progress.start_afresh(days)
        if has_journal:
            return
        if days or any(self.path.glob("journal.*")):
            self.warn(repair.restore(journal, self._site.time.zone))
        else:
            journal.create()

    def _report_lost_samples(self, day: int, path: Path) -> None:
        self.warn(f"{path} is damaged, so samples of {day_name(day)} are missing. Import that day's exports again.")

    def _judge_day_again(self, day: int, path: Path) -> None:
        self._judge_again(day_span(day), f"{path} is damaged. The results of {day_name(day)} are")

    def _judge_event_again(self, span: Span) -> None:
        day = day_name(span.start_ms // DAY_MS)
        self._judge_again(span, f"An event of {day} is damaged in {self.journal.database.path}. It is")

    def _judge_again(self, span: Span, what_is: str) -> None:
        self.warn(f"{what_is} worked out again when the site is next opened.")
        if not self.read_only:
            self.progress.mark_unjudged([span])


def _locked(path: Path) -> BaseFileLock | None:
    """The system lets go of this lock when its program ends, however it ends."""
    lock = FileLock(path / LOCK_NAME, thread_local=False)
    try:
        lock.acquire(blocking=False)
    except OSError:  # filelock's Timeout is one too
        return None
    return lock


def _size_bytes(path: Path) -> int:
    try:
        return path.stat().st_size if path.is_file() else 0
    except OSError:
        return 0
