"""A small made-up mill whose true current is known, for the soft sensor's tests."""

from types import SimpleNamespace

import numpy as np
from scipy.signal import lfilter

from loadlens.historian.rows import Rows
from loadlens.monitor.soft_sensor_options import SoftSensorOptions
from loadlens.monitor.soft_sensors.bank import SoftSensorBank
from loadlens.plant.site import Site, SoftSensorSettings, TimeSettings
from loadlens.training.soft_sensors.fit import fit_soft_sensor

NOISE_A = 0.2
INPUTS = ("feed", "air", "pressure", "bearing")
SITE = Site(time=TimeSettings(period_s=30))


def lagged(values, rows):
    kept = 1 - 1 / rows
    return lfilter([1 - kept], [1, -kept], values - values[0]) + values[0]


def mill_signals(rows, seed=0, feeds=(35, 65), stops=()):
    """Current lags the feed, and bends with the loading pressure. `stops` are slices of rows."""
    random = np.random.default_rng(seed)

    def steps(low, high, every):
        return lagged(random.uniform(low, high, rows // every + 1).repeat(every)[:rows], 3)

    running = np.ones(rows)
    for stop in stops:
        running[stop] = 0
    feed, pressure = running * steps(*feeds, 20), steps(8, 12, 33)
    current = running * (28 + 0.5 * lagged(feed, 3) + 0.6 * (pressure - 10) ** 2)
    return {
        "current": current + running * random.normal(0, NOISE_A, rows),
        "feed": feed + running * random.normal(0, 0.1, rows),
        "air": 50 + 0.7 * feed + random.normal(0, 1, rows),
        "pressure": pressure + random.normal(0, 0.01, rows),
        "bearing": 50 + np.linspace(0, 2, rows) + random.normal(0, 0.01, rows),
    }


def as_rows(signals):
    values = np.column_stack(list(signals.values())).astype(np.float32)
    return Rows(np.arange(len(values)) * SITE.time.period_ms, tuple(signals), values)


def fit(
    signals, *, inputs=INPUTS, off_below=None, healthy=None, recipe="default", target="current", options=None, **more
):
    settings = SoftSensorSettings(name="Mill A", target=target, inputs=inputs, off_below=off_below)
    rows = as_rows(signals)
    healthy = np.ones(len(rows), bool) if healthy is None else healthy
    return fit_soft_sensor(settings, rows, healthy, SITE, options or SoftSensorOptions(recipe), **more)


def predict(sensor, signals):
    bank = SoftSensorBank([sensor])
    return said_of(bank.feed(bank.new_state(), as_rows(signals)), sensor)


def said_of(predictions, sensor):
    columns = predictions.columns()
    parts = {part: columns[f"{sensor.target}:{part}"] for part in ("predicted", "low", "high")}
    return SimpleNamespace(**parts, states=columns[f"{sensor.target}:state"])


def rmse(prediction, truth):
    return np.sqrt(np.mean((prediction.predicted - truth) ** 2))


def coverage(prediction, truth):
    return np.mean((prediction.low <= truth) & (truth <= prediction.high))
