"""Learning how a soft sensor's machine looks when stopped."""

from collections.abc import Sequence

import numpy as np

from loadlens.base.arrays import Bools, Floats
from loadlens.monitor.soft_sensors.states import Witness

OFF_SHARE = 0.25
"""Of the running level. A mill turning empty draws about half of it."""
FEWEST_STOPPED_ROWS = 10
WITNESS_ERRORS = 0.05


def learn_off_below(target: Floats) -> float | None:
    """A level between running and zero, if the target keeps clear of it as a machine's current does."""
    target = target[np.isfinite(target)]
    top = np.quantile(target, 0.99)
    if top <= 0:
        return None
    off_below = OFF_SHARE * float(np.median(target[target > OFF_SHARE * top]))
    near = np.abs(np.abs(target) - off_below) < off_below / 2
    is_clear = near.sum() <= 0.01 * len(target) and np.mean(target < -off_below) < 0.01
    return off_below if is_clear else None


def learn_witness(tags: Sequence[str], inputs: Floats, stopped: Bools, running: Bools) -> Witness | None:
    """The input that falls most surely when the machine stops, if training saw it stop."""
    best, fewest_errors = None, WITNESS_ERRORS
    for tag, values in zip(tags, inputs.T, strict=True):
        idle, working = (values[rows & np.isfinite(values)] for rows in (stopped, running))
        if min(len(idle), len(working)) < FEWEST_STOPPED_ROWS:
            continue
        idle_level, loaded = float(np.median(idle)), float(np.quantile(working, 0.05))
        stopped_below = idle_level + OFF_SHARE * (loaded - idle_level)
        loaded_above = idle_level + (1 - OFF_SHARE) * (loaded - idle_level)
        # Calling a trip a failed transmitter is the costly mistake, and its rows are few, so they weigh more.
        errors = np.mean(idle >= stopped_below) + np.mean(working < stopped_below) + 10 * np.mean(idle > loaded_above)
        if errors < fewest_errors:
            best, fewest_errors = Witness(tag, stopped_below, loaded_above), float(errors)
    return best
