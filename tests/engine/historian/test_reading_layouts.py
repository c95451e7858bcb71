"""One small table in the layouts that historians and their users write. All are reconstructions."""

import os
import subprocess
import sys
from itertools import permutations

import pytest

from loadlens import read_export
from loadlens.base.errors import InputError
from loadlens.historian.samples import TagInfo
from loadlens.plant.site import Site
from tests.engine.historian.exports import good_samples, read, write

T1, T2, T3 = "2026-03-14 23:58:00", "2026-03-14 23:58:30", "2026-03-14 23:59:00"
TABLE = {"MW": {T1: 601.25, T2: 602.5, T3: 603.0}, "AMPS": {T1: 51.5, T3: 52.0}}
ROWS = f"{T1},601.25,51.5\n{T2},602.5,\n{T3},603,52\n"
SAMPLES = [
    (T1, "MW", 601.25),
    (T1, "AMPS", 51.5),
    (T2, "MW", 602.5),
    (T2, "AMPS", None),
    (T3, "MW", 603),
    (T3, "AMPS", 52),
]


def long(header, line, good="", bad=""):
    """The missing sample has a plausible value where there is a bad quality to mark it with."""
    lines = [
        line.format(time=time, tag=tag, value=value or (49.5 if bad else ""), quality=good if value else bad)
        for time, tag, value in SAMPLES
    ]
    return "\n".join([header, *lines, ""])


