"""Reading one file, of whatever kind, as a series of bounded parts."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from loadlens.base.errors import InputError
from loadlens.base.task import Task
from loadlens.historian.export import Export, Report
from loadlens.historian.reading.pieces import PieceReader
from loadlens.historian.reading.questions import NoTable, Question, placed
from loadlens.historian.reading.respelling import renamed
from loadlens.historian.reading.row_times import Memory, Piece, read_wall_times
from loadlens.historian.reading.shapes import find_layout, hints_for
from loadlens.historian.reading.sources import Source, sources_in, text_source
from loadlens.historian.reading.text_reader import Cursor, TextReader
from loadlens.historian.reading.text_top import TOP_LINES, turned_on_its_side
from loadlens.plant.site import Site


def read_file(path: Path, site: Site, task: Task, wanted: Collection[str] | None = None) -> Iterator[Export]:
    """Sheets and archive members that hold no table are passed over, unless that is all there is."""
    place, refusals, has_table = path.name, list[InputError](), False
    try:
        sources = sources_in(path)
        for source, prefix in _with_prefixes(sources, site):
            place = source.name
            try:
                for part in _read_source(source, site, task, None if prefix else wanted):
                    yield from_source(
                        renamed(part, {tag: f"{prefix}.{tag}" for tag in part.samples.tags if prefix}), source
                    )
                    has_table = True
            except InputError as error:
                if not (source.is_one_of_many and holds_no_table(error)):
                    raise
                refusals.append(placed(error, place))
            place = path.name
    except InputError as error:
        raise placed(error, place, path) from None
    if refusals and not has_table:
        raise refusals[0]
    yield from map(passed_over, refusals)


def holds_no_table(error: InputError) -> bool:
    return isinstance(error, NoTable) or (isinstance(error, Question) and error.topic == "time_column")


def passed_over(refusal: InputError) -> Export:
    return Export(report=Report(notes=(f"Passed over {str(refusal).split('. ')[0]}.",)))


def from_source(part: Export, source: Source) -> Export:
    """The part with its report saying where it is from."""
    notes = tuple(f"{source.name}: {note}" for note in part.report.notes)
    return replace(part, report=replace(part.report, files=(source.name,), notes=notes))


def open_text(source: Source, site: Site, piece_bytes: int | None = None) -> TextReader:
    """A reader for the whole of a finished file, whichever way its table runs."""
    reader = TextReader(source, site, Cursor(), True, piece_bytes)
    try:
        _ = reader.top
    except InputError:
        if (turned := turned_on_its_side(source, reader.encoding)) is None:
            raise
        return TextReader(text_source(source.name, source.title, turned), site, Cursor(), True, piece_bytes)
    return reader


def _read_source(source: Source, site: Site, task: Task, wanted: Collection[str] | None) -> Iterator[Export]:
    stage = f"Reading {source.name}"
    if source.open_parquet:
        yield from read_parquet(source, site, task)
        return
    reader = open_text(source, site)
    task.report(stage, 0)
    for part in reader.read_to_end(wanted):
        yield part
        task.report(stage, min(reader.cursor.offset / max(source.size, 1), 1))


def read_parquet(source: Source, site: Site, task: Task) -> Iterator[Export]:
    from loadlens.historian.reading.parquet import ParquetTable

    file = ParquetTable(source)
    layout, _ = find_layout(file.top_rows(TOP_LINES), hints_for(source.title, site))
    memory, rows_read = Memory(), 0
    for number, table in enumerate(file.pieces(layout.text_columns, layout.value_columns), 1):
        task.report(f"Reading {source.name}", rows_read / file.row_count)
        piece = Piece(table, rows_read + 1, partial(islice, file.pieces(layout.text_columns, ()), number, None))
        part = PieceReader(layout, site, memory, piece).read(read_wall_times(piece, layout, site.time, memory))
        yield replace(part, report=Report(notes=layout.notes) + part.report)
        rows_read += table.num_rows


def _with_prefixes(sources: Iterator[Source], site: Site) -> Iterator[tuple[Source, str]]:
    """Sheets with the same headings and the same first time are sister machines, not revisions of one another."""
    for source in sources:
        beginnings = [_beginning(sheet, site) for sheet in source.sheets]
        for sheet, beginning in zip(source.sheets, beginnings, strict=True):
            yield sheet, sheet.title if beginning and beginnings.count(beginning) > 1 else ""
        if not source.sheets:
            yield source, ""


def _beginning(sheet: Source, site: Site) -> tuple[str, ...] | None:
    try:
        top = open_text(sheet, site).top
    except InputError:
        return None  # it is raised again when the sheet is read
    group, first_row = top.layout.groups[0], top.head.rows[top.layout.first_row]
    columns = (*group.clock.columns, *(top.layout.tag_columns.names if top.layout.tag_columns else ()))
    return *(channel.name for channel in group.channels), *(first_row[column] for column in columns)
