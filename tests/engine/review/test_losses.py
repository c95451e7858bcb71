from datetime import datetime
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loadlens.base.clock import HOUR_MS
from loadlens.base.span import Span
from loadlens.monitor.results import Results
from loadlens.review.buckets import Step, buckets_of
from loadlens.review.findings import ReviewState, findings_of
from loadlens.review.labelling import Entry
from loadlens.review.losses import add_up_losses
from loadlens.review.period import events_within, summarise
from loadlens.store.records import Review, Verdict
from tests.engine.review.made import finding, make_site, record
from tests.engine.small_unit import at

NO_ROWS = Results(np.empty(0, np.int64), {})
CAUSES = ("Wet coal", "Mill A choking", "Mill A trip", "Tube leak", "Our own cause")


def losses_of(findings, start_h=0, end_h=24, results=NO_ROWS):
    return add_up_losses(findings, results, buckets_of(Span(at(start_h), at(end_h)), "UTC"))


def by_name(shares):
    return {str(share.name): pytest.approx(share.lost_mwh) for share in shares}


def test_an_event_with_two_causes_is_shared_between_them():
    losses = losses_of([finding(1, 30, 12, ("Wet coal", "Mill A choking")), finding(5, 30, 4, ("Mill A trip",))])
    assert by_name(losses.by_cause) == {"Wet coal": 6, "Mill A choking": 6, "Mill A trip": 4}
    assert by_name(losses.by_equipment) == {"Mill A": 10, "Fuel and mills, common": 6}
    assert losses.total_mwh == pytest.approx(16)


def test_a_review_moves_a_loss_and_leaves_the_total():
    corrected = finding(1, 30, 12, ("Wet coal",), entry=Entry(Verdict.CAUSES, ("Our own cause",)))
    normal = finding(3, 30, 5, ("Wet coal",), entry=Entry(Verdict.NORMAL))
    losses = losses_of([corrected, normal, finding(5, 30, 2), finding(5, 30, 99, kind="equipment")])
    assert by_name(losses.by_cause) == {"Our own cause": 12, "Marked as normal": 5, "Unknown cause": 2}
    assert (losses.total_mwh, losses.settled_mwh) == pytest.approx((19, 17))


def test_an_event_that_a_period_cuts_counts_what_it_lost_inside():
    times_ms = np.arange(at(23), at(25), 60_000)
    results = Results(
        times_ms, {"demand_mw": np.full(120, 500.0), "output_mw": np.where(times_ms < at(24), 490.0, 470.0)}
    )
    across_midnight = [finding(23, 119, 40)]
    assert losses_of(across_midnight, 0, 24, results).total_mwh == pytest.approx(10)
    assert losses_of(across_midnight, 24, 48, results).total_mwh == pytest.approx(30)


events = st.tuples(st.integers(1, 600), st.floats(0, 500), st.lists(st.sampled_from(CAUSES), unique=True, max_size=3))


@given(st.dictionaries(st.integers(0, 200), events, max_size=20), st.floats(0.1, 219))
def test_the_parts_add_up_however_they_are_cut(by_hour, cut_h):
    findings = [finding(hour, *rest) for hour, rest in by_hour.items()]
    whole, total_mwh = losses_of(findings, 0, 220), pytest.approx(sum(each.lost_mwh for each in findings))
    for shares in (whole.by_cause, whole.by_equipment):
        assert sum(share.lost_mwh for share in shares) == total_mwh
        assert sum(share.over_time_mwh.sum() for share in shares) == total_mwh
    assert losses_of(findings, 0, cut_h).total_mwh + losses_of(findings, cut_h, 220).total_mwh == total_mwh


def test_the_list_and_the_summary_agree_on_a_stored_site(tmp_path):
    with make_site(tmp_path) as folder:
        events = events_within(folder, Span(at(3.25), at(12)))
        total_mwh = summarise(folder, events).losses.total_mwh
    assert sum(events.lost_mwh.values()) == pytest.approx(total_mwh)
    assert total_mwh == pytest.approx(30 * (25 + 40) / 60, rel=0.02)


def test_days_are_the_sites_own_across_a_clock_change():
    start_ms, end_ms = (datetime(2024, 3, day, tzinfo=ZoneInfo("Europe/Berlin")).timestamp() * 1000 for day in (28, 31))
    buckets = buckets_of(Span(int(start_ms), int(end_ms) + 47 * HOUR_MS), "Europe/Berlin")
    assert buckets.step == Step.DAY
    assert (np.diff(buckets.edges_ms) / HOUR_MS).tolist() == [24, 24, 24, 23, 24]


@pytest.mark.parametrize(("days", "step", "count"), [(1, Step.HOUR, 24), (70, Step.WEEK, 10), (366, Step.MONTH, 13)])
def test_longer_periods_get_longer_buckets(days, step, count):
    buckets = buckets_of(Span(at(0), at(24 * days)), "UTC")
    assert (buckets.step, len(buckets.edges_ms) - 1) == (step, count)


def test_a_span_lends_its_causes_only_to_unsettled_events_that_it_mostly_covers():
    records = [
        record(1, 60, causes=["Wet coal"]),
        record(3, 60, causes=["Wet coal"], entry=Entry(Verdict.CAUSES, ("Wet coal",))),
        record(5, 120, causes=["Wet coal"]),
    ]
    findings = findings_of(records, [Review(at(0), at(5.5), Verdict.CAUSES, ("Tube leak",))])
    assert [(each.state, each.causes) for each in findings] == [
        (ReviewState.LOGGED, ("Tube leak",)),
        (ReviewState.CONFIRMED, ("Wet coal",)),
        (ReviewState.UNREVIEWED, ("Wet coal",)),
    ]


def test_a_span_does_not_blame_one_mill_for_another_mills_event():
    records = [record(1, kind="equipment", equipment=mill) for mill in ("Mill A", "Mill B", "")]
    findings = findings_of(records, [Review(at(0), at(2), Verdict.CAUSES, ("Mill A trip",))])
    assert [each.causes for each in findings] == [("Mill A trip",), (), ("Mill A trip",)]


def test_an_unreviewed_event_never_counts_as_normal():
    records = [record(1), record(3, entry=Entry(note="looked at")), record(5, entry=Entry(Verdict.DONT_KNOW))]
    findings = findings_of(records, [Review(at(0), at(24), Verdict.NORMAL)])
    assert by_name(losses_of(findings).by_cause) == {"Unknown cause": 30}
