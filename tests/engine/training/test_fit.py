from dataclasses import replace

import numpy as np
import pytest

from loadlens.base.clock import DAY_MS, HOUR_MS
from loadlens.base.errors import InputError
from loadlens.base.span import Span
from loadlens.base.task import Cancelled, Task
from loadlens.historian.gridding import to_rows
from loadlens.historian.rows import Rows
from loadlens.methods.mlnanbdos import MLNaNBDOS
from loadlens.monitor.soft_sensor_options import SoftSensorOptions
from loadlens.monitor.training_options import DiagnoserOptions, TrainingOptions
from loadlens.plant.labels import Label
from loadlens.simulator.simulation import DEFAULT_START_MS, simulate
from loadlens.training.fit import fit_model
from loadlens.training.healthy import healthy_rows
from loadlens.training.selection import rows_to_learn_from
from loadlens.training.starter import causes_off
from tests.benchmarks.demo_trials import hits, try_model
from tests.engine import small_unit
from tests.engine.small_unit import at, unit_samples
from tests.engine.toy_plant import PERIOD_MS, QUICK, SITE, changed, judged, labels_of, plant_model, plant_rows

LEAK = [(300, ("leak",))]
LINEAR = replace(QUICK, soft_sensor=SoftSensorOptions("linear"))


def said(model, *causes):
    return set(judged(plant_rows(200, [(100, causes)], seed=7), model).results.columns["causes"][125:140])


def test_healthy_rows_keep_away_from_events_and_faults_unless_labelled_normal():
    rows = to_rows(unit_samples(0, 12, faults_h=(1, 4)), small_unit.SITE)
    labels = [Label(at(4), at(5), ()), Label(at(7), at(8), ("leak",))]
    healthy = healthy_rows(rows, small_unit.SITE, labels, [Span(at(10), at(11))])
    wanted = {0.2: True, 0.9: False, 1.3: False, 3: True, 4.3: True, 7.5: False, 8.2: False, 9: True, 10.5: False}
    assert {hour: healthy[rows.times_ms == at(hour)].item() for hour in wanted} == wanted


def test_one_event_is_enough_and_the_model_says_how_thin_that_is():
    model = fit_model(plant_rows(600, LEAK), SITE, labels_of(LEAK), QUICK)
    assert said(model, "leak") == {"leak"}
    assert model.events_per_cause == {"leak": 1}
    assert any("Thin evidence" in note and "leak" in note for note in model.notes)


def test_a_fault_hidden_in_unlabelled_running_is_not_learned_as_normal():
    model = fit_model(plant_rows(6000, [(2500, ("fire",))]), SITE)
    assert said(model, "fire") == {"unknown"}


def test_without_healthy_rows_it_works_from_standardised_tags_and_says_so():
    faults = [(40 * number, (cause,)) for number, cause in enumerate(["leak", "wear"] * 6)]
    model = fit_model(plant_rows(480, faults), SITE, labels_of(faults), QUICK)
    assert any("standardised tags" in note for note in model.notes)
    assert set(judged(plant_rows(40, [(0, ("wear",))], seed=7), model).results.columns["causes"]) == {"wear"}


def test_the_published_recipe_names_only_the_sets_that_it_saw():
    model = plant_model(TrainingOptions(diagnoser=DiagnoserOptions("published")))
    assert "wear" in said(model, "wear")
    assert "leak|wear" not in said(model, "leak", "wear")


def test_the_forests_learn_from_mlnanbdos_output(monkeypatch):
    def with_labels_erased(_, features, label_sets):
        return features, np.zeros_like(label_sets)

    monkeypatch.setattr(MLNaNBDOS, "fit_resample", with_labels_erased)
    rows, plain = plant_rows(600, LEAK), TrainingOptions(diagnoser=DiagnoserOptions(trees=9, oversample=False))
    assert said(fit_model(rows, SITE, labels_of(LEAK), QUICK), "leak") == {"unknown"}
    assert said(fit_model(rows, SITE, labels_of(LEAK), plain), "leak") == {"leak"}


def test_names_in_other_letter_case_are_one_cause_and_unknown_is_none():
    labels = labels_of([(200, ("Leak",)), (300, ("LEAK",)), (400, ("unknown",))])
    model = fit_model(plant_rows(600, [(200, ("leak",)), *LEAK, (400, ("fire",))]), SITE, labels, QUICK)
    assert model.events_per_cause == {"Leak": 2}


def test_constant_empty_and_counting_tags_are_noted():
    rows = changed(plant_rows(600), np.s_[:, :3], np.column_stack([np.ones(600), np.full(600, np.nan), np.arange(600)]))
    model = fit_model(rows, SITE)
    assert set(model.notes) == {
        "Left out as constant: T0.",
        "Left out for want of data: T1.",
        "Left out as counters: T2.",
    }
    assert not judged(rows, model).events


@pytest.mark.parametrize("counts", [np.arange(600) % 100, -np.arange(600)], ids=["reset", "counting down"])
def test_any_totaliser_is_left_out(counts):
    assert fit_model(changed(plant_rows(600), np.s_[:, 0], counts), SITE).notes == ("Left out as counters: T0.",)


