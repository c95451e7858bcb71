"""Training a site's next model from its own history and journal, and testing it on events that it has not seen."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from loadlens.base.archive import DamagedArchive, NewerArchive, pack, unpack
from loadlens.base.arrays import Ints
from loadlens.base.errors import InputError
from loadlens.base.span import Span
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.rows import Rows
from loadlens.monitor.model import Model
from loadlens.monitor.training_options import TrainingOptions
from loadlens.plant.labels import Label
from loadlens.plant.site import Site
from loadlens.store.records import Verdict as Said
from loadlens.store.site_folder import SiteFolder
from loadlens.training.comparison import Comparison, Truth, compare, held_back_span
from loadlens.training.comparison_baseline import fit_baseline
from loadlens.training.comparison_verdict import Standing, Verdict, verdict_on
from loadlens.training.healthy import healthy_rows, within
from loadlens.training.selection import rows_to_learn_from

FIGURES_FORMAT = 1


@dataclass(frozen=True)
class Plan:
    period: Span
    options: TrainingOptions = field(default_factory=TrainingOptions)


@dataclass(frozen=True)
class Figures:
    """How a version did in its test."""

    verdict: Verdict
    comparison: Comparison | None = None


def retrain(folder: SiteFolder, plan: Plan, task: Task = UNWATCHED) -> str:
    """Add a version to the site and return its name. The active model is not touched.

    The test is of the same recipe fitted on the earlier part of the period. The version that is kept learns from all
    of it, since the newest data and labels are usually the reason for retraining.
    """
    site, labels = folder.site, labels_within(folder.journal.labels(), plan.period, plan.options.left_out)
    options = replace(plan.options, not_healthy=tuple(filter(plan.period.overlaps, folder.journal.undecided_spans())))
    rows = rows_to_learn_from(folder.history.iter_rows(*plan.period, task=task.part(0, 0.05)), labels)
    try:
        model = _fit(rows, site, labels, options, _headed("The new model", task.part(0.05, 0.55)))
    except InputError as refusal:
        if 2 * within(rows.times_ms, options.not_healthy).sum() <= len(rows):
            raise
        raise InputError(
            f"{refusal} Most of the period lies in unreviewed events, which never count as healthy running. "
            "On the Events page, mark those that were normal."
        ) from None
    try:
        comparison = _tested(folder, rows, labels, Plan(plan.period, options), task.part(0.55, 0.99))
        figures = Figures(verdict_on(comparison), comparison)
    except InputError:
        sentence = "There is too little data to hold some back, so the new model could not be tested."
        figures = Figures(Verdict(Standing.TOO_LITTLE_DATA, sentence))
    task.report("Saving", 0.99)
    return folder.models.add(model, pack(figures, FIGURES_FORMAT))


def figures_of(folder: SiteFolder, version: str) -> Figures | None:
    """None for a version that was not trained here."""
    with suppress(DamagedArchive, NewerArchive):
        return unpack(folder.models.figures(version) or b"", Figures, FIGURES_FORMAT)
    return None


def labels_within(labels: Sequence[Label], period: Span, left_out: Sequence[Span]) -> list[Label]:
    """Those that reach into the period and do not lie wholly in a span that is left out."""
    return [
        label
        for label in labels
        if period.overlaps(Span(label.start_ms, label.end_ms))
        and not any(start_ms <= label.start_ms and label.end_ms <= end_ms for start_ms, end_ms in left_out)
    ]


def planned_times_ms(times_ms: Ints, plan: Plan) -> Ints:
    """Of these rows, the ones that the plan uses."""
    return times_ms[within(times_ms, [plan.period]) & ~within(times_ms, plan.options.left_out)]


def learned_until_ms(folder: SiteFolder) -> int | None:
    """The last row that the site's own active model learned from."""
    active = folder.models.active_version
    return next((known.end_ms for known in folder.models.versions() if known.version == active), None)


def _fit(rows: Rows, site: Site, labels: Sequence[Label], options: TrainingOptions, task: Task) -> Model:
    from loadlens.training.fit import fit_model  # loads scikit-learn, which the Models page must not wait for

    return fit_model(rows, site, labels, options, task)


def _tested(folder: SiteFolder, rows: Rows, labels: Sequence[Label], plan: Plan, task: Task) -> Comparison:
    site, options, active = folder.site, plan.options, folder.model
    span = held_back_span(
        planned_times_ms(folder.history.rows(*plan.period, ()).times_ms, plan), labels, learned_until_ms(folder)
    )
    earlier_rows = rows.between(plan.period.start_ms, span.start_ms)
    earlier_labels = labels_within(labels, Span(plan.period.start_ms, span.start_ms), ())
    candidate = _fit(earlier_rows, site, earlier_labels, options, _headed("Preparing the test", task.part(0, 0.7)))
    healthy = healthy_rows(earlier_rows, site, earlier_labels, options.not_healthy)
    healthy &= ~within(earlier_rows.times_ms, options.left_out)
    baseline = fit_baseline(earlier_rows, healthy, earlier_labels, candidate.soft_sensors)

    puzzling = [
        Span(said.start_ms, said.end_ms) for said in folder.journal.reviews(*span) if said.verdict == Said.DONT_KNOW
    ]
    truth = Truth(span, labels_within(labels, span, ()), puzzling, options.left_out)
    testing = _headed("Testing on later data", task.part(0.7, 1))
    comparison = compare(folder.history.iter_rows(*span), site, truth, candidate, baseline, active, testing)
    if not comparison.candidate.events.watched_ms:
        raise InputError("The end of the period has no rows to test on.")
    return _with_active(comparison, folder, active) if active else comparison


def _with_active(comparison: Comparison, folder: SiteFolder, active: Model) -> Comparison:
    seen = Span(max(active.start_ms, comparison.tested.start_ms), min(active.end_ms, comparison.tested.end_ms))
    # The bundled model learned from another run of the simulator, whatever its dates.
    saw_rows = folder.models.active_version is not None and seen.start_ms < seen.end_ms
    saw_labels = saw_rows and any(
        said.causes and said.when_ms < active.trained_ms for said in folder.journal.reviews(*seen)
    )
    return replace(comparison, active_version=active.version, active_saw_rows=saw_rows, active_saw_labels=saw_labels)


def _headed(heading: str, task: Task) -> Task:
    """Both fits go through the same stages, so each is told apart by a heading."""
    if (tell := task.on_progress) is None:
        return task
    return replace(task, on_progress=lambda stage, done: tell(f"{heading}: {stage[:1].lower()}{stage[1:]}", done))
