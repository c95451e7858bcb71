"""The frame around the steps: their list, their titles and the way from one to the next."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QDialog, QProgressBar, QPushButton, QStackedWidget, QWidget

from loadlens_desktop.dialogs.questions import confirm
from loadlens_desktop.theme import set_look, set_state
from loadlens_desktop.widgets.basics import Text, button, column, holder, row, scrolling
from loadlens_desktop.widgets.empty import EmptyState
from loadlens_desktop.wizard.step import Draft, Step
from loadlens_desktop.wizard.step_list import StepList

_LARGEST = QSize(1500, 900)
_SHARE_OF_WINDOW = 0.94


class StepDialog(QDialog):
    """Any step can be reached from the list at any time. `finish` is called when none has a problem."""

    def __init__(self, title: str, finish_caption: str, parent: QWidget, *, in_order: bool) -> None:
        """Steps that are taken `in_order` are numbered, and have Back, Skip and Next."""
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.resize((parent.size() * _SHARE_OF_WINDOW).boundedTo(_LARGEST))
        self.steps: Sequence[Step] = ()
        self._in_order = in_order
        self._list = StepList(numbered=in_order)
        self._title, self._hint, self.problem = Text(kind="title"), Text(kind="muted", wrap=True), Text(wrap=True)
        set_state(self.problem, "major")
        self._waiting, self._progress = EmptyState(), QProgressBar(maximum=1000, textVisible=False)
        self._stack = QStackedWidget()
        self._stack.addWidget(holder(column(self._waiting, self._progress)))
        self._back = button(self.tr("&Back"), lambda: self.show_step(self._place - 1))
        self._skip = button(self.tr("&Skip"), self._skip_step, tip=self.tr("Leave this step as it was, and go on."))
        self._next = button(self.tr("&Next"), lambda: self.show_step(self._place + 1))
        self._finish = button(finish_caption, self._try_to_finish)
        cancel = button(self.tr("Cancel"), self.reject)
        buttons = row(self.problem, self._back, self._skip, self._next, self._finish, cancel)
        buttons.setStretch(0, 1)
        body = column(column(self._title, self._hint, spacing=2), scrolling(self._stack), buttons, spacing=12)
        layout = row(self._list, body, spacing=16)
        layout.setContentsMargins(12, 12, 16, 12)
        self.setLayout(layout)
        for each in (self._back, self._skip, self._next):
            each.setVisible(in_order)

    @property
    def step(self) -> Step:
        return self.steps[self._place]

    def begin(self, draft: Draft, steps: Sequence[Step], place: int = 0) -> None:
        self.draft, self.steps, self._place = draft, steps, place
        self._first_site = self._site_on_entry = draft.site
        for step in steps:
            self._stack.addWidget(step)
        # Enter ends the typing in a field, and must not also press a button.
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
        self._show_state()
        self._list.currentRowChanged.connect(self.show_step)
        draft.changed.connect(self._show_state)
        draft.sample_changed.connect(self._enter_if_it_needs_data)
        draft.reader.progressed.connect(lambda _, done: self._progress.setValue(round(1000 * done)))
        self._enter(place)

    def show_step(self, place: int) -> None:
        if self.step.problem and (place > self._place or not self._in_order):
            self._list.setCurrentRow(self._place)
        elif place != self._place:
            self._enter(place)

    def finish(self) -> None:
        raise NotImplementedError

    def reject(self) -> None:
        if self.draft.site.model_dump(exclude={"time"}) == self._first_site.model_dump(exclude={"time"}):
            super().reject()
        else:
            confirm(self, self.tr("Discard what you have set?"), "", self.tr("Discard"), super().reject)

    def _enter(self, place: int) -> None:
        self._place = place
        self._list.setCurrentRow(place)
        step, draft = self.step, self.draft
        self._site_on_entry = draft.site
        self._title.setText(step.title)
        self._hint.setText(step.hint)
        self._hint.setVisible(bool(step.hint))
        if step.needs_data and not len(draft.sample.rows):
            self._stack.setCurrentIndex(0)
            self._explain_wait()
        else:
            self._stack.setCurrentWidget(step)
            step.enter()
        self._show_state()

    def _enter_if_it_needs_data(self) -> None:
        if self.step.needs_data:
            self._enter(self._place)

    def _explain_wait(self) -> None:
        is_reading = self.draft.is_reading
        self._progress.setVisible(is_reading)
        self._progress.reset()
        if is_reading:
            self._waiting.explain(self.tr("Reading the data…"), "")
        else:
            later = self.tr("This step chooses among the tags in the data. Come back to it when the site has some.")
            self._waiting.explain(self.tr("There is no data yet"), self.draft.trouble or later)

    def _skip_step(self) -> None:
        self.step.skip()
        self.draft.change(self._site_on_entry)
        self._enter(self._place + 1)

    def _show_state(self) -> None:
        self._list.show_steps([(step.name, step.summary) for step in self.steps])
        problem, is_last = self.step.problem, self._place == len(self.steps) - 1 or not self._in_order
        self.problem.setText(problem)
        self._back.setEnabled(self._place > 0)
        self._skip.setEnabled(not is_last)
        self._next.setEnabled(not is_last and not problem)
        self._finish.setEnabled(not problem and not self.draft.is_reading)
        for each, is_primary in ((self._next, not is_last), (self._finish, is_last)):
            set_look(each, "kind", "primary" if is_primary else "")

    def _try_to_finish(self) -> None:
        if troubled := [place for place, step in enumerate(self.steps) if step.problem]:
            self.show_step(troubled[0])
        else:
            self.finish()
