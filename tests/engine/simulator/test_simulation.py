from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score

from loadlens.base.clock import DAY_MS, HOUR_MS, MINUTE_MS
from loadlens.monitor.monitor import analyze_rows
from loadlens.plant.causes import cause_templates, find_cause
from loadlens.plant.roles import unit_roles
from loadlens.simulator.design import DEMO
from loadlens.simulator.faults.schedule import episodes
from loadlens.simulator.simulation import DEFAULT_START_MS, simulate, simulator_for

DAYS = 20


@pytest.fixture(scope="module", params=["demo", "other"])
def healthy(request):
    return simulate(11, 10, request.param, mix="healthy")


@pytest.fixture(scope="module", params=["demo", "other"])
def natural(request):
    return simulate(12, DAYS, request.param)


@pytest.fixture(scope="module")
def even():
    return simulate(13, 30, mix="even")


def role(simulation, name):
    return simulation.rows.column(simulation.site.roles[name])


def test_healthy_running_raises_no_load_event_though_the_command_moves(healthy):
    assert not healthy.labels
    assert not analyze_rows(healthy.site, None, healthy.rows).events
    command = role(healthy, "unit.load_command") / healthy.site.load.rated_mw
    assert command.min() < 0.56 < 0.95 < command.max()
    assert np.count_nonzero(np.abs(np.diff(command)) > 0.01) / 10 > 100


def test_healthy_running_has_its_own_troubles(healthy):
    starts = sum(np.count_nonzero(np.diff(role(healthy, f"mill.{mill}.running")) > 0) for mill in "ABCDE")
    assert 20 < starts < 120
    assert np.diff(healthy.rows.times_ms).max() > healthy.site.time.gap_ms
    assert 0 < np.isnan(healthy.rows.values).mean() < 0.002
    noisy = healthy.rows.values[:, (np.diff(healthy.rows.values, axis=0) != 0).mean(axis=0) > 0.9]
    unchanged = np.lib.stride_tricks.sliding_window_view(np.diff(noisy, axis=0) == 0, 20, axis=0)
    assert (unchanged.all(axis=-1) & (noisy[20:] != 0)).any()


def test_summer_raises_the_back_pressure():
    winter, summer = (simulate(1, 1, mix="healthy", start_ms=DEFAULT_START_MS + day * DAY_MS) for day in (-70, 110))
    assert np.nanmean(role(summer, "condenser.back_pressure")) > 1.5 * np.nanmean(
        role(winter, "condenser.back_pressure")
    )


def test_a_loaded_mill_stays_in_its_running_ranges():
    run = simulate(11, 5, mix="healthy")
    ranges = {
        "current": (40, 70),
        "feed": (25, 76),
        "air_flow": (65, 113),
        "inlet_pressure": (4, 11),
        "inlet_temperature": (160, 300),
        "outlet_temperature": (65, 85),
        "outlet_pressure": (1.3, 4),
        "seal_air_margin": (2, 5),
        "loading_pressure": (5, 15),
        "hydraulic_oil_temperature": (25, 50),
        "motor_bearing_temperature": (30, 70),
        "thrust_oil_temperature": (30, 60),
    }
    loaded = role(run, "mill.A.feed") > 30
    assert loaded.sum() > 2000
    for name, (low, high) in ranges.items():
        lowest, highest = np.nanpercentile(role(run, f"mill.A.{name}")[loaded], [2, 98])
        assert low < lowest < highest < high, name


def test_the_stated_current_noise_is_what_the_rows_hold(healthy):
    command, current = role(healthy, "unit.load_command"), role(healthy, "mill.B.current")
    steady = (current[2:] > 30) & (command[2:] == np.roll(command, 10)[2:])
    # The second difference of white noise has six times its variance, and takes out slow movement.
    kinks = np.diff(current, 2)[steady]
    noise_a = kinks[np.abs(kinks) < 5].std() / np.sqrt(6)
    assert noise_a == pytest.approx(healthy.current_noise_a, rel=0.08)


def test_a_day_holds_about_ten_episodes_of_many_kinds(natural):
    labels = natural.labels
    assert 8 < len(labels) / DAYS < 12
    assert 0.7 < np.mean([label.costs_load for label in labels]) < 0.92
    assert {len(label.causes) for label in labels} == {1, 2, 3}
    counts = sorted(Counter(find_cause(cause).template for label in labels for cause in label.causes).values())
    assert counts[-1] > 8 * counts[0]
    assert all(earlier.start_ms < earlier.end_ms <= later.start_ms for earlier, later in pairwise(labels))


def test_labels_cover_the_load_events_and_costly_faults_raise_one(natural):
    events = analyze_rows(natural.site, None, natural.rows).events
    events_in = {
        label: [event for event in events if label.start_ms - 5 * MINUTE_MS <= event.start_ms < label.end_ms]
        for label in natural.labels
    }
    assert sum(map(len, events_in.values())) == len(events)
    assert all(event.end_ms <= label.end_ms + MINUTE_MS for label in events_in for event in events_in[label])
    assert all(events_in[label] for label in natural.labels if label.costs_load)


