from dataclasses import replace
from datetime import datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loadlens.base import archive
from loadlens.base.errors import InputError
from loadlens.historian.labels_file import read_labels, write_labels
from loadlens.pipeline.ingesting import Intake, reanalyze
from loadlens.review.exchange import LabelSet, export_labels, read_label_set
from loadlens.review.findings import ReviewState
from loadlens.review.labelling import checked_cause_name, known_causes, save_reviews
from loadlens.review.merging import plan_merge
from loadlens.store.records import Review, Verdict
from tests.engine.review.made import load_findings, make_site, review_load_event
from tests.engine.small_unit import SITE, at, small_model, unit_samples


@pytest.fixture
def plant(tmp_path):
    with make_site(tmp_path / "plant") as folder:
        yield folder


@pytest.fixture
def laptop(tmp_path):
    with make_site(tmp_path / "laptop") as folder:
        yield folder


def merge_file(path, folder):
    label_set = read_label_set(path, folder.site)
    merge = plan_merge(folder.journal.reviews(), label_set.reviews)
    save_reviews(folder, [*merge.added, *merge.completed], label_set.cause_names)
    return merge


def test_labels_merge_into_another_copy_once(plant, laptop, tmp_path):
    review_load_event(laptop, 0, "湿煤", note="雨后", work_order="WO-1")
    export_labels(laptop, path := tmp_path / "a.labels")
    assert len(merge_file(path, plant).added) == 1
    again = merge_file(path, plant)
    assert (again.added, again.duplicates) == ((), 1)
    first = load_findings(plant)[0]
    assert (first.state, first.causes, first.entered) == (ReviewState.CORRECTED, ("湿煤",), ("雨后", "WO-1", ""))
    assert "湿煤" in known_causes(plant)


def test_separate_reviews_of_an_event_combine_or_conflict(plant, laptop, tmp_path):
    review_load_event(plant, 0, "Wet coal")
    review_load_event(laptop, 0, "wet coal", fix="Dried it")
    review_load_event(plant, 1, "Wet coal", note="ours")
    review_load_event(laptop, 1, "Tube leak", work_order="WO-2")
    export_labels(laptop, path := tmp_path / "a.labels")
    [conflict] = merge_file(path, plant).conflicts
    assert [each.entered for each in load_findings(plant)[:2]] == [("", "", "Dried it"), ("ours", "", "")]
    save_reviews(plant, [conflict.theirs])
    second = load_findings(plant)[1]
    assert (second.causes, second.entered) == (("Tube leak",), ("ours", "WO-2", ""))
    assert len(plant.journal.reviews()) == 2


spans = st.builds(
    lambda hour, cause, note: Review(at(hour), at(hour + 1), Verdict.CAUSES, (cause,), note),
    st.integers(0, 5),
    st.sampled_from("AB"),
    st.sampled_from(["", "x", "x more", "y"]),
)


@given(st.lists(spans, unique_by=lambda span: span.start_ms), st.lists(spans, unique_by=lambda span: span.start_ms))
def test_a_merge_that_takes_theirs_leaves_nothing_to_merge(ours, theirs):
    merge = plan_merge(ours, theirs)
    merged = {each.id: each for each in (*ours, *merge.added, *merge.completed, *(c.theirs for c in merge.conflicts))}
    assert len(merged) == len({each.start_ms for each in (*ours, *theirs)})
    assert plan_merge(list(merged.values()), theirs).duplicates == len(theirs)


def test_a_shift_log_from_excel_labels_the_events_that_it_covers(plant, tmp_path):
    book = openpyxl.Workbook()
    for line in (
        ["Unit 1 shift log"],
        ["Start", "End", "Cause"],
        [datetime(2024, 1, 8, 3), datetime(2024, 1, 8, 3, 45), "wet coal"],
        [datetime(2024, 1, 8, 3), datetime(2024, 1, 8, 3, 45), "Belt slip"],
        [datetime(2024, 1, 8, 9), datetime(2024, 1, 8, 10), "unknown"],
        [datetime(2024, 1, 8, 20), datetime(2024, 1, 8, 22), "normal"],
    ):
        book.active.append(line)
    book.save(path := tmp_path / "log.xlsx")
    assert len(merge_file(path, plant).added) == 3
    assert merge_file(path, plant).duplicates == 3
    assert [each.causes for each in load_findings(plant)[:2]] == [("Wet coal", "Belt slip"), ("Mill A choking",)]
    export_labels(plant, tmp_path / "labels.csv")
    assert [label.causes for label in read_labels(tmp_path / "labels.csv", SITE)] == [("Wet coal", "Belt slip"), ()]


