"""One event at length: its rows, how its causes rose and fell, which tags left first, and its like."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import median_low

import numpy as np

from loadlens.base.arrays import Floats
from loadlens.base.clock import HOUR_MS, MINUTE_MS
from loadlens.base.errors import InputError
from loadlens.base.span import Span
from loadlens.base.task import UNWATCHED, Task
from loadlens.monitor.events import Event, Evidence
from loadlens.monitor.model import Model
from loadlens.monitor.results import RANKED_CAUSES, Results
from loadlens.plant.causes import find_cause
from loadlens.plant.site import Site
from loadlens.review.findings import Finding
from loadlens.review.period import every_finding, read_findings
from loadlens.review.quality import LOAD_COLUMNS
from loadlens.review.similar import Match, similar_events
from loadlens.store.judges import Judge
from loadlens.store.site_folder import SiteFolder

MOST_CAUSES_TRACED = 3
_LEAST_SCORE_TRACED = 0.2
_LEAST_MARGIN_MS = 20 * MINUTE_MS
_LONGEST_LEAD_MS = 6 * HOUR_MS
_RANKING_COLUMNS = [(f"cause_{place}", f"score_{place}") for place in range(1, RANKED_CAUSES + 1)]


@dataclass(frozen=True)
class EventDetail:
    finding: Finding
    window: Span
    """The event, with time before and after."""
    results: Results
    """For the window."""
    cause_scores: dict[str, Floats]
    """The leading causes' scores in each row of `results`."""
    tags: tuple[str, ...]
    """Those worth a trend, the most telling first."""
    sequence: tuple[Evidence, ...]
    """The tags that left their expected values, in the order in which they did."""
    alongside: tuple[Finding, ...]
    """Other events at the same time."""
    similar: tuple[Match, ...] | None
    """None unless asked for, since finding them reads every event of the site."""
    earlier_verdicts: tuple[Event, ...]
    """As it stood before each re-analysis."""
    model: Model | None
    """The one that judged it."""


def read_detail(folder: SiteFolder, finding: Finding, task: Task = UNWATCHED, *, with_similar: bool) -> EventDetail:
    sequence = departure_sequence(finding.event)
    window = _window(finding, sequence)
    columns = [*LOAD_COLUMNS, "deviation_mw", *(name for pair in _RANKING_COLUMNS for name in pair)]
    results = folder.results.between(*window, columns)
    term = folder.judges.term_at(finding.event.end_ms)
    return EventDetail(
        finding=finding,
        window=window,
        results=results,
        cause_scores=_cause_scores(finding, results),
        tags=_telling_tags(finding, folder.site),
        sequence=sequence,
        alongside=tuple(other for other in read_findings(folder, finding.span) if other.id != finding.id),
        similar=tuple(similar_events(finding, every_finding(folder, task))) if with_similar else None,
        earlier_verdicts=tuple(folder.journal.earlier_verdicts(finding.id)),
        model=readable_model(folder, term.judge) if term else None,
    )


def readable_model(folder: SiteFolder, judge: Judge) -> Model | None:
    """A damaged model file, which the window reports when it is needed, must not keep people from stored results."""
    try:
        return folder.model_of(judge)
    except (InputError, OSError):
        return None


def close_window(finding: Finding) -> Span:
    """The event, with as much time before it as after."""
    margin_ms = max(finding.duration_ms // 3, _LEAST_MARGIN_MS)
    return Span(finding.event.start_ms - margin_ms, finding.event.end_ms + margin_ms)


def departure_sequence(event: Event) -> tuple[Evidence, ...]:
    diagnosis = event.diagnosis
    cited = [each for cause in diagnosis.ranking if cause.name in diagnosis.decided for each in cause.evidence]
    departed = {each.tag: each for each in (*diagnosis.departures, *cited) if each.since_ms is not None}
    return tuple(sorted(departed.values(), key=lambda each: (each.since_ms, -abs(each.departure))))


def _window(finding: Finding, sequence: Sequence[Evidence]) -> Span:
    """Early enough to show most of the tags leaving: one that was astray long before would squash the picture."""
    close, departed_ms = close_window(finding), [each.since_ms for each in sequence if each.since_ms is not None]
    lead_ms = finding.event.start_ms - median_low(departed_ms) if departed_ms else 0
    return Span(close.start_ms - min(max(lead_ms, 0), _LONGEST_LEAD_MS), close.end_ms)


def _cause_scores(finding: Finding, results: Results) -> dict[str, Floats]:
    ranked = [[results.columns[name] for name in pair] for pair in _RANKING_COLUMNS if pair[0] in results.columns]
    traced, so_far = {}, results.times_ms <= finding.event.end_ms
    for cause in dict.fromkeys([*finding.causes, *(cause.name for cause in finding.event.diagnosis.ranking)]):
        scores = np.zeros(len(results))
        for names, place_scores in ranked:
            scores = np.where(names == cause, place_scores, scores)
        if scores[so_far].max(initial=0) >= _LEAST_SCORE_TRACED:
            traced[cause] = scores
    return dict(list(traced.items())[:MOST_CAUSES_TRACED])


def _telling_tags(finding: Finding, site: Site) -> tuple[str, ...]:
    """Those of each cause in turn, then whatever else departed."""
    by_cause = [_cause_tags(cause, finding.event, site) for cause in finding.causes]
    in_turn = (tag for tags in zip_longest(*by_cause) for tag in tags if tag)
    load_tags = (site.load.command, site.load.actual) if site.load else ()
    tags = dict.fromkeys([*in_turn, *(each.tag for each in finding.event.diagnosis.departures)])
    return tuple(tag for tag in tags if tag not in load_tags)


def _cause_tags(name: str, event: Event, site: Site) -> list[str]:
    """Its evidence, with the catalogue's signals first. A cause that only a person gave has just the catalogue's."""
    known = find_cause(name)
    usual = [site.roles[role] for role in known.roles if role in site.roles] if known else []
    cited = [each.tag for cause in event.diagnosis.ranking if cause.name == name for each in cause.evidence]
    return sorted(cited, key=lambda tag: tag not in usual) if name in event.diagnosis.decided else usual or cited
