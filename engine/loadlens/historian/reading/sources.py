"""The tables inside a file, whatever it is packed in. A file's first bytes tell its kind; its name often lies."""

from __future__ import annotations

import errno
import gzip
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from loadlens.base.errors import InputError
from loadlens.base.files import BOUNDED_PACKINGS
from loadlens.historian.reading.limits import GIGABYTE, MOST_UNPACKED_BYTES, MOST_WORKBOOK_BYTES
from loadlens.historian.reading.workbooks import is_workbook, sheets_as_text

SUFFIXES = (
    ".csv",
    ".tsv",
    ".txt",
    ".tab",
    ".dat",
    ".prn",
    ".xlsx",
    ".xlsm",
    ".xlsb",
    ".xls",
    ".ods",
    ".parquet",
    ".zip",
    ".gz",
)

_GZIP, _OLD_EXCEL, _PARQUET = b"\x1f\x8b", b"\xd0\xcf\x11\xe0", b"PAR1"
_PACKED = (b"PK\x03\x04", b"PK\x05\x06", _GZIP, _OLD_EXCEL, _PARQUET)
_START_BYTES = 512
_REFUSED = {
    rb"7z\xbc\xaf|Rar!|BZh\d1AY|\xfd7zXZ|.{257}ustar": "an archive other than zip or gzip. Unpack it first",
    rb"%PDF-": "a PDF document. Export the data as CSV",
    rb"(?:\xef\xbb\xbf)?\s*<(?i:\?xml|!doctype|html|table|meta)": "a web page or XML. Save it from Excel as xlsx",
    rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"': "JSON. Export the data as CSV",
}
_ROTATION = re.compile(r"\.[-_\d]+$")
_OWN_RESULTS = ("rows.csv", "events.csv")
_DEEPEST_NESTING = 2
_DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, ValueError)


@dataclass(frozen=True)
class Source:
    """The bytes of one text table, or of one Parquet file."""

    name: str
    title: str
    """The tag of a table that names none."""
    read: Callable[[int, int], bytes]
    """Takes an offset and a size."""
    size: int
    """Roughly, for showing progress."""
    written_ms: int | None = None
    open_parquet: Callable[[], IO[bytes]] | None = None
    is_one_of_many: bool = False
    """It may be a cover sheet or a read-me file."""
    sheets: tuple[Source, ...] = ()
    """A workbook with several is read through these, and has no bytes of its own."""


def text_source(name: str, title: str, text: bytes) -> Source:
    return Source(name, title, lambda offset, size: text[offset : offset + size], len(text))


def is_export(path: PurePath) -> bool:
    """By its name alone. Hidden files, Office's lock files, labels and LoadLens's own results are not."""
    name = _ROTATION.sub("", path.name.lower())
    return name.endswith(SUFFIXES) and not name.startswith((".", "~$", "labels.")) and name not in _OWN_RESULTS


