"""Bringing samples into a site, and judging its history again on request."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from loadlens.base.clock import DAY_MS, SECOND_MS
from loadlens.base.errors import InputError
from loadlens.base.span import ALL_TIME, Span, covering, day_span, whole_days
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.export import Report
from loadlens.historian.gridding import FEWEST_STAMPS_FOR_PERIOD, with_load_units, with_period
from loadlens.historian.reader import iter_exports
from loadlens.historian.samples import Samples
from loadlens.monitor.model import Model
from loadlens.pipeline.doubts import Doubt, find_doubts, held_load_notes
from loadlens.pipeline.judging import Judged, Judging
from loadlens.pipeline.spelled_times import spelled_span
from loadlens.plant.site import Site
from loadlens.store.day_files import day_name
from loadlens.store.errors import DamagedFile
from loadlens.store.site_folder import SiteFolder


@dataclass(frozen=True)
class Imported:
    report: Report
    judged: Judged
    doubts: tuple[str, ...]
    """Reasons why the data may not give the results that the user expects, as sentences."""


class Intake:
    """Takes a site's samples as they come, in any order, and keeps its results and events in step with them."""

    def __init__(self, folder: SiteFolder) -> None:
        self.folder = folder
        self.changed: Span | None = None
        """Covers the samples that were new or revised."""
        self._judging = Judging(folder)
        self._changed_since_ms = ALL_TIME.start_ms

    def feed(self, samples: Samples, task: Task = UNWATCHED) -> Judged:
        self.store(samples)
        return self.judge(task)

    def store(self, samples: Samples) -> None:
        with self.folder.writing():
            self.changed = covering(self.changed, self.folder.history.add(samples, self._note_change))
            if self.folder.site.time.period_s is None:
                self._settle_period()
            self._adopt(with_load_units(self.folder.site, samples.info), "Took the load's units from the data")

    def judge(self, task: Task = UNWATCHED) -> Judged:
        """The first call also finishes what a crash or a cancel left. Later ones do not wait on others' old days."""
        judged = self._judging.catch_up(task, self._changed_since_ms)
        self._changed_since_ms = ALL_TIME.end_ms
        try:
            self.folder.tidy()
        except DamagedFile as error:
            self.folder.warn(str(error))
        except (InputError, OSError):
            pass  # The rows are judged, and their news must get out. The next call tidies, or fails sooner.
        return judged

    def _note_change(self, span: Span) -> None:
        folder, day = self.folder, span.start_ms // DAY_MS
        if not folder.results.files.parts(day) and folder.results.files.days(span.start_ms):
            # A day from the past that was never judged has no verdict to keep, and gets the best model there is.
            folder.judges.assign(folder.judge, day_span(day))
        folder.progress.mark_unjudged([span])
        self._changed_since_ms = min(self._changed_since_ms, span.start_ms)

    def _settle_period(self) -> None:
        folder = self.folder
        if not (days := folder.history.days()[:FEWEST_STAMPS_FOR_PERIOD]):
            return
        site = with_period(folder.site, folder.history.samples(days[0] * DAY_MS, (days[-1] + 1) * DAY_MS))
        self._adopt(site, f"Took the period of {site.time.period_ms // SECOND_MS} s from the data")

    def _adopt(self, site: Site, what: str) -> None:
        if site != self.folder.site:
            self.folder.save_settings(site, what=what)
            order_reanalysis(self.folder, ALL_TIME)
            self._changed_since_ms = ALL_TIME.start_ms


def import_files(folder: SiteFolder, paths: Iterable[Path], task: Task = UNWATCHED) -> Imported:
    """Importing a file twice changes nothing. If one is refused, those before it are kept and judged."""
    intake, report = Intake(folder), Report()
    try:
        for export in iter_exports(paths, folder.site, task.part(0, 0.6)):
            intake.store(export.samples)
            report += export.report
    except InputError:
        if report.files:
            _log_import(intake, report)
            intake.judge(task.part(0.6, 1))
        raise
    _log_import(intake, report)
    judged = intake.judge(task.part(0.6, 1))
    doubts = (doubt.sentence for doubt in doubts_about(folder))
    return Imported(report, judged, (*doubts, *_stray_notes(folder), *_held_notes(folder, intake.changed)))


