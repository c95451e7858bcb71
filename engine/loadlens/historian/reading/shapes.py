"""Working out a table's layout from its first rows."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from loadlens.base.errors import InputError
from loadlens.historian.reading import words
from loadlens.historian.reading.clocks import TimeColumn, find_time_columns, make_clock, witnessed_order
from loadlens.historian.reading.head import Head, Kind, study_head
from loadlens.historian.reading.header_rows import listed_tags, name_channels
from loadlens.historian.reading.layout import Clock, Group, Layout, TagColumns
from loadlens.historian.reading.limits import MOST_TAGS, too_many_tags
from loadlens.historian.reading.long_tables import find_long_columns
from loadlens.historian.reading.numbers import Decimal, find_decimal
from loadlens.historian.reading.paired_tables import find_pairs
from loadlens.historian.reading.quality_columns import with_qualities
from loadlens.historian.reading.questions import NoTable, quoted
from loadlens.historian.reading.respelling import loose_name, site_tags
from loadlens.historian.reading.spellings import patterns_of
from loadlens.plant.site import ExportSettings, Site

_MOST_COLUMNS_PER_TAG = 3
_CELLS_SEARCHED_FOR_MARKS = 200
_SPARSE_SHARE = 0.3
_AVEVA_QUERY_OPTION = re.compile(r"ww[A-Z][a-z]")
_SWITCH_NUMBER = re.compile(r"[01](?:[.,]0*)?")


@dataclass(frozen=True)
class Hints:
    """What is known of a table besides its cells."""

    title: str
    """The name of the file or sheet, which is the tag of a table that names none."""
    settings: ExportSettings
    known_tags: frozenset[str]


def hints_for(title: str, site: Site) -> Hints:
    return Hints(title, site.export, site_tags(site))


def find_layout(rows: Sequence[Sequence[str]], hints: Hints) -> tuple[Layout, Head]:
    if max(map(len, rows), default=0) > MOST_TAGS * _MOST_COLUMNS_PER_TAG:
        raise too_many_tags()
    head = _with_header_aligned(study_head(rows, hints.settings.time_column), rows)
    times = find_time_columns(head)
    if not times:
        raise NoTable("no column holds dates and times throughout. Export it as a table, with a time on each row.")
    clock = make_clock(head, times, hints.settings.time_column)
    columns = _other_columns(head, times, clock)
    if pairs := find_pairs(head, times, columns):
        return _layout(head, *_named_groups(head, pairs, hints, is_paired=True)), head
    if long_table := find_long_columns(head, clock, columns, hints.settings):
        layout = _layout(head, [Group(clock, long_table.channels)], long_table.notes, long_table.tag_columns)
    else:
        layout = _layout(head, *_named_groups(head, [(clock, columns)], hints, is_paired=False))
    labels = _label_columns(head, columns, layout)
    return replace(layout, label_columns=labels, date_order=witnessed_order(clock, times)), head


def narrowed(layout: Layout, wanted: Collection[str]) -> Layout:
    """Without a wide table's other tags, whose numbers take most of the time to read. They decide no row."""
    if layout.shape != "wide" or layout.is_sparse:
        return layout
    [group], names = layout.groups, set(map(loose_name, wanted))
    read = tuple(channel for channel in group.channels if loose_name(channel.name) in names)
    unread = tuple(channel for channel in group.channels if loose_name(channel.name) not in names)
    if not unread or all(channel.is_prose for channel in read):
        return layout
    columns = {channel.column for channel in read}
    return replace(
        layout,
        groups=(replace(group, channels=read),),
        worded_columns=tuple(column for column in layout.worded_columns if column in columns),
        notes=(*layout.notes, f"columns that are not needed were passed over ({len(unread):,})."),
        unread=unread,
    )


def _layout(head: Head, groups: list[Group], notes: list[str], tag_columns: TagColumns | None = None) -> Layout:
    values = [channel.column for group in groups for channel in group.channels if not channel.is_prose]
    if not groups:
        raise InputError("there are times but no column of values. Export it again with its tags.")
    if len(values) > MOST_TAGS:
        raise too_many_tags()
    has_words = head.counts[Kind.STATE] + head.counts[Kind.TEXT] > 0
    return Layout(
        first_row=head.first_row,
        headings=tuple(head.headings),
        groups=tuple(groups),
        tag_columns=tag_columns,
        is_sparse=not tag_columns and len(groups) == 1 and _is_sparse(head, values),
        worded_columns=tuple(column for group in groups for column in group.value_columns if has_words[column]),
        analog_columns=frozenset(column for column in values if not tag_columns and _is_analog(head, column)),
        decimal=_proven_decimal(head, values),
        notes=tuple(notes),
        listed=() if tag_columns else listed_tags(head, groups),
    )


