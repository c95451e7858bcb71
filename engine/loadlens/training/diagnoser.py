"""Fitting each cause's forests, on MLNaNBDOS output."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import count

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

from loadlens.base.arrays import Floats
from loadlens.base.task import Task
from loadlens.methods.flat_forest import FlatForest
from loadlens.methods.mlnanbdos import MLNaNBDOS
from loadlens.monitor.cause_forests import CauseForests
from loadlens.monitor.cause_model import MEMBERS, CauseModel, as_matrix, forest_inputs, joined_forests
from loadlens.monitor.features import Features
from loadlens.monitor.training_options import DiagnoserOptions, TrainingOptions
from loadlens.plant.site import Site
from loadlens.plant.symptoms import symptom_tags
from loadlens.training.calibration import HeldOut, calibration, equally_common
from loadlens.training.cause_examples import CauseExamples, cause_examples, cause_groups
from loadlens.training.examples import Examples
from loadlens.training.lessons import MOST_NEGATIVES, Lesson, directions_of, lesson_without, with_signals_lost
from loadlens.training.robust import evenly
from loadlens.training.tag_choice import signal_keys

MOST_LEVELS = 12
ROWS_PER_LEAF = 3
ROWS_PER_TREE = 1500
FEATURE_SHARE = 0.2
_MOST_HELD_OUT = 4000


def fit_cause_forests(
    examples: Examples, features: Features, events: Mapping[str, int], site: Site, options: TrainingOptions, task: Task
) -> CauseForests:
    symptoms = signal_keys(symptom_tags(site), site)
    groups, started = cause_groups(examples.causes, features.signals), count()

    def report() -> None:
        task.report("Learning causes", next(started) / (MEMBERS * len(groups)))

    def fit(number: int, template: str) -> tuple[CauseModel, HeldOut]:
        own = cause_examples(template, groups[template], examples, features.signals, symptoms)
        event_count = sum(events[examples.causes[column]] for column in groups[template].values())
        random = np.random.default_rng([options.seed, number])
        return _fit_cause(own, event_count, features.limits is not None, options.diagnoser, random, report)

    with threadpool_limits(1):
        fitted = Parallel(n_jobs=-1, prefer="threads")(delayed(fit)(*group) for group in enumerate(groups))
    causes, held_out = zip(*fitted, strict=True)
    # Labels with no healthy running around them are a chosen sample, and do not show how common each cause is.
    slope, offsets = calibration(equally_common(held_out) if features.limits is None else held_out)
    pairs = zip(causes, offsets, strict=True)
    return CauseForests(tuple(replace(cause, slope=slope, offset=offset) for cause, offset in pairs))


def _fit_cause(
    own: CauseExamples,
    events: int,
    are_departures: bool,
    options: DiagnoserOptions,
    random: np.random.Generator,
    report: Callable[[], None],
) -> tuple[CauseModel, HeldOut]:
    """Each member leaves out a fold of the events, which keeps them unlike and shows how they vote on new ones."""
    directions, forests, held_out = [], [], []
    for fold in range(MEMBERS):
        report()
        lesson = lesson_without(fold, own, are_departures, random)
        directions.append(directions_of(lesson)[:, None])
        forests.append(_fit_forest(lesson, directions[fold], options, random))
        held_out.append(_held_out(fold, directions[fold], forests[fold], own))
    model = CauseModel(own.template, own.per_mill, own.signals, np.hstack(directions), joined_forests(forests), events)
    return model, HeldOut(*np.hstack(held_out))


def oversampler(options: DiagnoserOptions, seed: int, class_size: int) -> MLNaNBDOS:
    return MLNaNBDOS(
        remove_noise=options.remove_noise,
        remove_outliers=options.remove_outliers,
        pair_labels=options.pair_labels,
        keep_classes=options.recipe != "published",
        class_size=class_size,
        random_state=seed,
    )


def _fit_forest(
    lesson: Lesson, directions: Floats, options: DiagnoserOptions, random: np.random.Generator
) -> FlatForest:
    features, absent_shares, label_sets = with_signals_lost(lesson, directions[1, 0], random)
    inputs, seed = _inputs(features, absent_shares, directions), int(random.integers(2**31))
    if options.oversample:
        inputs, label_sets = oversampler(options, seed, MOST_NEGATIVES).fit_resample(inputs, label_sets)
    forest = RandomForestClassifier(
        n_estimators=-(-options.trees // MEMBERS),
        max_depth=MOST_LEVELS,
        min_samples_leaf=ROWS_PER_LEAF,
        max_features=FEATURE_SHARE,
        max_samples=min(len(inputs), ROWS_PER_TREE),
        random_state=seed,
    )
    return FlatForest.from_fitted(forest.fit(inputs, label_sets[:, 0]), classes=[True])


def _inputs(features: Floats, absent_shares: Floats, directions: Floats) -> Floats:
    return forest_inputs(features, absent_shares, [(slice(None), as_matrix(directions))])


def _held_out(fold: int, directions: Floats, forest: FlatForest, own: CauseExamples) -> Floats:
    """For suspect examples that the forest never saw: its vote, the truth, and how many examples each stands for."""
    suspects = np.flatnonzero(own.is_suspect & (own.folds == fold))
    rows = evenly(suspects, _MOST_HELD_OUT)
    votes = forest.predict_proba(_inputs(own.features[rows], np.zeros(len(rows)), directions))[:, 0]
    return np.array([votes, own.is_cause[rows], np.full(len(rows), len(suspects) / max(len(rows), 1))])
