"""What a real unit goes through and the simulator does not: outages, manual running and dead transmitters."""

import numpy as np
import pytest

from loadlens.monitor.inspection import diagnosis_at
from loadlens.monitor.monitor import analyze_rows
from loadlens.simulator.simulation import simulate
from loadlens.training.model_file import bundled_model
from tests.engine.monitor.test_monitor import assert_same, fed_in_parts
from tests.engine.toy_plant import changed


def judged(rows):
    return analyze_rows(bundled_model().site, bundled_model(), rows)


def column(rows, role):
    return rows.tags.index(bundled_model().site.roles[role])


@pytest.fixture(scope="module")
def two_days():
    return simulate(203, 2, mix="healthy").rows


@pytest.fixture(scope="module")
def healthy(two_days):
    rows = two_days[700:1300]
    assert not judged(rows).events
    return rows


@pytest.mark.parametrize(
    ("role", "reading", "first"),
    [
        ("unit.output", 0, 200),
        ("unit.output", 1250, 200),
        ("unit.output", -32768, 200),
        ("unit.output", -32768, 0),
        ("boiler.main_steam_temperature", 0, 200),
        ("id_fan.A.current", 32767, 200),
        ("condenser.back_pressure", -32768, 0),
    ],
)
def test_a_transmitter_that_fails_to_a_rail_is_left_out(healthy, role, reading, first):
    tag = column(healthy, role)
    rows = changed(healthy[: first + 100], np.s_[first:, tag], reading)
    if first:
        rows.values[first, tag] = (reading + healthy.values[first, tag]) / 2
    assert not judged(rows).events
    if first:
        assert diagnosis_at(bundled_model(), rows).sensor_faults[rows.tags[tag]] == "frozen"


def test_a_current_that_drops_to_zero_alone_is_believed(healthy):
    tag = column(healthy, "cooling_pump.A.current")
    [event] = judged(changed(healthy[:300], np.s_[200:, tag], 0)).events
    assert event.diagnosis.departures[0].tag == healthy.tags[tag]


def test_a_stopped_mill_is_not_taken_to_run_because_one_input_reads_full_scale(healthy):
    assert judged(healthy).results.columns["MILL_B_CURRENT:state"][-1] == "off"
    update = judged(changed(healthy, np.s_[500:, column(healthy, "mill.B.air_flow")], 160))
    assert not update.events
    assert update.results.columns["MILL_B_CURRENT:state"][-1] == "off"


def tripped(rows):
    """Down from row 100 to row 400, with the command frozen and the AGC flag left on."""
    kept = [column(rows, role) for role in ("unit.load_command", "unit.on_agc")]
    down = np.zeros(len(rows.tags))
    down[kept] = rows.values[100, kept]
    return changed(rows, np.s_[100:400], down)


def test_a_unit_trip_is_one_event_that_blames_no_mill_and_is_judged_again_an_hour_after_its_return(healthy):
    update = judged(tripped(healthy))
    [event] = (event for event in update.events if event.start_ms < healthy.times_ms[520])
    assert (event.kind, event.diagnosis.decided) == ("load", ())
    assert set(update.results.columns["causes"][100:520]) == {"unknown"}
    assert update.results.columns["causes"][520] == "normal"


def test_a_row_at_a_time_gives_the_same_through_a_failed_transmitter_and_a_trip(healthy):
    rows = changed(tripped(healthy), np.s_[40:80, column(healthy, "unit.output")], 0)
    assert_same(*fed_in_parts(bundled_model(), rows, range(len(rows)), resuming=False), judged(rows))


def test_a_unit_ramped_by_hand_raises_nothing(two_days):
    rows = two_days[700:2190]
    assert not judged(changed(rows, np.s_[:, column(rows, "unit.on_agc")], 0)).events


def test_an_output_that_a_dead_band_holds_still_is_not_called_missing(healthy):
    tag = column(healthy, "unit.output")
    rows = changed(healthy, np.s_[:, tag], np.round(healthy.values[:, tag] / 8) * 8)
    assert np.mean(judged(rows).results.columns["load_state"] == "no data") < 0.01


@pytest.mark.parametrize("is_starting", [True, False])
def test_data_that_begins_while_a_mill_is_started_or_emptied_raises_nothing(two_days, is_starting):
    feeds = two_days.matrix([f"MILL_{mill}_FEED" for mill in "ABCDEF"])
    is_rising = np.diff(feeds, axis=0, append=np.nan) > 0
    firsts = np.flatnonzero(((feeds > 5) & (feeds < 15) & (is_rising == is_starting)).any(axis=1))
    assert len(firsts) > 3
    assert not [event for first in firsts for event in judged(two_days[first : first + 40]).events]


def test_a_mill_started_just_before_the_data_may_be_cold_but_not_hot(two_days):
    rows = two_days[2196:2400]
    assert not judged(rows).events
    tag = column(rows, "mill.B.thrust_oil_temperature")
    [event] = judged(changed(rows, np.s_[20:, tag], rows.values[20:, tag] + np.minimum(np.arange(184), 30))).events
    assert event.equipment == "Mill B"
