"""A site's events, and everything that people have entered or changed."""

from collections.abc import Callable, Iterable, Sequence
from threading import Lock
from weakref import WeakValueDictionary

from loadlens.base.clock import now_ms
from loadlens.base.span import ALL_TIME, Span
from loadlens.monitor.events import Event
from loadlens.plant.labels import Label
from loadlens.store.database import Database
from loadlens.store.errors import DamagedFile
from loadlens.store.event_identity import EventChanges, record_events
from loadlens.store.journal_schema import log_change
from loadlens.store.records import Change, EventRecord, Outline, Review, current_user, event_from_json
from loadlens.store.reviews import Edit, apply_edit, attach, reviews_in

_START_MS, _END_MS = ALL_TIME
_UNDO_STEPS = 100
_OVERLAPS = "end_ms >= ? AND start_ms < ? AND withdrawn <= ?"


class Journal:
    """Any thread may use it. A change is on the disk when its call returns. `who` defaults to the login name."""

    def __init__(self, database: Database, on_damaged_event: Callable[[Span], None]) -> None:
        self.database = database
        self._on_damaged_event = on_damaged_event
        # Only while something else holds them, or a window that runs for months would keep every event.
        self._parsed: WeakValueDictionary[int, Event] = WeakValueDictionary()
        self._damaged: set[int] = set()
        self._undoable: list[Edit] = []
        self._redoable: list[Edit] = []
        self._editing = Lock()

    def events(self, start_ms: int = _START_MS, end_ms: int = _END_MS, *, withdrawn: bool = False) -> list[EventRecord]:
        """Those that overlap the range, earliest first. `withdrawn` adds the ones that no longer stand."""
        return self._records(_OVERLAPS, start_ms, end_ms, withdrawn)

    def outlines(self, start_ms: int = _START_MS, end_ms: int = _END_MS, *, withdrawn: bool = False) -> list[Outline]:
        """The same events without their diagnoses, which take most of the reading."""
        found = self.database.query(
            f"SELECT {', '.join(Outline._fields)} FROM events WHERE {_OVERLAPS} ORDER BY start_ms",
            *(start_ms, end_ms, withdrawn),
        )
        return list(map(Outline._make, found))

    def extent(self) -> Span | None:
        """What the standing events cover."""
        [(start_ms, end_ms)] = self.database.query("SELECT min(start_ms), max(end_ms) FROM events WHERE NOT withdrawn")
        return None if start_ms is None else Span(start_ms, end_ms + 1)

    def event(self, id_: str) -> EventRecord | None:
        return next(iter(self._records("id = ?", id_)), None)

    def earlier_verdicts(self, id_: str) -> list[Event]:
        """The event as it stood before each re-analysis that changed it, oldest first."""
        found = self.database.query(
            "SELECT event FROM earlier_verdicts JOIN events ON id = event_id "
            "WHERE id = ? AND (event != current OR withdrawn) ORDER BY earlier_verdicts.rowid",
            id_,
        )
        return [event_from_json(spelled) for (spelled,) in found]

    def acknowledge(self, id_: str, who: str | None = None) -> None:
        with self.database.writing() as connection:
            connection.execute(
                "UPDATE events SET acknowledged_ms = ?, acknowledged_by = ? WHERE id = ? AND acknowledged_ms IS NULL",
                (now_ms(), who or current_user(), id_),
            )

    def shelve(self, id_: str, until_ms: int | None, who: str | None = None) -> None:
        """Silence an advisory until a time by the PC's clock; None brings it back."""
        with self.database.writing() as connection:
            connection.execute("UPDATE events SET shelved_until_ms = ? WHERE id = ?", (until_ms, id_))
            log_change(connection, who, f"{'Shelved' if until_ms else 'Unshelved'} the advisory {id_}")

    def reviews(self, start_ms: int = _START_MS, end_ms: int = _END_MS) -> list[Review]:
        with self.database.reading() as connection:
            return reviews_in(connection, Span(start_ms, end_ms))

    def labels(self) -> list[Label]:
        """The spans that people have given causes or called normal."""
        return [label for review in self.reviews() if (label := review.label)]

    def undecided_spans(self) -> list[Span]:
        """The events that nobody has given causes or called normal."""
        undecided = (record.event for record in self.events() if not (record.review and record.review.label))
        return [Span(event.start_ms, event.end_ms + 1) for event in undecided]

    def save_reviews(self, reviews: Iterable[Review], removed_ids: Iterable[str] = (), who: str | None = None) -> None:
        """Add or replace reviews by id, and remove others, as one step that `undo` reverses."""
        edit: Edit = {**dict.fromkeys(removed_ids), **{review.id: review for review in reviews}}
        if edit:
            with self._editing:
                self._undoable = [*self._undoable[1 - _UNDO_STEPS :], self._apply(edit, who)]
                self._redoable = []

    @property
    def can_undo(self) -> bool:
        return bool(self._undoable)

    @property
    def can_redo(self) -> bool:
        return bool(self._redoable)

    def undo(self) -> None:
        self._step(self._undoable, self._redoable)

    def redo(self) -> None:
        self._step(self._redoable, self._undoable)

    def cause_names(self) -> list[str]:
        """The names that people have added to the catalogue's."""
        return [name for (name,) in self.database.query("SELECT name FROM cause_names ORDER BY name")]

    def add_cause_name(self, name: str, who: str | None = None) -> None:
        with self.database.writing() as connection:
            if connection.execute("INSERT OR IGNORE INTO cause_names VALUES (?)", (name,)).rowcount:
                log_change(connection, who, f"Added the cause '{name}'")

    def log(self, what: str, who: str | None = None) -> None:
        with self.database.writing() as connection:
            log_change(connection, who, what)

    def changes(self, most: int = 1000) -> list[Change]:
        """Who changed what, newest first."""
        return [
            Change(*line) for line in self.database.query("SELECT * FROM changes ORDER BY rowid DESC LIMIT ?", most)
        ]

    def record(self, events: Sequence[Event], judged: Span) -> EventChanges:
        """Store the events that the Monitor gave for the rows of `judged`."""
        with self.database.writing() as connection:
            return record_events(connection, events, judged)

    def keep_verdicts(self, span: Span) -> None:
        """Put the span's events on record as they stand, before they are judged again."""
        chosen = "end_ms >= ? AND start_ms < ? AND NOT withdrawn"
        with self.database.writing() as connection:
            connection.execute(
                f"INSERT INTO earlier_verdicts SELECT id, current FROM events WHERE {chosen} "
                "AND NOT EXISTS (SELECT 1 FROM earlier_verdicts WHERE event_id = id AND event = current)",
                span,
            )
            # What a person said of a finished event must not spread if another model draws the event longer.
            connection.execute(
                "UPDATE reviews SET grows = 0 "
                f"WHERE event_id IN (SELECT id FROM events WHERE {chosen} AND NOT is_open)",
                span,
            )

    def _records(self, condition: str, *values: object) -> list[EventRecord]:
        lines = self.database.query(
            "SELECT id, current, start_ms, end_ms, "
            f"acknowledged_ms, acknowledged_by, shelved_until_ms, withdrawn, first_told FROM events WHERE {condition}",
            *values,
        )
        # Parsed with no transaction open, since a writer must wait for every reader.
        events = {line[0]: event for line in lines if (event := self._current(*line[1:4]))}
        with self.database.reading() as connection:
            reviews = attach(connection, events)
        records = [
            EventRecord(id_, events[id_], reviews.get(id_), acknowledged_ms, by, until_ms, bool(withdrawn), first_told)
            for id_, *_, acknowledged_ms, by, until_ms, withdrawn, first_told in lines
            if id_ in events
        ]
        return sorted(records, key=lambda record: (record.event.start_ms, record.event.key))

    def _current(self, spelled: str, start_ms: int, end_ms: int) -> Event | None:
        event = self._parsed.get(key := hash((spelled, start_ms)))
        if event is None and key not in self._damaged:
            try:
                event = self._parsed[key] = event_from_json(spelled)
            except DamagedFile:
                self._damaged.add(key)
                self._on_damaged_event(Span(start_ms, end_ms + 1))
        return event

    def _apply(self, edit: Edit, who: str | None) -> Edit:
        with self.database.writing() as connection:
            return apply_edit(connection, edit, who)

    def _step(self, source: list[Edit], opposite: list[Edit]) -> None:
        with self._editing:
            if source:
                opposite.append(self._apply(source[-1], None))
                source.pop()