LAYOUTS = {
    "title and details above": f"Unit 1, March\nStart time,{T1}\nEnd time,{T3}\nInterval,30\n\nTime,MW,AMPS\n{ROWS}",
    "a time and a number in the details": f"Exported,2026-03-15 08:00,2\nTime,MW,AMPS\n{ROWS}",
    "ranges and start times in the header": f"Tag,MW,AMPS\nMin,0,0\nMax,700,90\nStart,{T1},{T1}\nUnit,MW,A\n{ROWS}",
    "pairs with a tag that has no samples": (
        f"MW,,OIL,,AMPS\n{T1},601.25,No more values:,,{T1},51.5\n{T2},602.5,,,{T3},52\n{T3},603\n"
    ),
    "unnamed time column and a row counter": f",,MW,AMPS\n0,{T1},601.25,51.5\n1,{T2},602.5,\n2,{T3},603,52\n",
    "statistics below": f"time,MW,AMPS\n{ROWS}\nMin,601.25,51.5\nMax,603,52\n\n(3 rows affected)\n",
    "rule under the header": f"time|MW|AMPS\n----|--|----\n{ROWS.replace(',', '|')}",
    "time last": f"MW,AMPS,time\n601.25,51.5,{T1}\n602.5,,{T2}\n603,52,{T3}\n",
    "a column of remarks": f'time,MW,note,AMPS\n{T1},601.25,"wet, fine\ncoal",51.5\n{T2},602.5,x,\n{T3},603,,52\n',
    "the unit's name in a column": f"time,Name,MW,AMPS\n{T1},U1,601.25,51.5\n{T2},U1,602.5,\n{T3},U1,603,52\n",
    "a date that is no clock": (
        f"time,MW,overhaul,AMPS\n{T1},601.25,2025-01-05,51.5\n{T2},602.5,2025-01-05,\n{T3},603,2025-01-05,52\n"
    ),
    "local time beside UTC": (
        "Local,Time (UTC),MW,AMPS\n"
        f"2026-03-15 07:58:00,{T1},601.25,51.5\n2026-03-15 07:58:30,{T2},602.5,\n2026-03-15 07:59:00,{T3},603,52\n"
    ),
    "one heading for date and time": "Timestamp,MW,AMPS\n" + ROWS.replace(" ", ","),
    "date in merged cells": "Date,Time,MW,AMPS\n2026-03-14,23:58:00,601.25,51.5\n,23:58:30,602.5,\n,23:59:00,603,52\n",
    "a column for each part of the time": (
        "Year,Month,Day,Hour,Minute,Second,MW,AMPS\n"
        "2026,3,14,23,58,0,601.25,51.5\n2026,3,14,23,58,30,602.5,\n2026,3,14,23,59,0,603,52\n"
    ),
    "time of day on a database's day zero": "Date,Time,MW,AMPS\n" + ROWS.replace(" ", " 00:00:00,1899-12-30 "),
    "aligned with spaces": (
        f"Time                 MW      AMPS\n{T1}  601.25  51.5\n{T2}  602.5   Bad Input\n{T3}  603     52\n"
    ),
    "single spaces": f"Time MW AMPS\n{T1} 601.25 51.5\n{T2} 602.5 NaN\n{T3} 603 52\n",
    "each line in quotes": "".join(f'"{line}"\n' for line in f"time,MW,AMPS\n{ROWS}".splitlines()),
    "serial day and part of a day": (
        "Date,Time,MW,AMPS\n46095,0.998611,601.25,51.5\n46095,0.998958,602.5,\n46095,0.999306,603,52\n"
    ),
    "query settings beside the table": (
        f"Start,{T1},,,MW,AMPS\nEnd,{T3},,{T1},601.25,51.5\nInterval,30s,,{T2},602.5,\n,,,{T3},603,52\n"
    ),
    "units in cells": f"Time,MW,AMPS\n{T1},601.25 MW,51.5 A\n{T2},602.5 MW,\n{T3},603 MW,52 A\n",
    "times along the top": f"Tag,Unit,{T1},{T2},{T3}\nMW,MW,601.25,602.5,603\nAMPS,A,51.5,,52\n",
    "header repeated with columns swapped": f"time,MW,AMPS\n{T1},601.25,51.5\ntime,AMPS,MW\n{T2},,602.5\n{T3},52,603\n",
    "header repeated on each page": f"time,MW,AMPS\n{T1},601.25,51.5\ntime,MW,AMPS\n{T2},602.5,\n{T3},603,52\n",
    "a quality column after each tag": (
        f"Time,MW,Quality,AMPS,Quality\n{T1},601.25,192,51.5,192\n{T2},602.5,192,49.5,24\n{T3},603,216,52,192\n"
    ),
    "named quality columns": (
        f"Time,MW Value,MW Status,AMPS Value,AMPS Status\n{T1},601.25,Good,51.5,Good\n"
        f"{T2},602.5,Good,49.5,Bad\n{T3},603,Good,52,Good\n"
    ),
    "quality columns after all the tags": (
        f"Time,MW,AMPS,MW_Quality,AMPS_Quality\n{T1},601.25,51.5,100,100\n{T2},602.5,49.5,100,0\n{T3},603,52,100,100\n"
    ),
    "quality letters in cells": f"Time,MW,AMPS\n{T1},601.25 G,51.5\n{T2},602.5,49.5 B\n{T3},603,52\n",
    "FactoryTalk wide": (
        ";Date,Time,Millitm,Marker,MW,Sts_00,AMPS,Sts_01\n03/14/2026,23:58:00,0,B,601.25,,51.5,\n"
        "03/14/2026,23:58:30,0,,602.5,,49.5,E\n03/14/2026,23:59:00,0,E,603,,52,\n"
    ),
    "SPPA-T3000 legend": (
        f"Analog Interval Report\nTime:;From {T1} to {T3}\n\n"
        "Tag1;MW;Gross load;avg;MW\nTag2;AMPS;Mill current;avg;A\n\n"
        f"Time;Tag1;Tag2\n{T1};601,25;51,5\n{T2};602,5;? 49,5\n{T3};603;52\n"
    ),
    "Ovation": f",\\MW\\,\\AMPS\\\nDate,VALUE(\\MW\\),VALUE(\\AMPS\\)\n{ROWS}",
    "pairs named over their times": (
        f"MW,,,AMPS,\nNumber of Values:,3,,Number of Values:,2\n{T1},601.25,,{T1},51.5\n{T2},602.5,,{T3},52\n{T3},603\n"
    ),
    "pairs whose first tag has no samples": (
        f"OIL,,MW,,AMPS,\nNo more values:,,{T1},601.25,{T1},51.5\n,,{T2},602.5,{T3},52\n,,{T3},603,,\n"
    ),
    "long with its tags in merged cells": (
        f"Tag,Time,Value\nMW,{T1},601.25\n,{T2},602.5\n,{T3},603\nAMPS,{T1},51.5\n,{T3},52\n"
    ),
    "long with ranges, in Chinese": long(
        "点名,时间,量程上限,工程值,数据状态", "{tag},{time},700,{value},{quality}", "正常", "通讯中断"
    ),
    "long with a flag for bad": long("Tag,Time,Value,IsBad", "{tag},{time},{value},{quality}", "False", "True"),
    "PI's dates on Chinese Windows": "time,MW,AMPS\n" + ROWS.replace("2026-03-14", "14-3月-26"),
    "a Chinese weekday in the time": "time,MW,AMPS\n" + ROWS.replace("2026-03-14", "2026/3/14 星期六"),
    "pairs under a row of tags": (
        f"MW,,AMPS,\nTimestamp,Value,Timestamp,Value\n{T1},601.25,{T1},51.5\n{T2},602.5,{T3},52\n{T3},603,,\n"
    ),
    "pairs with quality": (
        f"Time,MW,Quality,Time,AMPS,Quality\n{T1},601.25,Good,{T1},51.5,Good\n"
        f"{T2},602.5,Good,{T2},49.5,Bad\n{T3},603,Good,{T3},52,Good\n"
    ),
    "pairs whose first tag ends first": f"t,AMPS,t,MW\n{T1},51.5,{T1},601.25\n{T3},52,{T2},602.5\n,,{T3},603\n",
    "tags one below another": (
        f"Tag: MW\nTime,Value\n{T1},601.25\n{T2},602.5\n{T3},603\n\nTag: AMPS\nTime,Value\n{T1},51.5\n{T3},52\n"
    ),
    "tags one below another, with no headings": f"MW\n{T1},601.25\n{T2},602.5\n{T3},603\nAMPS\n{T1},51.5\n{T3},52\n",
    "long with no header": long("", "{tag},{time},{value},{quality}", "192", "0"),
    "long with names padded by NULs": long("tag,time,value", "{tag}\0\0,{time},{value}").replace("\0", "", 1),
    "long in Chinese": long("序号,点名,时间,数值,质量", "1,{tag},{time},{value},{quality}", "好", "坏"),
    "PI Web API": long(
        "Name,Timestamp,Value,UnitsAbbreviation,Good,Questionable,Substituted",
        "{tag},{time}Z,{value},,True,{quality},False",
        "False",
        "True",
    ),
    "PI OLEDB": long(
        "tag,time,value,svalue,status,flags", "\\\\PI1\\{tag},{time},{value},NULL,{quality},", "0", "-248"
    ),
    "AVEVA": long("DateTime,TagName,Value,Quality,wwResolution", "{time},{tag},{value},{quality},30000", "0", "1"),
    "piconfig": long("*> *,*-1d,*", "{tag},{time},{value},{quality}", "GOOD", "BAD"),
    "Honeywell PHD": long("Tag,Timestamp,Value,Confidence", "{tag},{time},{value},{quality}", "100", "-1"),
    "WinCC": long("ValueName,Timestamp,RealValue,Quality,Flags", "{tag},{time},{value},{quality},8392704", "128", "76"),
    "IP.21": long("NAME,TS,VALUE,QSTATUS", "{tag},{time},{value},{quality}", "0", "2"),
    "Proficy": long(
        "Tagname,TimeStamp,Value,Quality", "{tag},{time},{value},{quality}", "Good NonSpecific", "Bad OffLine"
    ),
    "Ovation EDS": long("iess,timestamp,value,quality", "{tag},{time},{value},{quality}", "G", "B"),
    "OPC UA": long(
        "NodeId,SourceTimestamp,Value,StatusCode", "{tag},{time},{value},{quality}", "0x00000000", "0x80310000"
    ),
    "Ignition": long(
        "tagpath,intvalue,floatvalue,stringvalue,dataintegrity,t_stamp",
        "{tag},NULL,{value},NULL,{quality},{time}",
        "192",
        "500",
    ),
    "FactoryTalk": long(";DateTime,Millitm,Tagname,Value,Status,Marker", "{time},0,{tag},{value},{quality},", "", "E"),
    "InfluxDB with every field called value": long(
        ",result,table,_time,_value,_field,_measurement", ",,0,{time},{value},value,{tag}"
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_samples(tmp_path, layout):
    assert read(tmp_path, LAYOUTS[layout]) == TABLE


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("MW,\nNumber of Values:,2", "{},{}"),
        ("OIL,,MW,\nNumber of Values:,0,Number of Values:,2", ",,{},{}"),
        ("MW,,OIL,\nTime,Value,Time,Value", "{},{},,"),
        ("MW,,OIL,", "{},{},No more values:,"),
        ("Load report,,Unit 1\nTag: MW\nTime,Value", "{},{}"),
    ],
)
def test_the_only_pair_with_samples_keeps_its_name(tmp_path, header, line):
    text = "\n".join([header, line.format(T1, 601.25), line.format(T2, 602.5)])
    assert read(tmp_path, text) == {"MW": {T1: 601.25, T2: 602.5}}


