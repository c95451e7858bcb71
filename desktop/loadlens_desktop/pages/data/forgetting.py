"""Taking wrongly imported samples out of the site again."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from loadlens.base.clock import DAY_MS
from loadlens.base.span import Span
from loadlens.pipeline.forgetting import count_samples, forget_samples
from loadlens_desktop.dialogs.changes import ChangesTable
from loadlens_desktop.dialogs.period import PeriodDialog
from loadlens_desktop.dialogs.questions import confirm
from loadlens_desktop.live.watching import Watching
from loadlens_desktop.notices import Notice
from loadlens_desktop.widgets.period_picker import PeriodChoice
from loadlens_desktop.wording import counted, plain_caption, span_text, tr
from loadlens_desktop.workspace import Workspace


def ask_to_forget(workspace: Workspace, watching: Watching, parent: QWidget, chosen_tag: str) -> None:
    """`chosen_tag`, unless it is empty, can be forgotten alone."""

    def count(span: Span) -> None:
        tags = [chosen_tag] if only_chosen.isChecked() else None
        work = partial(count_samples, workspace.folder, span, tags)
        workspace.run(tr("Counting samples"), work, partial(_confirm, workspace, watching, parent, span, tags))

    only_chosen = QCheckBox(tr("Only those of {}").format(plain_caption(chosen_tag)))
    explanation = tr(
        "Takes out samples that should not be here, such as those of a wrong file or of one read in the wrong "
        "time zone. The latest imports are listed below, each with its period."
    )
    more = only_chosen, ChangesTable(workspace, starting="Imported")
    dialog = PeriodDialog(workspace, parent, tr("Forget samples"), explanation, tr("Count…"), count, *more)
    dialog.resize_within_screen(980, 420)
    only_chosen.setVisible(bool(chosen_tag))
    dialog.ask(PeriodChoice(DAY_MS))


def _confirm(
    workspace: Workspace, watching: Watching, parent: QWidget, span: Span, tags: list[str] | None, samples: int
) -> None:
    def forget() -> None:
        job = workspace.run(
            tr("Forgetting samples"),
            partial(forget_samples, workspace.folder, span, tags),
            # It stays on screen, since it says how to bring them back.
            lambda forgotten: workspace.noticed.emit(Notice(forgotten.sentence, topic="forgotten", lasts=True)),
        )
        watching.pause_for(job)

    if not samples:
        workspace.notify(tr("The history has no such samples, so nothing changed."))
        return
    question = tr("Forget {} of {}, from {}?").format(
        counted(samples, tr("{} sample"), tr("{} samples")),
        tags[0] if tags else tr("every tag"),
        span_text(span, workspace.zone),
    )
    consequences = tr(
        "Those days are analysed again without them. Labels and notes stay, and the samples are set aside in the "
        "site's folder, from where they can be imported again."
    )
    confirm(parent, question, consequences, tr("Forget"), forget)
