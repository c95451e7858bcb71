"""How far the work on a site has come. All of it can be worked out again from the history and the exports."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from sqlite3 import Connection

from loadlens.base.clock import DAY_MS, HOUR_MS
from loadlens.base.span import ALL_TIME, Span
from loadlens.store.database import Database

SCHEMA = """
CREATE TABLE unjudged (day INTEGER PRIMARY KEY, start_ms INTEGER NOT NULL);
CREATE TABLE checkpoints (time_ms INTEGER PRIMARY KEY, state BLOB NOT NULL);
CREATE TABLE bookmarks (folder TEXT NOT NULL, name TEXT NOT NULL, bookmark TEXT NOT NULL, PRIMARY KEY (folder, name));
CREATE TABLE outputs (path TEXT PRIMARY KEY, stale_from_ms INTEGER NOT NULL, size_bytes INTEGER NOT NULL)
"""
RECENT_MS = 3 * HOUR_MS
"""For this long there is a checkpoint every hour; before that, one a day."""


@dataclass(frozen=True)
class Checkpoint:
    time_ms: int
    """The Monitor had been fed every row before this time."""
    state: bytes | None


class Progress:
    """Work is noted here before it is begun and struck off after it is stored, so a crash only repeats some."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.steps = 0
        """Counts the stretches judged, so that whoever holds a Monitor can tell if another has worked since."""

    def start_afresh(self, days: Iterable[int]) -> None:
        """Forget all progress, and note these days as unjudged."""
        self.database.create("".join(f"INSERT INTO unjudged VALUES ({day}, {day * DAY_MS});" for day in days))

    def mark_unjudged(self, spans: Iterable[Span]) -> None:
        with self.database.writing() as connection:
            for span in spans:
                for day in range(span.start_ms // DAY_MS, (span.end_ms - 1) // DAY_MS + 1):
                    _mark(connection, max(span.start_ms, day * DAY_MS))

    def unjudged_ms(self, since_ms: int = ALL_TIME.start_ms) -> list[int]:
        """For each day that has rows still to be judged, the time from which it has."""
        found = self.database.query("SELECT start_ms FROM unjudged WHERE day >= ? ORDER BY day", since_ms // DAY_MS)
        return [start_ms for (start_ms,) in found]

    def checkpoint_before(self, time_ms: int) -> Checkpoint:
        """The latest that knows nothing of rows at or after this time."""
        found = self.database.query("SELECT * FROM checkpoints WHERE time_ms <= ? ORDER BY 1 DESC LIMIT 1", time_ms)
        return Checkpoint(*found[0]) if found else Checkpoint(ALL_TIME.start_ms, None)

    def finish(self, judged: Span, state: bytes | None) -> None:
        """Strike off a stretch. `state` is the Monitor's at its end, or None if no later rows are to follow from it.

        The following rows are left to be judged, unless a midnight's state is the one that they were judged from.
        """
        self.steps += 1
        with self.database.writing() as connection:
            old = connection.execute("SELECT state FROM checkpoints WHERE time_ms = ?", (judged.end_ms,)).fetchone()
            connection.execute("DELETE FROM unjudged WHERE start_ms >= ? AND start_ms < ?", judged)
            connection.execute("DELETE FROM checkpoints WHERE time_ms > ? AND time_ms < ?", judged)
            if state is None:
                return
            connection.execute("INSERT OR REPLACE INTO checkpoints VALUES (?, ?)", (judged.end_ms, state))
            connection.execute(
                f"DELETE FROM checkpoints WHERE time_ms BETWEEN ? AND ? AND time_ms % {DAY_MS} != 0",
                (judged.end_ms - RECENT_MS - DAY_MS, judged.end_ms - RECENT_MS),
            )
            if judged.end_ms % DAY_MS or old != (state,):
                _mark(connection, judged.end_ms)

    def forget_checkpoints(self, span: Span) -> None:
        self.steps += 1
        with self.database.writing() as connection:
            connection.execute("DELETE FROM checkpoints WHERE time_ms >= ? AND time_ms < ?", span)

    def bookmarks(self, folder: str) -> dict[str, str]:
        """How far each file of a watched folder has been read."""
        return dict(self.database.query("SELECT name, bookmark FROM bookmarks WHERE folder = ?", folder))

    def save_bookmarks(self, folder: str, bookmarks: Mapping[str, str | None]) -> None:
        """None forgets a file."""
        with self.database.writing() as connection:
            for name, bookmark in bookmarks.items():
                if bookmark:
                    connection.execute("INSERT OR REPLACE INTO bookmarks VALUES (?, ?, ?)", (folder, name, bookmark))
                else:
                    connection.execute("DELETE FROM bookmarks WHERE folder = ? AND name = ?", (folder, name))

    def forget_bookmarks(self) -> None:
        with self.database.writing() as connection:
            connection.execute("DELETE FROM bookmarks")

    def output(self, path: str) -> tuple[int, int]:
        """From when the results have changed since they were last written to this file, and its size then."""
        found = self.database.query("SELECT stale_from_ms, size_bytes FROM outputs WHERE path = ?", path)
        return found[0] if found else (ALL_TIME.start_ms, 0)

    def mark_outputs_stale(self, start_ms: int) -> None:
        with self.database.writing() as connection:
            connection.execute("UPDATE outputs SET stale_from_ms = ?1 WHERE stale_from_ms > ?1", (start_ms,))

    def mark_output_current(self, path: str, size_bytes: int) -> None:
        with self.database.writing() as connection:
            connection.execute("INSERT OR REPLACE INTO outputs VALUES (?, ?, ?)", (path, ALL_TIME.end_ms, size_bytes))


def _mark(connection: Connection, start_ms: int) -> None:
    connection.execute(
        "INSERT INTO unjudged VALUES (?1, ?2) ON CONFLICT (day) DO UPDATE SET start_ms = ?2 WHERE start_ms > ?2",
        (start_ms // DAY_MS, start_ms),
    )
