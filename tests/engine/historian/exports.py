"""Writing a small export and seeing what is read from it."""

import io
import math
from datetime import UTC, datetime
from textwrap import dedent

import xlwt

from loadlens import read_export
from loadlens.plant.site import Site


def write(folder, text, name="export.csv", encoding="utf-8"):
    path = folder / name
    path.write_bytes(dedent(text).lstrip("\n").encode(encoding))
    return path


def old_workbook(rows):
    """The bytes of an .xls file."""
    book, as_time = xlwt.Workbook(), xlwt.easyxf(num_format_str="yyyy-mm-dd hh:mm")
    sheet = book.add_sheet("Data")
    for line, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(
                line, column, *((cell.replace(tzinfo=None), as_time) if isinstance(cell, datetime) else (cell,))
            )
    book.save(packed := io.BytesIO())
    return packed.getvalue()


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.randint(1, 4)):
        start = chance.randrange(len(data) + 1)
        other = chance.randrange(len(data) + 1)
        splinters = [
            b"",
            b'"',
            b"\n",
            b",",
            b";",
            b"\0",
            b"9" * 25,
            b"1e999",
            b"\r",
            chance.randbytes(2),
            data[other : other + 30],
        ]
        data[start : start + chance.choice([0, 1, 1, 10])] = chance.choice(splinters)
    return bytes(data)


def good_samples(export):
    """{tag: {UTC time: value}}, with later samples in place of earlier ones."""
    found = {}
    for block in export.samples.blocks:
        assert (block.times_ms[1:] > block.times_ms[:-1]).all()
        for tag, values in zip(block.tags, block.values.tolist(), strict=True):
            found.setdefault(tag, {}).update(zip(map(utc, block.times_ms.tolist()), values, strict=True))
    good = {tag: {time: value for time, value in own.items() if not math.isnan(value)} for tag, own in found.items()}
    return {tag: own for tag, own in good.items() if own}


def utc(time_ms):
    time = datetime.fromtimestamp(time_ms / 1000, UTC).replace(tzinfo=None)
    return time.isoformat(" ", "milliseconds").removesuffix(".000")


def read(folder, text, **settings):
    return good_samples(read_export(write(folder, text), Site(**settings)))
