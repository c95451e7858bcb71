"""Opening, growing and closing events as rows go by."""

from dataclasses import dataclass, field, replace

import numpy as np

from loadlens.base.arrays import Bools
from loadlens.monitor.appraisal import Appraiser
from loadlens.monitor.episode import Episode
from loadlens.monitor.equipment_events import (
    LoadStatus,
    departed_levels,
    equipment_rule,
    levels_to_act_on,
    named_levels,
)
from loadlens.monitor.events import Event
from loadlens.monitor.evidence import Explainer
from loadlens.monitor.load_events import LOAD_EVENT_RULE, Cost, CostLedger, row_costs
from loadlens.monitor.spells import CLOSING_LEVEL, Step
from loadlens.monitor.stages import Batch
from loadlens.monitor.tally import RowTerms

_LOAD = -1
_CHANGES = (Step.OPENED, Step.REOPENED, Step.GREW, Step.CLOSED)


@dataclass
class EventsState:
    load: Episode = field(default_factory=Episode)
    ledger: CostLedger = field(default_factory=CostLedger)
    equipment: list[Episode] = field(default_factory=list)
    latest: dict[int, Event] = field(default_factory=dict)
    """Each episode's latest event as last told, by its place in `equipment`; the load's is at -1."""
    untold: list[Event] = field(default_factory=list)

    def forget_model(self) -> None:
        """Keep what does not depend on the model. Another one must find equipment events for itself."""
        self.load.tally = self.load.stirring = None
        dropped = [self.latest.pop(number) for number in list(self.latest) if number != _LOAD]
        self.untold += [replace(event, is_open=False) for event in dropped if event.is_open]
        self.equipment = []


class EventKeeper:
    def __init__(self, state: EventsState, appraiser: Appraiser | None, model_version: str) -> None:
        self._state, self._appraiser, self._model_version = state, appraiser, model_version
        self._explainer = Explainer(appraiser) if appraiser else None
        self._changed: set[int] = set()
        if appraiser and not state.equipment:
            state.equipment = [Episode() for _ in appraiser.equipment]

    def feed(self, batch: Batch) -> Bools:
        """Say for each row whether a load event was open."""
        terms = RowTerms(batch.appraisal, self._appraiser.is_symptom) if batch.appraisal and self._appraiser else None
        loads = self._follow_load(batch, terms)
        if self._appraiser and terms:
            self._follow_equipment(batch, self._appraiser, terms, loads)
        return np.array([load.is_open for load in loads])

    def _follow_load(self, batch: Batch, terms: RowTerms | None) -> list[LoadStatus]:
        episode, statuses, costs = self._state.load, [], None
        spell = episode.spell
        status = LoadStatus.of(spell)
        times_ms, levels = batch.rows.times_ms.tolist(), batch.load_levels.tolist()
        for row, (time_ms, level) in enumerate(zip(times_ms, levels, strict=True)):
            if level >= CLOSING_LEVEL or not spell.is_quiet or time_ms - spell.end_ms < LOAD_EVENT_RULE.join_within_ms:
                self._tell_if_closed(_LOAD)
                step = episode.step(LOAD_EVENT_RULE, time_ms, level, terms, row)
                if batch.tracking:
                    costs = costs or row_costs(batch.tracking, batch.durations_ms).tolist()
                    self._state.ledger.enter(step, Cost(*costs[row]))
                self._note(_LOAD, step)
                status = LoadStatus.of(spell)
            statuses.append(status)
        return statuses

    def _follow_equipment(self, batch: Batch, appraiser: Appraiser, terms: RowTerms, loads: list[LoadStatus]) -> None:
        episodes, rule = self._state.equipment, equipment_rule(appraiser.period_ms)
        named = named_levels(appraiser, terms.appraisal)
        departed = departed_levels(appraiser, terms.appraisal, batch.predictions)
        astir = (np.maximum(named, departed).max(axis=1) >= CLOSING_LEVEL).tolist()
        spells = [episode.spell for episode in episodes]
        busy = {number for number, spell in enumerate(spells) if not spell.is_quiet}
        for row, time_ms in enumerate(batch.rows.times_ms.tolist()):
            if astir[row] or busy:
                levels = levels_to_act_on(time_ms, named[row].tolist(), departed[row].tolist(), spells, loads[row])
                for number, level in enumerate(levels):
                    if level >= CLOSING_LEVEL or number in busy:
                        self._tell_if_closed(number)
                        self._note(number, episodes[number].step(rule, time_ms, level, terms, row))
                        (busy.discard if spells[number].is_quiet else busy.add)(number)

    def interrupt(self) -> None:
        """Close everything at a gap in the data."""
        for number in range(_LOAD, len(self._state.equipment)):
            if self._episode(number).spell.interrupt():
                self._changed.add(number)

    def take_changes(self) -> tuple[Event, ...]:
        """The events that changed since the last call, in the order in which they were raised."""
        for number in sorted(self._changed):
            self._tell(number)
        events, self._state.untold = {event.key: event for event in self._state.untold}, []
        return tuple(sorted(events.values(), key=lambda event: (event.raised_ms, event.key)))

    def _note(self, number: int, step: Step) -> None:
        if step in _CHANGES:
            self._changed.add(number)

    def _tell_if_closed(self, number: int) -> None:
        """A closed event is written up before the next one can take its place."""
        if number in self._changed and not self._episode(number).spell.is_open:
            self._tell(number)

    def _tell(self, number: int) -> None:
        self._changed.remove(number)
        self._state.latest[number] = event = self._event(number)
        self._state.untold.append(event)

    def _event(self, number: int) -> Event:
        episode, appraiser = self._episode(number), self._appraiser
        spell, cost = episode.spell, self._state.ledger.event if number == _LOAD else Cost()
        assert spell.raised_ms is not None
        event = Event(
            kind="load" if number == _LOAD else "equipment",
            start_ms=spell.start_ms,
            end_ms=spell.end_ms,
            raised_ms=spell.raised_ms,
            is_open=spell.is_open,
            equipment=appraiser.equipment[number] if appraiser and number != _LOAD else "",
            lost_mwh=cost.lost_mwh,
            excess_mwh=cost.excess_mwh,
            peak_deviation_mw=cost.peak_deviation_mw,
            model_version=self._model_version,
        )
        if appraiser and self._explainer and episode.tally:
            diagnosis = episode.tally.diagnosis(self._explainer, None if number == _LOAD else number)
            return replace(event, diagnosis=diagnosis, signature=episode.tally.signature(appraiser))
        if (told := self._state.latest.get(number)) and told.key == event.key:
            # The model changed after the event's last row, so the verdict stays that of the one before.
            return replace(event, diagnosis=told.diagnosis, signature=told.signature, model_version=told.model_version)
        return event

    def _episode(self, number: int) -> Episode:
        return self._state.load if number == _LOAD else self._state.equipment[number]
