"""A workbook's sheets as tab-separated text, so that they are read by the same rules as any other table."""

import csv
import io
import re
import zipfile
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import IO

from loadlens.base.errors import InputError
from loadlens.historian.reading.limits import GIGABYTE, MOST_SHEET_CELLS, MOST_WORKBOOK_BYTES

_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_LAST_CELL = re.compile(rb'<(?:\w+:)?dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_DRIFT = timedelta(milliseconds=5)
_SECOND = timedelta(seconds=1)


def is_workbook(stream: IO[bytes]) -> bool:
    """Whether a zip file is a workbook. One too large to open is refused."""
    archive = zipfile.ZipFile(stream)
    if _WORKBOOK_PARTS.isdisjoint(archive.namelist()):
        return False
    if sum(part.file_size for part in archive.infolist()) > MOST_WORKBOOK_BYTES:
        raise InputError(f"the workbook unpacks to over {MOST_WORKBOOK_BYTES // GIGABYTE} GB. Save it as CSV.")
    for part in archive.infolist():
        if part.filename.startswith("xl/worksheets/") and not part.flag_bits & 1:
            with archive.open(part) as sheet:
                _check_extent(sheet.read(4096))
    return True


def _check_extent(sheet_start: bytes) -> None:
    """Every cell up to the last one used takes memory, however empty the sheet."""
    if last := _LAST_CELL.search(sheet_start):
        columns = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(last[1])))
        if columns * int(last[2]) > MOST_SHEET_CELLS:
            raise InputError(
                f"a sheet reaches cell {last[1].decode()}{last[2].decode()}, past the limit of {MOST_SHEET_CELLS:,} "
                "cells. Delete its unused rows and columns, or save it as CSV."
            )


def sheets_as_text(stream: IO[bytes]) -> dict[str, bytes]:
    """The sheets that are not empty, by name, in UTF-8."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    try:
        workbook = CalamineWorkbook.from_filelike(stream)
        names = [sheet.name for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        texts = {sheet.name: _as_text(sheet.to_python(skip_empty_area=False)) for sheet in sheets}
    except BaseException as error:
        # Some damage makes the reader's Rust code panic, and that exception's class cannot be imported.
        if not (
            isinstance(error, CalamineError | OverflowError | ValueError) or type(error).__name__ == "PanicException"
        ):
            raise
        raise InputError("the workbook is damaged, or needs a password. Open it in Excel and save a copy.") from None
    return {name: text for name, text in texts.items() if text} or {"": b""}


def _as_text(rows: Sequence[Sequence[object]]) -> bytes:
    if not rows:
        return b""
    text = io.StringIO()
    if len(rows[0]) == 1:  # a CSV file that was opened under another delimiter
        text.writelines(f"{row[0]}\n" for row in rows)
    else:
        csv.writer(text, delimiter="\t", lineterminator="\n").writerows(map(_spelled, row) for row in rows)
    return text.getvalue().encode("utf-8-sig", "replace")


def _spelled(cell: object) -> str:
    if type(cell) is float:
        number = repr(cell).removesuffix(".0")
        # 1.234 could be taken for thousands beside text cells that have decimal commas.
        return f"{number}0" if number[-4:-3] == "." else number
    if isinstance(cell, datetime):
        # Times filled down a column drift off the second.
        past = timedelta(microseconds=cell.microsecond)
        return str(cell - past if past < _DRIFT else cell - past + _SECOND if past > _SECOND - _DRIFT else cell)
    return " ".join(cell.split()) if isinstance(cell, str) else str(cell)