def _with_header_aligned(head: Head, rows: Sequence[Sequence[str]]) -> Head:
    """Refuse data that is wider than its header, as any of its values may stand under the wrong name."""
    header_width = max((len(rows[row]) for row in head.rows_from_headings), default=0)
    data_width = 1 + np.flatnonzero(2 * head.counts[Kind.BLANK] < len(head.data_rows)).max(initial=0)
    time_columns = np.flatnonzero(head.mostly(Kind.TIME))
    is_title = header_width < 2 or (header_width == 2 and head.words[0] in words.TAG_HEADINGS)
    # The last value column of pairs may well have no heading.
    if is_title or np.any(np.diff(time_columns) > 1):
        return head
    # The last tag may be mostly empty.
    spills_over = head.has_values[header_width:].any() and head.words[1] not in words.TIME_HEADINGS
    width = max(data_width, header_width + spills_over)
    if width == header_width + 1 and time_columns.tolist() == [0, 1]:  # one heading for both date and time
        header = [[*row[:1], "", *row[1:]] for row in rows[: head.first_row]]
        return study_head([*header, *rows[head.first_row :]], None)
    if data_width <= header_width:
        return head
    raise InputError(
        f"line {head.first_row + 1} has {data_width} fields, but the header has {header_width}: "
        f"{quoted(', '.join(head.rows[head.first_row][:8]))}. "
        "If commas mark decimals, export with semicolons between the fields."
    )


def _other_columns(head: Head, times: list[TimeColumn], clock: Clock) -> list[int]:
    taken = {*clock.columns, *(time.column for time in times)}
    in_use = (head.counts[Kind.BLANK] < len(head.data_rows)) | head.kinds[head.rows_from_headings].any(axis=0)
    columns = (column for column in np.flatnonzero(in_use).tolist() if column not in taken)
    return [at for at in columns if not (_counts_rows(head, at) or _AVEVA_QUERY_OPTION.match(head.headings[at]))]


def _counts_rows(head: Head, column: int) -> bool:
    if head.words[column] not in words.COUNTER_HEADINGS and (column or head.headings[column] not in ("", "#")):
        return False
    numbers = head.whole_numbers(column)
    return numbers is not None and all(later == earlier + 1 for earlier, later in pairwise(numbers))


def _named_groups(
    head: Head, spans: list[tuple[Clock, list[int]]], hints: Hints, *, is_paired: bool
) -> tuple[list[Group], list[str]]:
    groups = [group for clock, columns in spans if (group := _group(head, clock, columns, hints.settings)).channels]
    if not groups:
        return [], []
    return name_channels(head, groups, hints.title, hints.known_tags, hints.settings.names_line, is_paired=is_paired)


def _group(head: Head, clock: Clock, columns: list[int], settings: ExportSettings) -> Group:
    channels = with_qualities(head, columns, settings)
    is_prose = (head.counts[Kind.TEXT] > 0) & ~head.has_values
    tags = [
        each for each in channels if head.words[each.column] not in words.SAMPLE_DETAILS and not is_prose[each.column]
    ]
    if [head.words[channel.column] for channel in tags] == ["value"]:
        channels = tags
    return Group(clock, tuple(replace(each, is_prose=True) if is_prose[each.column] else each for each in channels))


def _is_sparse(head: Head, columns: list[int]) -> bool:
    """Whether tags take turns, as in a compressed export, rather than some being out of service for a while."""
    is_blank = head.kinds[np.ix_(head.data_rows, columns)] == Kind.BLANK
    is_blank = is_blank[~is_blank.all(axis=1)]
    takes_turns = np.count_nonzero(is_blank[1:] != is_blank[:-1], axis=0) > 2
    return bool(takes_turns.any() and is_blank[:, ~is_blank.all(axis=0)].mean() > _SPARSE_SHARE)


def _label_columns(head: Head, columns: list[int], layout: Layout) -> tuple[int, ...]:
    is_label = head.counts[Kind.TEXT] == len(head.data_rows)
    taken = {*layout.text_columns, *(layout.value_columns if layout.tag_columns else ())}
    return tuple(column for column in columns if is_label[column] and column not in taken)


def _is_analog(head: Head, column: int) -> bool:
    numbers = (head.rows[row][column] for row in head.data_rows if head.kinds.item(row, column) == Kind.NUMBER)
    return not all(map(_SWITCH_NUMBER.fullmatch, numbers))


def _proven_decimal(head: Head, columns: list[int]) -> Decimal | None:
    cells = (head.rows[row][column] for row in head.data_rows for column in columns)
    marked = [cell for cell in cells if "," in cell or "." in cell]
    sample = [cell for mark in ".," for cell in [cell for cell in marked if mark in cell][:_CELLS_SEARCHED_FOR_MARKS]]
    return find_decimal(zip(sample, patterns_of(sample), strict=False))
