import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loadlens.historian.rows import Rows
from loadlens.monitor.monitor import analyze_rows
from loadlens.plant.site import LoadSettings, Site, TimeSettings

PERIOD_MS = 30_000
SITE = Site(time=TimeSettings(period_s=30), load=LoadSettings(command="AGC", actual="MW", rated_mw=600))


def judged(output, command=500.0, site=SITE, kept=slice(None), **others):
    columns = {"AGC": np.broadcast_to(command, len(output)), "MW": output, **others}
    values = np.column_stack(list(columns.values())).astype(np.float32)
    return analyze_rows(site, None, Rows(np.arange(len(output)) * PERIOD_MS, tuple(columns), values)[kept])


def output_off_by(mw, *stretches):
    output = np.full(200, 500.0)
    for first, end in stretches:
        output[first:end] += mw
    return output


def rows_of(event):
    return tuple(time_ms // PERIOD_MS for time_ms in (event.start_ms, event.raised_ms, event.end_ms))


def test_a_shortfall_is_raised_after_90_seconds_dated_back_and_costed():
    update = judged(output_off_by(-30, (20, 60)))
    [event] = update.events
    assert rows_of(event) == (20, 23, 59)
    assert (event.lost_mwh, event.excess_mwh, event.peak_deviation_mw) == pytest.approx((10, 0, -30))
    assert not event.is_open
    assert update.results.columns["deviation_mw"][30] == -30
    assert update.results.columns["causes"][[10, 30]].tolist() == ["normal", "unknown"]


def test_excess_is_never_lost_energy():
    [event] = judged(output_off_by(30, (20, 60))).events
    assert (event.lost_mwh, event.excess_mwh) == pytest.approx((0, 10))


def test_a_blip_and_a_small_offset_raise_nothing():
    assert not judged(output_off_by(-50, (20, 23))).events
    assert not judged(output_off_by(-8, (20, 120))).events


def test_a_unit_that_ramps_at_its_rate_a_minute_late_is_following():
    command = np.where(np.arange(200) < 50, 400.0, 560.0)
    output = np.clip(400 + 4.5 * (np.arange(200) - 51), 400, 560)
    assert not judged(output, command).events
    assert len(judged(np.clip(400 + 2 * (np.arange(200) - 51), 400, 560), command).events) == 1


def test_a_relapse_within_five_minutes_is_the_same_event():
    [event] = judged(output_off_by(-30, (20, 40), (47, 60))).events
    assert rows_of(event) == (20, 23, 59)
    assert event.lost_mwh == pytest.approx(33 * 0.25)
    assert len(judged(output_off_by(-30, (20, 40), (55, 70))).events) == 2


def test_an_event_at_the_end_of_the_data_is_open():
    [event] = judged(output_off_by(-30, (150, 200))).events
    assert event.is_open
    assert event.end_ms == 199 * PERIOD_MS


def test_nothing_is_lost_during_a_gap():
    events = judged(output_off_by(-30, (20, 150)), kept=np.r_[:40, 130:200]).events
    assert [rows_of(event)[2] for event in events] == [39, 149]
    assert sum(event.lost_mwh for event in events) < 40 * 0.25


def test_missing_output_is_no_data_and_not_a_shortfall():
    update = judged(output_off_by(np.nan, (20, 60)))
    assert not update.events
    assert (update.results.columns["load_state"][30], update.results.columns["causes"][30]) == ("no data", "unknown")


def test_an_impossible_reading_is_no_data_and_costs_nothing():
    output = output_off_by(-30, (20, 60))
    output[30] = -32768
    [event] = judged(output).events
    assert (event.lost_mwh, event.peak_deviation_mw) == pytest.approx((39 * 0.25, -30))


def test_a_command_of_zero_on_a_running_unit_is_time_off_agc_and_hides_nothing_after_it():
    update = judged(output_off_by(-30, (100, 140)), np.where((np.arange(200) // 50) == 1, 0.0, 500.0))
    [event] = update.events
    assert (rows_of(event), event.lost_mwh) == ((100, 103, 139), pytest.approx(10))
    assert update.results.columns["load_state"][70] == "off AGC"


def test_a_trip_costs_an_hour_at_most_and_is_then_an_outage_until_the_unit_is_back_at_its_command():
    output = np.concatenate([np.full(20, 500), np.zeros(1000), np.linspace(0, 500, 400), output_off_by(-30, (60, 100))])
    update = judged(output)
    assert [event.lost_mwh for event in update.events] == pytest.approx([500, 10])
    assert set(update.results.columns["load_state"][140:1350]) == {"off AGC"}
    assert not judged(output[500:1300]).events


def test_an_impossible_frequency_bias_hides_no_shortfall():
    site = SITE.model_copy(update={"roles": {"unit.frequency_bias": "BIAS"}})
    [event] = judged(output_off_by(-30, (20, 60)), site=site, BIAS=np.full(200, -32768)).events
    assert event.lost_mwh == pytest.approx(10)


def test_frequency_response_and_time_off_agc_are_allowed_for():
    site = SITE.model_copy(update={"roles": {"unit.frequency_bias": "BIAS", "unit.on_agc": "ON"}})
    output, ones = output_off_by(-30, (20, 60)), np.ones(200)
    assert not judged(output, site=site, BIAS=output - 500, ON=ones).events
    off_agc = judged(output_off_by(-30, (20, 200)), site=site, BIAS=0 * ones, ON=np.arange(200) < 20)
    assert not off_agc.events
    assert off_agc.results.columns["load_state"][30] == "off AGC"
    assert judged(output, site=site, BIAS=0 * ones, ON=ones).events


def test_tags_in_kilowatts_are_converted():
    site = SITE.model_copy(update={"units": {"AGC": "kW", "MW": "kW"}})
    [event] = judged(1000 * output_off_by(-30, (20, 60)), 500_000.0, site).events
    assert event.lost_mwh == pytest.approx(10)


@given(st.lists(st.tuples(st.integers(1, 20), st.sampled_from([0, -6, -30, 20, np.nan])), min_size=1, max_size=20))
def test_events_never_overlap_and_cost_what_their_rows_do(stretches):
    update = judged(500 + np.repeat([mw for _, mw in stretches], [rows for rows, _ in stretches]).astype(float))
    previous_end_ms = -1
    for event in update.events:
        assert previous_end_ms < event.start_ms < event.raised_ms <= event.end_ms
        columns = update.results.between(event.start_ms, event.end_ms + 1).columns
        assert event.lost_mwh == pytest.approx(np.nansum((columns["demand_mw"] - columns["output_mw"]).clip(0)) / 120)
        previous_end_ms = event.end_ms
