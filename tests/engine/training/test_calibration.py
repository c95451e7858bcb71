import numpy as np
import pytest

from loadlens.monitor.cause_model import log_odds
from loadlens.training.calibration import HeldOut, calibration, equally_common

VOTES = np.linspace(0.05, 1, 20_000)


def held_out(slope, offset, seed=0):
    chances = 1 / (1 + np.exp(-slope * log_odds(VOTES) - offset))
    return HeldOut(VOTES, 1.0 * (np.random.default_rng(seed).random(len(VOTES)) < chances), np.ones(len(VOTES)))


def test_the_curve_behind_each_causes_votes_is_found():
    slope, offsets = calibration([held_out(2, -1), held_out(2, -2, seed=1)])
    assert (slope, *offsets) == pytest.approx((2, -1, -2), abs=0.15)


def test_a_split_vote_is_never_made_likely():
    assert calibration([held_out(2, 3)])[1] == [0]


def test_causes_are_made_equally_common_even_beside_one_that_no_example_shows():
    rare, common, _ = equally_common([held_out(1, -3), held_out(1, 0), held_out(0, -99)])
    assert np.average(rare.truths, weights=rare.weights) == pytest.approx(
        np.average(common.truths, weights=common.weights)
    )
