import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from loadlens.base.archive import pack, unpack
from loadlens.monitor.results import SensorState
from loadlens.monitor.soft_sensors.bank import BankState, SoftSensorBank
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from tests.engine.toy_mill import INPUTS, NOISE_A, as_rows, coverage, fit, mill_signals, predict, rmse, said_of


@pytest.fixture(scope="module")
def sensor():
    return fit(mill_signals(3000, stops=[slice(500, 600), slice(1800, 2000)]))


@pytest.fixture
def later():
    return mill_signals(600, seed=1)


def width(prediction):
    return np.mean(prediction.high - prediction.low)


def test_healthy_running_is_predicted_to_near_the_noise_and_raises_nothing(sensor):
    signals = mill_signals(3000, seed=1)
    prediction = predict(sensor, signals)
    assert rmse(prediction, signals["current"]) < 1.3 * NOISE_A
    assert 0.93 < coverage(prediction, signals["current"]) < 0.995
    assert np.mean(prediction.states == SensorState.NORMAL) > 0.98
    assert not {SensorState.HIGH, SensorState.LOW} & set(prediction.states)


def test_the_prediction_never_uses_the_measurement(sensor, later):
    measured = predict(sensor, later)
    drifting = predict(sensor, later | {"current": later["current"] + np.linspace(0, 9, 600)})
    absent = predict(sensor, {tag: later[tag] for tag in INPUTS})
    for other in drifting, absent:
        assert_array_equal([other.predicted, other.low, other.high], [measured.predicted, measured.low, measured.high])
    assert np.mean(absent.states == SensorState.NO_MEASUREMENT) > 0.98


@pytest.fixture(scope="module")
def unlike_sensors(sensor):
    """They differ in inputs, memory and kernel, and two share a kind of kernel."""
    return [
        fit(mill_signals(200), target="air", inputs=("feed",), recipe="linear"),
        sensor,
        fit(mill_signals(300), target="feed", inputs=("air", "current"), recipe="published"),
        replace(sensor, target="pressure", inputs=INPUTS[::-1]),
    ]


