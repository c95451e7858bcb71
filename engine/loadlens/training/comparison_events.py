"""How well a model's events match what is known to have happened, event by event."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

from loadlens.base.clock import DAY_MS, MINUTE_MS, SECOND_MS
from loadlens.base.span import ALL_TIME, Span
from loadlens.monitor.equipment_events import AFTERMATH_MS
from loadlens.monitor.events import Diagnosis, Event
from loadlens.plant.labels import NORMAL, UNKNOWN, Label

FIRST_CAUSES = 3
MISSED = "missed"
LEAD_IN_MS = 30 * MINUTE_MS
"""A fault builds before its label begins. An advisory that was raised earlier still told nobody of it."""


@dataclass(frozen=True)
class Outcome:
    """One known fault or one false advisory, and what the model made of it."""

    start_ms: int
    end_ms: int
    true_causes: tuple[str, ...]
    """Empty for a false advisory."""
    decided: tuple[str, ...] = ()
    first_causes: tuple[str, ...] = ()
    delay_ms: int | None = None
    """From the fault's start to the first advisory; None if there was none."""
    tags: tuple[str, ...] = ()
    """Those that the model found furthest from expected."""

    @property
    def is_hit(self) -> bool:
        return not set(self.true_causes).isdisjoint(self.first_causes)

    @property
    def is_first_hit(self) -> bool:
        return not set(self.true_causes).isdisjoint(self.first_causes[:1])

    @property
    def cells(self) -> list[tuple[str, str]]:
        """Its places in the confusion matrix, each as what happened and what the model said."""
        said = self.decided[0] if self.decided else MISSED if self.true_causes and self.delay_ms is None else UNKNOWN
        return [(cause, cause if cause in self.decided else said) for cause in self.true_causes or (NORMAL,)]


@dataclass(frozen=True)
class CauseScore:
    cause: str
    events: int
    named: int
    """How often the model decided on this cause."""
    right: int
    """Precision is this over `named`, and recall is this over `events`."""


@dataclass(frozen=True)
class EventScores:
    faults: tuple[Outcome, ...]
    """One for each label that has causes, in the labels' order, so that two models can be paired."""
    false_advisories: tuple[Outcome, ...]
    watched_ms: int
    needless_ms: int = 0
    """Time under an advisory while nothing was known to be wrong. One that never ends is one false advisory at most."""

    @property
    def hits(self) -> int:
        """Faults with a true cause among the first three."""
        return sum(fault.is_hit for fault in self.faults)

    @property
    def first_hits(self) -> int:
        return sum(fault.is_first_hit for fault in self.faults)

    @property
    def detected(self) -> int:
        return sum(fault.delay_ms is not None for fault in self.faults)

    @property
    def median_delay_s(self) -> float | None:
        delays_ms = [fault.delay_ms for fault in self.faults if fault.delay_ms is not None]
        return median(delays_ms) / SECOND_MS if delays_ms else None

    @property
    def false_per_day(self) -> float:
        return len(self.false_advisories) * DAY_MS / max(self.watched_ms, 1)

    @property
    def needless_share(self) -> float:
        return min(self.needless_ms / max(self.watched_ms, 1), 1)

    @property
    def by_cause(self) -> dict[str, CauseScore]:
        outcomes = (*self.faults, *self.false_advisories)
        happened = Counter(cause for outcome in outcomes for cause in outcome.true_causes)
        named = Counter(cause for outcome in outcomes for cause in outcome.decided)
        right = Counter(cause for outcome in outcomes for cause in outcome.decided if cause in outcome.true_causes)
        return {cause: CauseScore(cause, happened[cause], named[cause], right[cause]) for cause in happened | named}

    @property
    def confusion(self) -> dict[tuple[str, str], list[Outcome]]:
        cells: dict[tuple[str, str], list[Outcome]] = {}
        for outcome in (*self.faults, *self.false_advisories):
            for cell in outcome.cells:
                cells.setdefault(cell, []).append(outcome)
        return cells


def score_events(
    events: Sequence[Event], labels: Sequence[Label], watched_ms: int, undecided: Iterable[Span] = ()
) -> EventScores:
    """Score the events raised over `watched_ms` of data.

    An advisory is false if it touches no labelled fault and no `undecided` span, where nobody knows the truth.
    """
    faults = [label for label in labels if label.causes]
    troubled = [*((fault.start_ms, fault.end_ms) for fault in faults), *undecided]
    excused = [Span(start_ms - LEAD_IN_MS, end_ms + AFTERMATH_MS) for start_ms, end_ms in troubled]
    false = [event for event in events if not any(_overlap_ms(event, span) > 0 for span in excused)]
    return EventScores(
        tuple(_outcome(fault, events) for fault in faults),
        tuple(_told(Span(event.start_ms, event.end_ms + 1), (), event.diagnosis) for event in false),
        watched_ms,
        _covered_ms([*excused, *(Span(event.start_ms, event.end_ms) for event in events)]) - _covered_ms(excused),
    )


def _covered_ms(spans: Iterable[Span]) -> int:
    covered_ms, reached_ms = 0, ALL_TIME.start_ms
    for start_ms, end_ms in sorted(spans):
        covered_ms += max(end_ms - max(start_ms, reached_ms), 0)
        reached_ms = max(reached_ms, end_ms)
    return covered_ms


def event_of(span: Span, events: Iterable[Event]) -> Event | None:
    """The one that an operator would read for this span: a load event if there is one, then the longest."""
    during = (event for event in events if _overlap_ms(event, span) > 0)
    return max(during, key=lambda event: (event.kind == "load", _overlap_ms(event, span)), default=None)


def _outcome(fault: Label, events: Sequence[Event]) -> Outcome:
    span = Span(fault.start_ms, fault.end_ms)
    during = [event for event in events if _overlap_ms(event, span) > 0]
    if (told := event_of(span, during)) is None:
        return Outcome(*span, fault.causes)
    fresh = [event.raised_ms - fault.start_ms for event in during if event.raised_ms >= fault.start_ms - LEAD_IN_MS]
    return _told(span, fault.causes, told.diagnosis, max(0, min(fresh)) if fresh else None)


def _told(span: Span, true_causes: tuple[str, ...], diagnosis: Diagnosis, delay_ms: int | None = None) -> Outcome:
    first_causes = tuple(cause.name for cause in diagnosis.ranking[:FIRST_CAUSES])
    tags = tuple(evidence.tag for evidence in diagnosis.departures[:FIRST_CAUSES])
    return Outcome(*span, true_causes, diagnosis.decided, first_causes, delay_ms, tags)


def _overlap_ms(event: Event, span: Span) -> int:
    return min(event.end_ms + 1, span.end_ms) - max(event.start_ms, span.start_ms)
