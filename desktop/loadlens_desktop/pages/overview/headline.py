"""The one sentence to be read from across the room."""

from dataclasses import dataclass

from PySide6.QtCore import Signal

from loadlens.monitor.events import Event
from loadlens.monitor.results import LoadState
from loadlens.monitor.tracking import RUNNING_ABOVE_SHARE
from loadlens_desktop.pages.overview.situation import Situation
from loadlens_desktop.readings import LoadReading
from loadlens_desktop.site_state import SiteState
from loadlens_desktop.theme import set_state
from loadlens_desktop.widgets.basics import Panel, ShortText, button, column, row
from loadlens_desktop.wording import duration, event_cost, event_subject, moment, quantity, tr


@dataclass(frozen=True)
class Statement:
    headline: str
    detail: str = ""
    state: str = "normal"


def stale_statement(state: SiteState, age_ms: int, clock_ms: int) -> Statement:
    last = moment(state.latest_ms or 0, state.site.time.zone, clock_ms)
    detail = tr("The last row is from {}. Check the historian's export.").format(last)
    return Statement(tr("No new data for {}").format(duration(age_ms)), detail, "invalid")


def statement_of(situation: Situation, state: SiteState) -> Statement:
    if not situation.has_row:
        return Statement(tr("No data at this time"), tr("The history has a gap here."), "invalid")
    if situation.load and state.site.load:
        return _of_load(situation, situation.load, state)
    if situation.events:
        subject, first = _abnormal(situation)
        return Statement(tr("{} abnormal").format(subject), _since(first, situation, state), "minor")
    if situation.row_diagnosis is None and situation.mills:
        return Statement(tr("No event"), tr("The model has predictions only, and raises no events."), "off")
    if situation.row_diagnosis is None:
        return Statement(tr("Nothing is checked yet"), tr("The site has neither load tags nor a model."), "off")
    if situation.is_blind:
        return Statement(tr("Too few signals to tell"), tr("Most are missing or frozen."), "invalid")
    if situation.is_unusual:
        return Statement(tr("No event"), tr("Some signals are unusual, though not for long."))
    return Statement(tr("Running as expected"), tr("No event is in progress."))


def _of_load(situation: Situation, load: LoadReading, state: SiteState) -> Statement:
    values = tr("Output {}, command {}").format(*(_mw(value, state) for value in (load.output_mw, load.command_mw)))
    event = situation.events[0].event if situation.events else None
    if load.state == LoadState.NO_DATA:
        return Statement(tr("No load reading"), tr("The command or the output is missing or frozen."), "invalid")
    if event and event.kind == "load":
        if load.is_tolerated:
            start = moment(event.start_ms, state.site.time.zone, situation.at_ms)
            detail = tr("The event of {} is still open, {}").format(start, event_cost(event))
            return Statement(tr("Back within tolerance"), detail, "minor")
        return Statement(_off_command(load, state), f"{_since(event, situation, state)}, {event_cost(event)}", "major")
    if load.state == LoadState.OFF_AGC:
        is_offline = state.site.load and load.output_mw < RUNNING_ABOVE_SHARE * state.site.load.rated_mw
        headline = tr("Unit offline") if is_offline else tr("Off AGC")
    elif not load.is_tolerated:
        # A trip must not look calm while its event waits to be confirmed.
        return Statement(_off_command(load, state), tr("Outside tolerance. An event follows if it lasts."), "minor")
    elif state.site.load and abs(load.deviation_mw) > state.site.load.tolerance_mw:
        headline = tr("Ramping to command")
    else:
        headline = tr("Following command")
    if event:
        subject, first = _abnormal(situation)
        since = moment(first.start_ms, state.site.time.zone, situation.at_ms)
        return Statement(headline, tr("◆ {} abnormal since {}").format(subject, since), "minor")
    return Statement(headline, values)


def _abnormal(situation: Situation) -> tuple[str, Event]:
    """Every machine that has an event, so that a newer one does not hide it; and the event that began first."""
    events = [record.event for record in situation.events]
    subject = ", ".join(sorted({event.equipment for event in events} - {""}))
    if subject and not all(event.equipment for event in events):
        subject = tr("{} and other signals").format(subject)
    return subject or event_subject(events[0]), min(events, key=lambda event: event.start_ms)


def _off_command(load: LoadReading, state: SiteState) -> str:
    words = tr("▼ {} below command") if load.deviation_mw < 0 else tr("▲ {} above command")
    return words.format(_mw(abs(load.deviation_mw), state))


def _mw(value: float, state: SiteState) -> str:
    is_small_unit = state.site.load and state.site.load.rated_mw < 100
    return quantity(value, "MW", 1 if is_small_unit else 0)


def _since(event: Event, situation: Situation, state: SiteState) -> str:
    start = moment(event.start_ms, state.site.time.zone, situation.at_ms)
    return tr("Since {} ({})").format(start, duration(situation.at_ms - event.start_ms))


class Headline(Panel):
    acknowledged = Signal()

    def __init__(self) -> None:
        self._headline, self._detail = ShortText(kind="headline"), ShortText(kind="detail")
        layout = row(column(self._headline, self._detail, spacing=0))
        layout.setStretch(0, 1)
        super().__init__(layout)
        self._acknowledge = button(self.tr("Acknowledge"), self.acknowledged.emit, tip=self.tr("I have seen this (F4)"))
        layout.addWidget(self._acknowledge)

    def show_statement(self, statement: Statement, *, awaits_acknowledgement: bool = False) -> None:
        self._headline.setText(statement.headline)
        self._detail.setText(statement.detail)
        self._acknowledge.setVisible(awaits_acknowledgement)
        set_state(self, statement.state)
