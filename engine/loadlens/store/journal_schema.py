"""The journal's tables."""

from sqlite3 import Connection

from loadlens.base.clock import now_ms
from loadlens.store.records import current_user

SCHEMA = """
CREATE TABLE events (
    id TEXT PRIMARY KEY,
    kind TEXT NOT NULL,
    equipment TEXT NOT NULL,
    start_ms INTEGER NOT NULL,
    end_ms INTEGER NOT NULL,
    raised_ms INTEGER NOT NULL,
    is_open INTEGER NOT NULL,
    withdrawn INTEGER NOT NULL DEFAULT 0,
    acknowledged_ms INTEGER,
    acknowledged_by TEXT NOT NULL DEFAULT '',
    shelved_until_ms INTEGER,
    current TEXT NOT NULL,
    first_told TEXT -- null while it is the same as current
);
CREATE INDEX events_by_end ON events (end_ms, start_ms);

CREATE TABLE earlier_verdicts (event_id TEXT NOT NULL, event TEXT NOT NULL);
CREATE INDEX earlier_verdicts_by_event ON earlier_verdicts (event_id);

CREATE TABLE reviews (
    start_ms INTEGER NOT NULL,
    end_ms INTEGER NOT NULL,
    verdict TEXT NOT NULL,
    causes TEXT NOT NULL,
    note TEXT NOT NULL,
    work_order TEXT NOT NULL,
    fix TEXT NOT NULL,
    kind TEXT,
    equipment TEXT NOT NULL,
    event_id TEXT NOT NULL,
    grows INTEGER NOT NULL,
    who TEXT NOT NULL,
    when_ms INTEGER NOT NULL,
    id TEXT PRIMARY KEY
);
CREATE INDEX reviews_by_event ON reviews (event_id);
CREATE INDEX reviews_by_end ON reviews (end_ms);

CREATE TABLE cause_names (name TEXT PRIMARY KEY COLLATE NOCASE);
CREATE TABLE changes (when_ms INTEGER NOT NULL, who TEXT NOT NULL, what TEXT NOT NULL);

CREATE TABLE judges (
    start_ms INTEGER PRIMARY KEY,
    model_version TEXT NOT NULL,
    settings TEXT NOT NULL,
    is_sealed INTEGER NOT NULL
)
"""


def log_change(connection: Connection, who: str | None, what: str) -> None:
    connection.execute("INSERT INTO changes VALUES (?, ?, ?)", (now_ms(), who or current_user(), what))
