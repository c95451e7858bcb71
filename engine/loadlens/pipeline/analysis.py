"""Analysing export files in one go, into `rows.csv` and `events.csv`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from loadlens.base.clock import SECOND_MS
from loadlens.base.errors import InputError
from loadlens.base.files import replacing
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.export import Report
from loadlens.monitor.events import Event
from loadlens.monitor.model import Model
from loadlens.monitor.monitor import Monitor
from loadlens.pipeline.csv_tables import EVENTS_NAME, ROWS_NAME, RowsTable, events_csv
from loadlens.pipeline.doubts import find_doubts, held_load_notes
from loadlens.pipeline.gridded_files import GriddedFiles, gridded_files
from loadlens.plant.site import Site

_ROWS_AT_ONCE = 20_000
_WELL_TRACKED_SHARE = 0.95


@dataclass(frozen=True)
class Analysis:
    report: Report
    doubts: tuple[str, ...]
    rows: int
    events: tuple[Event, ...]


def analyze_files(
    paths: Sequence[Path], site: Site, model: Model | None, out: Path, task: Task = UNWATCHED
) -> Analysis:
    """Both files appear in `out` once all has gone well; until then, nothing there changes."""
    for path in (out / ROWS_NAME, out / EVENTS_NAME):
        if path.exists():
            # Fails now if a spreadsheet holds the file, rather than when the other has been replaced.
            path.open("r+b").close()
    with gridded_files(paths, site, Monitor(site, model).tags, task.part(0, 0.5)) as files:
        doubts = check_fit_to_analyze(files, model)
        monitor, zone, done, table = Monitor(files.site, model), site.time.zone, 0, None
        events: dict[object, Event] = {}
        tracked = 0
        with replacing(out / ROWS_NAME) as rows_path, replacing(out / EVENTS_NAME) as events_path:
            with rows_path.open("wb") as rows_file:
                for rows in files.chunks():
                    for start in range(0, len(rows), _ROWS_AT_ONCE):
                        task.report("Analysing", 0.5 + done / len(files.times_ms) / 2)
                        update = monitor.feed(rows[start : start + _ROWS_AT_ONCE])
                        if table is None:
                            table = RowsTable(update.results.columns, zone)
                            rows_file.write(table.header)
                        rows_file.writelines(table.lines(update.results))
                        events |= {event.key: event for event in update.events}
                        done += len(update.results)
                        tracked += int(np.isfinite(update.results.columns.get("deviation_mw", ())).sum())
            if site.load and not tracked:
                raise InputError(
                    f"{files.report.source}: no row has a value of both {site.load.command} and {site.load.actual} "
                    f"that a unit of {site.load.rated_mw:g} MW could read. Check rated_mw, and their [units]."
                )
            events_path.write_bytes(events_csv(events.values(), zone))
    if site.load and tracked < _WELL_TRACKED_SHARE * done:
        doubts.append(
            f"{site.load.command} or {site.load.actual} has no data in {done - tracked:,} of the {done:,} rows, "
            "where no load event can be found. Check that their exports cover the whole period."
        )
    doubts += held_load_notes(files.site, files.last_ms, events.values())
    return Analysis(files.report, tuple(doubts), done, tuple(events.values()))


def check_fit_to_analyze(files: GriddedFiles, model: Model | None) -> list[str]:
    """Refuse data whose results would mislead. Returns what the user should know of data that will do."""
    place, site = files.report.source, files.site
    doubts = find_doubts(site, model, files.info, files.times_ms)
    if grave := [doubt.sentence for doubt in doubts if doubt.is_grave]:
        raise InputError(f"{place}: {' '.join(grave)}")
    if not len(files.times_ms):
        period_s = site.time.period_ms // SECOND_MS
        raise InputError(f"{place}: too few samples to fill one row of {period_s} s. Export a longer time.")
    return [doubt.sentence for doubt in doubts]
