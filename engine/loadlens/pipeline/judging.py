"""Running the Monitor over whatever part of a site's history is waiting to be judged."""

from __future__ import annotations

import time
from dataclasses import dataclass, field, replace

from loadlens.base.archive import DamagedArchive, NewerArchive
from loadlens.base.clock import DAY_MS, HOUR_MS
from loadlens.base.errors import InputError
from loadlens.base.span import ALL_TIME, Span, covering, whole_days
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.rows import join_rows
from loadlens.monitor.events import Event
from loadlens.monitor.monitor import Monitor
from loadlens.monitor.results import Results, join_results
from loadlens.store.event_identity import EventChanges
from loadlens.store.judges import Judge, Term
from loadlens.store.progress import RECENT_MS, Checkpoint
from loadlens.store.site_folder import SiteFolder

_TURN_S = 0.001
"""Locks are not fair: without a pause between steps, a long re-analysis would keep live rows waiting."""


@dataclass(frozen=True)
class Judged:
    span: Span | None = None
    """Covers every row whose result was stored, for the first time or again."""
    events: EventChanges = field(default_factory=EventChanges)

    def __add__(self, later: Judged) -> Judged:
        return Judged(covering(self.span, later.span), self.events + later.events)

    def __bool__(self) -> bool:
        return bool(self.span or self.events)


@dataclass(frozen=True)
class _Position:
    """A Monitor that has been fed every row before `time_ms`."""

    monitor: Monitor
    judge: Judge
    time_ms: int
    steps: int
    rewound: tuple[Event, ...] = ()
    """Events as the checkpoint had them, which the journal may know in a later form that no longer holds."""


