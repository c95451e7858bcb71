import numpy as np
import pytest
from numpy.testing import assert_array_equal

from loadlens.base.errors import InputError
from loadlens.base.task import Cancelled, Task
from loadlens.monitor.results import SensorState
from loadlens.monitor.soft_sensor_options import SoftSensorOptions
from loadlens.training.soft_sensors.states import learn_off_below
from tests.engine.toy_mill import INPUTS, NOISE_A, coverage, fit, mill_signals, predict, rmse

LATER = mill_signals(1000, seed=1)


@pytest.fixture
def signals():
    return mill_signals(1200)


def later_rmse(sensor):
    return rmse(predict(sensor, LATER), LATER["current"])


def test_the_default_beats_each_of_its_halves(signals):
    default, linear, published = (later_rmse(fit(signals, recipe=name)) for name in ("default", "linear", "published"))
    assert default < 1.4 * NOISE_A
    assert linear > 2 * default  # it cannot bend
    assert published > 2 * default  # it cannot lag
    assert published < 0.5 * LATER["current"].std()


def test_a_dead_time_is_found():
    random = np.random.default_rng(0)
    feed = random.normal(50, 5, 3000)
    signals = {"current": np.roll(feed, 3) + random.normal(0, 0.1, 3000), "feed": feed}
    sensor = fit({tag: values[:2000] for tag, values in signals.items()}, inputs=("feed",))
    assert np.std((predict(sensor, signals).predicted - signals["current"])[2000:]) < 0.15


def test_the_reported_figures_are_of_later_rows(signals):
    assert fit(signals, recipe="linear").coverage > 0.9
    signals["current"][900:] += 5
    sensor = fit(signals, recipe="linear")
    assert sensor.rmse == pytest.approx(5, abs=1)
    assert sensor.coverage < 0.1


def test_unhealthy_frozen_and_wild_rows_teach_nothing(signals):
    healthy = np.ones(1200, bool)
    healthy[200:400] = False
    signals["current"][200:400] += 10
    signals["current"][600:680] = 70
    signals["current"][800] = 32767
    signals["feed"][[500, 900]] = 1e6, -9000
    assert later_rmse(fit(signals, healthy=healthy)) < 1.8 * NOISE_A


def test_a_fault_hidden_in_the_healthy_rows_is_not_learned():
    signals = mill_signals(3000)
    signals["current"][1000:1060] += 10
    sensor = fit(signals)
    assert later_rmse(sensor) < 1.3 * NOISE_A
    assert np.mean(predict(sensor, signals).states[1000:1060] == SensorState.HIGH) > 0.9


def test_useless_inputs_are_left_out_with_a_note(signals):
    signals |= {"spare": np.full(1200, 0.1), "dead": np.full(1200, np.nan)}
    signals["air"][300:] = np.nan
    signals["pressure"][::3] = np.nan
    sensor = fit(signals, inputs=(*INPUTS, "spare", "dead", "feed"))
    assert sensor.inputs == ("feed", "pressure", "bearing")
    assert sensor.notes == (
        "Mill A does without 'air', which is missing from 75% of the rows.",
        "Mill A does without 'spare', which never changes.",
        "Mill A does without 'dead', which is missing from 100% of the rows.",
    )
    assert later_rmse(sensor) < 2 * NOISE_A


@pytest.mark.parametrize(
    ("changes", "settings", "cause"),
    [
        ({}, {"inputs": ("feed", "fed")}, "needs 'fed', which the data lacks"),
        ({"current": np.nan}, {}, "too few rows with a value of 'current': 0"),
        ({"current": 55}, {}, "'current' never changes"),
        ({"feed": 50}, {"inputs": ("feed",)}, "no input to learn from: 'feed' never changes"),
        ({}, {"off_below": 500}, r"too few rows in which it runs \('current' of at least 500\)"),
        ({}, {"healthy": np.arange(1200) < 39}, "too few rows of healthy running: 39, and it needs 40"),
        ({}, {"inputs": tuple(map(str, range(101)))}, "has 101 inputs"),
    ],
)
def test_a_refusal_names_its_cause(signals, changes, settings, cause):
    with pytest.raises(InputError, match=f"Mill A .*{cause}"):
        fit(signals | {tag: np.full(1200, value) for tag, value in changes.items()}, **settings)


@pytest.mark.parametrize("recipe", ["default", "linear", "published"])
def test_the_fewest_rows_will_do(recipe):
    signals = mill_signals(40)
    assert coverage(predict(fit(signals, recipe=recipe), signals), signals["current"]) > 0.85


def test_twin_inputs_and_an_exact_relation_will_do(signals):
    exact = {"current": 2 * signals["feed"], "feed": signals["feed"], "twin": signals["feed"]}
    prediction = predict(fit(exact, inputs=("feed", "twin")), exact)
    assert rmse(prediction, exact["current"]) < 0.01
    assert not {SensorState.HIGH, SensorState.LOW} & set(prediction.states)


@pytest.mark.parametrize("stopped_share", [0, 0.2, 0.9])
def test_the_stopped_level_is_learned(stopped_share):
    current = mill_signals(3000, stops=[slice(0, int(3000 * stopped_share))])["current"]
    assert 5 < learn_off_below(current) < 20


def test_a_target_that_ranges_down_to_zero_has_no_stopped_level():
    random = np.random.default_rng(0)
    for target in random.exponential(1, 2000), random.normal(0, 1, 2000), random.normal(-50, 1, 2000):
        assert learn_off_below(target) is None


@pytest.mark.parametrize("recipe", ["default", "published"])
def test_an_engineers_kernel_settings_are_used(recipe):
    options = SoftSensorOptions(recipe, components=3, gaussians=3, members=2)
    assert fit(mill_signals(200), options=options).regression.kernel.model.regression.means.shape == (2, 3, 3 + 1)


def test_the_same_rows_give_the_same_sensor():
    first, second = (predict(fit(mill_signals(200)), LATER) for _ in range(2))
    assert_array_equal(first.high, second.high)


def test_progress_rises_and_cancel_stops_it():
    done = []
    fit(mill_signals(200), task=Task(lambda _, share: done.append(share)))
    assert done == sorted(done)
    assert len(set(done)) > 20
    task = Task(lambda _, share: share > 0.3 and task.cancel())
    with pytest.raises(Cancelled):
        fit(mill_signals(200), task=task)
