"""Looking again at stored rows, for what is too bulky to keep with the results."""

from collections import deque
from dataclasses import replace

import numpy as np

from loadlens.historian.rows import Rows, join_rows
from loadlens.monitor.appraisal import Appraisal
from loadlens.monitor.events import Diagnosis, Evidence
from loadlens.monitor.evidence import Explainer, evidence_of, moment_of
from loadlens.monitor.model import Model
from loadlens.monitor.stages import Stages

LEAD_IN_ROWS = 480
"""Rows to read before the time of interest, for the trailing windows to fill."""


def expected_rows(model: Model, rows: Rows) -> Rows:
    """The expected value of every tag that has one."""
    if not (expected := model.expected):
        return join_rows([])
    if expected.regressions:
        expected = replace(expected, peers=None)  # they are slow, and change no value that is expected at load
    parts, state = [], expected.new_state()
    for batch in Stages(model.site, model.soft_sensors).batches(rows):
        state = expected.new_state() if batch.follows_gap else state
        readings = expected.readings(state, batch.rows, batch.tracking, batch.predictions, model.site.time.period_ms)
        values = expected.departures(state, readings).expected
        parts.append(Rows(batch.rows.times_ms, expected.tags, values.astype(np.float32)))
    return join_rows(parts)


def diagnosis_at(model: Model, rows: Rows) -> Diagnosis:
    """The causes and evidence for the last row. There is no ranking if nothing was abnormal."""
    stages = Stages.of(model.site, model)
    if not (stages.appraiser and (last := _last_appraisal(stages, rows))):
        return Diagnosis()
    moment = moment_of(last, -1, int(rows.times_ms[-1]))
    diagnosis = Explainer(stages.appraiser).diagnose(moment, last.scores[-1], last.decided[-1])
    return diagnosis if last.scores[-1].any() else replace(diagnosis, ranking=())


def evidence_at(model: Model, rows: Rows) -> dict[str, Evidence]:
    """Every modelled tag in the last row. One that was not judged has a NaN departure."""
    stages = Stages.of(model.site, replace(model, diagnoser=None))
    if not (stages.appraiser and (last := _last_appraisal(stages, rows))):
        return {}
    moment, tags = moment_of(last, -1, int(rows.times_ms[-1])), stages.appraiser.expected.tags
    return {tag: evidence_of(stages.appraiser, moment, column) for column, tag in enumerate(tags)}


def _last_appraisal(stages: Stages, rows: Rows) -> Appraisal | None:
    last = deque(stages.batches(rows), maxlen=1)
    return last[0].appraisal if last else None