def _log_import(intake: Intake, report: Report) -> None:
    """So that whoever finds the import to have been a mistake knows which span to forget."""
    if intake.changed:
        when = spelled_span(intake.changed, intake.folder.site.time.zone)
        intake.folder.journal.log(f"Imported {report.source}: samples {when}")


def catch_up(folder: SiteFolder, task: Task = UNWATCHED) -> Judged:
    """Finish what a crash, a cancel or a repair left unjudged. It costs nothing when there is nothing to do."""
    return Intake(folder).judge(task)


def reanalyze(
    folder: SiteFolder,
    start_ms: int = ALL_TIME.start_ms,
    end_ms: int = ALL_TIME.end_ms,
    task: Task = UNWATCHED,
    who: str | None = None,
) -> Judged:
    """Judge whole UTC days again with the active model and settings. Earlier verdicts stay on record.

    More days are taken where an event crosses an edge. After a cancel, `catch_up` does the rest.
    """
    with folder.writing():
        model = folder.model
        if days := order_reanalysis(folder, Span(start_ms, end_ms)):
            judge = f"model {model.version}" if model else "no model"
            folder.journal.log(f"Re-analysed {day_name(days[0])} to {day_name(days[-1])} with {judge}", who)
    return catch_up(folder, task)


def doubts_about(folder: SiteFolder) -> list[Doubt]:
    """Of the site's tags, and of its last two days."""
    if (span := folder.history.span()) is None:
        return []
    recent = folder.history.rows(span.end_ms - 2 * DAY_MS, span.end_ms, ())
    return find_doubts(folder.site, folder.model, folder.history.info, recent.times_ms)


@contextmanager
def scratch_site(site: Site, model: Model | None = None) -> Iterator[SiteFolder]:
    """A site that is deleted afterwards, for looking at exports without keeping them."""
    with (
        TemporaryDirectory(prefix="loadlens-", ignore_cleanup_errors=True) as path,
        SiteFolder.create(Path(path), site.model_copy(update={"history": Site().history})) as folder,
    ):
        if model:
            folder.models.promote(folder.models.add(model, rename=False))
        yield folder


def order_reanalysis(folder: SiteFolder, asked: Span) -> tuple[int, ...]:
    """Leave the days for the next catching up to judge as rows to come are judged, and return them."""
    span = whole_days(asked)
    while (wider := _around_events(folder, span)) != span:
        span = wider
    if not folder.history.files.days(span.end_ms):
        span = Span(span.start_ms, ALL_TIME.end_ms)
    if days := folder.history.days(*span):
        folder.journal.keep_verdicts(span)
        folder.progress.mark_unjudged(map(day_span, days))
        is_from_the_start = not folder.history.files.days(end_ms=span.start_ms)
        folder.judges.assign(folder.judge, Span(ALL_TIME.start_ms, span.end_ms) if is_from_the_start else span)
    return days


def _around_events(folder: SiteFolder, span: Span) -> Span:
    crossing = [record.event for edge_ms in span for record in folder.journal.events(edge_ms, edge_ms)]
    starts_ms, ends_ms = [event.start_ms for event in crossing], [event.end_ms + 1 for event in crossing]
    return whole_days(Span(min([span.start_ms, *starts_ms]), max([span.end_ms, *ends_ms])))


def _held_notes(folder: SiteFolder, changed: Span | None) -> list[str]:
    if not (changed and (load := folder.site.load)):
        return []
    tags, since_ms = (load.command, load.actual), changed.end_ms - folder.history.reach_ms
    samples = folder.history.samples(since_ms, changed.end_ms + folder.history.reach_ms, tags)
    events = [record.event for record in folder.journal.events(max(since_ms, changed.start_ms), changed.end_ms)]
    return held_load_notes(folder.site, {tag: samples.last_ms(tag) for tag in tags}, events)


def _stray_notes(folder: SiteFolder) -> list[str]:
    strays = sorted(set(folder.history.files.days()).difference(folder.history.days()))
    return [f"A lone timestamp on {day_name(day)}, far from the rest of the data, makes no row." for day in strays]
