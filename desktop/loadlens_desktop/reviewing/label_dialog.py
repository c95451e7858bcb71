"""Saying what caused events or a span of time, with a note, a work order and what fixed it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QLineEdit, QPlainTextEdit, QRadioButton, QWidget

from loadlens.base.clock import now_ms
from loadlens.base.span import Span
from loadlens.monitor.events import RankedCause
from loadlens.review.labelling import Entry, is_blank, known_causes, label_events, save_reviews
from loadlens.store.errors import ReadOnlySite
from loadlens.store.records import EventRecord, Review, Verdict, current_user
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.dialogs.site_dialog import SiteDialog
from loadlens_desktop.reviewing.cause_picker import CausePicker
from loadlens_desktop.reviewing.words import kind_name
from loadlens_desktop.theme import set_state
from loadlens_desktop.widgets.basics import STRETCH, ShortText, Text, row
from loadlens_desktop.wording import date_time, span_text, tr
from loadlens_desktop.workspace import Workspace

_LEAST_SCORE_OFFERED = 0.05


@dataclass(frozen=True)
class Subject:
    """What is being labelled."""

    title: str
    drafts: Sequence[Review]
    save: Callable[[Entry, SiteFolder], None]
    ranking: Sequence[RankedCause] = ()
    suggested: Sequence[str] = ()
    """Causes that start ticked."""


def edit_review(
    workspace: Workspace, records: Sequence[EventRecord], parent: QWidget, suggested: Sequence[str] = ()
) -> None:
    def save(entry: Entry, folder: SiteFolder) -> None:
        label_events(folder, {record.id: entry for record in records})

    event, drafts = records[0].event, [record.draft_review() for record in records]
    one = tr("{} of {}").format(kind_name(event), date_time(event.start_ms, workspace.zone))
    title = one if len(records) == 1 else tr("{:,} events together").format(len(records))
    _open(workspace, parent, Subject(title, drafts, save, event.diagnosis.ranking, suggested))


def label_span(workspace: Workspace, start_ms: int, end_ms: int, parent: QWidget) -> None:
    # A drag can run past the newest row, and nobody can vouch for time that is still to come.
    whole = workspace.span or Span(start_ms, end_ms)
    span = Span(max(start_ms, whole.start_ms), min(end_ms, whole.end_ms))
    if span.end_ms > span.start_ms:
        edit_span(workspace, Review(*span), parent)


def edit_span(workspace: Workspace, review: Review, parent: QWidget) -> None:
    def save(entry: Entry, folder: SiteFolder) -> None:
        save_reviews(folder, [replace(entry.onto(review), who=current_user(), when_ms=now_ms())])

    _open(workspace, parent, Subject(span_text(Span(review.start_ms, review.end_ms), workspace.zone), [review], save))


def _open(workspace: Workspace, parent: QWidget, subject: Subject) -> None:
    if workspace.is_writable:
        LabelDialog(workspace, parent, subject).open()
    else:
        workspace.report(ReadOnlySite(workspace.folder.path))


class LabelDialog(SiteDialog):
    """With several drafts, whatever they differ in stays as it is unless the user fills it in."""

    def __init__(self, workspace: Workspace, parent: QWidget, subject: Subject) -> None:
        super().__init__(workspace, parent, tr("Label"), tr("Save"))
        self._subject = subject
        self._common = _common_entry(subject.drafts)
        undecided = self.tr("Leave each as it is") if self._common.verdict is None else self.tr("Not decided")
        self.verdicts = {
            Verdict.CAUSES: QRadioButton(self.tr("These causes")),
            Verdict.NORMAL: QRadioButton(self.tr("Normal running")),
            Verdict.DONT_KNOW: QRadioButton(self.tr("Don't know")),
            Verdict.NONE: QRadioButton(undecided),
        }
        self.picker, self.problem = CausePicker(), Text(wrap=True)
        self.note = QPlainTextEdit(self._common.note or "", tabChangesFocus=True)
        self.note.setMaximumHeight(76)
        self.work_order, self.fix = QLineEdit(self._common.work_order or ""), QLineEdit(self._common.fix or "")
        set_state(self.problem, "major")
        self._lay_out()
        self._offer_causes(subject.ranking, subject.suggested or self._common.causes)
        self.picker.search.setFocus()

    def accept(self) -> None:
        if (
            self.picker.search.text().strip()
            and not self.picker.causes
            and self._verdict() in (Verdict.CAUSES, Verdict.NONE)
        ):
            self.picker.take_typed()
            if not self.picker.causes:
                return
        if self._verdict() == Verdict.CAUSES and not self.picker.causes:
            self.problem.setText(self.tr("Tick at least one cause."))
            return
        self._save(self._entry())

    def _lay_out(self) -> None:
        form = QFormLayout()
        for caption, field, shared in (
            (self.tr("&Note"), self.note, self._common.note),
            (self.tr("&Work order"), self.work_order, self._common.work_order),
            (self.tr("What &fixed it"), self.fix, self._common.fix),
        ):
            field.setPlaceholderText(
                self.tr("These differ. Leave it empty to keep each one's.") if shared is None else ""
            )
            form.addRow(caption, field)
        if not all(map(is_blank, self._subject.drafts)):
            remove = self.buttons.addButton(self.tr("Remove label"), QDialogButtonBox.ButtonRole.ResetRole)
            remove.clicked.connect(lambda: self._save(Entry(Verdict.NONE, (), "", "", "")))
        verdicts = row(*self.verdicts.values(), STRETCH, spacing=16)
        self.set_content(ShortText(self._subject.title, "heading"), verdicts, self.picker, form, self.problem)
        self.resize_within_screen(600, 580)

    def _offer_causes(self, ranking: Sequence[RankedCause], ticked: Sequence[str]) -> None:
        scores = {cause.name: cause.score for cause in ranking if cause.score >= _LEAST_SCORE_OFFERED}
        self.verdicts[self._common.verdict or Verdict.NONE].setChecked(True)
        self.picker.changed.connect(self._follow_ticks)
        self.picker.refused.connect(self.problem.setText)
        self.picker.offer([*ticked, *scores], scores if len(self._subject.drafts) == 1 else None)
        self.picker.tick(ticked)
        for verdict in (Verdict.NORMAL, Verdict.DONT_KNOW, Verdict.NONE):
            self.verdicts[verdict].clicked.connect(lambda: self.picker.tick(()))
        folder = self.workspace.folder
        self.workspace.worker(self).start(lambda _: sorted(known_causes(folder), key=str.casefold), self.picker.offer)

    def _follow_ticks(self) -> None:
        self.problem.clear()
        if self.picker.causes:
            self.verdicts[Verdict.CAUSES].setChecked(True)

    def _verdict(self) -> Verdict:
        return next(verdict for verdict, choice in self.verdicts.items() if choice.isChecked())

    def _entry(self) -> Entry:
        def typed(text: str, shared: str | None) -> str | None:
            return text.strip() or (None if shared is None else "")

        verdict, common = self._verdict(), self._common
        return Entry(
            None if common.verdict is None and verdict == Verdict.NONE else verdict,
            self.picker.causes,
            typed(self.note.toPlainText(), common.note),
            typed(self.work_order.text(), common.work_order),
            typed(self.fix.text(), common.fix),
        )

    def _save(self, entry: Entry) -> None:
        self.workspace.write(partial(self._subject.save, entry))
        super().accept()


def _common_entry(drafts: Sequence[Review]) -> Entry:
    """What all the drafts agree on; None for the rest."""

    def shared(texts: set[str]) -> str | None:
        return texts.pop() if len(texts) == 1 else None

    agree = len({(draft.verdict, frozenset(draft.causes)) for draft in drafts}) == 1
    return Entry(
        drafts[0].verdict if agree else None,
        drafts[0].causes if agree else (),
        shared({draft.note for draft in drafts}),
        shared({draft.work_order for draft in drafts}),
        shared({draft.fix for draft in drafts}),
    )
