"""A watched folder, as historians and their shares treat it."""

import os
import random
import shutil
import time
from itertools import pairwise
from pathlib import Path

import pytest

from loadlens.base.span import ALL_TIME
from loadlens.historian.reader import read_export
from loadlens.historian.samples import Samples
from loadlens.historian.watcher import REPORTED_AFTER_S, SETTLED_AFTER_S
from loadlens.pipeline.watching import Watch
from loadlens.plant.site import TimeSettings
from tests.engine.small_unit import SITE, TAGS, assert_judged_as_in_one_go, at, csv_lines, unit_samples, write_csv

SAMPLES = unit_samples(0, 3, (1,))
HEADER, *LINES = csv_lines(SAMPLES)


class Share:
    """A folder of exports and a watch on it, with a clock that the test moves."""

    def __init__(self, folder, path):
        self.folder, self.path, self.now_s = folder, path, 0.0
        path.mkdir()
        self.restart()

    def restart(self):
        self.watch = Watch(self.folder, self.path, clock_s=lambda: self.now_s)

    def poll(self, after_s=0.5):
        self.now_s += after_s
        return self.watch.poll()

    def append(self, name, *texts):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        with (self.path / name).open("a", newline="") as file:
            file.writelines(texts)

    @property
    def rows(self):
        return len(self.folder.results.between(*ALL_TIME))


@pytest.fixture
def share(folder, tmp_path):
    return Share(folder, tmp_path / "exports")


def test_appended_lines_are_judged_by_the_next_poll_and_read_once(share):
    share.append("live.csv", HEADER)
    assert share.poll(after_s=60).problems == ()
    share.append("live.csv", *LINES[:100])
    share.poll()
    share.append("live.csv", LINES[100])
    polled = share.poll()
    assert (polled.judged.span, polled.report.good_samples) == ((at(50 / 60), at(50 / 60) + 1), len(TAGS))
    assert not share.poll().judged


def test_a_half_written_line_waits_for_its_end(share):
    share.append("live.csv", HEADER, *LINES[:200], LINES[200][:-4])
    share.poll()
    assert share.rows == 200
    share.append("live.csv", LINES[200][-4:], *LINES[201:])
    share.poll()
    assert_judged_as_in_one_go(share.folder, SAMPLES)


def test_a_last_line_without_an_end_is_taken_when_the_file_is_quiet_and_mended_if_it_goes_on(share):
    share.append("live.csv", HEADER, *LINES[:200], LINES[200][:-4])
    share.poll()
    share.poll(after_s=SETTLED_AFTER_S)
    assert share.rows == 201
    share.append("live.csv", LINES[200][-4:])
    share.poll()
    assert share.folder.history.rows(*ALL_TIME).values[-1, -1] == pytest.approx(float(LINES[200].split(",")[-1]))


def test_an_old_file_without_a_last_line_end_is_read_whole_at_once(share):
    share.append("old.csv", HEADER, *LINES[:-1], LINES[-1].rstrip())
    os.utime(share.path / "old.csv", (time.time() - 600,) * 2)
    share.poll()
    assert_judged_as_in_one_go(share.folder, SAMPLES)


def test_a_file_rewritten_in_place_revises_what_was_read(share):
    write_csv(unit_samples(0, 2), share.path / "latest.csv")
    share.poll()
    write_csv(SAMPLES.between(at(0.5), at(3)), share.path / "latest.csv")
    assert len(share.poll().judged.events.raised) == 1
    assert_judged_as_in_one_go(
        share.folder, Samples(unit_samples(0, 2).blocks + SAMPLES.between(at(0.5), at(3)).blocks)
    )


def test_one_value_revised_in_the_middle_of_a_large_file_is_found(share):
    lines = csv_lines(unit_samples(0, 12, step_s=1))
    share.append("day.csv", *lines)
    share.poll()
    middle = len(lines) // 2
    lines[middle] = lines[middle][:20] + "9" + lines[middle][21:]
    (share.path / "day.csv").write_text("".join(lines), newline="")
    assert share.poll().judged.span.start_ms <= at(6)


