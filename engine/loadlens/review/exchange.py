"""Labels on their way between copies of a site, or in from a shift log."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from loadlens.base import archive
from loadlens.base.clock import DAY_MS
from loadlens.base.errors import InputError
from loadlens.base.files import replacing
from loadlens.historian.labels_file import read_labels_with_details, write_labels
from loadlens.monitor.events import EventKind
from loadlens.plant.labels import UNKNOWN, Label
from loadlens.plant.site import Site
from loadlens.review.labelling import checked_cause_name
from loadlens.store.records import Review, Verdict
from loadlens.store.site_folder import SiteFolder

LABELS_SUFFIX = ".labels"
FORMAT_VERSION = 1
_LAST_TIME_MS = 200 * 365 * DAY_MS
_TEXTS = ("note", "work_order", "fix")
_COLUMNS = {**{name: name for name in _TEXTS}, "event_kind": "kind", "event_equipment": "equipment"}
_KINDS: dict[str, EventKind] = {kind: kind for kind in get_args(EventKind)}


@dataclass(frozen=True)
class LabelSet:
    site_name: str
    reviews: tuple[Review, ...]
    cause_names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for review in self.reviews:
            if not (0 <= review.start_ms < review.end_ms < _LAST_TIME_MS and 0 <= review.when_ms < _LAST_TIME_MS):
                raise ValueError("a label has impossible times")
            if (review.verdict == Verdict.CAUSES) != bool(review.causes):
                raise ValueError("a label's causes do not fit its verdict")


def export_labels(folder: SiteFolder, path: Path) -> int:
    """A `.csv` gets the labels that `loadlens train` reads; any other name, everything. Returns how many."""
    if path.suffix.lower() == ".csv":
        labelled = [(review, label) for review in folder.journal.reviews() if (label := review.label)]
        more = {heading: [getattr(review, name) or "" for review, _ in labelled] for heading, name in _COLUMNS.items()}
        write_labels([label for _, label in labelled], path, folder.site, more)
        return len(labelled)
    label_set = LabelSet(folder.site.name, tuple(folder.journal.reviews()), tuple(folder.journal.cause_names()))
    with replacing(path) as draft:
        draft.write_bytes(archive.pack(label_set, FORMAT_VERSION))
    return len(label_set.reviews)


def read_label_set(path: Path, site: Site) -> LabelSet:
    """From another copy's labels file, or from a shift log in CSV or Excel."""
    if path.suffix.lower() != LABELS_SUFFIX:
        return _read_shift_log(path, site)
    try:
        label_set = archive.unpack(path.read_bytes(), LabelSet, FORMAT_VERSION)
    except archive.NewerArchive:
        raise InputError(f"{path} was written by a newer LoadLens. Update this one to read it.") from None
    except archive.DamagedArchive as error:
        raise InputError(f"{path} is damaged, or is not a LoadLens labels file. Export the labels again.") from error
    for name in (*label_set.cause_names, *(cause for review in label_set.reviews for cause in review.causes)):
        checked_cause_name(name)
    return label_set


def _read_shift_log(path: Path, site: Site) -> LabelSet:
    # A log often gives each cause of one stoppage a line of its own.
    by_subject = defaultdict(list)
    for label, details in read_labels_with_details(path, site):
        subject = label.start_ms, label.end_ms, details["event_kind"], details["event_equipment"]
        by_subject[subject].append((label, details))
    reviews = map(_logged, by_subject.values())
    try:
        return LabelSet(site.name, tuple(reviews))
    except ValueError as error:
        raise InputError(f"{path}: {error}. Check the years in its start and end columns.") from None


def _logged(lines: list[tuple[Label, dict[str, str]]]) -> Review:
    first, about = lines[0]
    named = dict.fromkeys(name for label, _ in lines for name in label.causes)
    causes = tuple(name for name in named if name != UNKNOWN)
    verdict = Verdict.CAUSES if causes else Verdict.DONT_KNOW if named else Verdict.NORMAL
    note, work_order, fix = ("\n".join(dict.fromkeys(own[name] for _, own in lines if own[name])) for name in _TEXTS)
    kind = _KINDS.get(about["event_kind"].lower())
    equipment = about["event_equipment"] if kind else ""
    return Review(first.start_ms, first.end_ms, verdict, causes, note, work_order, fix, kind, equipment)
