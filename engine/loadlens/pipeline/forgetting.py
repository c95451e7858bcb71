"""Taking samples out of a site again, such as those of a wrong file or of one read in the wrong time zone."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import numpy as np

from loadlens.base.clock import DAY_MS, local_time, now_ms
from loadlens.base.errors import InputError
from loadlens.base.files import replacing
from loadlens.base.span import Span, day_span, whole_days
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.merging import merged
from loadlens.historian.samples import Samples
from loadlens.pipeline.ingesting import catch_up, order_reanalysis
from loadlens.pipeline.judging import Judged
from loadlens.pipeline.spelled_times import spelled_span
from loadlens.store.day_files import day_name
from loadlens.store.sample_file import write_samples
from loadlens.store.site_folder import SiteFolder

FORGOTTEN_NAME = "forgotten"


@dataclass(frozen=True)
class Forgotten:
    samples: int = 0
    kept_in: Path | None = None
    """A folder of exports that bring the samples back."""
    judged: Judged = field(default_factory=Judged)

    @property
    def sentence(self) -> str:
        if not self.kept_in:
            return "The history has no such samples, so nothing changed."
        return (
            f"Forgot {self.samples:,} samples. Events withdrawn: {len(self.judged.events.withdrawn):,}. "
            f"Labels are kept. To bring the samples back, import {self.kept_in}."
        )


def count_samples(folder: SiteFolder, span: Span, tags: Sequence[str] | None = None, task: Task = UNWATCHED) -> int:
    """How many `forget_samples` would take out."""
    _check_known(folder, tags)
    days = task.each("Counting samples", folder.history.files.days(*span))
    return sum(_size(_samples_of(folder, day, span, tags)) for day in days)


def forget_samples(
    folder: SiteFolder, span: Span, tags: Sequence[str] | None = None, task: Task = UNWATCHED, who: str | None = None
) -> Forgotten:
    """Take these tags, or all, out of the span. The active model judges what is left of those days, and labels stay.

    A cancel changes nothing until the samples have been set aside. After that, `catch_up` finishes the judging.
    """
    with folder.writing():
        _check_known(folder, tags)
        kept_in = _new_folder(folder)
        try:
            sizes = _set_aside(folder, span, tags, kept_in, task.part(0, 0.4))
        except BaseException:
            shutil.rmtree(kept_in, ignore_errors=True)
            raise
        if not sizes:
            return Forgotten()
        span = Span(max(span.start_ms, min(sizes) * DAY_MS), min(span.end_ms, (max(sizes) + 1) * DAY_MS))
        folder.journal.log(_told(folder, span, tags), who)
        # Verdicts go before samples: after a crash in between, they are only worked out again.
        withdrawn = _drop_verdicts(folder, span)
        for day in sizes:
            folder.history.remove(day, span, tags)
        folder.history.list_tags_again()
    return Forgotten(sum(sizes.values()), kept_in, withdrawn + catch_up(folder, task.part(0.4, 1)))


def _check_known(folder: SiteFolder, tags: Sequence[str] | None) -> None:
    if unknown := [tag for tag in tags or () if tag not in folder.history.info]:
        raise InputError(f"{folder.path} has no tag '{unknown[0]}'. Spell it as the Data page does.")


def _new_folder(folder: SiteFolder) -> Path:
    today = f"{local_time(now_ms(), folder.site.time.zone):%Y-%m-%d}"
    return next(
        path for number in count(1) if not (path := folder.path / FORGOTTEN_NAME / f"{today}_{number}").exists()
    )


def _set_aside(folder: SiteFolder, span: Span, tags: Sequence[str] | None, target: Path, task: Task) -> dict[int, int]:
    """Returns how many samples each day gave, for the days that gave any."""
    sizes = {}
    for day in task.each("Setting samples aside", folder.history.files.days(*span)):
        if (samples := _samples_of(folder, day, span, tags)).blocks:
            with replacing(target / f"{day_name(day)}.parquet") as draft:
                write_samples(samples, draft)
            sizes[day] = _size(samples)
    return sizes


def _samples_of(folder: SiteFolder, day: int, span: Span, tags: Sequence[str] | None) -> Samples:
    start_ms, end_ms = day_span(day)
    return merged(folder.history.samples(max(start_ms, span.start_ms), min(end_ms, span.end_ms), tags))


def _size(samples: Samples) -> int:
    return sum(int(np.count_nonzero(~np.isnan(block.values))) for block in samples.blocks)


def _told(folder: SiteFolder, span: Span, tags: Sequence[str] | None) -> str:
    whose = "every tag" if tags is None else tags[0] if len(tags) == 1 else f"{len(tags):,} tags"
    return f"Forgot the samples of {whose} {spelled_span(span, folder.site.time.zone)}"


def _drop_verdicts(folder: SiteFolder, span: Span) -> Judged:
    """Judging leaves alone a stretch that has no samples, so its results and events must be taken away here."""
    history, progress = folder.history, folder.progress
    order_reanalysis(folder, span)
    # The span's last samples may have made the next day's first row.
    days = whole_days(Span(span.start_ms, span.end_ms + folder.site.time.period_ms))
    # An event of the day before may run on into the span, and samples may have been held into the days after it.
    others = (*history.days(end_ms=days.start_ms)[-1:], *history.days(days.start_ms, span.end_ms + history.reach_ms))
    progress.mark_unjudged(map(day_span, {*others, *folder.results.files.days(*days)}))
    progress.forget_checkpoints(Span(days.start_ms, days.end_ms))
    progress.mark_outputs_stale(days.start_ms)
    for day in folder.results.files.days(*days):
        folder.results.files.remove(day)
    return Judged(days, folder.journal.record([], Span(span.start_ms, span.end_ms + folder.site.time.period_ms)))
