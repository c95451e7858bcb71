"""Merging labels from elsewhere into a site's own: nothing twice, and nothing overwritten unasked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from loadlens.store.records import Review

_SAME_SPAN_SHARE = 0.9
_SAME_EVENT_SHARE = 0.5


@dataclass(frozen=True)
class Conflict:
    """Both say something of one event or span, and disagree. Each side already has the other's undisputed parts."""

    ours: Review
    theirs: Review
    """Under our id, so that saving it replaces ours."""


@dataclass(frozen=True)
class Merge:
    added: tuple[Review, ...]
    completed: tuple[Review, ...]
    """Ours, with what only theirs had."""
    conflicts: tuple[Conflict, ...]
    duplicates: int


def plan_merge(ours: Sequence[Review], theirs: Sequence[Review]) -> Merge:
    added, completed, conflicts, duplicates = [], [], [], 0
    for mine, other in _paired(ours, theirs):
        if mine is None:
            added.append(other)
            continue
        kept, taken = _filled(mine, other), _filled(other, mine)
        taken = replace(taken, id=mine.id, event_id=mine.event_id, kind=mine.kind, equipment=mine.equipment)
        if _said(kept) != _said(taken):
            conflicts.append(Conflict(kept, taken))
        elif _said(kept) != _said(mine):
            completed.append(kept)
        else:
            duplicates += 1
    return Merge(tuple(added), tuple(completed), tuple(conflicts), duplicates)


def _paired(ours: Sequence[Review], theirs: Sequence[Review]) -> Iterator[tuple[Review | None, Review]]:
    """Each of theirs with the one of ours that is about the same thing. None of ours is paired twice."""
    by_id, their_ids = {review.id: review for review in ours}, {review.id for review in theirs}
    others = [review for review in ours if review.id not in their_ids]
    starts_ms, ends_ms = np.array([(each.start_ms, each.end_ms) for each in others], np.int64).reshape(-1, 2).T
    claimed: set[str] = set()
    # A bare span may be about an event of ours, but must not take it from their own review of that event.
    for other in sorted(theirs, key=lambda review: review.kind is None):
        mine = by_id.get(other.id)
        if mine is None:
            near = (others[place] for place in np.flatnonzero((starts_ms < other.end_ms) & (ends_ms > other.start_ms)))
            alike = [each for each in near if each.id not in claimed and _same_subject(each, other)]
            mine = max(alike, key=lambda each: (_said(each) == _said(other), _shared_ms(each, other)), default=None)
        if mine:
            claimed.add(mine.id)
        yield mine, other


def _same_subject(one: Review, other: Review) -> bool:
    if other.kind and (one.kind, one.equipment) != (other.kind, other.equipment):
        return False
    shorter_ms, longer_ms = sorted(review.end_ms - review.start_ms for review in (one, other))
    # Another model may have drawn the same event longer; spans are as people chose them.
    return _shared_ms(one, other) >= (_SAME_EVENT_SHARE * shorter_ms if other.kind else _SAME_SPAN_SHARE * longer_ms)


def _shared_ms(one: Review, other: Review) -> int:
    return min(one.end_ms, other.end_ms) - max(one.start_ms, other.start_ms)


def _said(review: Review) -> tuple[object, ...]:
    texts = (text.split() for text in (review.note, review.work_order, review.fix))  # a workbook loses line breaks
    return review.verdict, {cause.casefold() for cause in review.causes}, *texts


def _filled(review: Review, source: Review) -> Review:
    """With what it leaves blank taken from `source`, and any lines that `source` has added to its texts."""

    def fuller(own: str, other: str) -> str:
        return other if not own or other.startswith((f"{own}\n", f"{own} ")) else own

    judge = review if review.verdict else source
    return replace(
        review,
        verdict=judge.verdict,
        causes=judge.causes,
        who=judge.who,
        when_ms=judge.when_ms,
        note=fuller(review.note, source.note),
        work_order=fuller(review.work_order, source.work_order),
        fix=fuller(review.fix, source.fix),
    )
