"""Watching a folder into `rows.csv` and `events.csv`: the work of `loadlens watch`."""

import time
from collections.abc import Callable
from pathlib import Path

from loadlens.base.archive import pack
from loadlens.base.errors import InputError
from loadlens.base.span import ALL_TIME
from loadlens.base.task import UNWATCHED, Task
from loadlens.monitor.model import Model
from loadlens.pipeline.csv_tables import EVENTS_NAME, ROWS_NAME
from loadlens.pipeline.ingesting import order_reanalysis
from loadlens.pipeline.live_tables import LiveTables
from loadlens.pipeline.source import Source
from loadlens.pipeline.spelled_times import spelled_time
from loadlens.pipeline.watching import POLL_S, Polled, Watch
from loadlens.store.errors import ReadOnlySite
from loadlens.store.site_folder import SiteFolder
from loadlens.training.model_file import MODEL_FORMAT

RESUME_NAME = ".resume"
"""Without a site folder, this one inside `--out` stands in for it."""


def watch_into_files(
    watched: Path, source: Source, out: Path, tell: Callable[[str], None], task: Task = UNWATCHED, *, once: bool = False
) -> None:
    """Runs until it is interrupted, and tells each problem once. With `once`, one that stops the work is raised."""
    if once and not watched.is_dir():
        raise InputError(f"{watched} is not a folder. Give the folder that the historian writes its exports to.")
    with _opened(source, out) as folder:
        watch = Watch(folder, watched, ignored=(out / ROWS_NAME, out / EVENTS_NAME))
        writer = _Writer(LiveTables(folder, out), out)
        told: set[str] = set()
        is_catching_up = True
        while True:
            polled = watch.poll(task if is_catching_up else UNWATCHED)
            grave = (doubt.sentence for doubt in polled.found_doubts if doubt.is_grave)
            fatal = list(filter(None, [polled.failure, writer.write(polled), *grave]))
            problems = dict.fromkeys([*polled.problems, *polled.doubts, *fatal])
            for sentence in [*problems, *_news(folder, polled, is_catching_up=is_catching_up)]:
                if sentence not in told and not (once and sentence in fatal):
                    tell(sentence)
            if once and fatal:
                raise InputError(" ".join(fatal))
            if once:
                return
            task.report("Watching", 1)
            told, is_catching_up = set(problems), False
            time.sleep(POLL_S)


class _Writer:
    """Owes the files a write until one succeeds, as Windows refuses while a spreadsheet has one open."""

    def __init__(self, tables: LiveTables, out: Path) -> None:
        self._tables, self._out = tables, out
        self._owes_rows = self._owes_events = True

    def write(self, polled: Polled) -> str | None:
        """Returns why it failed, if it did."""
        # A poll that failed part of the way may have stored more than it tells.
        self._owes_rows |= bool(polled.judged or polled.failure)
        self._owes_events |= bool(polled.judged.events or polled.failure)
        try:
            if self._owes_events:
                self._tables.write_events()
                self._owes_events = False
            if self._owes_rows:
                self._tables.write_rows()
                self._owes_rows = False
        except OSError as error:
            return f"The files in {self._out} cannot be written ({error.strerror}). Close them, or free some space."
        except InputError as error:
            return str(error)
        return None


def _news(folder: SiteFolder, polled: Polled, *, is_catching_up: bool) -> list[str]:
    raised = polled.judged.events.raised
    if is_catching_up:
        return [*(polled.report.sentences() if polled.report.files else ()), f"Caught up. New events: {len(raised):,}."]
    events = [record.event for id_ in raised if (record := folder.journal.event(id_))]
    return [
        f"{spelled_time(event.raised_ms, folder.site.time.zone)} {event.kind} event "
        f"{event.equipment} {', '.join(event.diagnosis.decided)}".rstrip()
        for event in events
    ]


def _opened(source: Source, out: Path) -> SiteFolder:
    path = source.folder or out / RESUME_NAME
    folder = SiteFolder.open(path) if SiteFolder.exists(path) else SiteFolder.create(path, source.site)
    try:
        if folder.read_only:
            raise ReadOnlySite(path)
        if source.folder is None:
            _follow(folder, source)
    except BaseException:
        folder.close()
        raise
    return folder


def _follow(folder: SiteFolder, source: Source) -> None:
    """Make the stand-in site judge as the command line says, all of its history too, so that it equals `analyze`."""
    site, known = source.site, folder.site
    if site.time.period_s is None:
        site = site.model_copy(update={"time": site.time.model_copy(update={"period_s": known.time.period_s})})
    moves_times = (site.time.zone, site.time.year_first) != (known.time.zone, known.time.year_first)
    moves_times |= known.time.day_first not in (None, site.time.day_first)
    if moves_times and folder.history.days():
        raise InputError(
            f"{folder.path.parent} holds exports that were read with another time zone or date order. "
            "Give a new folder as --out."
        )
    if site.export != known.export:
        folder.progress.forget_bookmarks()
    folder.save_settings(site)
    if source.model is None:
        while folder.models.can_roll_back:
            folder.models.roll_back()
    elif not _is_active(folder, source.model):
        folder.models.promote(folder.models.add(source.model, rename=False))
    first = folder.judges.term_at(ALL_TIME.start_ms)
    if first and (first.judge, first.span) != (folder.judge, ALL_TIME):
        order_reanalysis(folder, ALL_TIME)


def _is_active(folder: SiteFolder, model: Model) -> bool:
    version = folder.models.active_version
    path = version and folder.models.path(version)
    return bool(path and path.is_file() and path.read_bytes() == pack(model, MODEL_FORMAT))
