import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loadlens.base.clock import DAY_MS, now_ms
from loadlens.historian.gridding import coarseness, to_rows, with_period
from loadlens.historian.iso_times import iso_times
from loadlens.historian.samples import Block, Samples
from loadlens.plant.site import Site, TimeSettings
from tests.engine.historian.any_samples import any_samples, literal_rows
from tests.engine.small_unit import START_MS, assert_same_rows

YEAR_2099_MS = 47_117 * DAY_MS


def site_with(period_s):
    return Site(time=TimeSettings(period_s=period_s))


def series(tag, seconds, values, feed=0):
    times_ms = START_MS + np.array(seconds, np.int64) * 1000
    return Block(times_ms, (tag,), np.array([values], float), feed)


def table(*blocks, period_s=30):
    rows = to_rows(Samples(blocks), site_with(period_s))
    values = [[None if np.isnan(value) else value for value in row] for row in rows.values.tolist()]
    return dict(zip(((rows.times_ms - START_MS) // 1000).tolist(), values, strict=True))


def test_a_row_is_the_mean_of_the_good_samples_up_to_its_time():
    assert table(series("A", [0, 10, 20, 30, 40, 60], [9, 1, np.nan, 3, 5, 6])) == {0: [9], 30: [2], 60: [5.5]}


def test_a_row_waits_for_data_at_or_past_its_time():
    assert table(series("A", [30, 40], [1, 2])) == {30: [1]}


def test_a_silent_tag_holds_its_value_until_it_goes_bad_or_for_a_week():
    alive = series("A", [0, 30, 60, 604_800, 604_830], [0] * 5)
    held = [row[1] for row in table(alive, series("B", [0], [7], feed=1)).values()]
    spoiled = [row[1] for row in table(alive, series("B", [0, 50], [7, np.nan], feed=1)).values()]
    assert held == [7, 7, 7, 7, None]
    assert spoiled == [7, 7, None, None, None]


@pytest.mark.parametrize(("last_values", "held_s"), [([5, 6], 90), ([0, 0], 90), ([5, 0], 3000)])
def test_a_feed_that_falls_silent_has_ended_unless_its_tag_has_just_come_to_rest(last_values, held_s):
    other, ended = series("A", range(0, 3601, 30), [0] * 121), series("B", range(0, 601, 30), [5] * 19 + last_values, 1)
    assert max(second for second, row in table(other, ended).items() if row[1] is not None) == 600 + held_s


def test_when_every_tag_is_silent_there_is_no_row():
    assert list(table(series("A", [0, 600], [1, 2], feed=1))) == [0, 600]


def test_the_last_sample_read_wins():
    assert table(series("A", [0, 30], [1, 2]), series("A", [30, 60], [5, 6])) == {0: [1], 30: [5], 60: [6]}


def test_the_grid_starts_again_at_each_midnight():
    assert list(table(series("A", [86_390, 86_399, 86_401, 86_407], [1] * 4), period_s=7)) == [86_394, 86_400, 86_407]


@pytest.mark.parametrize(
    "stray_ms", [0, YEAR_2099_MS, now_ms() + 40 * DAY_MS], ids=["1970", "2099", "ahead of the clock"]
)
def test_a_stray_stamp_makes_no_row_and_finishes_none(stray_ms):
    stray = Block(np.array([stray_ms]), ("A",), np.array([[5.0]]))
    assert table(series("A", [0, 30, 40], [1, 2, 3]), stray) == {0: [1], 30: [2]}


def test_data_ahead_of_the_clock_is_believed_once_it_goes_on():
    block = Block(YEAR_2099_MS + np.arange(3) * 30_000, ("A",), np.ones((1, 3)))
    assert len(to_rows(Samples((block,)), Site())) == 3


@given(any_samples(), st.sampled_from([7, 30, 3600]))
def test_rows_equal_a_literal_reading_of_the_rules(samples, period_s):
    assert_same_rows(to_rows(samples, site_with(period_s)), literal_rows(samples, period_s * 1000))


@given(any_samples(), st.data())
def test_later_samples_change_no_row(samples, data):
    cut_ms = data.draw(st.sampled_from(samples.stamps_ms().tolist()))
    early = to_rows(samples.between(0, cut_ms + 1), Site())
    assert_same_rows(to_rows(samples, Site())[: len(early)], early)


@pytest.mark.parametrize(("spacing_s", "period_s"), [(1, 30), (30, 30), (60, 60), (3600, 3600)])
def test_a_period_left_out_comes_from_the_data(spacing_s, period_s):
    seconds = [*range(0, 9 * spacing_s, spacing_s), 500 * spacing_s]
    samples = Samples((series("A", seconds, [0] * 10),))
    assert with_period(Site(), samples).time.period_s == period_s
    assert with_period(site_with(5), samples).time.period_s == 5


def test_data_too_coarse_for_the_period_is_told_with_the_remedy():
    assert "period_s = 300" in coarseness(np.arange(50) * 300_000, site_with(30), for_model=False)
    assert "period_s = 60" in coarseness(np.arange(50) * 60_000, site_with(30), for_model=True)
    assert coarseness(np.arange(50) * 60_000, site_with(30), for_model=False) is None
    assert coarseness(np.arange(50) * 300_000, site_with(300), for_model=True) is None


def test_written_times_carry_the_offset_through_a_clock_change():
    times_ms = 1_729_990_770_000 + np.array([0, 30_000])
    assert iso_times(times_ms, "Europe/Berlin").to_pylist() == [
        "2024-10-27T02:59:30+02:00",
        "2024-10-27T02:00:00+01:00",
    ]
    assert iso_times(np.array([START_MS + 250]), "Asia/Kolkata").to_pylist() == ["2024-01-08T05:30:00.250+05:30"]