def test_a_shift_logs_notes_come_with_its_labels(plant, tmp_path):
    (path := tmp_path / "log.csv").write_text(
        "Start,End,Cause,WO no.,Action taken,Remarks\n"
        "2024-01-08 03:00,2024-01-08 03:45,Wet coal,WO-7,Dried it,Rain, all night\n"
        "2024-01-08 03:00,2024-01-08 03:45,Belt slip,WO-7,,Belt tightened\n"
        "2024-01-08 09:00,2024-01-08 09:45,,,,Nobody saw why\n"
    )
    merge_file(path, plant)
    assert [(each.verdict, each.note, each.work_order, each.fix) for each in plant.journal.reviews()] == [
        (Verdict.CAUSES, "Rain, all night\nBelt tightened", "WO-7", "Dried it"),
        (Verdict.DONT_KNOW, "Nobody saw why", "", ""),
    ]


def test_labels_exported_as_csv_come_back_as_the_same_reviews(plant, laptop, tmp_path):
    review_load_event(plant, 0, "Wet coal", note='=Rain, "heavy"\nall night', work_order="WO-1")
    [review] = plant.journal.reviews()
    twin = replace(review, id="twin", event_id="", kind="equipment", equipment="Mill A", causes=("Belt slip",))
    save_reviews(plant, [twin, Review(at(20), at(21), Verdict.NORMAL)])
    export_labels(plant, path := tmp_path / "labels.csv")
    assert merge_file(path, plant).duplicates == 3
    assert len(merge_file(path, laptop).added) == 3
    assert load_findings(laptop)[0].entered == (review.note, "WO-1", "")
    write_labels([review.label], path, SITE)
    assert merge_file(path, plant).duplicates == 1


def test_a_review_survives_importing_again_and_another_model(plant):
    review_load_event(plant, 1, "Wet coal", note="Rain")
    Intake(plant).feed(unit_samples(0, 24, (3, 9, 15), seed=1))
    plant.models.promote(plant.models.add(small_model("Mill A trip")))
    assert load_findings(plant)[0].causes == ("Mill A choking",)
    reanalyze(plant)
    first, second, _ = load_findings(plant)
    assert (first.causes, second.causes, second.entered[0]) == (("Mill A trip",), ("Wet coal",), "Rain")
    assert plant.journal.earlier_verdicts(first.id)[0].diagnosis.decided == ("Mill A choking",)


def packed(version=1, **changes):
    label_set = LabelSet("Unit 1", ())
    object.__setattr__(label_set, "reviews", (replace(Review(at(0), at(1), Verdict.CAUSES, ("A",)), **changes),))
    return archive.pack(label_set, version)


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"", "damaged"),
        (packed()[:-30], "damaged"),
        (packed(end_ms=10**30), "damaged"),
        (packed(causes=()), "damaged"),
        (packed(causes=("a|b",)), "cannot be a cause"),
        (packed(version=2), "newer"),
    ],
    ids=["empty", "cut short", "far future", "no causes", "bad name", "newer"],
)
def test_a_bad_labels_file_is_refused_in_plain_words(tmp_path, contents, message):
    (path := tmp_path / "a.labels").write_bytes(contents)
    with pytest.raises(InputError, match=message):
        read_label_set(path, SITE)


@pytest.mark.parametrize("typed", ["", "  ", "Normal", "UNKNOWN", "a|b"])
def test_names_that_mean_something_else_cannot_be_causes(typed):
    with pytest.raises(InputError, match="cannot be a cause"):
        checked_cause_name(typed)
