"""From the words of `loadlens report` to a report."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from loadlens.base.clock import HOUR_MS, local_time
from loadlens.base.errors import InputError
from loadlens.base.span import Span
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.reading.times import read_times
from loadlens.historian.samples import Block, Samples
from loadlens.monitor.monitor import Monitor
from loadlens.pipeline.analysis import check_fit_to_analyze
from loadlens.pipeline.gridded_files import gridded_files
from loadlens.pipeline.ingesting import Intake, scratch_site
from loadlens.pipeline.source import Source
from loadlens.plant.site_file import is_site_folder
from loadlens.review.kinds import ReportKind
from loadlens.review.period import events_within, whole_period
from loadlens.review.report import Report, event_report, period_report
from loadlens.store.site_folder import SiteFolder

SHIFT_MS = 12 * HOUR_MS


@contextmanager
def site_to_report(
    source: Source, paths: Sequence[Path], task: Task = UNWATCHED
) -> Iterator[tuple[SiteFolder, list[str]]]:
    """The site itself, or with exports a passing one that has its labels; and what reading them has to tell."""
    kept = None
    if source.folder and is_site_folder(source.folder):
        kept = SiteFolder.open(source.folder, read_only=True)
    if not paths:
        if kept is None:
            raise InputError("Give the exports to report on, or --site with a site folder that has a history.")
        yield kept, kept.warnings()
        return
    tags = Monitor(source.site, source.model).tags
    with gridded_files(paths, source.site, tags, task.part(0, 0.4)) as files:
        doubts = check_fit_to_analyze(files, source.model)
        if not tags:
            raise InputError("The site has no [load] settings and no model, so there is nothing to report on.")
        with scratch_site(files.site, source.model) as folder:
            intake = Intake(folder)
            for rows in files.chunks():
                info = {tag: files.info[tag] for tag in rows.tags if tag in files.info}
                intake.store(Samples((Block(rows.times_ms, rows.tags, rows.values.T),), info))
            intake.judge(task.part(0.4, 1))
            folder.journal.save_reviews(kept.journal.reviews() if kept else ())
            yield folder, [*files.report.sentences(), *doubts]


def asked_report(
    folder: SiteFolder, kind: ReportKind, start: str | None, end: str | None, task: Task = UNWATCHED
) -> Report:
    """The period is all the data unless times are given. A shift is its last 12 hours, an event its costliest."""
    whole, zone = whole_period(folder), folder.site.time.zone
    if whole is None:
        raise InputError(f"{folder.path} has no data yet. Give the exports to report on.")
    start_ms, end_ms = (
        int(read_times([text], folder.site, option)[0]) if text else None
        for text, option in ((start, "--from"), (end, "--to"))
    )
    if kind == ReportKind.SHIFT:
        end_ms = end_ms or (start_ms + SHIFT_MS if start_ms else whole.end_ms)
        start_ms = start_ms or end_ms - SHIFT_MS
    period = Span(start_ms or whole.start_ms, end_ms or whole.end_ms)
    if period.end_ms <= whole.start_ms or period.start_ms >= whole.end_ms:
        first, last = (f"{local_time(time_ms, zone):%Y-%m-%d %H:%M}" for time_ms in whole)
        raise InputError(f"The data runs from {first} to {last} ({zone}). Give --from and --to within that.")
    if kind != ReportKind.EVENT:
        return period_report(folder, period, kind, task)
    events = events_within(folder, period)
    if not events.findings:
        raise InputError("There is no event in that period. Give another --from and --to.")
    return event_report(folder, events.weightiest()[0].id, task)
