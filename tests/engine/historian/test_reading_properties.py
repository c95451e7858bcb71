"""Generated tables through every shape and container, and damaged files through the reader."""

import csv
import gzip
import io
import random
import zipfile
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from unittest import mock
from zoneinfo import ZoneInfo

import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from loadlens import read_export
from loadlens.base.errors import InputError
from loadlens.historian.appended import read_appended
from loadlens.historian.export import join_exports
from loadlens.historian.reading import text_reader
from loadlens.plant.site import Site
from tests.engine.historian.exports import damaged, good_samples, old_workbook
from tests.engine.historian.test_reading_layouts import LAYOUTS

TAGS = ["10LBA10CP001", "MILL_A.AMPS", "Flow, total", "磨煤机A电流", "T°1", "FI-405/415", "a;b", 'Pipe 6" dp']
TIME_FORMATS = [
    "%Y-%m-%d %H:%M:%S",
    "%d.%m.%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d-%b-%y %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S%z",
]


@st.composite
def tables(draw):
    """{tag: {instant: value}}, on a day whose date cannot be misread."""
    start = datetime(2026, draw(st.integers(1, 12)), draw(st.integers(14, 20)), draw(st.integers(0, 23)), tzinfo=UTC)
    times = [start + timedelta(seconds=30 * step) for step in range(draw(st.integers(1, 40)))]
    values = st.integers(-(10**5), 10**7).map(lambda hundredths: hundredths / 100)
    tags = draw(st.lists(st.sampled_from(TAGS), min_size=2, max_size=4, unique=True))
    return {
        tag: dict(sorted(draw(st.dictionaries(st.sampled_from(times), values, min_size=1)).items())) for tag in tags
    }


def wide(table):
    times = sorted({time for own in table.values() for time in own})
    return [["Time", *table], *([time, *(own.get(time, "") for own in table.values())] for time in times)]


def long(table):
    return [
        ["Tag", "Time", "Value"],
        *([tag, time, value] for tag, own in table.items() for time, value in own.items()),
    ]


def pairs(table):
    columns = [list(own.items()) + [("", "")] * 40 for own in table.values()]
    rows = ([cell for column in columns for cell in column[row]] for row in range(max(map(len, table.values()))))
    return [[heading for tag in table for heading in (f"{tag} Time", f"{tag} ValueY")], *rows]


def expected(table):
    return {tag: {f"{time:%Y-%m-%d %H:%M:%S}": value for time, value in own.items()} for tag, own in table.items()}


@st.composite
def text_files(draw):
    table, zone = draw(tables()), draw(st.sampled_from(["UTC", "Asia/Shanghai", "America/Chicago"]))
    header, *rows = draw(st.sampled_from([wide, long, pairs]))(table)
    time_format, mark = draw(st.sampled_from(TIME_FORMATS)), draw(st.sampled_from(".,"))

    def spelled(cell):
        if isinstance(cell, datetime):
            return cell.astimezone(ZoneInfo(zone)).strftime(time_format)
        return str(cell).replace(".", mark) if isinstance(cell, float) else cell

    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=draw(st.sampled_from(",;\t|")),
        lineterminator=draw(st.sampled_from(["\n", "\r\n", "\r", "\r\r\n"])),
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    )
    title = draw(st.sampled_from([[], [["Unit 1 export"], []]]))
    writer.writerows([*title, header, *(map(spelled, row) for row in rows)])
    data = text.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "gb18030"])))
    return data, Site(time={"zone": zone}, export={"encoding": "gb18030"}), expected(table)


def zipped(data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export.csv", data)
    return packed.getvalue()


def workbook(rows):
    packed = io.BytesIO()
    options = {"default_date_format": "yyyy-mm-dd hh:mm", "remove_timezone": True, "in_memory": True}
    with xlsxwriter.Workbook(packed, options) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return packed.getvalue()


def parquet_file(rows):
    packed = io.BytesIO()
    columns = {name: [None if cell == "" else cell for cell in cells] for name, *cells in zip(*rows, strict=True)}
    parquet.write_table(pa.table(columns), packed)
    return packed.getvalue()


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("generated") / "export.csv"


@settings(max_examples=200)
@given(text_files(), st.sampled_from([bytes, gzip.compress, zipped]), st.sampled_from([400, 1 << 20]))
def test_a_table_comes_back_from_any_text(path, file, pack, piece_bytes):
    data, site, samples = file
    path.write_bytes(pack(data))
    with mock.patch.object(text_reader, "PIECE_BYTES", piece_bytes):
        export = read_export(path, site)
    assert good_samples(export) == samples
    assert export.report.good_samples == sum(map(len, samples.values()))


@settings(max_examples=60)
@given(tables(), st.sampled_from([wide, long, pairs]), st.sampled_from([workbook, old_workbook, parquet_file]))
def test_a_table_comes_back_from_a_workbook_or_parquet(path, table, shape, container):
    path.write_bytes(container(shape(table)))
    assert good_samples(read_export(path)) == expected(table)


@settings(max_examples=60)
@given(text_files(), st.lists(st.floats(0, 1), max_size=6))
def test_a_file_read_as_it_grows_gives_the_same_samples(path, file, shares):
    data, site, samples = file
    parts, bookmark = [], None
    for size in [*sorted(int(share * len(data)) for share in shares), len(data)]:
        path.write_bytes(data[:size])
        part, bookmark = read_appended(path, site, bookmark, finished=size == len(data))
        parts.append(part)
    assert good_samples(join_exports(parts)) == samples


def fuzz(path, seed, runs):
    chance = random.Random(seed)
    rows = wide({tag: {datetime(2026, 3, 14, 10, minute): 1.5 for minute in range(9)} for tag in "AB"})
    texts = [text.encode() for text in LAYOUTS.values()]
    seeds = [
        *texts,
        texts[0].decode().encode("utf-16"),
        gzip.compress(texts[0]),
        zipped(texts[0]),
        workbook(rows),
        parquet_file(rows),
    ]
    read = 0
    for _ in range(runs):
        path.write_bytes(damaged(chance.choice(seeds), chance))
        with suppress(InputError):
            export = read_export(path, Site(time={"zone": "Europe/Berlin"}))
            read += bool(good_samples(export))
    return read


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_samples_or_a_refusal(path):
    assert 300 < fuzz(path, seed=0, runs=1500) < 1500
