import errno
from dataclasses import replace
from pathlib import Path

import pytest

from loadlens.base.errors import InputError
from loadlens.base.span import Span
from loadlens.base.task import Cancelled, Task
from loadlens.historian.samples import Block, Samples
from loadlens.monitor.soft_sensor_options import SoftSensorOptions
from loadlens.monitor.training_options import DiagnoserOptions, TrainingOptions
from loadlens.pipeline.ingesting import Intake
from loadlens.pipeline.promotion import import_model, promote, roll_back, save_settings, site_from_model
from loadlens.pipeline.retraining import Plan, figures_of, retrain
from loadlens.pipeline.upkeep import reasons_to_retrain
from loadlens.plant.site import TimeSettings
from loadlens.store.records import Review, Verdict
from loadlens.store.site_folder import SiteFolder
from loadlens.training.comparison_verdict import Standing
from loadlens.training.model_file import save_model
from tests.engine.small_unit import FAULT_MS, SITE, TAGS, at, small_model, unit_samples

QUICK = TrainingOptions(diagnoser=DiagnoserOptions(trees=8), soft_sensor=SoftSensorOptions(recipe="linear"))
FAULTS_H = range(2, 58, 4)


def label(folder, causes_by_hour):
    folder.journal.save_reviews(
        Review(at(hour), at(hour) + FAULT_MS, Verdict.CAUSES, (cause,)) for hour, cause in causes_by_hour.items()
    )


def trained(folder, task=None, **options):
    return retrain(folder, Plan(folder.history.span(), replace(QUICK, **options)), task or Task())


def worn(samples, extra_a):
    [block] = samples.blocks
    values = block.values.copy()
    values[TAGS.index("CURRENT")] += extra_a
    return Samples((Block(block.times_ms, TAGS, values),))


def test_a_model_that_learned_the_right_cause_beats_one_that_learned_another(folder):
    promote(folder, folder.models.add(small_model("Wet coal")))
    Intake(folder).feed(unit_samples(0, 60, FAULTS_H))
    label(folder, dict.fromkeys(FAULTS_H, "Mill A choking"))
    assert "cannot name: Mill A choking" in reasons_to_retrain(folder)[0]

    figures = figures_of(folder, version := trained(folder))
    comparison = figures.comparison
    assert figures.verdict.standing == Standing.BETTER
    assert (comparison.candidate.events.hits, comparison.active.events.hits) == (4, 0)
    assert not comparison.active_saw_rows
    assert comparison.candidate.sensors["CURRENT"].rmse == pytest.approx(0.3, rel=0.15)
    assert comparison.baseline.sensors["CURRENT"].coverage == pytest.approx(0.95, abs=0.03)
    assert folder.models.active_version == "v1"
    assert folder.models.load(version).events_per_cause == {"Mill A choking": 14}

    promote(folder, version)
    assert reasons_to_retrain(folder) == []


def test_the_test_cannot_see_a_cause_that_appears_only_in_the_test_period(folder):
    Intake(folder).feed(unit_samples(0, 60, FAULTS_H))
    label(folder, {hour: "Early" if hour < 40 else "Late" for hour in FAULTS_H})
    events = figures_of(folder, version := trained(folder)).comparison.candidate.events

    assert (len(events.faults), events.hits) == (4, 0)
    assert "In 4 of the 4 tested events, the cause had not occurred" in figures_of(folder, version).verdict.caveats[1]
    assert "Late" in folder.models.load(version).causes


def test_drift_is_noticed_and_learned_only_once_someone_calls_it_normal(folder):
    promote(folder, folder.models.add(small_model()))
    intake = Intake(folder)
    intake.feed(unit_samples(0, 14))
    assert reasons_to_retrain(folder) == []
    intake.feed(worn(unit_samples(14, 50, seed=1), 5))
    assert "Mill A" in reasons_to_retrain(folder)[0]

    plan = Plan(Span(at(15), at(50)), QUICK)
    with pytest.raises(InputError, match="unreviewed"):
        retrain(folder, plan)
    folder.journal.save_reviews(
        replace(record.draft_review(), verdict=Verdict.NORMAL) for record in folder.journal.events()
    )
    assert "less prediction error" in figures_of(folder, retrain(folder, plan)).verdict.sentence


def test_a_span_that_is_left_out_is_neither_learned_from_nor_tested_on(folder):
    intake = Intake(folder)
    for start_h, end_h, extra_a in ((0, 4, 0), (4, 12, 20), (12, 26, 0), (26, 28, 20), (28, 30, 0)):
        intake.feed(worn(unit_samples(start_h, end_h, seed=start_h), extra_a))
    left_out = Span(at(4), at(12)), Span(at(26), at(28))
    scores = figures_of(folder, trained(folder, left_out=left_out)).comparison.candidate
    assert scores.sensors["CURRENT"].rmse < 0.4
    assert not scores.events.false_advisories


def test_a_history_too_short_to_test_on_still_gives_a_model_and_says_so(folder):
    Intake(folder).feed(unit_samples(0, 1))
    assert figures_of(folder, trained(folder)).verdict.standing == Standing.TOO_LITTLE_DATA


@pytest.mark.parametrize("mishap", ["cancel", "full disk"])
def test_a_mishap_leaves_the_site_as_it_was(folder, monkeypatch, mishap):
    promote(folder, folder.models.add(small_model()))
    Intake(folder).feed(unit_samples(0, 8))
    task = Task(lambda _, done: mishap == "cancel" and done > 0.6 and task.cancel())

    def no_room(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", no_room)
        with pytest.raises(Cancelled if mishap == "cancel" else OSError):
            trained(folder, task)
    assert [known.version for known in folder.models.versions()] == [folder.model.version] == ["v1"]


def test_a_model_of_another_unit_or_period_is_refused(folder, tmp_path):
    save_model(small_model(), path := tmp_path / "model.loadlens")
    [block] = unit_samples(0, 1).blocks
    with SiteFolder.create(tmp_path / "elsewhere", SITE) as elsewhere:
        Intake(elsewhere).feed(Samples((replace(block, tags=("AGC", "MW", *"WXYZ")),)))
        with pytest.raises(InputError, match="another unit"):
            import_model(elsewhere, path)

    promote(folder, version := import_model(folder, path))
    save_settings(folder, SITE.model_copy(update={"time": TimeSettings(period_s=60)}))
    assert folder.model is None
    with pytest.raises(InputError, match="a row every 30 s"):
        promote(folder, version)


def test_a_model_file_sets_up_another_workstation(tmp_path):
    save_model(small_model(), path := tmp_path / "model.loadlens")
    with site_from_model(path, tmp_path) as folder:
        assert (folder.site, folder.model.causes) == (SITE, small_model().causes)
        roll_back(folder)
        assert folder.model is None
