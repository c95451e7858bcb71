"""Which piece of equipment an abnormal row is held against. One fault moves many signals, but is one advisory."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from loadlens.base.arrays import Floats
from loadlens.base.clock import MINUTE_MS, SECOND_MS
from loadlens.monitor.appraisal import NAMING_LEVEL, UNEXPLAINED_LEVEL, Appraisal, Appraiser
from loadlens.monitor.results import SensorState
from loadlens.monitor.soft_sensors.bank import Predictions
from loadlens.monitor.spells import Spell, SpellRule

RAISING_SCORE = 0.7
RAISING_HALF_BANDS = 3.0
AFTERMATH_MS = 30 * MINUTE_MS
"""A plant takes this long to settle, so other departures this soon are taken to be an event's consequences."""


class LoadStatus(NamedTuple):
    """The latest load event, as it stood in one row."""

    is_open: bool
    end_ms: int | None

    @classmethod
    def of(cls, spell: Spell) -> "LoadStatus":
        return cls(spell.is_open, None if spell.raised_ms is None else spell.end_ms)


@cache
def equipment_rule(period_ms: int) -> SpellRule:
    return SpellRule(
        open_after_ms=max(2 * period_ms, 20 * SECOND_MS),
        close_after_ms=max(3 * period_ms, 5 * MINUTE_MS),
        join_within_ms=max(6 * period_ms, 20 * MINUTE_MS),
        stale_after_ms=max(3 * period_ms, 5 * MINUTE_MS),
    )


def named_levels(appraiser: Appraiser, appraisal: Appraisal) -> Floats:
    """How sure the diagnoser is of a cause on each piece of equipment, where 1 raises an event."""
    if not np.count_nonzero(appraisal.decided):
        return np.zeros(appraisal.equipment_levels.shape)
    sure = appraiser.equipment_causes.largest(appraisal.scores * appraisal.decided) / RAISING_SCORE
    stir = np.inf if appraiser.features.limits is None else appraisal.equipment_levels / NAMING_LEVEL
    levels: Floats = np.minimum(sure, stir)
    return levels


def departed_levels(appraiser: Appraiser, appraisal: Appraisal, said: Predictions | None) -> Floats:
    """How far each piece of equipment is from expected, by all its signals and by its soft sensor."""
    levels = (appraisal.equipment_levels - 1) / (UNEXPLAINED_LEVEL - 1)  # among so many signals, one is often at 1
    if said and appraiser.expected.machines:
        is_outside = said.are(SensorState.HIGH) | said.are(SensorState.LOW)
        half_bands = np.where(is_outside, np.abs(said.measured - said.predicted) / said.half_bands, 0)
        np.maximum(levels[:, :-1], half_bands / RAISING_HALF_BANDS, out=levels[:, :-1])
    return levels


def levels_to_act_on(
    time_ms: int, named: Sequence[float], departed: Sequence[float], spells: Sequence[Spell], load: LoadStatus
) -> list[float]:
    """One row's level for each spell. The last is that of the rest of the plant."""
    levels, closed, is_aftermath = list(named), [], False
    for number, spell in enumerate(spells):
        if spell.is_open and spell.raised_ms is not None:
            levels[number] = max(named[number], departed[number])
            is_aftermath |= time_ms - spell.raised_ms < AFTERMATH_MS
        else:
            closed.append(number)
    if closed and not is_aftermath and max(map(named.__getitem__, closed)) < 1:
        worst = max(closed, key=departed.__getitem__)
        levels[worst] = max(levels[worst], departed[worst])
    if not spells[-1].is_open and load.end_ms is not None and time_ms - load.end_ms < AFTERMATH_MS:
        levels[-1] = 0.0  # the load event has already told of it
    return levels
