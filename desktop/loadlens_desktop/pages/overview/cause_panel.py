"""The right of the Overview: why, on what evidence, and what to check."""

from collections.abc import Sequence

from PySide6.QtWidgets import QComboBox, QStackedWidget, QWidget

from loadlens.base.span import Span
from loadlens.monitor.events import Diagnosis
from loadlens.store.records import EventRecord
from loadlens_desktop.pages.overview.calm_view import CalmView
from loadlens_desktop.pages.overview.situation import Situation
from loadlens_desktop.pages.overview.verdict_bar import VerdictBar
from loadlens_desktop.theme import set_state
from loadlens_desktop.widgets.basics import STRETCH, Panel, ShortText, Text, column, holder, row, scrolling
from loadlens_desktop.widgets.causes import CauseList, evidence_time
from loadlens_desktop.widgets.empty import EmptyState
from loadlens_desktop.wording import event_subject, moment, unused_model_advice
from loadlens_desktop.workspace import Workspace


class CausePanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._situation: Situation | None = None
        self._picked_id = ""
        self._span = Span(0, 0)
        self._heading = ShortText(kind="heading")
        self.event_choice = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.causes, self.verdicts = CauseList(), VerdictBar(workspace)
        self._note = Text(kind="muted", wrap=True)
        self._calm, self._empty = CalmView(workspace), EmptyState()
        self._diagnosis_view = scrolling(holder(column(self._note, self.causes, STRETCH, spacing=0)))
        self._views = QStackedWidget()
        for view in (self._diagnosis_view, self._calm, self._empty):
            self._views.addWidget(view)
        heading = row(self._heading, self.event_choice)
        heading.setStretch(0, 1)
        heading.addStrut(26)
        super().__init__(column(heading, self._views, self.verdicts, spacing=4))
        self.setMinimumWidth(340)
        self.event_choice.setAccessibleName(self.tr("Event"))
        self.event_choice.activated.connect(self._pick_event)
        self.causes.tag_clicked.connect(self._open_trend)

    def withdraw(self) -> None:
        self._explain(self.tr("Diagnosis withdrawn"), self.tr("It returns by itself when new data arrives."))
        set_state(self, "invalid")

    def show_situation(self, situation: Situation, *, is_live: bool) -> None:
        if self._situation and _ids(situation) - _ids(self._situation):
            self._picked_id = ""
        self._situation = situation
        set_state(self, "normal")
        model = self._workspace.model
        if not situation.has_row:
            self._explain(self.tr("No diagnosis"), self.tr("There is no data to go by."))
        elif situation.events and situation.events[0].event.model_version:
            self._show_event(situation)
        elif self._workspace.state.has_unused_model:
            self._explain(self.tr("No causes yet"), unused_model_advice(), ("model_versions",), situation.events)
        elif not (model and model.expected):
            text = self.tr(
                "LoadLens has to learn this unit's healthy running from its history before it can name causes."
            )
            offered = ("retrain",) if self._workspace.site.load else ("site_settings", "retrain")
            self._explain(self.tr("No causes yet"), text, offered, situation.events)
        elif situation.events:
            text = self.tr("This event was analysed before the site had a model.")
            self._explain(self.tr("No causes yet"), text, ("reanalyse",), situation.events)
        elif situation.is_blind:
            self._explain(self.tr("No diagnosis"), self.tr("Most of the signals that it needs are missing or frozen."))
        elif situation.row_diagnosis and not situation.row_diagnosis.departures:
            self._explain(self.tr("No diagnosis"), self.tr("A unit is not judged until it has settled at load."))
        elif situation.is_unusual and situation.row_diagnosis and not is_live:
            # Live, a passing blip would make a calm screen flicker.
            self._span = Span(situation.at_ms, situation.at_ms)
            self._show_diagnosis(situation.row_diagnosis, self.tr("This moment is not part of an event."))
        else:
            self._calm.show_situation(situation)
            self._show_view(self._calm, self.tr("Nothing abnormal"))

    def _show_event(self, situation: Situation) -> None:
        events, zone = situation.events, self._workspace.zone
        record = next((record for record in events if record.id == self._picked_id), events[0])
        event = record.event
        self._span = Span(event.start_ms, situation.at_ms)
        note = evidence_time(event.diagnosis, zone, situation.at_ms)
        self._show_diagnosis(event.diagnosis, note, record, choices=len(events))
        captions = [
            self.tr("{}, since {}").format(
                event_subject(each.event), moment(each.event.start_ms, zone, situation.at_ms)
            )
            for each in events
        ]
        if captions != [self.event_choice.itemText(position) for position in range(self.event_choice.count())]:
            self.event_choice.clear()
            self.event_choice.addItems(captions)
        self.event_choice.setCurrentIndex(events.index(record))

    def _show_diagnosis(
        self, diagnosis: Diagnosis, note: str, record: EventRecord | None = None, choices: int = 0
    ) -> None:
        self.causes.show_diagnosis(diagnosis, self._workspace.names, self._workspace.zone)
        self._note.setText(note)
        self._note.setVisible(bool(note))
        self._show_view(self._diagnosis_view, self.tr("Likely causes"), record, choices)

    def _explain(self, title: str, text: str, commands: Sequence[str] = (), events: Sequence[EventRecord] = ()) -> None:
        """An event can be labelled even where LoadLens has nothing to say of it."""
        self._empty.explain(title, text, [self._workspace.commands[name] for name in commands])
        self._show_view(self._empty, "", next(iter(events), None))

    def _show_view(self, view: QWidget, heading: str, record: EventRecord | None = None, choices: int = 0) -> None:
        self._views.setCurrentWidget(view)
        self._heading.setText(heading)
        self.event_choice.setVisible(choices > 1)
        self.verdicts.setVisible(record is not None)
        if record:
            self.verdicts.show_record(record)

    def _pick_event(self, position: int) -> None:
        if self._situation and position < len(self._situation.events):
            self._picked_id = self._situation.events[position].id
            self._show_event(self._situation)

    def _open_trend(self, tag: str) -> None:
        self._workspace.show_trends([tag], self._span)


def _ids(situation: Situation) -> set[str]:
    return {record.id for record in situation.events}
