from dataclasses import replace

import pytest

from loadlens.base.span import Span
from loadlens.monitor.events import Diagnosis, Event, Evidence, RankedCause
from loadlens.plant.labels import Label
from loadlens.store.records import Review, Verdict
from loadlens.store.site_folder import SiteFolder
from tests.engine.small_unit import at

DAY = Span(at(0), at(24))


@pytest.fixture
def journal(folder):
    return folder.journal


def event(start_h, end_h, **more):
    return Event("load", at(start_h), at(end_h), at(start_h + 0.05), **more)


def label(journal, record, *causes):
    journal.save_reviews([replace(record.draft_review(), verdict=Verdict.CAUSES, causes=causes)])


def test_an_event_keeps_what_was_first_told_as_it_grows(journal):
    first, grown = event(1, 1.1, is_open=True), event(1, 2, lost_mwh=20)
    [id_] = journal.record([first], Span(at(0), at(1.2))).raised
    assert journal.record([grown], Span(at(1.2), at(3))).revised == (id_,)
    [record] = journal.events()
    assert (record.event, record.first_told) == (grown, first)


def test_evidence_comes_back_whole_even_where_it_is_not_a_number(journal, folder):
    evidence = Evidence("磨煤机 C", float("nan"), 57.0, float("inf"), at(1))
    told = event(1, 2, diagnosis=Diagnosis(("Wet coal",), (RankedCause("Wet coal", 0.8, (evidence,)),)))
    journal.record([told], DAY)
    assert repr(SiteFolder.open(folder.path).journal.events()[0].event) == repr(told)


def test_an_event_that_a_rewind_moves_keeps_its_id_review_and_acknowledgement(journal):
    [id_] = journal.record([event(1, 2)], DAY).raised
    journal.acknowledge(id_, "Li")
    label(journal, journal.event(id_), "Wet coal")
    changes = journal.record([event(0.8, 2)], DAY)
    [record] = journal.events()
    assert (changes.raised, record.id, record.event.start_ms) == ((), id_, at(0.8))
    assert (record.acknowledged_by, record.review.causes) == ("Li", ("Wet coal",))


def test_an_event_that_vanishes_is_withdrawn_keeps_its_label_and_is_not_raised_again(journal):
    [id_] = journal.record([event(1, 2)], DAY).raised
    label(journal, journal.event(id_), "Wet coal")
    assert journal.record([], DAY).withdrawn == (id_,)
    assert (journal.events(), journal.events(withdrawn=True)[0].id) == ([], id_)
    assert journal.labels() == [Label(at(1), at(2) + 1, ("Wet coal",))]
    assert journal.record([event(1.2, 2)], DAY).raised == ()
    assert journal.events()[0].id == id_


def test_when_two_events_join_the_other_is_withdrawn_and_when_they_part_it_returns(journal):
    ids = journal.record([event(1, 2), event(2.2, 3)], DAY).raised
    assert journal.record([event(1, 3)], DAY).withdrawn == ids[1:]
    assert journal.record([event(1, 2), event(2.2, 3)], DAY).revised == ids


def test_a_label_given_while_the_event_is_open_grows_with_it(journal):
    journal.record([event(1, 1.1, is_open=True)], Span(at(0), at(1.2)))
    [stale] = journal.events()
    journal.record([event(1, 1.5, is_open=True)], Span(at(1.2), at(1.6)))
    label(journal, stale, "Wet coal")
    assert journal.labels()[0].end_ms == at(1.5) + 1
    journal.record([event(1, 2)], Span(at(1.6), at(3)))
    assert journal.labels()[0].end_ms == at(2) + 1
    journal.keep_verdicts(DAY)
    journal.record([event(1, 20)], DAY)
    assert journal.labels()[0].end_ms == at(2) + 1


def test_a_review_from_another_copy_finds_its_event_by_overlap(journal):
    journal.record([event(1, 2), event(3, 4), replace(event(3, 4), kind="equipment")], DAY)
    foreign = Review(at(1.9), at(3.8), Verdict.NORMAL, kind="load", event_id="unknown here")
    journal.save_reviews([foreign, Review(at(1), at(2), Verdict.NORMAL)])
    assert [(r.event.kind, r.event.start_ms) for r in journal.events() if r.review] == [("load", at(3))]


def test_only_causes_and_normal_are_labels_and_all_other_events_are_undecided(journal):
    journal.record([event(hour, hour + 0.5) for hour in range(4)], DAY)
    normal, unknown, noted, _ = (record.draft_review() for record in journal.events())
    journal.save_reviews(
        [replace(normal, verdict=Verdict.NORMAL), replace(unknown, verdict=Verdict.DONT_KNOW), replace(noted, note="?")]
    )
    assert journal.labels() == [Label(at(0), at(0.5) + 1, ())]
    assert [span.start_ms for span in journal.undecided_spans()] == [at(1), at(2), at(3)]


def test_undo_and_redo_reverse_a_whole_step(journal):
    first = Review(at(1), at(2), Verdict.CAUSES, ("Wet coal",), note="'); DROP TABLE reviews; --")
    later = [replace(first, causes=("Slagging",)), Review(at(5), at(6), Verdict.NORMAL)]
    journal.save_reviews([first])
    journal.save_reviews(later)
    journal.undo()
    assert journal.reviews() == [first]
    journal.redo()
    assert (journal.reviews(), journal.can_redo) == (later, False)
    journal.save_reviews([], [first.id])
    journal.undo()
    assert journal.reviews() == later


def test_changes_say_who_did_what_newest_first(journal):
    [id_] = journal.record([event(1, 2)], DAY).raised
    journal.add_cause_name("Chute blocked", "Li")
    journal.add_cause_name("chute BLOCKED", "Li")
    journal.shelve(id_, at(9), "Ana")
    assert [(change.who, change.what.split()[0]) for change in journal.changes()] == [
        ("Ana", "Shelved"),
        ("Li", "Added"),
    ]
    assert (journal.cause_names(), journal.event(id_).shelved_until_ms) == (["Chute blocked"], at(9))
