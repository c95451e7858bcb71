from loadlens.base.span import ALL_TIME
from loadlens.review.detail import read_detail
from loadlens.review.period import every_finding
from loadlens.review.similar import similar_events
from tests.engine.review.made import finding, load_findings, make_site, record, review_load_event
from tests.engine.small_unit import at

CHOKING = {"dp": 9.0, "current": 5.0, "air": -3.0}


def test_a_mild_case_of_the_same_trouble_is_nearest():
    asked = finding(10, signature=CHOKING)
    mild = finding(1, signature={"dp": 3.0, "current": 2.0, "air": -1.0})
    partly = finding(2, signature={"dp": 9.0, "oil": -6.0})
    opposite = finding(3, signature={tag: -size for tag, size in CHOKING.items()})
    alongside = finding(10, kind="equipment", signature=CHOKING)
    matches = similar_events(asked, [partly, opposite, finding(4), mild, asked, alongside])
    assert [match.finding for match in matches] == [mild, partly]
    assert 1 >= matches[0].likeness > 0.95


def test_events_that_no_model_judged_have_no_like():
    assert similar_events(finding(1), [finding(2), finding(3)]) == []


def test_every_event_is_read_once_however_the_weeks_cut_them(tmp_path):
    with make_site(tmp_path, hours=0) as folder:
        assert list(every_finding(folder)) == []
        folder.journal.record([record(hour, minutes=600).event for hour in range(0, 500, 11)], ALL_TIME)
        assert [each.event.start_ms for each in every_finding(folder)] == [at(hour) for hour in range(0, 500, 11)]


def test_the_detail_of_a_stored_event(tmp_path):
    with make_site(tmp_path) as folder:
        review_load_event(folder, 0, "Mill A choking", fix="Cleared the rejects")
        detail = read_detail(folder, load_findings(folder)[1], with_similar=True)
    assert detail.window.start_ms <= at(8.7) < at(9.9) <= detail.window.end_ms
    assert {"CURRENT", "PRESSURE"} <= set(detail.tags) <= {"CURRENT", "PRESSURE", "FEED", "AIR"}
    departed_ms = [each.since_ms for each in detail.sequence]
    assert departed_ms == sorted(departed_ms)
    assert at(8.9) <= departed_ms[0] <= at(9.1)
    scores, times_ms = detail.cause_scores["Mill A choking"], detail.results.times_ms
    assert scores[times_ms < at(8.9)].max() < 0.2 < 0.5 < scores[times_ms == at(9.5)][0]
    assert sorted(match.finding.entered[2] for match in detail.similar) == ["", "Cleared the rejects"]
    assert {each.event.kind for each in detail.alongside} == {"equipment"}
