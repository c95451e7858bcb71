"""Export files of any size and order as rows in time order, without a site folder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np

from loadlens.base.arrays import Ints
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.export import Report
from loadlens.historian.gridding import to_rows, with_load_units, with_period
from loadlens.historian.reader import iter_exports
from loadlens.historian.rows import Rows
from loadlens.historian.samples import Block, Samples, TagInfo
from loadlens.plant.site import Site

if TYPE_CHECKING:
    from loadlens.store.history import History

MOST_BYTES_IN_MEMORY = 300 << 20
"""More samples than this are sorted by day through a temporary history."""


@dataclass(frozen=True)
class GriddedFiles:
    site: Site
    """With its period settled."""
    report: Report
    info: dict[str, TagInfo]
    """Every tag in the files, wanted or not."""
    times_ms: Ints
    """Of all the rows."""
    chunks: Callable[[], Iterator[Rows]]
    last_ms: dict[str, int]
    """Of the last samples of the load command and output."""


@contextmanager
def gridded_files(
    paths: Sequence[Path], site: Site, tags: Sequence[str] | None = None, task: Task = UNWATCHED
) -> Iterator[GriddedFiles]:
    """Read the files now; their rows, of these tags or all, can be gone through while the block lasts."""
    with ExitStack() as cleanup:
        report, info, spill = Report(), dict[str, TagInfo](), None
        held: list[Block] = []
        held_bytes, last_ms = 0, dict.fromkeys((site.load.command, site.load.actual) if site.load else (), 0)
        for export in iter_exports(paths, site, task, tags):
            report += export.report
            info = dict.fromkeys(export.samples.tags, TagInfo()) | info | dict(export.samples.info)
            last_ms = {tag: max(time_ms, export.samples.last_ms(tag)) for tag, time_ms in last_ms.items()}
            blocks = (export.samples if tags is None else export.samples.only(tags)).blocks
            held += blocks
            held_bytes += sum(block.values.nbytes + block.times_ms.nbytes for block in blocks)
            if held_bytes > MOST_BYTES_IN_MEMORY:
                site = with_period(site, Samples(tuple(held)))
                spill = spill or _temporary_history(cleanup, site)
                spill.add(Samples(tuple(held)))
                held, held_bytes = [], 0
        site = with_load_units(with_period(site, Samples(tuple(held))), info)
        if spill is None:
            rows = to_rows(Samples(tuple(held)), site)
            held.clear()
            yield GriddedFiles(site, report, info, rows.times_ms, lambda: iter([rows]), last_ms)
        else:
            spill.add(Samples(tuple(held)))
            held.clear()
            times_ms = np.concatenate([np.empty(0, np.int64), *(day.times_ms for day in spill.iter_rows(tags=()))])
            yield GriddedFiles(site, report, info, times_ms, spill.iter_rows, last_ms)


def _temporary_history(cleanup: ExitStack, site: Site) -> "History":
    # Few commands get here, and the others are spared importing Parquet.
    from loadlens.store.day_files import DayFiles
    from loadlens.store.errors import DamagedFile
    from loadlens.store.history import History

    def refuse(_day: int, path: Path) -> None:
        raise DamagedFile(f"The temporary file {path} was damaged. Check that disk, and try again.")

    folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="loadlens-", ignore_cleanup_errors=True)))
    return History(DayFiles(folder, is_owner=True, on_damage=refuse), lambda: site.time.period_ms)