class Judging:
    """Keeps its Monitor between calls, so a new row costs one row's work. Anything else rewinds to a checkpoint."""

    def __init__(self, folder: SiteFolder) -> None:
        self._folder = folder
        self._position: _Position | None = None
        self._untold = Judged()

    def catch_up(self, task: Task = UNWATCHED, since_ms: int = ALL_TIME.start_ms) -> Judged:
        """What a cancel or a failure leaves undone, or untold, is for the next call."""
        most_days = 1
        while True:
            with self._folder.writing():
                waiting_ms = self._folder.progress.unjudged_ms(since_ms)
                known = self._folder.history.span()
                if not waiting_ms or known is None or waiting_ms[0] >= known.end_ms:
                    judged, self._untold = self._untold, Judged()
                    return judged
                most_days = max(most_days, len(waiting_ms))
                task.report("Analysing", 1 - len(waiting_ms) / most_days)
                self._step(waiting_ms[0], known.end_ms)
            time.sleep(_TURN_S)

    def _step(self, waiting_ms: int, data_end_ms: int) -> None:
        """Judge up to the next checkpoint: a midnight, a recent hour, a change of judge or the end of the data."""
        folder = self._folder
        self._appoint_for_new_rows()
        position = self._position_before(waiting_ms)
        self._position = None  # Until the step is stored, its Monitor is ahead of the site.
        monitor, term_end_ms = position.monitor, self._term_at(position.time_ms).span.end_ms
        span = self._next_span(Span(position.time_ms, term_end_ms), data_end_ms)
        meets_seal = span.end_ms == term_end_ms and self._term_at(term_end_ms).is_sealed
        goes_on = span.end_ms < data_end_ms and not meets_seal

        days = folder.history.days(*span)
        rows = join_rows(list(folder.history.iter_rows(*span, monitor.tags, period_ms=monitor.site.time.period_ms)))
        if folder.history.days(*span) != days:
            return  # The day's samples have just proved damaged, which must not cost its results and events too.
        update = monitor.feed(rows)
        still_open = [event for event in monitor.latest_events if event.is_open]
        cut_short = [replace(event, is_open=False) for event in still_open if meets_seal]
        events = {event.key: event for event in (*position.rewound, *update.events, *cut_short)}
        if goes_on and (still_open or folder.journal.events(span.end_ms, span.end_ms)):
            # The journal is about to lose what it knew of these events' later rows.
            folder.progress.mark_unjudged([Span(span.end_ms, span.end_ms + 1)])

        self._store_results(update.results, span, data_end_ms)
        stored = Span(int(rows.times_ms[0]), int(rows.times_ms[-1]) + 1) if len(rows) else None
        self._untold += Judged(stored, folder.journal.record(list(events.values()), span))
        folder.progress.finish(Span(position.time_ms, span.end_ms), monitor.checkpoint() if goes_on else None)
        if not meets_seal:
            self._position = _Position(monitor, position.judge, span.end_ms, folder.progress.steps)

    def _store_results(self, results: Results, span: Span, data_end_ms: int) -> None:
        folder, day_end_ms = self._folder, whole_days(span).end_ms
        if not len(results) and not len(folder.results.between(*span, columns=())):
            return
        if span.end_ms < min(day_end_ms, data_end_ms):
            # The day's later results stay on show until their turn, unless they would leave another model's columns.
            later = folder.results.between(span.end_ms, day_end_ms)
            has_lost_its_samples = not folder.history.days(*span)
            if has_lost_its_samples or later.columns.keys() <= results.columns.keys():
                results = join_results([results, later])
        folder.progress.mark_outputs_stale(span.start_ms)
        folder.results.replace_from(span.start_ms, results)

    def _next_span(self, within: Span, data_end_ms: int) -> Span:
        """A day, or an hour near the end of the data, where most late samples fall. Empty if there are no rows."""
        if not (window := next(self._folder.history.iter_windows(*within), None)):
            return Span(min(within.end_ms, data_end_ms), min(within.end_ms, data_end_ms))
        start_ms, end_ms = window
        return Span(start_ms, min(end_ms, (max(start_ms, data_end_ms - RECENT_MS) // HOUR_MS + 1) * HOUR_MS))

    def _appoint_for_new_rows(self) -> None:
        folder = self._folder
        latest, judge = folder.judges.term_at(ALL_TIME.end_ms), folder.judge
        if latest is None or latest.judge != judge:
            last_ms = folder.results.last_ms()
            folder.judges.assign(judge, ALL_TIME if last_ms is None else Span(last_ms + 1, ALL_TIME.end_ms))

    def _term_at(self, time_ms: int) -> Term:
        term = self._folder.judges.term_at(time_ms)
        assert term is not None
        return term

    def _position_before(self, waiting_ms: int) -> _Position:
        """The furthest point, up to `waiting_ms`, from which the Monitor's state is known."""
        progress, held = self._folder.progress, self._position
        checkpoint, term = progress.checkpoint_before(waiting_ms), self._term_at(waiting_ms)
        if term.is_sealed and checkpoint.time_ms < term.span.start_ms:
            checkpoint = Checkpoint(term.span.start_ms, None)
        if held and held.steps == progress.steps and checkpoint.time_ms <= held.time_ms <= waiting_ms:
            term = self._term_at(held.time_ms)
            if term.judge == held.judge:
                return held
            if term.span.start_ms == held.time_ms:
                checkpoint = Checkpoint(held.time_ms, held.monitor.checkpoint())
        return self._resumed(checkpoint)

    def _resumed(self, checkpoint: Checkpoint) -> _Position:
        folder, term = self._folder, self._term_at(checkpoint.time_ms)
        try:
            monitor = Monitor(term.judge.site, folder.model_of(term.judge), checkpoint.state)
        except (DamagedArchive, NewerArchive):
            folder.progress.forget_checkpoints(Span(checkpoint.time_ms, checkpoint.time_ms + 1))
            return self._position_before(checkpoint.time_ms)
        except InputError as error:
            self._hand_over(Span(checkpoint.time_ms, whole_days(term.span).end_ms), reason=str(error))
            return self._resumed(checkpoint)
        yesterday_ms = checkpoint.time_ms - DAY_MS
        recent = tuple(event for event in monitor.latest_events if event.is_open or event.end_ms > yesterday_ms)
        return _Position(monitor, term.judge, checkpoint.time_ms, folder.progress.steps, recent)

    def _hand_over(self, span: Span, reason: str) -> None:
        """Give the active model a stretch whose own judge cannot work. Raises if the active one cannot either."""
        folder = self._folder
        Monitor(folder.judge.site, folder.model)
        folder.warn(f"{reason} Rows of that time that must be judged again go to the active model.")
        folder.journal.keep_verdicts(span)
        folder.judges.assign(folder.judge, span)