@pytest.mark.parametrize(
    ("first", "step"),
    [(1773532680 * 10**digits, 30 * 10**digits) for digits in (0, 3, 6, 9)]
    + [(134180062800000000, 30 * 10**7), (639091294800000000, 30 * 10**7)],
    ids=["s", "ms", "us", "ns", "Windows file time", ".NET ticks"],
)
def test_a_count_of_time_is_known_by_its_size(tmp_path, first, step):
    assert read(tmp_path, f"time,MW\n{first},601.25\n{first + step},602.5\n") == {"MW": {T1: 601.25, T2: 602.5}}


def test_epoch_counts_that_a_spreadsheet_has_rounded_are_refused(tmp_path):
    with pytest.raises(InputError, match="cut short"):
        read(tmp_path, "time,MW\n" + "".join(f"1.7734{8 + step // 5}E+12,60{step}\n" for step in range(10)))


def test_the_published_and_reconstructed_exports_are_read_right(shared, loadlens_path, monkeypatch):
    monkeypatch.setenv("PATH", str(loadlens_path.parent), prepend=os.pathsep)
    done = subprocess.run([sys.executable, shared / "check_exports.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    "text",
    [
        f"Time,Gross load,Mill current\nTag,MW,AMPS\nUnit,[MW],[A]\n{ROWS}",
        LAYOUTS["SPPA-T3000 legend"],
        f"tag,time,value,unit,description\nMW,{T1},601,MW,Gross load\nAMPS,{T1},51,A,Mill current\n",
    ],
)
def test_descriptions_and_units_are_kept(tmp_path, text):
    info = read_export(write(tmp_path, text)).samples.info
    assert info == {"MW": TagInfo("Gross load", "MW"), "AMPS": TagInfo("Mill current", "A")}


@pytest.mark.parametrize("rows", list(permutations(["U1_MW,M1_AMPS", "Gross load,Mill current", "MW,A"])))
def test_unlabelled_header_rows_are_told_apart_in_any_order(tmp_path, rows):
    info = read_export(write(tmp_path, "".join(f",{row}\n" for row in rows) + ROWS)).samples.info
    assert info == {"U1_MW": TagInfo("Gross load", "MW"), "M1_AMPS": TagInfo("Mill current", "A")}


def test_a_long_table_in_an_unknown_language_is_known_by_its_cells(tmp_path):
    text = long("Aika,Positio,Arvo,Laatu", "{time},{tag},{value},{quality}", "192", "0")
    assert read(tmp_path, text) == {f"{tag}.Arvo": own for tag, own in TABLE.items()}
    assert read(tmp_path, text, export={"value_column": "Arvo"}) == TABLE


def test_a_loggers_details_as_wide_as_the_table_are_not_its_names(tmp_path):
    text = f"TOA5,Logger 7,CR3000,Std.22\nTIMESTAMP,RECORD,Load,Current\nTS,RN,MW,A\n,,Smp,Smp\n{T1},7,601,51\n"
    assert read_export(write(tmp_path, text)).samples.info == {"Load": TagInfo(unit="MW"), "Current": TagInfo(unit="A")}


def test_further_measurements_in_a_long_table_are_pointed_out(tmp_path):
    export = read_export(write(tmp_path, f"tag,time,value,set point\nMW,{T1},601,600.5\nMW,{T2},602,603.5\n"))
    assert export.report.notes == ("export.csv: values were read from column 3, and not from 'set point'.",)


def test_headings_that_span_columns_tell_repeated_names_apart(tmp_path):
    text = f",Mill A,,Mill B,\nTime,current,feed,current,feed\n{T1},1,2,3,4\n"
    values = {tag: own[T1] for tag, own in read(tmp_path, text).items()}
    assert values == {"Mill A current": 1, "Mill A feed": 2, "Mill B current": 3, "Mill B feed": 4}


def test_two_columns_with_one_name_stay_two_tags(tmp_path):
    export = read_export(write(tmp_path, f"Time,Temp,Temp\n{T1},1,2\n"))
    assert good_samples(export) == {"Temp": {T1: 1}, "Temp #2": {T1: 2}}
    assert "Temp #2" in export.report.notes[0]


def test_rows_for_several_machines_become_tags_of_each(tmp_path):
    text = f"time,mill,amps,feed\n{T1},A,1,2\n{T1},B,3,4\n{T2},A,5,6\n{T2},B,7,8\n"
    assert {tag: own[T2] for tag, own in read(tmp_path, text).items()} == {
        "A.amps": 5,
        "A.feed": 6,
        "B.amps": 7,
        "B.feed": 8,
    }


def test_machines_that_come_one_after_another_are_asked_about_and_never_merged(tmp_path):
    lines = [f"{1773529080 + step},Mill {mill},{step},{value}" for mill, value in ("A1", "B2") for step in range(300)]
    text = "\n".join(["time,machine,step,feed", *lines])
    with pytest.raises(InputError, match=r'tag_columns = \["machine"\]'):
        read(tmp_path, text)
    assert set(read(tmp_path, text, export={"tag_columns": ["machine"]})["Mill B.feed"].values()) == {2}


def test_compressed_tags_under_unknown_headings_are_never_merged(tmp_path):
    text = f"Zeit;Messstelle;Istwert\n{T1};TI101;1,5\n{T2};PI102;22,5\n{T3};TI101;1,6\n"
    assert read(tmp_path, text) == {"TI101.Istwert": {T1: 1.5, T3: 1.6}, "PI102.Istwert": {T2: 22.5}}
    with pytest.raises(InputError, match="for each name in 'Messstelle'"):
        read(tmp_path, f"Zeit;Messstelle;Istwert\n{T1};Druck;1\n{T3};Druck;2\n{T2};Strom;3\n")
    assert set(read(tmp_path, f"time,mode,MW\n{T1},CCS,1\n{T2},TF,2\n{T3},CCS,3\n")) == {"MW"}


def test_a_file_of_one_unnamed_tag_is_named_after_the_file(tmp_path):
    write(tmp_path, f"Timestamp,Value,Good\n{T1},601.25,True\n{T2},602.5,True\n{T3},603,True\n", "MW.csv")
    write(tmp_path, f"{T1},51.5\n{T3},52\n", "AMPS.csv")
    assert good_samples(read_export(tmp_path)) == TABLE


@pytest.mark.parametrize(
    "heading", ["Steam quality", "Mill status", "NO", "Run time", "Flow Q", "Status", "Field", "Average"]
)
def test_a_tag_is_not_taken_for_a_quality_counter_or_time_column(tmp_path, heading):
    found = read(tmp_path, f"time,Steam,{heading},MW\n{T1},1,45000.5,2\n{T2},1,45007,2\n")
    assert found == {"Steam": {T1: 1, T2: 1}, heading: {T1: 45000.5, T2: 45007}, "MW": {T1: 2, T2: 2}}


def test_tags_take_the_sites_spelling_unless_that_would_merge_two(tmp_path):
    site = {"units": {"UNIT_MW": "MW", "PV": "A", "AGC": "MW"}}
    assert set(read(tmp_path, f"time,unit mw,pv,PV,agc [MW]\n{T1},1,2,3,4\n", **site)) == {"UNIT_MW", "pv", "PV", "AGC"}


@pytest.mark.parametrize(
    ("text", "is_held"),
    [(f"time,MW,AMPS\n{ROWS}", False), (LAYOUTS["AVEVA"], True), (LAYOUTS["pairs with quality"], True)],
)
def test_only_tags_with_times_of_their_own_hold_their_values(tmp_path, text, is_held):
    assert {bool(block.feed) for block in read_export(write(tmp_path, text)).samples.blocks} == {is_held}


def test_an_empty_cell_in_a_compressed_wide_export_is_no_sample(tmp_path):
    lines = [f"{1773529080 + step},{'' if step % 2 else step},{step if step % 3 == 1 else ''}" for step in range(12)]
    blocks = read_export(write(tmp_path, "\n".join(["time,A,B", *lines]))).samples.blocks
    assert {block.tags: block.values.tolist() for block in blocks if block.tags} == {
        ("A",): [[0, 2, 4, 6, 8, 10]],
        ("B",): [[1, 4, 7, 10]],
    }
    assert all(block.feed for block in blocks)


def test_the_site_can_correct_each_choice_of_column(tmp_path):
    text = f"a,b,c,d,e,f\n{T1},{T3},MW,1,601.25,3\n{T2},{T2},MW,2,602.5,7\n"
    choices = {
        "time_column": "b",
        "tag_columns": ["c"],
        "value_column": "e",
        "quality_column": "f",
        "good_quality": [3],
    }
    assert read(tmp_path, text, export=choices) == {"MW": {T3: 601.25}}
    header = f"Time,U1_MW,U1_AMPS\n,MW,AMPS\n{ROWS}"
    assert good_samples(read_export(write(tmp_path, header), Site(export={"names_line": 2}))) == TABLE
