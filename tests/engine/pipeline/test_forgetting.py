"""A site that has forgotten samples is as one that never had them."""

from dataclasses import replace

import numpy as np
import pytest

from loadlens.base.span import ALL_TIME, Span
from loadlens.historian.samples import Block, Samples
from loadlens.pipeline.forgetting import count_samples, forget_samples
from loadlens.pipeline.ingesting import Intake, catch_up, import_files
from loadlens.plant.site import TimeSettings
from loadlens.store.records import Verdict
from tests.engine.pipeline.test_mishaps import disk_full_after
from tests.engine.small_unit import SITE, TAGS, assert_judged_as_in_one_go, at, unit_samples, write_csv

SAMPLES = unit_samples(22, 74, (23.75, 30, 47.8, 73), step_s=20)


def outside(span):
    return Samples(SAMPLES.between(0, span.start_ms).blocks + SAMPLES.between(span.end_ms, ALL_TIME.end_ms).blocks)


@pytest.mark.parametrize("hours", [(0, 24), (24, 48), (24, 99), (29, 30.3), (30.3, 72), (23.9, 48.1), (73.3, 99)])
def test_any_span_goes_with_its_results_and_events_and_can_come_back(folder, hours):
    intake, span = Intake(folder), Span(*map(at, hours))
    intake.feed(SAMPLES)
    folder.journal.save_reviews([replace(record.draft_review(), note="Seen") for record in folder.journal.events()])
    counted = count_samples(folder, span)
    forgotten = forget_samples(folder, span)
    assert forgotten.samples == counted == SAMPLES.between(*span).blocks[0].values.size
    assert_judged_as_in_one_go(folder, outside(span))
    import_files(folder, [forgotten.kept_in])
    intake.feed(later := unit_samples(74, 75))
    assert_judged_as_in_one_go(folder, Samples(SAMPLES.blocks + later.blocks))
    assert all(record.review for record in folder.journal.events())


def test_a_file_read_in_the_wrong_zone_is_forgotten_and_its_labels_stay(folder, tmp_path):
    export = write_csv(unit_samples(8, 12, (9,)), tmp_path / "export.csv")
    import_files(folder, [export])
    assert "export.csv: samples from 2024-01-08 08:00:00 until 2024-01-08 11:59:31" in folder.journal.changes()[0].what
    folder.journal.save_reviews([replace(folder.journal.events()[0].draft_review(), verdict=Verdict.NORMAL)])
    assert len(forget_samples(folder, ALL_TIME).judged.events.withdrawn) == 1
    assert (folder.history.span(), folder.history.tags, len(folder.results.between(*ALL_TIME))) == (None, (), 0)
    folder.save_settings(SITE.model_copy(update={"time": TimeSettings(zone="UTC+8", period_s=30)}))
    import_files(folder, [export])
    assert [record.event.start_ms for record in folder.journal.events()] == [at(1)]
    assert len(folder.journal.labels()) == 1


def test_a_wrong_files_tags_go_with_the_rows_that_only_they_made(folder):
    own = unit_samples(0, 3, (1,))
    foreign = Block(np.arange(at(2), at(30), 60_000), ("OTHER",), np.full((1, 1680), 5.0), feed=1)
    Intake(folder).feed(Samples((*own.blocks, foreign)))
    assert forget_samples(folder, ALL_TIME, ["OTHER"]).samples == 1680
    assert folder.history.tags == TAGS
    assert_judged_as_in_one_go(folder, own)


def test_a_failure_at_any_write_leaves_results_that_fit_the_samples(folder):
    Intake(folder).feed(samples := unit_samples(23, 25, (23.75,)))
    for writes in range(12):
        with disk_full_after(writes), pytest.raises(OSError, match="space"):
            forget_samples(folder, Span(at(23.9), at(24.5)))
        catch_up(folder)
        assert_judged_as_in_one_go(folder, folder.history.samples(*ALL_TIME))
        Intake(folder).feed(samples)


def test_the_command_counts_first_and_forgets_only_when_told(loadlens, folder):
    Intake(folder).feed(unit_samples(0, 3, (1,)))
    words = "forget", "--site", folder.path, "--from", "2024-01-08 00:30", "--to", "8 Jan 2024 02:00"
    assert "another LoadLens" in loadlens(*words, "--yes", exits=2).stderr
    folder.close()
    assert "would forget 1,080 samples" in loadlens(*words).stderr
    assert "no tag 'mw'" in loadlens(*words, "--tag", "mw", "--yes", exits=2).stderr
    assert "Forgot 1,080 samples. Events withdrawn: 1." in loadlens(*words, "--yes").stderr