@given(st.integers(0, 1000), st.sets(st.integers(1, 699), max_size=12))
def test_other_sensors_any_chunks_and_a_stored_state_change_no_result(unlike_sensors, seed, cuts):
    rows = as_rows(mill_signals(700, seed, feeds=(20, 90), stops=[slice(200, 260)]))
    random = np.random.default_rng(seed)
    for start in [0, *cuts, *random.integers(700, size=20)]:
        rows.values[max(start - 2, 0) : start + random.integers(9), random.random(5) < 0.5] = np.nan
    rows.values[400:450, 0] = 55
    bank, parts = SoftSensorBank(unlike_sensors), []
    state = bank.new_state()
    for start, end in pairwise([0, *sorted(cuts | {cut + 1 for cut in cuts} - {700}), 700]):
        parts.append(bank.feed(state, rows[start:end]))
        state = unpack(pack(state, 1), BankState, 1)
    for sensor in unlike_sensors:
        alone = predict(sensor, dict(zip(rows.tags, rows.values.T, strict=True)))
        together = {name: np.concatenate([vars(said_of(part, sensor))[name] for part in parts]) for name in vars(alone)}
        assert_array_equal(together.pop("states"), alone.states)
        for name, values in together.items():
            assert_allclose(values, vars(alone)[name], rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize(("shift_a", "state"), [(3, SensorState.HIGH), (-3, SensorState.LOW)])
def test_a_lasting_departure_is_told_and_a_spike_is_not(sensor, later, shift_a, state):
    later["current"][100] += 5 * shift_a
    later["current"][300:400] += shift_a
    assert np.flatnonzero(predict(sensor, later).states == state).tolist() == list(range(302, 400))


def test_outside_the_training_range_it_extrapolates_with_a_wider_band(sensor, later):
    heavy = mill_signals(600, seed=1, feeds=(90, 100))
    prediction = predict(sensor, heavy)
    assert rmse(prediction, heavy["current"]) < 2  # of a rise of 22 A
    assert coverage(prediction, heavy["current"]) > 0.95
    assert width(prediction) > 3 * width(predict(sensor, later))
    assert set(prediction.states) == {SensorState.OUTSIDE_RANGE}


def test_an_input_that_only_drifted_in_training_cannot_drag_the_prediction(later):
    signals = mill_signals(600)
    signals["current"] += np.linspace(0, 1, 600)  # wear, which the warming bearing happens to track
    later["bearing"] += 40
    assert rmse(predict(fit(signals), later), later["current"]) < 2  # following the bearing would be 20 A out


@pytest.mark.parametrize("reading", [1e30, -9e3])
def test_a_failed_input_transmitter_does_not_accuse_the_mill(sensor, later, reading):
    clean = predict(sensor, later)
    later["feed"][100:200] = reading
    prediction = predict(sensor, later)
    assert not {SensorState.HIGH, SensorState.LOW, SensorState.OFF} & set(prediction.states)
    assert set(prediction.states[100:200]) == {SensorState.OUTSIDE_RANGE}
    assert_allclose(prediction.predicted[300:], clean.predicted[300:])


@pytest.mark.parametrize("shift_a", [-25, 25])
def test_far_from_all_training_the_current_is_called_neither_high_nor_low(sensor, later, shift_a):
    later["current"][100:200] += shift_a
    later["pressure"][100:200] = 18
    assert set(predict(sensor, later).states[100:200]) == {SensorState.OUTSIDE_RANGE}


def test_a_bearing_far_warmer_than_in_training_does_not_hide_a_high_current(sensor, later):
    later["bearing"] += 5
    later["current"][100:200] += 25
    assert set(predict(sensor, later).states[103:200]) == {SensorState.HIGH}


def test_a_missing_input_is_estimated_from_the_others(sensor, later):
    whole = predict(sensor, later)
    del later["feed"]
    prediction = predict(sensor, later)
    assert rmse(prediction, later["current"]) < 0.2 * later["current"].std()
    assert coverage(prediction, later["current"]) > 0.93
    assert width(prediction) > 1.5 * width(whole)


def test_a_missing_input_that_nothing_stands_in_for_widens_the_band(sensor, later):
    del later["pressure"]  # its effect is purely curved, so the linear base knows nothing of it
    assert coverage(predict(sensor, later), later["current"]) > 0.85


def test_a_frozen_input_is_estimated_and_does_not_accuse_the_mill(sensor, later):
    later["feed"][110:400] = later["feed"][110]
    prediction = predict(sensor, later)
    assert not {SensorState.HIGH, SensorState.LOW} & set(prediction.states[130:])
    assert np.std((prediction.predicted - later["current"])[130:]) < 0.2 * later["current"].std()


def test_inputs_are_held_over_a_dropout_and_then_there_is_no_data(sensor, later):
    for tag in INPUTS:
        later[tag][118:140] = np.nan
    prediction = predict(sensor, later)
    assert np.flatnonzero(prediction.states == SensorState.NO_DATA).tolist() == list(range(122, 140))
    assert np.flatnonzero(np.isnan(prediction.predicted)).tolist() == list(range(122, 140))
    assert_allclose(prediction.predicted[118:120], later["current"][118:120], atol=1)


@pytest.mark.parametrize("is_measured", [True, False])
def test_a_stop_is_off_then_starting(sensor, is_measured):
    signals = mill_signals(400, seed=1, stops=[slice(100, 200)])
    prediction = predict(sensor, signals if is_measured else {tag: signals[tag] for tag in INPUTS})
    assert np.flatnonzero(prediction.states == SensorState.OFF).tolist() == list(range(100, 200))
    assert np.flatnonzero(prediction.states == SensorState.STARTING).tolist() == list(range(200, 220))
    assert np.isnan([prediction.predicted[100:200], prediction.low[100:200], prediction.high[100:200]]).all()
    assert_allclose(prediction.predicted[220:], signals["current"][220:], atol=1.5)


def test_zero_feed_at_full_current_is_not_a_stop(sensor, later):
    later["feed"][100:200] = 0
    assert set(predict(sensor, later).states[100:200]) <= {SensorState.HIGH, SensorState.OUTSIDE_RANGE}


@pytest.mark.parametrize(("reading", "known_from"), [(0, 100), (55.5, 106)], ids=["dead", "frozen"])
def test_it_stands_in_for_a_failed_current_transmitter(sensor, later, reading, known_from):
    truth = later["current"].copy()
    later["current"][100:200] = reading
    prediction = predict(sensor, later)
    assert np.flatnonzero(prediction.states == SensorState.BAD_SENSOR).tolist() == list(range(known_from, 200))
    assert rmse(prediction, truth) < 1.5 * NOISE_A


def test_a_stored_sensor_runs_without_the_training_libraries(sensor, later, tmp_path):
    (tmp_path / "sensor").write_bytes(pack(sensor, 1))
    (tmp_path / "rows").write_bytes(pack(as_rows(later), 1))
    script = """
import sys
from pathlib import Path
from loadlens.base.archive import unpack
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.monitor.soft_sensors.bank import Rows, SoftSensorBank
sensor, rows = unpack(Path("sensor").read_bytes(), SoftSensor, 1), unpack(Path("rows").read_bytes(), Rows, 1)
bank = SoftSensorBank([sensor])
print(bank.feed(bank.new_state(), rows).predicted[-1, 0], *{"sklearn", "scipy", "pandas"} & set(sys.modules))
"""
    said = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    last, *heavy = said.stdout.split()
    assert float(last) == pytest.approx(predict(sensor, later).predicted[-1])
    assert heavy == []


def test_parts_that_do_not_fit_together_are_refused(sensor):
    assert unpack(pack(sensor, 1), SoftSensor, 1).inputs == INPUTS
    with pytest.raises(ValueError, match="do not match"):
        replace(sensor, inputs=INPUTS[:2])
    with pytest.raises(ValueError, match="lags"):
        replace(sensor.profile, lags=10**9)
    with pytest.raises(ValueError, match="do not match"):
        replace(sensor, regression=replace(sensor.regression, slopes=sensor.regression.slopes[1:]))
