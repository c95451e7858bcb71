"""KPCA-Bagging-GMR and the soft sensors, beside scikit-learn's KernelPCA and the gmr package at the same sizes."""

from functools import partial
from pathlib import Path

import numpy as np

from loadlens import KPCABaggingGMR
from loadlens.monitor.soft_sensor_options import SoftSensorOptions
from loadlens.monitor.soft_sensors.bank import SoftSensorBank
from loadlens.simulator.simulation import simulate
from loadlens.training.soft_sensors.fit import fit_soft_sensor
from tests.benchmarks.timing import Race, best_time_s, print_races
from tests.benchmarks.usual_stack import SIGMA, PeerSensor

PEER = "KernelPCA and gmr"
LIVE_ROWS = 30


def running_rows(rows, settings):
    table = rows.matrix((settings.target, *settings.inputs))
    table = table[np.isfinite(table).all(axis=1) & (table[:, 0] > np.nanmax(table[:, 0]) / 3)]
    return table[:, 1:], table[:, 0]


def peer_like(sensor, rows, settings):
    model = sensor.regression.kernel.model
    inputs, target = running_rows(rows, settings)
    sizes = model.regression.n_inputs, model.regression.priors.shape[1], len(model.projection.landmarks)
    return PeerSensor(inputs[:2000], target[:2000], *sizes)


def fitting_races(inputs, target):
    ours = KPCABaggingGMR(SIGMA, squared=True, contribution=1, max_components=10, n_gaussians=3, random_state=0)
    for rows, goal in (350, 2), (20_000, 10):
        given = inputs[:rows], target[:rows]
        ours_s, peer_s = best_time_s(partial(ours.fit, *given)), best_time_s(partial(PeerSensor, *given, 10, 3), 1)
        yield Race(f"Fit KPCABaggingGMR on {rows:,} rows", PEER, ours_s, peer_s, goal)


def predicting_races(site, history, week):
    healthy = np.ones(len(history), bool)
    sensors = [fit_soft_sensor(one, history, healthy, site, SoftSensorOptions()) for one in site.soft_sensor]
    peers = [peer_like(sensor, history, one) for sensor, one in zip(sensors, site.soft_sensor, strict=True)]

    bank = SoftSensorBank(sensors)

    def ours(batches):
        state = bank.new_state()
        for batch in batches:
            bank.feed(state, batch)

    def theirs(batches):
        for sensor, peer in zip(sensors, peers, strict=True):
            for batch in batches:
                peer.predict(np.nan_to_num(batch.matrix(sensor.inputs)))

    live = [week[row : row + 1] for row in range(LIVE_ROWS)]
    for work, batches, goal in ("one live row", live, 10), ("a week", [week], 2):
        ours_s, peer_s = (best_time_s(partial(side, batches)) / len(batches) for side in (ours, theirs))
        yield Race(f"Six mills' soft sensors, {work}", PEER, ours_s, peer_s, goal)


def races(work):
    history, week = simulate(8200, 14, mix="healthy"), simulate(8201, 7)
    yield from fitting_races(*running_rows(history.rows, history.site.soft_sensor[2]))
    yield from predicting_races(history.site, history.rows, week.rows)


if __name__ == "__main__":
    print_races(races(Path()))
