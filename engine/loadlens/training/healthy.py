"""Which rows show the unit in good health."""

from collections.abc import Iterable, Sequence

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.base.clock import MINUTE_MS
from loadlens.base.span import Span
from loadlens.historian.rows import Rows
from loadlens.monitor.expected import WARMING_MS
from loadlens.monitor.monitor import analyze_rows
from loadlens.monitor.tracking import RUNNING_ABOVE_SHARE
from loadlens.monitor.trailing import last_known
from loadlens.plant.labels import Label
from loadlens.plant.site import Site
from loadlens.plant.units import convert

MARGIN_MS = 20 * MINUTE_MS
"""A fault builds before anyone sees it, and the plant takes time to settle afterwards."""
_STARTED_SHARE = 0.4
"""Of rating. A unit is past its start-up here, though some go lower afterwards."""
_KNOWN_REACH = 0.9


def healthy_rows(rows: Rows, site: Site, labels: Sequence[Label], not_healthy: Sequence[Span] = ()) -> Bools:
    """Rows labelled `normal`, and running time away from load events, labelled faults and `not_healthy` spans."""
    faults = [(label.start_ms, label.end_ms) for label in labels if label.causes]
    doubtful, offline = [*faults, *not_healthy], np.zeros(len(rows), bool)
    if site.load and len(rows):
        update = analyze_rows(site, None, rows)
        doubtful += [(event.start_ms, event.end_ms + 1) for event in update.events]
        offline = _in_outage(rows.times_ms, update.results.columns["output_mw"] / site.load.rated_mw)
    near_trouble = within(rows.times_ms, ((start - MARGIN_MS, end + MARGIN_MS) for start, end in doubtful))
    return (~near_trouble | labelled_normal(rows.times_ms, labels)) & ~within(rows.times_ms, faults) & ~offline


def _in_outage(times_ms: Ints, shares_of_rating: Floats) -> Bools:
    """From the run-down before the unit is offline until it has warmed through again."""
    verdicts = np.select([shares_of_rating < RUNNING_ABOVE_SHARE, shares_of_rating > _STARTED_SHARE], [1, 0], np.nan)
    since, until = (last_known(verdicts[::way, None], np.zeros(1))[::way, 0] for way in (1, -1))
    edges = np.flatnonzero(np.diff(since + until > 0, prepend=False, append=False)).reshape(-1, 2)
    return within(times_ms, ((times_ms[first] - MARGIN_MS, times_ms[end - 1] + WARMING_MS) for first, end in edges))


def lowest_known_mw(rows: Rows, site: Site, healthy: Bools) -> float:
    """A little under the lowest healthy load, but low enough for a runback to be judged."""
    if not site.load:
        return 0
    output_mw = convert(rows.column(site.load.actual)[healthy], site.units.get(site.load.actual, ""), "MW")
    lowest_mw = output_mw[output_mw >= RUNNING_ABOVE_SHARE * site.load.rated_mw].min(initial=np.inf)
    return min(_KNOWN_REACH * float(lowest_mw), _STARTED_SHARE * site.load.rated_mw)


def labelled_normal(times_ms: Ints, labels: Sequence[Label]) -> Bools:
    return within(times_ms, ((label.start_ms, label.end_ms) for label in labels if not label.causes))


def within(times_ms: Ints, spans: Iterable[tuple[int, int]]) -> Bools:
    inside = np.zeros(len(times_ms), bool)
    for span in spans:
        inside[slice(*np.searchsorted(times_ms, span))] = True
    return inside
