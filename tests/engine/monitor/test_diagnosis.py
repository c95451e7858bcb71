import numpy as np
import pytest

from loadlens.monitor.inspection import diagnosis_at, evidence_at, expected_rows
from loadlens.training.fit import fit_model
from tests.engine.toy_plant import (
    PERIOD_MS,
    QUICK,
    SHIFTS,
    SITE,
    TAGS,
    changed,
    judged,
    labels_of,
    plant_model,
    plant_rows,
)


def during(*causes):
    return plant_rows(300, [(100, causes)], seed=7)


def said(rows, stretch=slice(110, 140)):
    return set(judged(rows).results.columns["causes"][stretch])


def tags_of(cause):
    return {TAGS[column] for column in SHIFTS[cause]}


def test_healthy_running_is_quiet():
    update = judged(plant_rows(2000, seed=8))
    assert not update.events
    assert np.mean(update.results.columns["causes"] == "normal") > 0.99


def test_a_known_cause_is_named_in_one_event_and_dropped_once_mended():
    [event] = judged(during("leak")).events
    assert (event.kind, event.diagnosis.decided) == ("equipment", ("leak",))
    assert 100 <= event.start_ms // PERIOD_MS < event.raised_ms // PERIOD_MS <= 105
    assert said(during("leak")) == {"leak"}
    assert said(during("leak"), slice(190, 300)) == {"normal"}


def test_a_combination_never_seen_is_recognised():
    assert said(during("leak", "wear")) == {"leak|wear"}


def test_a_cause_never_seen_is_unknown_with_its_tags_listed():
    [event] = judged(during("fire")).events
    assert event.diagnosis.decided == ()
    assert said(during("fire")) == {"unknown"}
    assert {evidence.tag for evidence in event.diagnosis.departures[:3]} == tags_of("fire")


def test_with_no_labels_the_furthest_tags_are_still_listed():
    [event] = judged(during("wear"), fit_model(plant_rows(1500), SITE)).events
    assert event.diagnosis.ranking == ()
    assert {evidence.tag for evidence in event.diagnosis.departures[:3]} == tags_of("wear")


def test_removing_the_cited_departures_lowers_the_score():
    rows = during("leak")[:130]
    best = diagnosis_at(plant_model(), rows).ranking[0]
    assert 3 <= len(best.evidence) <= 5
    assert {evidence.tag for evidence in best.evidence} >= tags_of("leak")

    def score_without(tags):
        cells = np.s_[:, [TAGS.index(tag) for tag in tags]]
        ranking = diagnosis_at(plant_model(), changed(rows, cells, during().values[:130][cells])).ranking
        return sum(cause.score for cause in ranking if cause.name == "leak")

    cited = {evidence.tag for evidence in best.evidence}
    assert score_without(cited) < 0.1 < 0.8 < score_without(set(TAGS) - cited)


def test_evidence_says_which_tag_moved_first():
    rows = during()
    rows = changed(rows, np.s_[100:, 3], rows.values[100:, 3] + 8)
    rows = changed(rows, np.s_[115:, 8], rows.values[115:, 8] + 8)
    evidence = evidence_at(plant_model(), rows[:130])
    assert evidence["T3"].since_ms // PERIOD_MS in (100, 101)
    assert evidence["T8"].since_ms // PERIOD_MS in (115, 116)
    assert evidence["T3"].actual - evidence["T3"].expected == pytest.approx(8, abs=0.3)


def test_one_wild_tag_does_not_spoil_what_the_others_are_expected_to_read():
    rows = changed(during(), np.s_[100:, 3], during().values[100:, 3] + 500)
    np.testing.assert_allclose(expected_rows(plant_model(), rows).values[150], during().values[150], atol=0.3)


@pytest.mark.parametrize(
    ("fault", "cells", "value"),
    [("missing", np.s_[100:200, 3], np.nan), ("frozen", np.s_[100:200, 3], None), ("spiking", np.s_[199, 3], 90)],
)
def test_a_failed_sensor_is_named_and_raises_nothing(fault, cells, value):
    rows = changed(during(), cells, during().values[100, 3] if value is None else value)
    assert not judged(rows).events
    assert diagnosis_at(plant_model(), rows[:200]).sensor_faults == {"T3": fault}


def test_a_cause_is_still_named_with_one_of_its_tags_missing():
    [event] = judged(changed(during("leak"), np.s_[:, 1], np.nan)).events
    assert (event.diagnosis.decided[0], event.diagnosis.sensor_faults) == ("leak", {"T1": "missing"})


def test_most_tags_missing_is_unknown_and_not_normal():
    assert said(changed(during(), np.s_[:, 2:], np.nan)) == {"unknown"}


def test_a_standing_offset_raises_nothing_and_hides_no_later_fault():
    [event] = judged(changed(during("fire"), np.s_[:, 3], during().values[:, 3] + 0.5)).events
    assert event.raised_ms // PERIOD_MS in range(100, 106)


def wandering(rows, seed):
    steps = np.random.default_rng(seed).normal(0, 0.004, rows.values.shape)
    return changed(rows, np.s_[:], rows.values + steps.cumsum(axis=0))


def test_at_a_plant_that_wanders_a_standing_offset_is_not_named_but_a_fault_on_top_of_it_is():
    faults = [(600 + 200 * number, (cause,)) for number, cause in enumerate(["leak", "wear"] * 3)]
    model = fit_model(wandering(plant_rows(2000, faults), 0), SITE, labels_of(faults), QUICK)
    assert plant_model().features.wander < 0.2 < 0.8 < model.features.wander
    cells, like_a_leak = np.s_[:, list(SHIFTS["leak"])], list(SHIFTS["leak"].values())
    rows = changed(during("wear"), cells, during("wear").values[cells] + like_a_leak)
    causes = judged(rows, model).results.columns["causes"]
    assert (set(causes[:100]), set(causes[110:140])) == ({"normal"}, {"wear"})


def test_a_slow_fault_is_not_learned_as_normal():
    rows = plant_rows(6000, seed=8)
    creeping = changed(rows, np.s_[:, 3], rows.values[:, 3] + np.linspace(0, 12, len(rows)))
    last = judged(creeping).events[-1]
    assert last.is_open
    assert last.diagnosis.departures[0].tag == "T3"
    assert last.diagnosis.departures[0].actual - last.diagnosis.departures[0].expected > 10
