"""Fitting each cause's forests, on MLNaNBDOS output, and calibrating their scores."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

from loadlens.base.arrays import Floats
from loadlens.base.task import Task
from loadlens.methods.flat_forest import FlatForest
from loadlens.methods.mlnanbdos import MLNaNBDOS
from loadlens.monitor.cause_forests import CauseForests
from loadlens.monitor.cause_model import CauseModel, as_matrix, forest_inputs, joined_forests, log_odds
from loadlens.monitor.features import Features
from loadlens.monitor.training_options import DiagnoserOptions, TrainingOptions
from loadlens.plant.site import Site
from loadlens.plant.symptoms import symptom_tags
from loadlens.training.cause_examples import CauseExamples, cause_examples, cause_groups
from loadlens.training.examples import FOLDS, Examples
from loadlens.training.lessons import MOST_NEGATIVES, Lesson, directions_of, lesson_without
from loadlens.training.robust import evenly
from loadlens.training.tag_choice import signal_keys

MOST_LEVELS = 12
ROWS_PER_LEAF = 3
ROWS_PER_TREE = 1500
FEATURE_SHARE = 0.2
_MOST_HELD_OUT = 4000
_LEAST_CALIBRATED_VOTE = 0.05


def fit_cause_forests(
    examples: Examples, features: Features, events: Mapping[str, int], site: Site, options: TrainingOptions, task: Task
) -> CauseForests:
    symptoms = signal_keys(symptom_tags(site), site)
    groups, started = cause_groups(examples.causes, features.signals), count()

    def fit(number: int, template: str) -> tuple[CauseModel, Floats]:
        own = cause_examples(template, groups[template], examples, features.signals, symptoms)
        random = np.random.default_rng([options.seed, number])
        lessons = [lesson_without(fold, own, features.limits is not None, random) for fold in range(FOLDS)]
        directions, forests = np.stack([directions_of(lesson) for lesson in lessons], axis=1), []
        for fold, lesson in enumerate(lessons):
            task.report("Learning causes", next(started) / (FOLDS * len(groups)))
            forests.append(_fit_forest(lesson, directions[:, [fold]], options.diagnoser, int(random.integers(2**31))))
        event_count = sum(events[examples.causes[column]] for column in groups[template].values())
        model = CauseModel(template, own.per_mill, own.signals, directions, joined_forests(forests), event_count)
        return model, np.concatenate([_held_out(fold, forests[fold], directions, own) for fold in range(FOLDS)])

    with threadpool_limits(1):
        fitted = Parallel(n_jobs=-1, prefer="threads")(delayed(fit)(*group) for group in enumerate(groups))
    slope, offset = _calibration(np.concatenate([votes for _, votes in fitted]))
    return CauseForests(tuple(replace(cause, slope=slope, offset=offset) for cause, _ in fitted))


def oversampler(options: DiagnoserOptions, seed: int, class_size: int) -> MLNaNBDOS:
    return MLNaNBDOS(
        remove_noise=options.remove_noise,
        remove_outliers=options.remove_outliers,
        pair_labels=options.pair_labels,
        keep_classes=options.recipe != "published",
        class_size=class_size,
        random_state=seed,
    )


def _fit_forest(lesson: Lesson, directions: Floats, options: DiagnoserOptions, seed: int) -> FlatForest:
    inputs, label_sets = _inputs(lesson.features, directions), lesson.label_sets
    if options.oversample:
        inputs, label_sets = oversampler(options, seed, MOST_NEGATIVES).fit_resample(inputs, label_sets)
    forest = RandomForestClassifier(
        n_estimators=-(-options.trees // FOLDS),
        max_depth=MOST_LEVELS,
        min_samples_leaf=ROWS_PER_LEAF,
        max_features=FEATURE_SHARE,
        max_samples=min(len(inputs), ROWS_PER_TREE),
        random_state=seed,
    )
    return FlatForest.from_fitted(forest.fit(inputs, label_sets[:, 0]), classes=[True])


def _inputs(features: Floats, directions: Floats) -> Floats:
    return forest_inputs(features, [(slice(None), as_matrix(directions))])


def _held_out(fold: int, forest: FlatForest, directions: Floats, own: CauseExamples) -> Floats:
    """For suspect examples that the forest never saw: its vote, the truth, and how many examples each stands for."""
    suspects = np.flatnonzero(own.is_suspect & (own.folds == fold))
    rows = evenly(suspects, _MOST_HELD_OUT)
    votes = forest.predict_proba(_inputs(own.features[rows], directions[:, [fold]]))[:, 0]
    return np.column_stack([votes, own.is_cause[rows], np.full(len(rows), len(suspects) / max(len(rows), 1))])


def _calibration(held_out: Floats) -> tuple[float, float]:
    """Platt's scaling, for all causes together since each has few events.

    The mass of nil votes is left out: it would bend the curve where decisions are made.
    """
    votes, truths, weights = held_out[held_out[:, 0] >= _LEAST_CALIBRATED_VOTE].T
    if len(np.unique(truths)) < 2:
        return 1.0, 0.0
    fit = LogisticRegression().fit(log_odds(votes)[:, None], truths, sample_weight=weights)
    slope, offset = float(fit.coef_[0, 0]), float(fit.intercept_[0])
    return (slope, offset) if slope > 0 else (1.0, 0.0)
