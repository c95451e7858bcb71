"""A quick look at the top of an export: its lines, what is read from them, and the choices that were made."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from loadlens.base.errors import InputError
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.export import Export
from loadlens.historian.reader import export_files
from loadlens.historian.reading.delimited import find_dialect
from loadlens.historian.reading.files import holds_no_table, open_text, read_parquet
from loadlens.historian.reading.layout import Layout
from loadlens.historian.reading.limits import MEGABYTE
from loadlens.historian.reading.lines import Encoding
from loadlens.historian.reading.questions import Question
from loadlens.historian.reading.respelling import Respeller, site_tags
from loadlens.historian.reading.shapes import find_layout, hints_for
from loadlens.historian.reading.sources import Source, sources_in
from loadlens.historian.reading.stamps import Order
from loadlens.historian.reading.text_top import TOP_LINES, first_lines
from loadlens.plant.site import Site


@dataclass
class Preview:
    """Filled in as far as the reading got."""

    lines: list[str] = field(default_factory=list)
    encoding: str | None = None
    delimiter: str | None = None
    headings: tuple[str, ...] = ()
    layout: Layout | None = None
    date_order: Order | None = None
    export: Export = field(default_factory=Export)
    is_whole: bool = False
    """The file has no more than this."""
    problem: InputError | None = None


def first_preview(
    paths: Sequence[Path], site: Site, question: Question | None, task: Task
) -> tuple[list[Path], int, Preview]:
    """The files, and the position and preview of the one that raised `question`, or else of the first with a table."""
    try:
        files = export_files(paths)
    except InputError as error:
        return [], 0, Preview(problem=error)
    if question and question.path in files:
        return files, files.index(question.path), replace(preview_file(question.path, site), problem=question)
    for place, path in enumerate(task.each("Looking", files)):
        preview = preview_file(path, site)
        if not (preview.problem and holds_no_table(preview.problem)):
            return files, place, preview
    return files, 0, preview_file(files[0], site)


def preview_file(path: Path, site: Site) -> Preview:
    """Of the first sheet or archive member that holds a table. A file that cannot be read gives a `problem`."""
    previews: list[Preview] = []
    try:
        with closing(sources_in(path)) as sources:
            for source in (sheet for each in sources for sheet in each.sheets or (each,)):
                previews.append(preview := _preview_source(source, site))
                if not (preview.problem and holds_no_table(preview.problem)):
                    return replace(preview, is_whole=preview.is_whole and not source.is_one_of_many)
    except InputError as error:
        return Preview(problem=error)
    except OSError as error:
        return Preview(problem=InputError(f"it cannot be opened: {error.strerror}."))
    return previews[0]


def _preview_source(source: Source, site: Site) -> Preview:
    preview = Preview()
    try:
        (_look_at_parquet if source.open_parquet else _look_at_text)(source, site, preview)
    except InputError as error:
        preview.problem = error
    preview.export = Respeller(site_tags(site)).respelled(preview.export)
    return preview


def _look_at_text(source: Source, site: Site, preview: Preview) -> None:
    encoding = Encoding.of(source, site.export.encoding)
    utf8 = bytes(first_lines(source, encoding, encoding.mark_bytes, finished=True).utf8)
    text = utf8.decode(errors="replace")
    dialect = find_dialect(text, site.export.delimiter)
    preview.lines = [line.decode(errors="replace") for line in utf8.splitlines()]
    preview.encoding, preview.delimiter = encoding.name or "ascii", dialect.delimiter
    preview.headings = tuple(cell.strip() for cell in max(dialect.rows(text), key=len, default=[]))
    reader = open_text(source, site, MEGABYTE)
    preview.layout, preview.headings = reader.top.layout, reader.top.layout.headings
    preview.export = reader.read_piece()
    preview.date_order, preview.is_whole = reader.cursor.memory.date_order, reader.at_end


def _look_at_parquet(source: Source, site: Site, preview: Preview) -> None:
    from loadlens.historian.reading.parquet import ParquetTable

    rows = ParquetTable(source).top_rows(TOP_LINES)
    preview.lines, preview.headings = list(map("\t".join, rows)), tuple(rows[0])
    preview.layout = find_layout(rows, hints_for(source.title, site))[0]
    preview.export = next(read_parquet(source, site, UNWATCHED))
