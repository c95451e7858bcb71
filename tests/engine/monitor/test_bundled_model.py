import numpy as np
import pytest

from loadlens.base.clock import HOUR_MS
from loadlens.monitor.inspection import diagnosis_at, evidence_at
from loadlens.monitor.monitor import analyze_rows
from loadlens.plant.causes import unit_causes
from loadlens.simulator.demo import DemoFeed
from loadlens.simulator.simulation import DEFAULT_START_MS, simulate
from loadlens.training.model_file import BUNDLED_MODEL_PATH, bundled_model
from tests.benchmarks.demo_trials import found, hits, try_model
from tests.engine.toy_plant import changed


def judged(rows):
    return analyze_rows(bundled_model().site, bundled_model(), rows)


@pytest.fixture(scope="module")
def healthy():
    return simulate(32, 1, mix="healthy").rows


def test_it_is_small_and_knows_every_cause():
    assert BUNDLED_MODEL_PATH.stat().st_size < 25e6
    assert set(bundled_model().causes) == set(unit_causes("ABCDEF"))


@pytest.fixture(scope="module")
def trials():
    return try_model(bundled_model(), [simulate(33, 2, mix="even")])


def test_evidence_is_from_a_row_in_which_its_tags_are_still_away(trials):
    named = [event.diagnosis.ranking[0] for event in trials[0].update.events if event.diagnosis.decided]
    assert np.mean([abs(cause.evidence[0].departure) > 2 for cause in named]) > 0.95


def test_it_is_in_step_with_the_simulator(trials):
    assert np.mean(found(trials)) > 0.9
    assert np.mean(hits(trials, 1)) > 0.85
    assert all(len(event.diagnosis.ranking) >= 3 for event in trials[0].load_events)


def test_a_choking_mill_is_named_with_its_own_tags_before_load_is_lost():
    feed = DemoFeed(DEFAULT_START_MS)
    events = judged(feed.rows(feed.start_ms - 2 * HOUR_MS, feed.start_ms + HOUR_MS // 4)).events
    mill, load = (event for event in events if event.is_open)
    assert (mill.equipment, load.kind) == ("Mill C", "load")
    assert mill.diagnosis.decided == load.diagnosis.decided == ("Mill C choking",)
    assert all(evidence.tag.startswith("MILL_C") for evidence in load.diagnosis.ranking[0].evidence[:3])


def test_a_stopped_mill_has_no_expected_values(healthy):
    columns, evidence = judged(healthy[:200]).results.columns, evidence_at(bundled_model(), healthy[:200])
    is_off = {mill: columns[f"MILL_{mill}_CURRENT:state"][-1] == "off" for mill in "ABCDEF"}
    assert any(is_off.values())
    assert is_off == {mill: bool(np.isnan(evidence[f"MILL_{mill}_PRESSURE_DROP"].expected)) for mill in "ABCDEF"}


@pytest.mark.parametrize("role", ["unit.ambient_temperature", "mill.*.feed", "unit.output"])
def test_losing_a_tag_that_others_are_predicted_from_raises_nothing(healthy, role):
    # With its feed unknown, a mill that is emptied for a stop cannot be told from a blocked one.
    steady_mill = max("ABCDEF", key=lambda mill: np.nanmin(healthy.column(f"MILL_{mill}_FEED")))
    column = healthy.tags.index(bundled_model().site.roles[role.replace("*", steady_mill)])
    assert not judged(changed(healthy, np.s_[:, column], np.nan)).events


def test_a_historian_that_repeats_old_values_gives_no_data(healthy):
    update = judged(changed(healthy[:200], np.s_[100:], healthy.values[100]))
    assert not update.events
    assert (update.results.columns["load_state"][-1], update.results.columns["causes"][-1]) == ("no data", "unknown")


def test_a_unit_that_is_shut_down_raises_nothing(healthy):
    update = judged(changed(healthy[:200], np.s_[:, :], 0))
    assert not update.events
    assert set(update.results.columns["causes"]) == {"unknown"}


@pytest.mark.parametrize("first", range(200, 2400, 300))
def test_an_output_that_freezes_alone_loses_no_energy(healthy, first):
    rows, column = healthy[first - 200 : first + 240], healthy.tags.index(bundled_model().site.load.actual)
    update = judged(changed(rows, np.s_[200:, column], rows.values[200, column]))
    assert sum(event.lost_mwh + event.excess_mwh for event in update.events) < 1


def test_a_flat_output_is_believed_when_the_plant_bears_it_out():
    feed = DemoFeed(DEFAULT_START_MS)
    rows = feed.rows(feed.start_ms - 2 * HOUR_MS, feed.start_ms + HOUR_MS // 2)
    column = rows.tags.index(bundled_model().site.load.actual)
    flat = changed(rows, np.s_[-15:, column], rows.values[-15, column])
    assert diagnosis_at(bundled_model(), flat).sensor_faults[rows.tags[column]] == "frozen"
    assert judged(flat).results.columns["load_state"][-1] == "deviating"
