"""Reading what a file has gained since it was last read, for the folder watcher."""

from __future__ import annotations

import zlib
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from itertools import product
from pathlib import Path

from loadlens.base.errors import InputError
from loadlens.base.task import UNWATCHED
from loadlens.historian.export import Export, join_exports
from loadlens.historian.reading.files import from_source, read_file
from loadlens.historian.reading.limits import MEGABYTE
from loadlens.historian.reading.lines import Encoding
from loadlens.historian.reading.questions import NoRowsYet, placed
from loadlens.historian.reading.respelling import Respeller, site_tags
from loadlens.historian.reading.sources import Source, file_source, is_bare_text
from loadlens.historian.reading.text_reader import PIECE_BYTES, Cursor, TextReader
from loadlens.historian.reading.text_top import turned_on_its_side
from loadlens.plant.site import Site

_START_BYTES = 256 * MEGABYTE
_END_BYTES = MEGABYTE


@dataclass(frozen=True)
class Bookmark:
    cursor: Cursor = field(default_factory=Cursor)
    start_sum: int = 0
    """A checksum of the bytes already read, or of as many of the first as can be checked at every poll."""
    end_sum: int = 0
    """And one of the last few."""
    reading: str = ""
    """A digest of the settings and of the layout found."""
    more: bool = False
    """There is more to read at once."""

    @property
    def offset(self) -> int:
        return self.cursor.offset


def read_appended(path: Path, site: Site, bookmark: Bookmark | None, finished: bool = False) -> tuple[Export, Bookmark]:
    """Read a bounded number of the complete lines after the bookmark.

    The file is read afresh if what was read has changed, or would now be read differently. A last line with no line
    end, and first lines that may be a preamble, wait until the caller says that the file is `finished`. Workbooks,
    archives and tables with times along the top are read whole when they change.
    """
    source = file_source(path)
    bookmark = bookmark or Bookmark()
    try:
        read = _read_if_by_lines(source, site, bookmark, finished)
    except NoRowsYet:
        return Export(), Bookmark()
    except InputError as error:
        raise placed(error, path.name, path) from None
    export, bookmark = read or _read_whole(path, source, site, bookmark)
    return Respeller(site_tags(site)).respelled(export), bookmark


def misread_samples(path: Path, site: Site, bookmark: Bookmark | None, guessed: Bookmark) -> set[tuple[int, str]]:
    """The times and tags that the file gave when it ended at `guessed`, and does not give now that it goes on."""
    source = _steadied(file_source(path))
    if not is_bare_text(source) or not _is_intact(source, guessed):
        return set()

    def samples_in(text: Source) -> set[tuple[int, str]]:
        with suppress(InputError):
            export, _ = _read_text(text, site, bookmark or Bookmark(), finished=True)
            blocks = Respeller(site_tags(site)).respelled(export).samples.blocks
            return {sample for block in blocks for sample in product(block.times_ms.tolist(), block.tags)}
        return set()

    end = guessed.offset
    as_it_was = replace(
        source, size=end, read=lambda offset, size: source.read(offset, min(size, max(end - offset, 0)))
    )
    # Lines that can no longer be read at all prove nothing against their samples.
    return samples_in(as_it_was) - now if (now := samples_in(source)) else set()


def _read_if_by_lines(source: Source, site: Site, bookmark: Bookmark, finished: bool) -> tuple[Export, Bookmark] | None:
    if not is_bare_text(source):
        return None
    try:
        return _read_text(source, site, bookmark, finished)
    except InputError:
        if turned_on_its_side(source, Encoding.of(source, site.export.encoding)):
            return None
        raise


def _read_text(source: Source, site: Site, bookmark: Bookmark, finished: bool) -> tuple[Export, Bookmark]:
    source = _steadied(source)
    top = TextReader(source, site, Cursor(), finished).top
    if top.may_be_preamble and not finished:
        return Export(), Bookmark()
    # A file's first few lines may not show all there is to know of its layout.
    reading = _digest(site.time, site.export, top.layout)
    if reading != bookmark.reading or not _is_intact(source, bookmark):
        bookmark = Bookmark()
    reader = TextReader(source, site, deepcopy(bookmark.cursor), finished)
    export, offset = reader.read_piece(), reader.cursor.offset
    start_sum = _checksum(source, bookmark.offset, min(offset, _START_BYTES), bookmark.start_sum)
    later = Bookmark(reader.cursor, start_sum, _end_sum(source, offset), reading, more=not reader.at_end)
    has_news = export.samples.blocks or export.report.dropped
    return from_source(export, source) if has_news else Export(), later


def _steadied(source: Source) -> Source:
    """A small file as it is at one moment, in case it is rewritten between the reading and the checksum."""
    if source.size > PIECE_BYTES:
        return source
    data = source.read(0, source.size)
    return replace(source, read=lambda offset, size: data[offset : offset + size])


def _is_intact(source: Source, bookmark: Bookmark) -> bool:
    if _end_sum(source, bookmark.offset) != bookmark.end_sum:
        return False
    # While catching up, the start is left for the first poll after: it would be checked again for every piece.
    return bookmark.more or _checksum(source, 0, min(bookmark.offset, _START_BYTES)) == bookmark.start_sum


def _end_sum(source: Source, offset: int) -> int:
    return _checksum(source, max(offset - _END_BYTES, 0), offset)


def _checksum(source: Source, start: int, end: int, checksum: int = 0) -> int:
    for offset in range(start, end, _END_BYTES):
        checksum = zlib.crc32(source.read(offset, min(_END_BYTES, end - offset)), checksum)
    return checksum


def _read_whole(path: Path, source: Source, site: Site, bookmark: Bookmark) -> tuple[Export, Bookmark]:
    later = Bookmark(Cursor(source.size), _checksum(source, 0, source.size), 0, _digest(site.time, site.export))
    return Export() if later == bookmark else join_exports(read_file(path, site, UNWATCHED)), later


def _digest(*things: object) -> str:
    return blake2b(repr(things).encode(), digest_size=16).hexdigest()
