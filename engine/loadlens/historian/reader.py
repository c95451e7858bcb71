"""Reading historian exports."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import accumulate
from os import PathLike
from pathlib import Path

from loadlens.base.errors import InputError
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.export import Export, Report, join_exports, join_reports
from loadlens.historian.feeds import Feeds
from loadlens.historian.reading.files import holds_no_table, passed_over, read_file
from loadlens.historian.reading.limits import MOST_SAMPLES_AT_ONCE, MOST_TAGS, too_many_tags
from loadlens.historian.reading.questions import placed
from loadlens.historian.reading.respelling import Respeller, site_tags
from loadlens.historian.reading.sources import is_export
from loadlens.plant.site import Site
from loadlens.plant.site_file import JOURNAL_NAME

__all__ = ["export_files", "is_export", "iter_exports", "read_export", "read_exports"]

AnyPath = str | PathLike[str]


def read_export(path: AnyPath, site: Site | None = None) -> Export:
    """Read a file, or a folder of them. Without a site, times that carry no offset are taken as UTC.

    Raises `InputError`, saying where and what to do, for a file that cannot be read or that leaves something in doubt.
    """
    return read_exports([path], site)


def read_exports(paths: Iterable[AnyPath], site: Site | None = None, task: Task = UNWATCHED) -> Export:
    """Read files and folders into memory. Where they overlap, the later wins."""
    parts, sample_count = [], 0
    for part in iter_exports(paths, site, task):
        parts.append(part)
        sample_count += sum(block.values.size for block in part.samples.blocks)
        if sample_count > MOST_SAMPLES_AT_ONCE:
            raise InputError(f"over {MOST_SAMPLES_AT_ONCE:,} samples are too many to hold at once. Read fewer files.")
    return join_exports(parts)


def iter_exports(
    paths: Iterable[AnyPath], site: Site | None = None, task: Task = UNWATCHED, wanted: Collection[str] | None = None
) -> Iterator[Export]:
    """Read in parts of bounded size, so that a year never sits in memory. A part may have a report and no samples.

    Tags other than those `wanted` may come with their `info` alone.
    """
    site, named = site or Site(), [Path(path) for path in paths]
    files = export_files(named)
    respeller, feeds, tags, reports = Respeller(site_tags(site)), Feeds(), set[str](), list[Report]()
    refusals: list[InputError] = []
    for path, share in zip(files, _shares(files, task), strict=True):
        try:
            for part in map(respeller.respelled, read_file(path, site, share, wanted)):
                tags.update(part.samples.tags)
                if len(tags) > MOST_TAGS:
                    raise placed(too_many_tags(), path.name)
                reports.append(part.report)
                yield replace(part, samples=feeds.joined_up(part.samples))
        except InputError as error:
            # A folder of exports often has a tag list or a read-me file in it too.
            if path in named or not holds_no_table(error):
                raise
            refusals.append(error)
    if not any(report.good_samples for report in reports):
        raise refusals[0] if refusals else InputError(" ".join(join_reports(reports).sentences()))
    yield from map(passed_over, refusals)


def export_files(paths: Iterable[Path]) -> list[Path]:
    """The files named, with each folder's exports, at any depth, the last written last."""
    files = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder.")
        found = _files_in(path) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: the folder holds no CSV, text, Excel or Parquet file.")
        files += found
    return files


def _files_in(folder: Path) -> list[Path]:
    """But for hidden ones, and the history and results of any site that is kept among them."""
    paths = list(folder.rglob("*"))
    sites = {path.parent for path in paths if path.name == JOURNAL_NAME} - {folder}
    found = (path for path in paths if is_export(path) and path.is_file())
    shown = (path for path in found if not any(part.startswith(".") for part in path.relative_to(folder).parts))
    exports = (path for path in shown if sites.isdisjoint(path.parents))
    return sorted(exports, key=lambda path: (path.stat().st_mtime_ns, path.as_posix()))


def _shares(files: list[Path], task: Task) -> list[Task]:
    ends = [0, *accumulate(path.stat().st_size + 1 for path in files)]
    return [task.part(ends[number] / ends[-1], ends[number + 1] / ends[-1]) for number in range(len(files))]
