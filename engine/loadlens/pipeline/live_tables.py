"""Keeping `rows.csv` and `events.csv` in step with a site, without writing all of a long `rows.csv` each time."""

import os
from bisect import bisect_left
from datetime import datetime
from pathlib import Path
from typing import BinaryIO

from loadlens.base.clock import SECOND_MS
from loadlens.base.files import replacing
from loadlens.base.span import ALL_TIME
from loadlens.monitor.events import Event
from loadlens.pipeline.csv_tables import EVENTS_NAME, ROWS_NAME, RowsTable, events_csv
from loadlens.store.site_folder import SiteFolder


class LiveTables:
    def __init__(self, folder: SiteFolder, out: Path) -> None:
        self._folder = folder
        self._rows_path, self._events_path = out / ROWS_NAME, out / EVENTS_NAME
        self._zone = folder.site.time.zone
        self._key = f"{self._rows_path.absolute()} in {self._zone}"
        self._table = RowsTable(folder.results.columns(), self._zone)
        self._events: list[Event] = []
        for path in (self._rows_path, self._events_path):
            for draft in out.glob(f".{path.name}.*.part"):
                draft.unlink()

    def write_events(self) -> None:
        # Held until the next time, so that the journal parses only those that have changed.
        self._events = [record.event for record in self._folder.journal.events()]
        with replacing(self._events_path) as draft:
            draft.write_bytes(events_csv(self._events, self._zone))

    def write_rows(self) -> None:
        """The site remembers from when the file is stale until this has finished, so a kill in here is mended."""
        stale_from_ms, size_bytes = self._folder.progress.output(self._key)
        if not self._write_tail(stale_from_ms, size_bytes):
            self._folder.progress.mark_outputs_stale(ALL_TIME.start_ms)
            self._write_whole()
        self._folder.progress.mark_output_current(self._key, self._rows_path.stat().st_size)

    def _write_whole(self) -> None:
        self._table = RowsTable(self._folder.results.columns(), self._zone)
        with replacing(self._rows_path) as draft, draft.open("wb") as file:
            file.write(self._table.header)
            self._write_from(ALL_TIME.start_ms, file)

    def _write_tail(self, start_ms: int, size_bytes: int) -> bool:
        """False if the file must be written whole: it is not as it was left, is all stale, or needs more columns."""
        if not self._rows_path.is_file() or self._rows_path.stat().st_size < size_bytes:
            return False
        with self._rows_path.open("r+b") as file:
            header = file.readline()
            if header != self._table.header:
                return False
            try:
                offset = _offset_of(start_ms, file, len(header), size_bytes)
            except ValueError:
                return False
            file.seek(offset)
            if offset == len(header) or not self._write_from(start_ms, file):
                return False
            file.truncate()
            file.flush()
            os.fsync(file.fileno())
        return True

    def _write_from(self, start_ms: int, file: BinaryIO) -> bool:
        # The history's span leaves out a row that was judged before it proved to be a stray.
        first_ms, end_ms = self._folder.history.span() or (0, 0)
        for results in self._folder.results.by_day(max(start_ms, first_ms), end_ms):
            if not set(results.columns).issubset(self._table.columns):
                return False
            file.writelines(self._table.lines(results))
        return True


def _offset_of(time_ms: int, file: BinaryIO, first: int, end: int) -> int:
    """Where the first line at or after this time begins, among those that begin from `first` up to `end`."""

    def line_start(offset: int) -> int:
        file.seek(offset - 1)
        return min(offset - 1 + len(file.readline()), end)

    def is_at_or_after(offset: int) -> bool:
        if line_start(offset) == end:
            return True
        return datetime.fromisoformat(file.readline().partition(b",")[0].decode()).timestamp() * SECOND_MS >= time_ms

    return line_start(first + bisect_left(range(first, end), True, key=is_at_or_after))