@pytest.mark.parametrize("rotated", ["2024-01-08.csv", "live.csv.1", "archive/live.csv"])
def test_rotation_loses_no_line_and_reads_none_twice(share, rotated):
    share.append("live.csv", HEADER, *LINES[:100])
    share.poll()
    share.append("live.csv", *LINES[100:150])
    os.renames(share.path / "live.csv", share.path / rotated)
    share.append("live.csv", HEADER, *LINES[150:])
    assert share.poll().report.good_samples == len(TAGS) * (len(LINES) - 100)
    assert_judged_as_in_one_go(share.folder, SAMPLES)


def test_a_compressed_long_export_cut_anywhere_gives_what_it_gives_whole(share):
    [block], chance = SAMPLES.blocks, random.Random(0)
    text = "tag,time,value\n" + "".join(
        f"{tag},{line[:19]},{value}\n"
        for line, values in zip(LINES, block.values.T, strict=True)
        for tag, value in zip(TAGS, values, strict=True)
        if chance.random() < 0.6
    )
    for start, end in pairwise([0, *sorted(chance.sample(range(len(text)), 12)), len(text)]):
        share.append("long.csv", text[start:end])
        share.poll()
    assert_judged_as_in_one_go(share.folder, read_export(share.path / "long.csv").samples)


def test_late_files_and_files_split_by_tag(share):
    for tags in (TAGS[:1], TAGS[1:]):
        for start_h in (2, 0, 1):
            part = Samples((SAMPLES.blocks[0].only(tags).between(at(start_h), at(start_h + 1)),))
            write_csv(part, share.path / tags[0] / f"{start_h}.csv")
            share.poll()
    assert_judged_as_in_one_go(share.folder, SAMPLES)


def test_one_bad_file_is_reported_until_it_is_mended_and_the_rest_go_on(share):
    share.append("a.csv", HEADER, *LINES[:100])
    share.append("b.csv", "this,is\n", "no,export\n", "at,all\n")
    share.append("c.csv", HEADER, *LINES[200:])
    [problem] = share.poll().problems
    assert ("b.csv" in problem, share.rows) == (True, len(LINES) - 100)
    assert share.poll().problems == (problem,)
    write_csv(SAMPLES, share.path / "b.csv")
    assert share.poll().problems == ()
    assert_judged_as_in_one_go(share.folder, SAMPLES)


def test_a_file_that_raises_a_question_is_read_once_the_settings_answer_it(share):
    share.append("a.csv", HEADER, *(line.replace("2024-01-08", "08/01/2024") for line in LINES))
    assert "day_first" in share.poll().problems[0]
    share.folder.save_settings(SITE.model_copy(update={"time": TimeSettings(period_s=30, day_first=True)}))
    assert share.poll().problems == ()
    assert_judged_as_in_one_go(share.folder, SAMPLES)


def test_a_locked_file_is_tried_again(share, monkeypatch):
    def locked(path, *words, **options):
        if path.name == "live.csv":
            raise PermissionError(13, "The file is being used by another process")
        return real_open(path, *words, **options)

    share.poll()
    share.append("live.csv", HEADER, *LINES)
    real_open = Path.open
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", locked)
        assert share.poll().problems == ()
        assert "another process" in share.poll(after_s=REPORTED_AFTER_S).problems[0]
    assert share.poll().problems == ()
    assert_judged_as_in_one_go(share.folder, SAMPLES)


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_a_share_that_drops_out_and_returns(share, leaves_mount_point):
    share.append("live.csv", HEADER, *LINES[:100])
    share.poll()
    away = share.path.rename(share.path.with_name("away"))
    if leaves_mount_point:
        share.path.mkdir()
    assert len(share.poll().problems) == (0 if leaves_mount_point else 1)
    shutil.rmtree(share.path, ignore_errors=True)
    away.rename(share.path)
    share.append("live.csv", *LINES[100:])
    polled = share.poll()
    assert (polled.problems, polled.report.good_samples) == ((), len(TAGS) * (len(LINES) - 100))
    assert_judged_as_in_one_go(share.folder, SAMPLES)


