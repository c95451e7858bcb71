"""When a wavering level becomes an event: how it opens, closes and rejoins the one before."""

from dataclasses import dataclass
from enum import Enum, auto
from math import inf

OPENING_LEVEL = 1.0
CLOSING_LEVEL = 0.5
_SUDDEN_RISE = 3.0


@dataclass(frozen=True)
class SpellRule:
    open_after_ms: int
    """How long the level must stay at `OPENING_LEVEL`."""
    close_after_ms: int
    """How long it must stay under `CLOSING_LEVEL`."""
    join_within_ms: int
    stale_after_ms: float = inf
    """A sudden rise after so long a stirring is something new, and is not dated back to it."""


class Step(Enum):
    """What a row did to the spell."""

    QUIET = auto()
    STIRRED = auto()
    """The level rose. If this becomes an event, it is dated back to this row."""
    STIRRING = auto()
    OPENED = auto()
    REOPENED = auto()
    GREW = auto()
    CLOSED = auto()


@dataclass
class Spell:
    """The latest event on one level, and any stirring that may become the next."""

    start_ms: int = 0
    end_ms: int = 0
    raised_ms: int | None = None
    is_open: bool = False
    stirring_since_ms: int | None = None
    strong_since_ms: int | None = None

    @property
    def is_quiet(self) -> bool:
        return not self.is_open and self.stirring_since_ms is None

    def step(self, rule: SpellRule, time_ms: int, level: float) -> Step:
        """Take the next row. A NaN level, for no data, counts as calm."""
        if self.is_open:
            if level >= CLOSING_LEVEL:
                self.end_ms = time_ms
                return Step.GREW
            self.is_open = time_ms - self.end_ms < rule.close_after_ms
            return Step.QUIET if self.is_open else Step.CLOSED
        if not level >= CLOSING_LEVEL:
            self.stirring_since_ms = self.strong_since_ms = None
            return Step.QUIET
        if level < OPENING_LEVEL:
            self.strong_since_ms = None
        elif self.strong_since_ms is None:
            self.strong_since_ms = time_ms
            stirred_ms = 0 if self.stirring_since_ms is None else time_ms - self.stirring_since_ms
            if level > _SUDDEN_RISE * OPENING_LEVEL and stirred_ms > rule.stale_after_ms:
                self.stirring_since_ms = None
        if self.stirring_since_ms is None:
            self.stirring_since_ms = time_ms
            return Step.STIRRED
        if self.strong_since_ms is None or time_ms - self.strong_since_ms < rule.open_after_ms:
            return Step.STIRRING
        return self._open(rule, self.stirring_since_ms, time_ms)

    def interrupt(self) -> bool:
        """End everything at a gap in the data. Says whether that closed an event."""
        was_open, self.is_open = self.is_open, False
        self.stirring_since_ms = self.strong_since_ms = None
        return was_open

    def _open(self, rule: SpellRule, start_ms: int, time_ms: int) -> Step:
        rejoins = self.raised_ms is not None and start_ms - self.end_ms < rule.join_within_ms
        if not rejoins:
            self.start_ms, self.raised_ms = start_ms, time_ms
        self.end_ms, self.is_open = time_ms, True
        self.stirring_since_ms = self.strong_since_ms = None
        return Step.REOPENED if rejoins else Step.OPENED