def test_a_mills_fault_strikes_a_mill_that_is_running(natural):
    for fault in (fault for label in natural.labels for fault in label.faults if find_cause(fault.cause).mill):
        before = natural.rows.between(fault.onset_ms - MINUTE_MS, fault.onset_ms)
        assert before.column(natural.site.roles[f"mill.{fault.mill}.running"]).all()


def test_the_even_mix_has_every_cause_and_nearly_all_can_cost_load(even):
    alone = [label for label in even.labels if len(label.causes) == 1]
    counts = Counter(label.faults[0].mechanism.cause for label in alone)
    assert counts.keys() == cause_templates().keys()
    assert max(counts.values()) <= 10
    costly = {label.faults[0].mechanism.cause for label in alone if label.costs_load}
    assert counts.keys() - costly <= {"Primary frequency response", "Valve flow curve mismatch"}


def test_load_level_and_time_of_day_say_nothing_of_the_cause(even):
    onsets_ms = np.array([label.start_ms for label in even.labels])
    command = np.interp(onsets_ms, even.rows.times_ms, role(even, "unit.load_command"))
    causes = [label.faults[0].mechanism.cause for label in even.labels]
    guesser = RandomForestClassifier(20, random_state=0)
    assert cross_val_score(guesser, np.column_stack([command, onsets_ms % DAY_MS]), causes, cv=3).mean() < 0.08


def test_the_other_unit_differs_in_rating_mills_roles_and_units():
    demo, other = (simulate(1, 0.5, unit, mix="healthy") for unit in ("demo", "other"))
    assert (demo.site.demo, demo.site.simulated, other.site.demo, other.site.simulated) == (True, False, False, True)
    assert demo.site.roles.keys() == unit_roles("ABCDEF").keys()
    assert [len(sensor.inputs) for sensor in demo.site.soft_sensor] == [11] * 6
    assert (other.site.load.rated_mw, len(other.site.soft_sensor)) == (660, 5)
    assert len(other.site.roles) / len(unit_roles("ABCDE")) == pytest.approx(0.8, abs=0.01)
    assert not demo.info.keys() & other.info.keys()
    assert other.info[other.site.roles["boiler.main_steam_pressure"]].unit == "bar"
    assert 115 < np.nanmedian(role(other, "boiler.main_steam_pressure")) < 245
    assert 15 < np.nanmedian(role(other, "boiler.separator_superheat")) < 40


@pytest.mark.parametrize("unit", ["demo", "other"])
def test_more_or_fewer_tags_leave_the_others_as_they_were(unit):
    narrow, wide = (simulate(2, 0.25, unit, tags).rows for tags in (100, 1156))
    assert (len(narrow.tags), len(set(wide.tags))) == (100, 1156)
    np.testing.assert_array_equal(wide.matrix(narrow.tags), narrow.values)
    assert (np.nanstd(wide.values, axis=0) > 0).mean() > 0.75


def test_a_redundant_transmitter_agrees_with_the_first_but_is_no_copy():
    rows = simulate(2, 1, tags=1156).rows
    first, second = rows.matrix(["BOILER_MAIN_STEAM_FLOW", "BOILER_MAIN_STEAM_FLOW_2"]).T
    assert 0 < np.nanstd(first - second) < 0.1 * np.nanstd(first)


@pytest.fixture(scope="module")
def two_days():
    return simulate(4, 2, tags=100).rows


@settings(max_examples=6)
@given(st.integers(0, 40 * HOUR_MS), st.integers(1, 8 * HOUR_MS))
def test_a_row_is_the_same_whichever_span_it_is_asked_for_in(two_days, after_ms, length_ms):
    span = DEFAULT_START_MS + after_ms, DEFAULT_START_MS + after_ms + length_ms
    part, expected = simulator_for(4, "demo", 100, "natural", DEFAULT_START_MS).rows(*span), two_days.between(*span)
    np.testing.assert_array_equal(part.times_ms, expected.times_ms)
    np.testing.assert_allclose(part.values, expected.values, atol=0.11)  # a last digit may round the other way


@given(st.integers(0, 2**63), st.sampled_from(["natural", "even"]))
def test_episodes_never_overlap_and_each_fault_outlasts_its_onset(seed, mix):
    drawn = [episode for episode, _ in zip(episodes(DEMO, seed, DEFAULT_START_MS, mix), range(12), strict=False)]
    assert all(fault.onset_ms < fault.developed_ms < fault.end_ms for episode in drawn for fault in episode)
    assert all(fault.end_ms < later[0].onset_ms for earlier, later in pairwise(drawn) for fault in earlier)
