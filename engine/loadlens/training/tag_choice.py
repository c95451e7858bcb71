"""Which tags get expected values, how their transmitters behave, and which machine each belongs to."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from loadlens.base.arrays import Bools, Floats
from loadlens.base.text import listed
from loadlens.historian.rows import Rows
from loadlens.monitor.machines import Machine
from loadlens.monitor.sensor_checks import SensorChecks
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.monitor.trailing import rows_since
from loadlens.plant.roles import MILL_CURRENT_ROLE, find_role, mills_among, on_mill
from loadlens.plant.site import Site
from loadlens.training.robust import evenly

FEWEST_VALUES = 20
_FEED_ROLE = "mill.*.feed"
_LOADED_SHARE = 0.55
_FEWEST_FROZEN_ROWS = 6
_USUAL_RESTS = 5
_NEVER = 1e30


def modelled_tags(
    rows: Rows, usable: Bools, site: Site, sensors: Sequence[SoftSensor]
) -> tuple[tuple[str, ...], list[str]]:
    """The tags to model, and notes on those left out."""
    unwanted = _tags_of_idle_machines(site, sensors) | ({site.load.command} if site.load else set())
    named = set(site.named_tags)
    kept, sparse, counters, constant = [], [], [], []
    for column, tag in enumerate(rows.tags):
        values = rows.values[usable, column]
        steps = np.diff(values[~np.isnan(values)])
        if tag in unwanted:
            continue
        if len(steps) + 1 < FEWEST_VALUES:
            sparse.append(tag)
        elif (steps >= 0).all() and np.count_nonzero(steps) > FEWEST_VALUES and tag not in named:
            counters.append(tag)
        else:
            kept.append(tag)
            constant += [] if steps.any() else [tag]
    kinds = {"Left out for want of data": sparse, "Left out as counters": counters, "Constant in training": constant}
    return tuple(kept), [f"{kind}: {listed(tags)}." for kind, tags in kinds.items() if tags]


def _tags_of_idle_machines(site: Site, sensors: Sequence[SoftSensor]) -> set[str]:
    """A machine that never ran in training has no soft sensor, and would look faulty on the day that it starts."""
    in_use = {tag for sensor in sensors for tag in (sensor.target, *sensor.inputs)}
    idle = {
        tag for sensor in site.soft_sensor if sensor.target not in in_use for tag in (sensor.target, *sensor.inputs)
    }
    for mill in mills_among(site.roles):
        if site.roles.get(on_mill(MILL_CURRENT_ROLE, mill)) not in in_use:
            idle |= {tag for name, tag in site.roles.items() if (role := find_role(name)) and role.mill == mill}
    return idle - in_use - ({site.load.actual} if site.load else set())


def signal_keys(tags: Sequence[str], site: Site) -> tuple[str, ...]:
    roles = {tag: role for role, tag in site.roles.items()}
    return tuple(roles.get(tag, f"tag:{tag}") for tag in tags)


def conditions_among(keys: Sequence[str]) -> Bools:
    return np.array([bool(role and role.kind == "condition") for role in map(find_role, keys)], bool)


def switches_among(tags: Sequence[str], rows: Rows) -> Bools:
    """A row in which a switch changed holds a fraction, so a few of those are allowed."""
    values = rows[evenly(np.arange(len(rows)), 2000)].matrix(tags)
    is_fraction = (values > 0) & (values < 1)
    switches: Bools = ~((values < 0) | (values > 1)).any(axis=0) & (is_fraction.mean(axis=0) < 0.1)
    return switches


def machines_of(sensors: Sequence[SoftSensor], tags: Sequence[str], rows: Rows, site: Site) -> tuple[Machine, ...]:
    """A mill with roles owns that mill's tags. Any other machine owns the tags that only its soft sensor reads."""
    roles = dict(zip(tags, map(find_role, signal_keys(tags, site)), strict=True))
    readers = Counter(tag for sensor in sensors for tag in {sensor.target, *sensor.inputs})
    load_tags = {site.load.command, site.load.actual} if site.load else set()
    machines: list[Machine] = []
    for sensor in sensors:
        own = {tag for tag in (sensor.target, *sensor.inputs) if readers[tag] == 1 and not roles.get(tag)} - load_tags
        target_role = roles.get(sensor.target)
        mill = target_role.mill if target_role and all(target_role.mill != other.mill for other in machines) else ""
        own |= {tag for tag, role in roles.items() if mill and role and role.mill == mill}
        columns = np.array([column for column, tag in enumerate(tags) if tag in own], np.intp)
        feed = site.roles.get(on_mill(_FEED_ROLE, mill), "")
        feeds = rows.column(feed)
        feeds = feeds[(feeds > 0) & (rows.column(sensor.target) >= (sensor.off_below or 0))]
        if feed in own and len(feeds):
            machines.append(
                Machine(sensor.name, sensor.target, columns, mill, feed, _LOADED_SHARE * float(np.median(feeds)))
            )
        else:
            machines.append(Machine(sensor.name, sensor.target, columns, mill))
    return tuple(machines)


def sensor_checks(rows: Rows, tags: Sequence[str], usable: Bools, gap_ms: int) -> SensorChecks:
    follows = usable[1:] & usable[:-1] & (np.diff(rows.times_ms) <= gap_ms)
    return SensorChecks(*np.array([_behaviour(rows.column(tag), usable, follows) for tag in tags]).T.copy())


def _behaviour(values: Floats, usable: Bools, follows: Bools) -> tuple[float, float, float, float]:
    known = values[usable & ~np.isnan(values)]
    lowest, highest = np.quantile(known, [0.01, 0.99]) if len(known) else (0, 0)
    steps = np.abs(np.diff(values))
    is_step = follows & ~np.isnan(steps)
    mid_range = is_step & (values[1:] > lowest) & (values[1:] < highest)
    if np.count_nonzero(mid_range) < FEWEST_VALUES:
        return _NEVER, lowest, highest, _NEVER
    # An analyser, a set point or a compressed tag rests by nature, and must stay flat far longer to be called frozen.
    rests = rows_since((steps != 0)[:, None], np.zeros(1))[mid_range, 0]
    frozen_after = _FEWEST_FROZEN_ROWS + _USUAL_RESTS * float(np.quantile(rests, 0.99))
    return frozen_after, lowest, highest, 4 * float(np.quantile(steps[is_step], 0.99)) or _NEVER