def file_source(path: Path) -> Source:
    """The file is open only for the moment of each read, as its writer may move it."""

    def read(offset: int, size: int) -> bytes:
        with path.open("rb") as file:
            left = file.seek(0, io.SEEK_END) - offset
            file.seek(offset)
            return file.read(max(min(size, left), 0))

    status = path.stat()
    return Source(path.name, path.stem, read, status.st_size, status.st_mtime_ns // 1_000_000)


def is_bare_text(source: Source) -> bool:
    start = source.read(0, _START_BYTES)
    return not start.startswith(_PACKED) and _other_kind(start) is None


def sources_in(path: Path) -> Generator[Source]:
    if is_bare_text(source := file_source(path)):
        yield source
        return
    with _naming_damage():
        yield from _unpacked(path.name, path.stem, lambda: path.open("rb"), source.size, depth=0)


def _unpacked(name: str, title: str, open_stream: Callable[[], IO[bytes]], size: int, depth: int) -> Iterator[Source]:
    with open_stream() as stream:
        start = stream.read(_START_BYTES)
        stream.seek(0)
        if kind := _other_kind(start):
            raise InputError(f"this is {kind}.")
        if not start.startswith(_PACKED):
            yield Source(name, title, _Window(stream).read, size, is_one_of_many="/" in name)
        elif depth > _DEEPEST_NESTING:
            raise InputError("it holds archives within archives. Unpack it first.")
        elif start.startswith(_GZIP):
            yield from _unpacked(name, PurePath(title).stem, partial(_gunzipped, stream), 4 * size, depth + 1)
        elif start.startswith(_PARQUET):
            opener = partial(io.BytesIO, _whole(stream)) if depth else open_stream
            yield Source(name, title, _Window(stream).read, size, open_parquet=opener)
        else:
            seekable = io.BytesIO(_whole(stream)) if depth else stream
            if start.startswith(_OLD_EXCEL) or is_workbook(seekable):
                seekable.seek(0)
                sheets = sheets_as_text(seekable)
                stream.close()
                yield _workbook_source(name, title, sheets)
            else:
                yield from _members(name, zipfile.ZipFile(seekable), depth)


def _gunzipped(stream: IO[bytes]) -> IO[bytes]:
    stream.seek(0)
    return io.BufferedReader(gzip.GzipFile(fileobj=stream))


def _members(name: str, archive: zipfile.ZipFile, depth: int) -> Iterator[Source]:
    members = [member for member in archive.infolist() if is_export(PurePosixPath(member.filename))]
    if not members:
        raise InputError("the archive holds no CSV, text, Excel or Parquet file.")
    if sum(member.file_size for member in members) > MOST_UNPACKED_BYTES:
        raise _too_large(MOST_UNPACKED_BYTES)
    for member in sorted(members, key=lambda member: _natural_order(member.filename)):
        if member.flag_bits & 1:
            raise InputError("the archive needs a password. Unpack it first.")
        if member.compress_type not in BOUNDED_PACKINGS:
            raise InputError("the archive is packed by an unusual method. Unpack it first.")
        title = PurePosixPath(member.filename).stem
        yield from _unpacked(
            f"{name}/{member.filename}", title, partial(archive.open, member), member.file_size, depth + 1
        )


def _natural_order(name: str) -> list[str]:
    """Sorts 'day 9' before 'day 10'."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


def _workbook_source(name: str, title: str, texts: dict[str, bytes]) -> Source:
    if len(texts) == 1:
        return text_source(name, title, *texts.values())
    sheets = (text_source(f"{name}, sheet {sheet}", sheet, text) for sheet, text in texts.items())
    return replace(text_source(name, title, b""), sheets=tuple(replace(sheet, is_one_of_many=True) for sheet in sheets))


def _whole(stream: IO[bytes]) -> bytes:
    data = stream.read(MOST_WORKBOOK_BYTES + 1)
    if len(data) > MOST_WORKBOOK_BYTES:
        raise _too_large(MOST_WORKBOOK_BYTES)
    return data


def _too_large(most_bytes: int) -> InputError:
    return InputError(f"it unpacks to over {most_bytes // GIGABYTE} GB, the most that LoadLens reads. Split it up.")


def _other_kind(start: bytes) -> str | None:
    return next((kind for pattern, kind in _REFUSED.items() if re.match(pattern, start, re.DOTALL)), None)


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        # A damaged directory in a zip file leads to a seek before its start.
        if not isinstance(error, _DAMAGE) and error.errno not in (None, errno.EINVAL):
            raise
        raise InputError("the file is damaged or incomplete. Copy or export it again.") from None


class _Window:
    """Reads at any offset of a packed stream, keeping the last read so that a short step back unpacks nothing twice."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self._offset = 0
        self._data = b""

    def read(self, offset: int, size: int) -> bytes:
        if offset > MOST_UNPACKED_BYTES:
            raise _too_large(MOST_UNPACKED_BYTES)
        with _naming_damage():
            if not self._offset <= offset <= self._offset + len(self._data):
                self._offset, self._data = self._stream.seek(offset), b""
            start = offset - self._offset
            if (lacking := start + size - len(self._data)) > 0:
                self._data, self._offset, start = self._data[start:] + self._stream.read(lacking), offset, 0
        return self._data[start : start + size]