def test_a_restart_reads_only_what_is_new_and_raises_no_old_event(share):
    share.append("live.csv", HEADER, *LINES[:140])
    assert len(share.poll().judged.events.raised) == 1
    share.restart()
    share.append("live.csv", *LINES[140:])
    polled = share.poll()
    assert (polled.judged.events.raised, polled.report.good_samples) == ((), len(TAGS) * (len(LINES) - 140))
    assert_judged_as_in_one_go(share.folder, SAMPLES)


def test_a_poll_looks_at_no_more_files_in_a_large_folder_yet_finds_a_change_in_any(share, monkeypatch):
    for number, line in enumerate(LINES[:300]):
        share.append(f"{number:03}.csv", HEADER, line)
    share.poll()
    share.poll(after_s=SETTLED_AFTER_S)
    looked_at, real_stat = [], Path.stat
    monkeypatch.setattr(Path, "stat", lambda path, **options: looked_at.append(path) or real_stat(path, **options))
    share.poll()
    assert len(looked_at) < 100
    share.append("007.csv", *LINES[300:])
    for _ in range(5):
        share.poll()
    assert_judged_as_in_one_go(share.folder, SAMPLES)


def test_exports_are_never_changed_and_a_site_inside_the_folder_is_not_read(folder, tmp_path):
    export = write_csv(SAMPLES, tmp_path / "export.csv")
    before, watch = (export.read_bytes(), export.stat().st_mtime_ns), Watch(folder, tmp_path)
    assert watch.poll().report.files == ("export.csv",)
    assert Watch(folder, tmp_path).poll().report.files == ()
    assert (export.read_bytes(), export.stat().st_mtime_ns) == before


@pytest.mark.parametrize(
    "details",
    ["Exported,2024-01-08 09:00,2\n", "2024-01-08 09:00,2\n", "From,2024-01-08 00:00,1\nTo,2024-01-08 09:00,2"],
)
@pytest.mark.parametrize("restarts", [False, True])
def test_details_that_stall_before_their_header_leave_no_sample(share, details, restarts):
    share.append("live.csv", details)
    share.poll()
    assert share.poll(after_s=SETTLED_AFTER_S).report.good_samples
    if restarts:
        share.restart()
    share.append("live.csv", "\n", HEADER, *LINES)
    assert share.poll().problems == ()
    assert share.folder.history.tags == TAGS
    assert_judged_as_in_one_go(share.folder, SAMPLES)


def test_a_line_that_stalls_inside_its_tags_name_leaves_no_sample(share):
    share.append("live.csv", "time,value,tag\n2024-01-08 00:00,1,FEED\n2024-01-08 00:01,2,FE")
    share.poll()
    share.poll(after_s=SETTLED_AFTER_S)
    share.append("live.csv", "ED\n")
    share.poll()
    rows = share.folder.history.rows(*ALL_TIME)
    assert (rows.tags, rows.values.tolist()) == (("FEED",), [[1], [2]])


@pytest.mark.parametrize("mode", ["a", "w"])
def test_a_short_table_with_no_header_keeps_its_samples_when_its_file_moves_on(share, mode):
    for minute in range(3):
        with (share.path / "live.csv").open(mode) as file:
            file.write(f"FEED,2024-01-08 00:0{minute},{minute}.5\n")
        assert share.poll().problems == ()
        assert len(share.folder.history.rows(*ALL_TIME)) == minute
        share.poll(after_s=SETTLED_AFTER_S)
    assert share.folder.history.rows(*ALL_TIME).column("FEED").tolist() == [0.5, 1.5, 2.5]
