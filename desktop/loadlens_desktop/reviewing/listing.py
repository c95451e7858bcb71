"""What the Events page lists, read in a worker and made ready to sort and search."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from loadlens.base.span import Span
from loadlens.base.task import Task
from loadlens.review.findings import Finding, findings_of
from loadlens.review.losses import equipment_of
from loadlens.review.period import PeriodEvents, events_within, whole_period
from loadlens.store.records import Review
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.reviewing import words
from loadlens_desktop.widgets.cell_table import Cell
from loadlens_desktop.widgets.period_picker import PeriodChoice
from loadlens_desktop.wording import NO_VALUE, date_time, duration, percent, signed, tr

EQUIPMENT_MARK = "◇"


@dataclass(frozen=True)
class EventLine:
    finding: Finding
    lost_mwh: float
    """Within the period."""
    cells: tuple[Cell, ...]
    searched: str


@dataclass(frozen=True)
class Listing:
    zone: str
    whole: Span
    events: PeriodEvents
    lines: dict[str, EventLine]
    """By id, for the period's events and for those withdrawn from it."""
    spans: Sequence[Review]
    """The period's labels that belong to no standing event."""


def read_listing(folder: SiteFolder, choice: PeriodChoice, earlier: Listing | None, task: Task) -> Listing | None:
    """Lines of `earlier` that have not changed are used again. None if the site has nothing to show."""
    if (whole := whole_period(folder)) is None:
        return None
    events, zone = events_within(folder, choice.within(whole)), folder.site.time.zone
    withdrawn = findings_of([each for each in folder.journal.events(*events.period, withdrawn=True) if each.withdrawn])
    known, lines = earlier.lines if earlier and earlier.zone == zone else {}, {}
    for finding in (*events.findings, *withdrawn):
        line, lost_mwh = known.get(finding.id), events.lost_mwh.get(finding.id, 0.0)
        is_current = line and (line.finding, line.lost_mwh) == (finding, lost_mwh)
        lines[finding.id] = line if line and is_current else _line(finding, lost_mwh, zone)
    task.report(tr("Listing events"), 1)
    attached = {finding.record.review.id for finding in events.findings if finding.record.review}
    spans = [review for review in folder.journal.reviews(*events.period) if review.id not in attached]
    return Listing(zone, whole, events, lines, spans)


def _line(finding: Finding, lost_mwh: float, zone: str) -> EventLine:
    event, is_load, confidence = finding.event, finding.event.kind == "load", finding.confidence
    start, causes, kind = date_time(event.start_ms, zone), words.causes_text(finding), words.kind_name(event)
    state = tr("Withdrawn") if finding.record.withdrawn else words.state_name(finding.state)
    written, nothing = [text for text in finding.entered if text], Cell(NO_VALUE, -1, "muted")
    is_cut = words.energy(lost_mwh) != words.energy(finding.lost_mwh)
    cut_tip = (
        tr("Within this period. The whole event lost {} MWh.").format(words.energy(event.lost_mwh)) if is_cut else ""
    )
    cells = (
        Cell(start, event.start_ms, tip=kind),
        Cell(tr("open") if event.is_open else duration(finding.duration_ms), finding.duration_ms),
        Cell(signed(event.peak_deviation_mw, "", 0), abs(event.peak_deviation_mw)) if is_load else nothing,
        Cell(words.energy(lost_mwh), lost_mwh, tip=cut_tip) if is_load else nothing,
        Cell(
            causes if is_load else f"{EQUIPMENT_MARK} {causes}",
            look="" if finding.causes else "muted",
            tip="\n".join([causes, *written]),
        ),
        nothing if math.isnan(confidence) else Cell(percent(confidence), confidence),
        Cell(state, look="" if finding.is_settled else "muted"),
    )
    searched = (start, kind, causes, state, *written, *map(equipment_of, finding.causes))
    return EventLine(finding, lost_mwh, cells, "\n".join(searched).casefold())
