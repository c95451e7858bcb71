"""Exports in which a tag falls silent, because it has not moved or because its file has ended."""

import random
from itertools import zip_longest

import pandas as pd
import pytest

from loadlens.base.span import ALL_TIME
from loadlens.pipeline import gridded_files
from loadlens.pipeline.analysis import analyze_files
from loadlens.pipeline.forgetting import forget_samples
from loadlens.pipeline.ingesting import import_files
from loadlens.pipeline.source import Source
from tests.engine.cli.test_watch import assert_equals_analyze, catch_up
from tests.engine.small_unit import SITE, TAGS, csv_lines, unit_samples

TABLE = [line.strip().split(",") for line in csv_lines(unit_samples(0, 6))[1:]]


def column(tag, rows=slice(None), share=1):
    chance = random.Random(tag)
    return [(row[0], row[1 + TAGS.index(tag)]) for row in TABLE[rows] if chance.random() < share]


def long(**columns):
    samples = sorted((time, tag, value) for tag, own in columns.items() for time, value in own)
    return ["time,tag,value\n", *(",".join(sample) + "\n" for sample in samples)]


def pairs(**columns):
    rows = zip_longest(*columns.values(), fillvalue=("", ""))
    return [",".join(f"time,{tag}" for tag in columns) + "\n", *(",".join(sum(row, ())) + "\n" for row in rows)]


def analysed(tmp_path, **files):
    (tmp_path / "exports").mkdir(exist_ok=True)
    for name, lines in files.items():
        (tmp_path / f"exports/{name}.csv").write_text("".join(lines))
    analysis = analyze_files([tmp_path / f"exports/{name}.csv" for name in files], SITE, None, tmp_path / "whole")
    return analysis, pd.read_csv(tmp_path / "whole/rows.csv")


def sparse(**columns):
    by_time = [dict(own) for own in columns.values()]
    rows = ([time, *(own.get(time, "") for own in by_time)] for time in sorted(set().union(*by_time)))
    return [",".join(row) + "\n" for row in (["time", *columns], *rows)]


EARLY = slice(240)
ENDING_EARLY = {
    "one tag": pairs(MW=column("MW", EARLY)),
    "one tag, unevenly": pairs(MW=column("MW", EARLY, 0.9)),
    "long": long(MW=column("MW", EARLY, 0.7), FEED=column("FEED", EARLY, 0.7)),
    "wide": sparse(MW=column("MW", EARLY, 0.6), FEED=column("FEED", EARLY, 0.6), AIR=column("AIR", EARLY, 0.6)),
    "pairs": pairs(MW=column("MW", EARLY), FEED=column("FEED", EARLY)),
}


@pytest.mark.parametrize("shape", ENDING_EARLY)
@pytest.mark.parametrize("other", [long, pairs])
def test_a_file_that_ends_early_invents_no_event(tmp_path, shape, other):
    analysis, rows = analysed(tmp_path, a=other(AGC=column("AGC"), CURRENT=column("CURRENT")), b=ENDING_EARLY[shape])
    assert analysis.events == ()
    assert "AGC or MW has no data in 4" in analysis.doubts[0]
    assert (set(rows.load_state[10:230]), set(rows.load_state[255:])) == ({"following"}, {"no data"})


def test_a_quiet_tag_ends_with_its_file_too(tmp_path):
    command = long(AGC=column("AGC", slice(1)), FEED=column("FEED", EARLY))
    _, rows = analysed(tmp_path, a=command, b=pairs(MW=column("MW"), AIR=column("AIR")))
    assert rows.command_mw.notna().tolist() == [True] * 243 + [False] * 477


@pytest.mark.parametrize("most_bytes", [1, 1 << 30])
def test_a_busy_tag_that_stops_moving_is_held_through_the_files_that_follow(tmp_path, monkeypatch, most_bytes):
    monkeypatch.setattr(gridded_files, "MOST_BYTES_IN_MEMORY", most_bytes)
    first = long(AGC=column("AGC", slice(100)), MW=column("MW", EARLY), FEED=column("FEED", EARLY))
    _, rows = analysed(
        tmp_path, a=first, b=long(AIR=column("AIR", slice(240, 241)), FEED=column("FEED", slice(240, None)))
    )
    assert rows.command_mw[99:].tolist() == pytest.approx([float(TABLE[99][1])] * 621)


def test_a_file_of_one_tags_changes_is_held_between_them(tmp_path):
    changes = [column("AGC")[row] for row in (0, 40, 45, 100, 101, 102, 150, 230, 260, 265, 330, 340, 480, 600)]
    _, rows = analysed(tmp_path, a=pairs(AGC=changes), b=pairs(MW=column("MW")))
    assert rows.command_mw.notna().all()


@pytest.mark.parametrize("shape", ENDING_EARLY)
def test_watching_a_few_lines_at_a_time_gives_what_analyze_gives(tmp_path, shape):
    files = {"a": long(AGC=column("AGC", slice(300), 0.9)), "b": ENDING_EARLY[shape]}
    (tmp_path / "exports").mkdir()
    for count in (3, 4, 5, 12, 15, 200, 230, 238, 999):
        for name, lines in files.items():
            (tmp_path / f"exports/{name}.csv").write_text("".join(lines[:count]))
        catch_up(tmp_path, Source(SITE, None))
    assert_equals_analyze(tmp_path, Source(SITE, None))


