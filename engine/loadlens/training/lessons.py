"""What each of a cause's forests learns from: a balanced, varied sample with one fold of the events held out."""

from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.monitor.cause_model import fill_in
from loadlens.monitor.features import LEVEL_SPANS, RECENT_WINDOW
from loadlens.training.cause_examples import CauseExamples
from loadlens.training.robust import evenly

MOST_POSITIVES = 500
MOST_NEGATIVES = 1200
VARIANTS = 600
HOLLOW_VARIANTS = 300
COPIES_WITH_LOSSES = 900
DEPARTURES_SHRINKAGE = 0.1
TAGS_SHRINKAGE = 1e-7
"""Among raw tags the discriminant has to cancel the operating point, by fine differences that shrinkage would blur."""
_LOG_SIZE_RANGE = 0.6
_LOST_SHARE = 0.08
_HOLLOWED_FROM = (0.2, 0.7)


@dataclass(frozen=True)
class Lesson:
    features: Floats
    """Shape (examples, signals, windows)."""
    label_sets: Bools
    """Two labels: this cause, and any other."""
    seen: Floats
    """The features of the cause's real examples."""
    are_departures: bool
    """If not, they are standardised tags, whose zero is no state of rest, and no variant can be made of them."""


def lesson_without(fold: int, own: CauseExamples, are_departures: bool, random: np.random.Generator) -> Lesson:
    positives, negatives = (_outside_fold(kind, own.folds, fold) for kind in (own.is_cause, ~own.is_cause))
    chosen = np.concatenate([evenly(positives, MOST_POSITIVES), _hard_negatives(own, negatives, positives, random)])
    features, label_sets = own.features[chosen], np.column_stack([own.is_cause, own.is_other_fault])[chosen]
    if are_departures:
        features, label_sets = _with_variants(features, label_sets, random)
    return Lesson(features, label_sets, own.features[positives], are_departures)


def directions_of(lesson: Lesson) -> Floats:
    """One member's part of `CauseModel.directions`."""
    means = np.array([lesson.seen.mean(axis=0), np.abs(lesson.seen).mean(axis=0)])
    means /= np.linalg.norm(means, axis=(1, 2), keepdims=True) + 1e-9
    return np.concatenate([_discriminant(lesson)[None], means], dtype=np.float32)


def with_signals_lost(lesson: Lesson, signature: Floats, random: np.random.Generator) -> tuple[Floats, Floats, Bools]:
    """The features, absent shares and label sets, after adding copies whose lost signals are guessed as they will be.

    The forests thus learn how far to believe a guess: it makes a look-alike resemble the cause too.
    """
    copies = min(COPIES_WITH_LOSSES, len(lesson.features) // 3) if lesson.are_departures else 0
    copied = random.choice(len(lesson.features), copies, replace=False)
    shares = np.vecdot(signature, signature).astype(float) + 1e-9
    is_absent = random.random((len(copied), len(signature))) < _LOST_SHARE
    is_absent |= random.multinomial(1, shares / shares.sum(), len(copied)) > 0  # and one that matters
    guessed, absent_shares = fill_in(lesson.features[copied], is_absent, signature)
    return (
        np.concatenate([lesson.features, guessed], dtype=np.float32),
        np.concatenate([np.zeros(len(lesson.features)), absent_shares]),
        np.concatenate([lesson.label_sets, lesson.label_sets[copied]]),
    )


def _discriminant(lesson: Lesson) -> Floats:
    """Fisher's, of the trailing means alone."""
    levels, is_cause = lesson.features[:, :, : len(LEVEL_SPANS)], lesson.label_sets[:, 0]
    flat = levels.reshape(len(levels), -1).astype(float)
    means = np.array([flat[~is_cause].mean(axis=0), flat[is_cause].mean(axis=0)])
    centred = flat - means[is_cause.astype(int)]
    scatter, difference = centred.T @ centred / len(centred), means[1] - means[0]
    shrinkage = DEPARTURES_SHRINKAGE if lesson.are_departures else TAGS_SHRINKAGE
    weights = np.linalg.solve(scatter + np.diag(shrinkage * scatter.diagonal() + 1e-9), difference)
    direction = np.zeros(lesson.features.shape[1:])
    direction[:, : len(LEVEL_SPANS)] = (weights / (weights @ difference + 1e-12)).reshape(levels.shape[1:])
    return direction


def _outside_fold(wanted: Bools, folds: Ints, fold: int) -> Ints:
    outside = wanted & (folds != fold)
    return np.flatnonzero(outside if outside.any() else wanted)


def _hard_negatives(own: CauseExamples, negatives: Ints, positives: Ints, random: np.random.Generator) -> Ints:
    """Most rows say nothing on a cause's signals. Favour those that stir them, and those that resemble it."""
    if len(negatives) <= MOST_NEGATIVES:
        return negatives
    flat = own.features.reshape(len(own.features), -1)
    stir, likeness = np.einsum("rf,rf->r", flat, flat), np.maximum(flat @ flat[positives].mean(axis=0), 0) ** 2
    kinds = np.array([stir[negatives], likeness[negatives], np.ones(len(negatives))])
    chances = (kinds / (kinds.sum(axis=1, keepdims=True) + 1e-30)).sum(axis=0)
    return negatives[np.argpartition(random.exponential(size=len(chances)) / chances, MOST_NEGATIVES)[:MOST_NEGATIVES]]


def _with_variants(features: Floats, label_sets: Bools, random: np.random.Generator) -> tuple[Floats, Bools]:
    """Add what a few events cannot show."""
    positives, negatives = np.flatnonzero(label_sets[:, 0]), np.flatnonzero(~label_sets[:, 0])
    bases = np.concatenate([random.choice(positives, VARIANTS), random.choice(negatives, VARIANTS)])
    mixed = _mixed(features[bases], features[random.choice(negatives, len(bases))], random)
    _swing(mixed[:VARIANTS], features[positives], random)
    hollow = _hollowed(features[random.choice(positives, HOLLOW_VARIANTS)], random)
    label_sets = np.concatenate([label_sets, label_sets[bases], np.tile([False, True], (len(hollow), 1))])
    return np.concatenate([features, mixed, hollow], dtype=np.float32), label_sets


def _mixed(examples: Floats, others: Floats, random: np.random.Generator) -> Floats:
    """Milder or worse, and half of them on top of another.

    Departures from different faults roughly add, so a sum of two examples stands for a combination never seen.
    """
    each = len(examples), 1, 1
    sizes = np.exp(random.uniform(-_LOG_SIZE_RANGE, _LOG_SIZE_RANGE, each))
    mixed: Floats = sizes * examples + random.uniform(-1, 1, each).clip(0) * others
    return mixed


def _swing(variants: Floats, seen: Floats, random: np.random.Generator) -> None:
    """A fault that was seen to swing both ways may next start in either: turn some variants over, in place."""
    recent = seen[:, :, RECENT_WINDOW]
    steadiness = np.linalg.norm(recent.mean(axis=0)) / (np.linalg.norm(np.abs(recent).mean(axis=0)) + 1e-9)
    variants[random.random(len(variants)) < min(1 - steadiness, 0.5), :, : len(LEVEL_SPANS)] *= -1


def _hollowed(examples: Floats, random: np.random.Generator) -> Floats:
    """A cause's side effects without its main signs are some other fault, perhaps one that was never labelled."""
    energies = (examples**2).sum(axis=2, keepdims=True)
    is_main = energies >= energies.max(axis=1, keepdims=True) * random.uniform(*_HOLLOWED_FROM, (len(examples), 1, 1))
    return np.where(is_main, 0, examples)
