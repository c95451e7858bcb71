"""One cause's view of the examples: the signals that it reads, on every mill alike."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.monitor.cause_model import signal_on
from loadlens.monitor.features import AGAINST_PEERS, ALL_MILLS, Signals
from loadlens.monitor.scoring import signal_columns
from loadlens.plant.causes import Cause, cause_templates, find_cause
from loadlens.plant.roles import ANY_MILL, find_role, mills_among
from loadlens.training.examples import Examples
from loadlens.training.robust import evenly

OWN_CAUSE_SIGNALS = 48
FURTHER_SIGNALS = 10
"""For a cause in the catalogue, beyond the roles that it lists."""
_FEWEST_SUSPECT_ROWS = 12


@dataclass(frozen=True)
class CauseExamples:
    """An example for each row, or for each row and mill."""

    template: str
    per_mill: bool
    signals: tuple[str, ...]
    features: Floats
    """Shape (examples, signals, `WINDOWS`)."""
    is_cause: Bools
    is_other_fault: Bools
    is_suspect: Bools
    folds: Ints


def cause_groups(causes: Sequence[str], signals: Signals) -> dict[str, dict[str, int]]:
    """By template, the cause's column for each mill that has had it. A cause of no one mill is under ""."""
    groups: dict[str, dict[str, int]] = {}
    for column, name in enumerate(causes):
        cause = find_cause(name)
        if cause and cause.mill and cause.mill in mills_among(signals.keys):
            groups.setdefault(cause.template, {})[cause.mill] = column
        else:
            groups[name] = {"": column}
    return groups


def cause_examples(
    template: str, columns: dict[str, int], examples: Examples, signals: Signals, symptoms: Collection[str]
) -> CauseExamples:
    """`symptoms` move whenever load is lost, so only a cause whose catalogue entry lists them may read them."""
    per_mill = "" not in columns
    mills = list(mills_among(signals.keys)) if per_mill else [""]
    absent = np.zeros(len(examples.features), bool)
    is_cause = np.array([examples.at_work[:, columns[mill]] if mill in columns else absent for mill in mills])
    # Rows in which the fault does not show yet would teach that healthy running is the fault.
    shows = is_cause & examples.is_suspect
    counts = ~is_cause | (shows if shows.sum() >= _FEWEST_SUSPECT_ROWS else is_cause)

    entry = cause_templates().get(template)
    listed = _listed_signals(entry, signals, mills) if entry else []
    candidates = [
        name
        for name in (_shareable_signals(signals, per_mill) if listed else signals.names)
        if name not in listed and name.removeprefix(AGAINST_PEERS) not in symptoms
    ] or list(signals.names)
    telling = _most_telling(candidates, mills, is_cause & counts, examples, signals)
    names = (*listed, *telling[: FURTHER_SIGNALS if listed else OWN_CAUSE_SIGNALS])

    rows = np.nonzero(counts)[1]
    features = [
        _read(examples.features, np.flatnonzero(own), names, mill, signals)
        for mill, own in zip(mills, counts, strict=True)
    ]
    return CauseExamples(
        template=template,
        per_mill=per_mill,
        signals=names,
        features=np.concatenate(features),
        is_cause=is_cause[counts],
        is_other_fault=examples.at_work[rows].any(axis=1) & ~is_cause[counts],
        is_suspect=examples.is_suspect[rows],
        folds=examples.folds[rows],
    )


def _listed_signals(entry: Cause, signals: Signals, mills: Sequence[str]) -> list[str]:
    """The catalogue's roles that this site has: on the mill itself, and as the mills have them in common."""
    names = [*(entry.roles if entry.per_mill else ()), *(signal_on(role, ALL_MILLS) for role in entry.roles)]
    known = set(signals.names)
    return [name for name in dict.fromkeys(names) if any(signal_on(name, mill) in known for mill in mills)]


def _shareable_signals(signals: Signals, per_mill: bool) -> list[str]:
    """Those that do not tie a cause to the mill on which it happened to be seen."""
    names = []
    for name in signals.names:
        key = name.removeprefix(AGAINST_PEERS)
        role = find_role(key)
        if not (role and role.mill):
            names.append(name)
        elif per_mill:
            names.append(name.replace(f"mill.{role.mill}.", f"mill.{ANY_MILL}."))
    return list(dict.fromkeys(names))


def _most_telling(
    candidates: Sequence[str], mills: Sequence[str], is_cause: Bools, examples: Examples, signals: Signals
) -> list[str]:
    """The candidates in order of how well any of their features sets the cause apart from everything else."""
    inside, outside = [], []
    for mill, own in zip(mills, is_cause, strict=True):
        inside.append(_read(examples.features, evenly(np.flatnonzero(own), 400), candidates, mill, signals))
        outside.append(
            _read(examples.features, evenly(np.flatnonzero(~own), 900 // len(mills)), candidates, mill, signals)
        )
    cause, rest = np.concatenate(inside), np.concatenate(outside)
    contrast = (cause.mean(axis=0) - rest.mean(axis=0)) ** 2 / (cause.var(axis=0) + rest.var(axis=0) + 1e-3)
    return [candidates[place] for place in np.argsort(-contrast.max(axis=1), kind="stable")]


def _read(features: Floats, rows: Ints, names: Sequence[str], mill: str, signals: Signals) -> Floats:
    """Shape (rows, names, windows), with zeros for a signal that this mill lacks."""
    columns = signal_columns([signal_on(name, mill) for name in names], signals.columns)
    chosen: Floats = features[rows[:, None], :, columns] * (columns >= 0)[:, None]
    return chosen