@pytest.mark.parametrize("together", [long, pairs])
@pytest.mark.parametrize("shape", ["one tag", "wide"])
def test_a_tag_that_moves_to_a_file_of_its_own_ends_with_that_file(tmp_path, together, shape):
    first, early = slice(60), slice(60, 240)
    alone = {
        "one tag": pairs(MW=column("MW", early)),
        "wide": sparse(**{tag: column(tag, early, 0.6) for tag in ("MW", "FEED", "AIR")}),
    }
    analysis, rows = analysed(
        tmp_path,
        a=together(**{tag: column(tag, first) for tag in ("MW", "AGC", "CURRENT")}),
        b=together(**{tag: column(tag, slice(60, None)) for tag in ("AGC", "CURRENT")}),
        c=alone[shape],
    )
    assert analysis.events == ()
    assert (set(rows.load_state[70:230]), set(rows.load_state[265:])) == ({"following"}, {"no data"})
    catch_up(tmp_path, Source(SITE, None))
    assert_equals_analyze(tmp_path, Source(SITE, None))


def resting_command(shape, order, rows):
    """The command moves once, in the first row of all."""
    own = {tag: column(tag, rows, 0.6 if shape is sparse else 1) for tag in order}
    return shape(**own | {"AGC": column("AGC", slice(1)) if not rows.start else []})


@pytest.mark.parametrize("most_bytes", [1, 1 << 30])
@pytest.mark.parametrize("shape", [sparse, pairs])
@pytest.mark.parametrize("later_order", ["AGC MW AIR FEED", "AIR FEED MW AGC", "CURRENT AGC MW AIR"])
def test_a_quiet_tag_is_held_by_any_later_header_that_lists_it(tmp_path, monkeypatch, most_bytes, shape, later_order):
    monkeypatch.setattr(gridded_files, "MOST_BYTES_IN_MEMORY", most_bytes)
    _, rows = analysed(
        tmp_path,
        b=resting_command(shape, later_order.split(), slice(240, 600)),
        a=resting_command(shape, ["MW", "AGC", "FEED", "AIR"], EARLY),
        c=pairs(PRESSURE=column("PRESSURE")),
    )
    assert rows.command_mw[:595].tolist() == pytest.approx([float(TABLE[0][1])] * 595)
    assert rows.command_mw[615:].isna().all()
    catch_up(tmp_path, Source(SITE, None))
    assert_equals_analyze(tmp_path, Source(SITE, None))


def test_a_quiet_tag_is_held_on_after_a_stretch_that_was_exported_again_in_another_order(tmp_path):
    again = sparse(AGC=column("AGC", slice(130, 131)), **{tag: column(tag, slice(130, 170), 0.6) for tag in TAGS[1:4]})
    _, rows = analysed(tmp_path, a=resting_command(sparse, ["MW", "AGC", "FEED", "AIR"], slice(None)), b=again)
    assert rows.command_mw.notna().all()


@pytest.mark.parametrize("together", [long, pairs])
@pytest.mark.parametrize("first_tags", [("MW", "AGC", "FEED", "AIR"), ("AGC", "AIR", "MW", "FEED")])
def test_tags_that_are_split_among_files_of_pairs_end_with_their_own_file(tmp_path, together, first_tags):
    analysis, rows = analysed(
        tmp_path,
        a=together(**{tag: column(tag, slice(60)) for tag in first_tags}),
        b=pairs(**{tag: column(tag, slice(60, None)) for tag in ("AGC", "AIR")}),
        c=pairs(**{tag: column(tag, slice(60, 240)) for tag in ("MW", "FEED")}),
    )
    assert analysis.events == ()
    assert (set(rows.load_state[10:240]), set(rows.load_state[245:])) == ({"following"}, {"no data"})
    catch_up(tmp_path, Source(SITE, None))
    assert_equals_analyze(tmp_path, Source(SITE, None))


@pytest.mark.parametrize("moves_again", [False, True])
def test_an_event_after_the_commands_last_sample_is_said_to_rest_on_it(tmp_path, folder, moves_again):
    command = column("AGC", slice(5)) + column("AGC", slice(-1, None)) * moves_again
    analysis, _ = analysed(tmp_path, a=pairs(AGC=command), b=pairs(MW=column("MW")))
    assert analysis.events
    for doubts in (analysis.doubts, import_files(folder, [tmp_path / "exports"]).doubts):
        assert any("AGC has no sample after 2024-01-08 00:02:00" in doubt for doubt in doubts) != moves_again


def test_a_header_still_holds_its_quiet_tag_after_another_tag_is_forgotten(tmp_path, folder):
    first, later = ["MW", "AGC", "FEED", "AIR"], ["AIR", "FEED", "MW", "AGC"]
    analysed(tmp_path, a=resting_command(sparse, first, EARLY), b=resting_command(sparse, later, slice(240, None)))
    import_files(folder, [tmp_path / "exports"])
    forget_samples(folder, ALL_TIME, ["FEED"])
    command = folder.history.rows(*ALL_TIME).column("AGC")
    assert (command.min(), command.max()) == pytest.approx([float(TABLE[0][1])] * 2)
