from contextlib import suppress

import pytest

from loadlens.base.errors import InputError
from loadlens.historian.appended import read_appended
from loadlens.historian.export import join_exports
from loadlens.historian.reading import text_reader
from loadlens.plant.site import Site
from tests.engine.historian.exports import good_samples
from tests.engine.historian.test_reading_layouts import LAYOUTS, TABLE

HEADER = "time,A,B\n"


def line(minute, value=1.5):
    return f"2026-03-14 10:{minute:02},{value},2.5\n"


@pytest.fixture
def poll(tmp_path):
    """Set the file's text, and return the new values of tag A."""
    path, bookmark = tmp_path / "live.csv", None

    def poll(text, site=None, finished=False):
        nonlocal bookmark
        path.write_bytes(text.encode())
        found = {}
        while True:
            export, bookmark = read_appended(path, site or Site(), bookmark, finished)
            found |= good_samples(export).get("A", {})
            if not bookmark.more:
                return {time[11:16]: value for time, value in found.items()}

    return poll


def test_only_new_complete_lines_are_read(poll):
    assert poll("") == poll("time,A") == poll(HEADER) == {}
    assert poll(HEADER + line(0) + line(1)[:19]) == {"10:00": 1.5}
    assert poll(HEADER + line(0) + line(1) + line(2)[:-1]) == {"10:01": 1.5}
    assert poll(HEADER + line(0) + line(1) + line(2)[:-1]) == {}
    assert poll(HEADER + line(0) + line(1) + line(2)[:-1], finished=True) == {"10:02": 1.5}


def test_a_file_rewritten_in_place_is_read_afresh(poll, monkeypatch):
    monkeypatch.setattr(text_reader, "PIECE_BYTES", 200)
    lines = [line(minute) for minute in range(40)]
    assert len(poll("".join([HEADER, *lines]))) == 40
    lines[20] = line(20, 9.5)
    assert poll("".join([HEADER, *lines]))["10:20"] == 9.5
    assert poll(HEADER + line(50)) == {"10:50": 1.5}


def test_a_footer_that_each_new_line_overwrites_costs_no_second_reading(poll):
    assert poll(HEADER + line(0) + "$RT_COUNT$,1,\n") == {"10:00": 1.5}
    assert poll(HEADER + line(0) + line(1) + "$RT_COUNT$,2,\n") == {"10:01": 1.5}


def test_a_new_header_with_other_columns_is_followed(poll):
    text = HEADER + line(0) + "time,B,A\n"
    assert poll(text) == {"10:00": 1.5}
    assert poll(text + line(1)) == {"10:01": 2.5}


def test_the_repeated_hour_is_remembered_between_polls(poll):
    site, text = Site(time={"zone": "Europe/Berlin"}), HEADER + "2026-10-25 02:59,1.5,2\n"
    assert poll(text, site) == {"00:59": 1.5}
    assert poll(text := text + "2026-10-25 02:00,2.5,2\n", site) == {"01:00": 2.5}
    assert poll(text + "2026-10-25 02:01,3.5,2\n", site) == {"01:01": 3.5}


def test_new_settings_have_the_file_read_again(poll):
    assert poll(HEADER + line(0)) == {"10:00": 1.5}
    assert poll(HEADER + line(0), Site(time={"zone": "UTC+1"})) == {"09:00": 1.5}


@pytest.mark.parametrize("layout", ["date in merged cells", "times along the top", "pairs with quality", "AVEVA"])
def test_a_layout_gives_its_samples_a_line_at_a_time(tmp_path, layout):
    path, lines, parts, bookmark = tmp_path / "export.csv", LAYOUTS[layout].splitlines(keepends=True), [], None
    for count in range(2, len(lines) + 1):
        path.write_text("".join(lines[:count]), "utf-8")
        part, bookmark = read_appended(path, Site(), bookmark)
        parts.append(part)
    assert good_samples(join_exports(parts)) == TABLE


@pytest.mark.parametrize("layout", LAYOUTS)
def test_no_beginning_of_a_file_gives_a_sample_that_the_whole_lacks(tmp_path, layout):
    path, lines, bookmark = tmp_path / "export.csv", LAYOUTS[layout].splitlines(keepends=True), None
    for count in range(1, len(lines) + 1):
        path.write_text("".join(lines[:count]), "utf-8")
        with suppress(InputError):
            part, bookmark = read_appended(path, Site(), bookmark)
            assert all(own.items() <= TABLE.get(tag, {}).items() for tag, own in good_samples(part).items() if own)


@pytest.mark.parametrize("date", ["2025-01-05", "2026-03-14", "2026-03-14 06:00:00"])
def test_a_lone_first_row_is_not_timed_by_another_date_in_it(poll, date):
    assert poll(f"time,B,overhaul,A\n2026-03-14 10:00,2.5,{date},1.5\n", finished=True) == {"10:00": 1.5}


def test_a_table_with_no_time_heading_waits_for_a_fourth_row_or_a_quiet_spell(poll):
    lines = [f"A,2026-03-14 10:0{minute},1.5\n" for minute in range(4)]
    assert poll("".join(lines[:3])) == {}
    assert len(poll("".join(lines[:3]), finished=True)) == 3
    assert "10:03" in poll("".join(lines))


def test_a_file_that_is_no_export_is_refused(poll):
    with pytest.raises(InputError, match=r"live\.csv"):
        poll("this,is\nno,export\nat,all\n")
