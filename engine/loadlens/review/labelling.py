"""Turning what a person says of events into reviews."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from loadlens.base.errors import InputError
from loadlens.base.span import Span, covering
from loadlens.plant.causes import unit_causes
from loadlens.plant.labels import CAUSE_SEPARATOR, NORMAL, UNKNOWN
from loadlens.plant.roles import mills_among
from loadlens.store.records import Review, Verdict
from loadlens.store.site_folder import SiteFolder


@dataclass(frozen=True)
class Entry:
    """What a person entered. None leaves that part of each review as it is."""

    verdict: Verdict | None = None
    causes: tuple[str, ...] = ()
    note: str | None = None
    work_order: str | None = None
    fix: str | None = None

    def onto(self, review: Review) -> Review:
        if self.verdict is not None:
            review = replace(review, verdict=self.verdict, causes=self.causes if self.verdict == Verdict.CAUSES else ())
        return replace(
            review,
            note=review.note if self.note is None else self.note,
            work_order=review.work_order if self.work_order is None else self.work_order,
            fix=review.fix if self.fix is None else self.fix,
        )


def label_events(folder: SiteFolder, entries: Mapping[str, Entry]) -> None:
    """By event id. Each goes onto the review as it stands now, which a list on screen may not have caught up with."""
    outlines = folder.journal.outlines(withdrawn=True)
    span = covering(*(Span(each.start_ms, each.end_ms + 1) for each in outlines if each.id in entries))
    near = folder.journal.events(*span, withdrawn=True) if span else []
    records = (record for record in near if record.id in entries)
    save_reviews(folder, [entries[record.id].onto(record.draft_review()) for record in records])


def save_reviews(folder: SiteFolder, reviews: Sequence[Review], cause_names: Iterable[str] = ()) -> None:
    """One step for undo. A cause that is new to the site joins its list, and a review with nothing in it goes."""
    known = {name.casefold(): name for name in known_causes(folder)}
    for name in (*cause_names, *(cause for review in reviews for cause in review.causes)):
        if name.casefold() not in known:
            folder.journal.add_cause_name(known.setdefault(name.casefold(), name))
    spelled = [
        replace(review, causes=tuple(dict.fromkeys(known[cause.casefold()] for cause in review.causes)))
        for review in reviews
        if not is_blank(review)
    ]
    folder.journal.save_reviews(spelled, [review.id for review in reviews if is_blank(review)])


def is_blank(review: Review) -> bool:
    return not (review.verdict or review.note or review.work_order or review.fix)


def known_causes(folder: SiteFolder) -> list[str]:
    """The catalogue's causes for this unit's mills, the model's, and those that people have added."""
    mills, model = mills_among(folder.site.roles), folder.model
    catalogue = unit_causes(mills) if mills else unit_causes()
    return list(dict.fromkeys([*catalogue, *(model.causes if model else ()), *folder.journal.cause_names()]))


def checked_cause_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not name or name.casefold() in (NORMAL, UNKNOWN) or CAUSE_SEPARATOR in name:
        raise InputError(f"'{name}' cannot be a cause. Give a name other than normal or unknown, without a | in it.")
    return name
