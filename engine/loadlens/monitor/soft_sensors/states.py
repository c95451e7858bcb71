"""What to make of a soft sensor's row: stopped, starting, a failed transmitter, or a reading off its prediction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from loadlens.base.arrays import Bools, Floats, Ints
from loadlens.base.clock import MINUTE_MS
from loadlens.monitor.results import SensorState
from loadlens.monitor.trailing import NEVER_ROWS, last_known, rows_since

STARTING_MS = 10 * MINUTE_MS
ALARM_BANDS = 1.5
ALARM_ROWS = 3
"""One healthy row in twenty is outside a 95% band, so high or low takes this many in a row, well outside it."""
STATES = (
    SensorState.OFF,
    SensorState.STARTING,
    SensorState.NO_DATA,
    SensorState.BAD_SENSOR,
    SensorState.HIGH,
    SensorState.LOW,
    SensorState.OUTSIDE_RANGE,
    SensorState.NO_MEASUREMENT,
    SensorState.NORMAL,
)
"""A row is in the first that holds. Its code is its place here."""


@dataclass(frozen=True)
class Witness:
    """The input that tells best whether the machine runs, such as a mill's feed."""

    tag: str
    stopped_below: float
    loaded_above: float


@dataclass(frozen=True)
class StateRules:
    off_below: float | None
    witness: Witness | None
    starting_rows: int


@dataclass
class Counts:
    rows_since_off: Floats
    rows_astray: Floats
    """Rows running beyond the alarm limit: each sensor's above it, then each one's below."""


@dataclass(frozen=True)
class Signs:
    """Shape (rows, sensors) each."""

    measured: Floats
    witnessed: Floats
    half_bands_off: Floats
    """Measured minus predicted, in half-widths of the band."""
    frozen: Bools
    outside: Bools
    far_outside: Bools
    blind: Bools


class StateJudge:
    def __init__(self, rules: Sequence[StateRules]) -> None:
        witnesses = [one.witness or Witness("", np.nan, np.nan) for one in rules]
        self._off_below = np.array([-np.inf if one.off_below is None else one.off_below for one in rules])
        self._stopped_below = np.array([witness.stopped_below for witness in witnesses])
        self._loaded_above = np.array([witness.loaded_above for witness in witnesses])
        self._starting_rows = np.array([one.starting_rows for one in rules], float)

    def new_state(self) -> Counts:
        return Counts(np.full(len(self._off_below), NEVER_ROWS), np.zeros(2 * len(self._off_below)))

    def judge(self, counts: Counts, signs: Signs) -> Ints:
        """Each row's and sensor's code in `STATES`."""
        reads_off, is_unmeasured = signs.measured < self._off_below, np.isnan(signs.measured)
        # A transmitter that fails to zero leaves the machine loaded. A trip takes the load off too.
        is_bad = np.where(reads_off, (signs.witnessed > self._loaded_above) & ~signs.far_outside, signs.frozen)
        is_off, cannot_tell = reads_off & ~is_bad, ~reads_off & (signs.frozen | is_unmeasured)
        if np.count_nonzero(cannot_tell):
            is_off = self._off_by_witness(counts, signs, is_off, cannot_tell)
        since_off = rows_since(is_off, counts.rows_since_off)
        is_starting = since_off <= self._starting_rows

        off_by = np.where(is_starting | signs.blind | signs.far_outside | is_bad, 0, signs.half_bands_off)
        astray = rows_since(~(np.concatenate([off_by, -off_by], axis=1) > ALARM_BANDS), counts.rows_astray)
        counts.rows_since_off, counts.rows_astray = since_off[-1], astray[-1]
        is_astray, sensors = astray >= ALARM_ROWS, len(self._off_below)
        is_high, is_low = is_astray[:, :sensors], is_astray[:, sensors:]
        holds = is_off, is_starting, signs.blind, is_bad, is_high, is_low, signs.outside, is_unmeasured, ~is_unmeasured
        codes: Ints = np.array(holds).argmax(axis=0)
        return codes

    def _off_by_witness(self, counts: Counts, signs: Signs, is_off: Bools, cannot_tell: Bools) -> Bools:
        """With no witness either, inputs that look like running say so, and otherwise nothing has changed."""
        margin = signs.witnessed - self._stopped_below
        verdicts = np.where(cannot_tell, margin < 0, is_off).astype(float)
        verdicts[cannot_tell & np.isnan(margin) & (signs.outside | signs.blind)] = np.nan
        return last_known(verdicts, counts.rows_since_off == 0) > 0
