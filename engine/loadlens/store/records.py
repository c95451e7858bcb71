"""What the journal holds."""

from __future__ import annotations

import getpass
import json
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, cached_property
from typing import NamedTuple
from uuid import uuid4

from pydantic import TypeAdapter

from loadlens.base.clock import now_ms
from loadlens.monitor.events import Event, EventKind
from loadlens.plant.labels import Label
from loadlens.store.errors import DamagedFile


def current_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):
        return "unknown"


class Verdict(StrEnum):
    CAUSES = "causes"
    NORMAL = "normal"
    DONT_KNOW = "don't know"
    NONE = ""
    """Only a note, a work order or a fix has been entered."""


@dataclass(frozen=True)
class Review:
    """All that a person has entered about an event, or about a span of time that they chose."""

    start_ms: int
    end_ms: int
    """Exclusive."""
    verdict: Verdict = Verdict.NONE
    causes: tuple[str, ...] = ()
    note: str = ""
    work_order: str = ""
    fix: str = ""
    kind: EventKind | None = None
    """With `equipment`, the sort of event that it is about. None for a chosen span."""
    equipment: str = ""
    event_id: str = ""
    """Where no event has this id, the review goes to one of its sort that it overlaps."""
    grows: bool = False
    """It was entered while its event was open, so its end follows the event's."""
    who: str = field(default_factory=current_user)
    when_ms: int = field(default_factory=now_ms)
    id: str = field(default_factory=lambda: uuid4().hex)

    @property
    def label(self) -> Label | None:
        """What training may learn from it."""
        if self.verdict == Verdict.NORMAL:
            return Label(self.start_ms, self.end_ms, ())
        if self.verdict == Verdict.CAUSES and self.causes:
            return Label(self.start_ms, self.end_ms, self.causes)
        return None


@dataclass(frozen=True)
class EventRecord:
    id: str
    """Stays the same as the event grows, and through late data and re-analysis."""
    event: Event
    """The current result."""
    review: Review | None = None
    acknowledged_ms: int | None = None
    acknowledged_by: str = ""
    shelved_until_ms: int | None = None
    withdrawn: bool = False
    """Late data or a re-analysis showed that there was no such event."""
    first_told_json: str | None = field(default=None, repr=False)

    @cached_property
    def first_told(self) -> Event:
        """The event as it stood when it entered the journal."""
        return self.event if self.first_told_json is None else event_from_json(self.first_told_json)

    def draft_review(self) -> Review:
        """Its review, or a blank one, signed by this user now: change it with `replace` and save it."""
        event, earlier = self.event, self.review
        entered = {} if earlier is None else {name: getattr(earlier, name) for name in _ENTERED}
        return Review(
            event.start_ms,
            event.end_ms + 1,
            kind=event.kind,
            equipment=event.equipment,
            event_id=self.id,
            grows=event.is_open,
            **entered,
        )


_ENTERED = ("id", "verdict", "causes", "note", "work_order", "fix")


class Outline(NamedTuple):
    """Which event it was, and when. The fields are those of `EventRecord` and `Event`."""

    id: str
    kind: EventKind
    equipment: str
    start_ms: int
    end_ms: int
    raised_ms: int


@dataclass(frozen=True)
class Change:
    """A line of the record of who changed what."""

    when_ms: int
    who: str
    what: str


def event_to_json(event: Event) -> str:
    # The json module keeps NaN, which pydantic's own writer turns into null.
    return json.dumps(_event_adapter().dump_python(event), separators=(",", ":"))


def event_from_json(spelled: str) -> Event:
    try:
        return _event_adapter().validate_json(spelled)
    except ValueError as error:
        raise DamagedFile("The journal's record of this event is damaged.") from error


@cache
def _event_adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Event)