@pytest.mark.parametrize("ran", [np.s_[:0], np.s_[300:330]], ids=["never run", "seldom run"])
def test_a_spare_pump_that_takes_over_raises_nothing(ran):
    def with_pump(rows, running):
        current = np.zeros(len(rows))
        current[running] = np.random.default_rng(0).normal(40, 0.3, len(rows))[running]
        return changed(rows, np.s_[:, 0], current)

    model = fit_model(with_pump(plant_rows(900), ran), SITE)
    assert not judged(with_pump(plant_rows(400, seed=3), np.s_[100:]), model).events


@pytest.mark.parametrize("dead_band", [0.15, 0.3])
def test_noise_that_an_archive_hid_raises_nothing_when_live(dead_band):
    def with_calm_tag(rows, step):
        readings = 20 + np.random.default_rng(0).normal(0, 0.05, len(rows))
        held = np.where(np.arange(len(rows)) % 300 < 10, 20 + step, 20)
        return changed(rows, np.s_[:, 0], held if step else readings)

    model = fit_model(with_calm_tag(plant_rows(1500), dead_band), SITE)
    assert not judged(with_calm_tag(plant_rows(400, seed=3), 0), model).events


def test_a_mills_planned_stop_is_allowed_by_what_its_sisters_do():
    history = simulate(204, 2, "other", tags=60, mix="healthy")
    features = fit_model(
        history.rows, history.site, options=TrainingOptions(soft_sensor=SoftSensorOptions(recipe="linear"))
    ).features
    columns = [features.signals.columns[f"peers:mill.{mill}.loading_pressure"] for mill in "ABC"]
    assert np.ptp(features.limits[:4, columns], axis=1).max() == 0


def test_a_shutdown_and_a_start_up_are_not_healthy_but_low_load_is():
    shares = np.interp(np.arange(1500), [0, 100, 200, 400, 600, 700, 900, 1000], [0.8, 0.8, 0, 0, 0.8, 0.8, 0.8, 0.3])
    rows = Rows(np.arange(1500) * 30_000, ("AGC", "MW"), np.float32(600 * shares).repeat(2).reshape(-1, 2))
    healthy = healthy_rows(rows, small_unit.SITE, [])
    assert not healthy[115:615].any()
    assert healthy[:100].all()
    assert healthy[630:].all()


@pytest.mark.parametrize(
    ("count", "labels", "cause"),
    [
        (5, [], "too few rows"),
        (60, [], "too little to learn from"),
        (300, [Label(0, 300 * PERIOD_MS, ("leak",))], "only one class"),
        (300, [Label(DAY_MS, 2 * DAY_MS, ("leak",))], "No label falls within the data"),
    ],
)
def test_what_cannot_be_learned_from_is_refused_with_the_cause(count, labels, cause):
    with pytest.raises(InputError, match=cause):
        fit_model(plant_rows(count), SITE, labels)


def test_training_can_be_cancelled_among_the_forests():
    task = Task(lambda stage, _: task.cancel() if stage == "Learning causes" else None)
    with pytest.raises(Cancelled):
        fit_model(plant_rows(600, LEAK), SITE, labels_of(LEAK), QUICK, task)


@pytest.fixture(scope="module")
def other():
    return simulate(34, 4, "other")


def test_another_unit_gets_starter_causes_from_its_roles_alone(other):
    roles = {role: tag for role, tag in other.site.roles.items() if not role.startswith("generator.")}
    site = other.site.model_copy(update={"soft_sensor": (), "roles": roles})
    model = fit_model(other.rows, site, options=LINEAR)
    assert len(model.soft_sensors) == 5
    assert model.starter_causes == model.causes
    assert model.causes_off == causes_off(site.roles) != ()
    assert set(model.causes_off).isdisjoint(model.causes)
    trials = try_model(model, [simulate(34, 2, "other", mix="even", start_ms=DEFAULT_START_MS + 4 * DAY_MS)])
    assert np.mean(hits(trials, 3)) > 0.7
    assert all(cause.starter for event in trials[0].load_events for cause in event.diagnosis.ranking)


def test_an_event_on_one_mill_confirms_the_cause_for_its_sisters(other):
    label = next(label for label in other.labels if len(label.faults) == 1 and label.causes[0].startswith("Mill "))
    model = fit_model(other.rows, other.site, [label], LINEAR)
    sisters = {f"Mill {mill}{label.causes[0][6:]}" for mill in "ABCDE"}
    assert set(model.causes) - set(model.starter_causes) == sisters


def test_a_long_history_is_thinned_over_its_whole_length_and_keeps_its_faults():
    times_ms = np.arange(0, 100 * DAY_MS, 10 * PERIOD_MS)
    rows, fault = Rows(times_ms, ("A", "B"), np.zeros((len(times_ms), 2), np.float32)), Span(13 * HOUR_MS, 14 * HOUR_MS)
    days = [rows.between(day * DAY_MS, (day + 1) * DAY_MS) for day in range(100)]
    assert len(rows_to_learn_from(days, [])) == len(rows)
    kept = rows_to_learn_from(days, [Label(*fault, ("leak",))], most_values=4000)
    assert 1000 < len(kept) <= 2000
    assert kept.times_ms[-1] > 90 * DAY_MS
    assert len(kept.between(*fault)) == len(rows.between(*fault))
