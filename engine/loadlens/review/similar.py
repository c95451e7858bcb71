"""Finding the events most like a given one, by how their tags departed and what the model made of that."""

import heapq
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from loadlens.monitor.events import Event
from loadlens.review.findings import Finding

LEAST_LIKENESS = 0.3
_CAUSE_WEIGHT = 0.5


@dataclass(frozen=True)
class Match:
    finding: Finding
    likeness: float
    """From 0, nothing in common, to 1."""


def similar_events(finding: Finding, among: Iterable[Finding], most: int = 5) -> list[Match]:
    """Best first, and of the same kind: the other kind of event at the same time is the same trouble."""
    return heapq.nlargest(most, _matches(finding, among), key=lambda match: match.likeness)


def _matches(finding: Finding, among: Iterable[Finding]) -> Iterator[Match]:
    tags, causes = finding.event.signature, _cause_profile(finding.event)
    for other in among:
        if other.event.kind != finding.event.kind or other.overlaps(finding):
            continue
        likeness = _cosine(tags, other.event.signature)
        if causes and (other_causes := _cause_profile(other.event)):
            likeness += _CAUSE_WEIGHT * (_cosine(causes, other_causes) - likeness)
        if likeness >= LEAST_LIKENESS:
            yield Match(other, min(likeness, 1.0))


def _cause_profile(event: Event) -> dict[str, float]:
    return {cause.name: cause.score for cause in event.diagnosis.ranking if cause.score > 0}


def _cosine(one: dict[str, float], other: dict[str, float]) -> float:
    shared = sum(one[key] * other[key] for key in one.keys() & other.keys())
    return shared and shared / (math.hypot(*one.values()) * math.hypot(*other.values()))
