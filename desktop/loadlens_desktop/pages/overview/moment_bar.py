"""Says which moment the Overview shows when that is not the live one, and steps from event to event."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from loadlens.store.records import EventRecord
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.widgets.basics import ShortText, Text, button, row
from loadlens_desktop.wording import date_time
from loadlens_desktop.workspace import Workspace


class MomentBar(QWidget):
    event_chosen = Signal(EventRecord)
    returned = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._at_ms = 0
        self._worker = workspace.worker(self)
        self._moment = Text(kind="heading")
        self._hint = ShortText(self.tr("Click the trend for another moment"), "muted")
        self._earlier = button(self.tr("‹ Earlier event"), partial(self._step, -1), kind="flat")
        self._later = button(self.tr("Later event ›"), partial(self._step, 1), kind="flat")
        self._return = button(self.tr("Back to live"), self.returned.emit, kind="primary")
        layout = row(self._moment, self._hint, self._earlier, self._later, self._return)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_moment(self, at_ms: int, *, is_replay: bool) -> None:
        self._at_ms = at_ms
        self._moment.setText(self.tr("At {}").format(date_time(at_ms, self._workspace.zone, seconds=True)))
        for widget in (self._hint, self._earlier, self._later):
            widget.setVisible(not is_replay)
        self._return.setVisible(self._workspace.live.is_watching and not is_replay)

    def _step(self, direction: int) -> None:
        find = partial(_next_event, self._workspace.folder, self._at_ms, direction)
        self._worker.start(lambda _: find(), self._choose)

    def _choose(self, record: EventRecord | None) -> None:
        if record:
            self.event_chosen.emit(record)
        else:
            self._workspace.notify(self.tr("There are no more events that way."))


def _next_event(folder: SiteFolder, at_ms: int, direction: int) -> EventRecord | None:
    if direction > 0:
        found = next((each for each in folder.journal.outlines(start_ms=at_ms) if each.start_ms > at_ms), None)
    else:
        ended = (each for each in folder.journal.outlines(end_ms=at_ms) if max(each.end_ms, each.raised_ms) < at_ms)
        found = max(ended, key=lambda each: each.end_ms, default=None)
    return folder.journal.event(found.id) if found else None
