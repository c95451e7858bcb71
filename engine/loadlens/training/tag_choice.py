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
from loadlens.plant.units import quantity_of
from loadlens.training.robust import evenly

FEWEST_VALUES = 20
_FEED_ROLE = "mill.*.feed"
_LOADED_SHARE = 0.55
_COUNTING_SHARE = 0.95
_STANDBY_SHARE = 0.02
_NEAR_ZERO_SHARE = 0.02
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
        elif _is_counting(steps) and tag not in named:
            counters.append(tag)
        elif np.nanmin(rows.values[:, column]) == np.nanmax(rows.values[:, column]) and tag not in named:
            constant.append(tag)
        else:
            kept.append(tag)
    kinds = {"Left out for want of data": sparse, "Left out as counters": counters, "Left out as constant": constant}
    return tuple(kept), [f"{kind}: {listed(tags)}." for kind, tags in kinds.items() if tags]


def _is_counting(steps: Floats) -> bool:
    """Up or down, and reset now and then, as a day's total is at midnight."""
    one_way = max(np.count_nonzero(steps > 0), np.count_nonzero(steps < 0))
    return bool(one_way > max(FEWEST_VALUES, _COUNTING_SHARE * np.count_nonzero(steps)))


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


def standbys_among(tags: Sequence[str], rows: Rows, healthy: Bools, site: Site) -> Bools:
    """Tags with no stated job that go on and off in healthy running, as a spare pump does."""
    named = set(site.named_tags)

    def is_standby(values: Floats) -> bool:
        sizes = np.abs(values[healthy & ~np.isnan(values)])
        is_off, is_on = sizes <= _NEAR_ZERO_SHARE * sizes.max(), sizes > 0.5 * sizes.max()
        return bool(min(is_off.mean(), is_on.mean()) > _STANDBY_SHARE > 1 - (is_off | is_on).mean())

    return np.array([tag not in named and is_standby(rows.column(tag)) for tag in tags])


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


def sensor_checks(rows: Rows, tags: Sequence[str], usable: Bools, site: Site) -> SensorChecks:
    follows = usable[1:] & usable[:-1] & (np.diff(rows.times_ms) <= site.time.gap_ms)
    frozen_after, lowest, highest, jump = np.array([_behaviour(rows.column(t), usable, follows) for t in tags]).T.copy()
    end_stops = np.array([_end_stop(tag, top, site) for tag, top in zip(tags, highest, strict=True)])
    return SensorChecks(frozen_after, lowest, highest, jump, end_stops)


def _end_stop(tag: str, highest: float, site: Site) -> float:
    """No temperature, and no unit's output, falls to zero by itself."""
    quantity = quantity_of(site.units.get(tag, ""))
    if quantity == quantity_of("°C") or (site.load and tag == site.load.actual):
        return -1
    return 105 if quantity == quantity_of("%") else _NEAR_ZERO_SHARE * abs(highest)


def _behaviour(values: Floats, usable: Bools, follows: Bools) -> tuple[float, float, float, float]:
    steps = np.abs(np.diff(values))
    is_step = follows & ~np.isnan(steps)
    moving = values[1:][is_step & (steps > 0)]  # days of a dead transmitter must not widen the range
    known = moving if len(moving) >= FEWEST_VALUES else values[usable & ~np.isnan(values)]
    lowest, highest = np.quantile(known, [0.01, 0.99]) if len(known) else (0, 0)
    mid_range = is_step & (values[1:] > lowest) & (values[1:] < highest)
    if np.count_nonzero(mid_range) < FEWEST_VALUES:
        return _NEVER, lowest, highest, _NEVER
    # An analyser, a set point or a compressed tag rests by nature, and must stay flat far longer to be called frozen.
    rests = rows_since((steps != 0)[:, None], np.zeros(1))[mid_range, 0]
    frozen_after = _FEWEST_FROZEN_ROWS + _USUAL_RESTS * float(np.quantile(rests, 0.99))
    return frozen_after, lowest, highest, 4 * float(np.quantile(steps[is_step], 0.99)) or _NEVER
