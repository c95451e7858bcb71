"""Learning how healthy tags depart together."""

from dataclasses import replace

import numpy as np

from loadlens.base.arrays import Bools, Floats
from loadlens.base.task import Task
from loadlens.monitor.expected import ExpectedValues
from loadlens.monitor.peers import Peers
from loadlens.training.expected import TrainingDepartures
from loadlens.training.robust import BATCH_ROWS, BLOCKS, MOST_FITTED_ROWS, evenly, healthy_blocks, typical_size

_CLIP = 5.0
_ODD_CONFLICT = 4.5
_LEAST_KEPT_SHARE = 0.8
_LEAST_SCATTER = 0.5
_LEAST_VARIANCE = 0.25


def with_peers(
    expected: ExpectedValues, departures: TrainingDepartures, healthy: Bools, task: Task
) -> tuple[ExpectedValues, TrainingDepartures]:
    at_load, blocks = departures.at_load, healthy_blocks(healthy)
    fitted = evenly(np.flatnonzero(healthy), MOST_FITTED_ROWS)
    sample = np.clip(np.nan_to_num(at_load[fitted]), -_CLIP, _CLIP).astype(float)
    sample[_hides_a_fault(sample)] = 0
    grams = [part.T @ part for part in (sample[blocks[fitted] == block] for block in range(BLOCKS))]
    total, conflicts = np.sum(grams, axis=0), np.empty_like(at_load)
    for block, left_out in enumerate([*grams, 0]):
        peers = _peers(total - left_out, int(np.count_nonzero(blocks[fitted] != block)))
        own = np.flatnonzero(blocks == block)
        for start in range(0, len(own), BATCH_ROWS):
            task.report("Comparing tags with each other", block / (BLOCKS + 1))
            batch = own[start : start + BATCH_ROWS]
            conflicts[batch] = peers.conflicts(at_load[batch].astype(float))
    scatter = np.array([max(typical_size(column), _LEAST_SCATTER) for column in conflicts[fitted].T])
    conflicts /= scatter.astype(np.float32)
    return replace(expected, peers=replace(peers, scatter=scatter)), replace(departures, against_peers=conflicts)


def _hides_a_fault(sample: Floats) -> Bools:
    worst = np.abs(_peers(sample.T @ sample, len(sample)).conflicts(sample)).max(axis=1)
    return np.asarray(worst > max(_ODD_CONFLICT, np.quantile(worst, _LEAST_KEPT_SHARE)))


def _peers(gram: Floats, rows: int) -> Peers:
    # The ridge keeps a redundant transmitter from being trusted to explain its twin exactly.
    ridge = np.eye(len(gram)) * (0.002 + 0.05 * len(gram) / rows)
    # A tag that hardly moved must not have its first small movement magnified.
    ridge += np.diag(np.maximum(_LEAST_VARIANCE - gram.diagonal() / rows, 0))
    return Peers(np.linalg.inv(gram / rows + ridge), np.ones(len(gram)))
