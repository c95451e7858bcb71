"""Laying out a batch as the columns that `Results` describes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loadlens.base.arrays import Bools, Floats
from loadlens.monitor.patterns import rows_alike
from loadlens.monitor.results import RANKED_CAUSES, LoadState, Results
from loadlens.monitor.stages import Batch
from loadlens.monitor.tracking import Tracking
from loadlens.plant.labels import CAUSE_SEPARATOR, NORMAL, UNKNOWN

Columns = dict[str, NDArray[Any]]

_NO_CAUSE = np.array([NORMAL, UNKNOWN], object)


def results_of(batch: Batch, in_load_event: Bools, causes: Sequence[str], tolerance_mw: float) -> Results:
    columns = _load_columns(batch.tracking, in_load_event, tolerance_mw) if batch.tracking else {}
    is_unknown = batch.appraisal.is_unexplained if batch.appraisal else np.isnan(batch.load_levels)
    columns["causes"] = _NO_CAUSE.take(is_unknown | in_load_event)
    if batch.appraisal and causes:
        _name_decided(columns["causes"], batch.appraisal.decided, causes)
        columns |= _ranking_columns(batch.appraisal.scores, causes)
    return Results(batch.rows.times_ms, columns | batch.predictions.columns() if batch.predictions else columns)


def _name_decided(names: NDArray[np.object_], decided: Bools, causes: Sequence[str]) -> None:
    if np.count_nonzero(decided):
        for pattern, rows in rows_alike(decided):
            if own := sorted(causes[cause] for cause in pattern.nonzero()[0].tolist()):
                names[rows] = CAUSE_SEPARATOR.join(own)


def _load_columns(tracking: Tracking, in_load_event: Bools, tolerance_mw: float) -> Columns:
    deviation_mw = tracking.output_mw - tracking.command_mw
    states = np.full(len(deviation_mw), LoadState.FOLLOWING.value, object)
    states[in_load_event] = LoadState.DEVIATING.value
    states[tracking.off_agc] = LoadState.OFF_AGC.value
    states[np.isnan(deviation_mw)] = LoadState.NO_DATA.value
    return {
        "command_mw": tracking.command_mw,
        "output_mw": tracking.output_mw,
        "deviation_mw": deviation_mw,
        "demand_mw": tracking.demand_mw,
        "tolerated_low_mw": tracking.low_mw - tolerance_mw,
        "tolerated_high_mw": tracking.high_mw + tolerance_mw,
        "load_state": states,
    }


def _ranking_columns(scores: Floats, causes: Sequence[str]) -> Columns:
    """Blank for a cause that was not sought, as none is in a row where nothing is abnormal."""
    shape = min(len(causes), RANKED_CAUSES), len(scores)
    names, best = np.full(shape, "", object), np.full(shape, np.nan)
    rows = np.flatnonzero(scores.any(axis=1))
    if len(rows):
        ranked = (-scores[rows]).argsort(axis=1, kind="stable")[:, :RANKED_CAUSES].T
        found = scores[rows, ranked]
        names[:, rows] = np.array([*causes, ""], object)[np.where(found > 0, ranked, -1)]
        best[:, rows] = np.where(found > 0, found, np.nan)
    columns: Columns = {}
    for place in range(len(names)):
        columns[f"cause_{place + 1}"], columns[f"score_{place + 1}"] = names[place], best[place]
    return columns
