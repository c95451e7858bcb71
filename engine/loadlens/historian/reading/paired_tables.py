"""Recognising a table in which each tag has a time column of its own."""

from dataclasses import replace

import numpy as np

from loadlens.historian.reading import words
from loadlens.historian.reading.clocks import TimeColumn, make_clock, side_by_side
from loadlens.historian.reading.head import Head, Kind
from loadlens.historian.reading.layout import Clock
from loadlens.historian.reading.quality import is_quality_word


def find_pairs(head: Head, times: list[TimeColumn], columns: list[int]) -> list[tuple[Clock, list[int]]]:
    """Each clock with the `columns` that go by it. Empty where one clock serves the whole table."""
    runs = [run for run in side_by_side(times) if any(time.has_date for time in run)]
    runs = [run for run in runs if _is_clock(head, run, runs[0])]
    is_long = sum(head.words[column] in words.TAG_HEADINGS for column in columns) == 1
    if not runs or is_long or not columns:
        return []
    if len(runs) == 1:
        at = runs[0][0].column
        return [(make_clock(head, runs[0], None), [at + 1])] if _is_only_pair_with_samples(head, at, columns) else []
    starts = [run[0].column for run in runs]
    values_lead = starts[-1] > columns[-1] and starts[0] > columns[0]
    owners = np.searchsorted(starts, columns) - (0 if values_lead else 1)
    spans: list[list[int]] = [[] for _ in runs]
    for column, owner in zip(columns, np.maximum(owners, 0).tolist(), strict=True):
        if _belongs(head, column, is_first=not spans[owner] and (values_lead or column > starts[owner])):
            spans[owner].append(column)
    clocks = (replace(make_clock(head, run, None), parts=()) for run in runs)
    pairs = [(clock, span) for clock, span in zip(clocks, spans, strict=True) if span]
    return pairs if len(pairs) > 1 else []


def _is_only_pair_with_samples(head: Head, time_column: int, columns: list[int]) -> bool:
    """Whether a header row names several tags, each over the first of two columns, and just this one has numbers."""
    if [column for column in columns if head.counts[Kind.NUMBER, column]] != [time_column + 1]:
        return False
    # Unlike a title in several cells over one tag's table, the header is wider than the pair all the way down.
    is_wider = np.delete(head.kinds[head.header_rows[-1:]], [time_column, time_column + 1], axis=1).any()
    return bool(is_wider) and any(
        head.kinds[row, time_column] == Kind.TEXT
        and words.word_of(head.rows[row][time_column]) not in words.TIME_HEADINGS
        and not head.kinds[row, time_column + 1]
        and np.count_nonzero(head.kinds[row]) > 1
        and not np.any(np.diff(np.flatnonzero(head.kinds[row])) == 1)
        for row in head.header_rows
    )


def _is_clock(head: Head, run: list[TimeColumn], first: list[TimeColumn]) -> bool:
    """A date that stays the same, such as that of the last overhaul, is none."""
    filled = len(head.data_rows) - head.counts[Kind.BLANK, run[0].column]
    distinct, first_distinct = (max(time.distinct for time in each) for each in (run, first))
    if first_distinct == 1 and distinct == 1 and _is_headed_otherwise(head, run[0].column, first[0].column):
        return False
    return bool(4 * distinct > min(filled, first_distinct) and (distinct > 1 or first_distinct == 1 or filled == 1))


def _is_headed_otherwise(head: Head, column: int, first: int) -> bool:
    """Until the first clock has moved, only the headings can tell another clock from a date that stays the same."""
    word, first_word = head.words[column], head.words[first]
    return first_word in words.TIME_HEADINGS and bool(word) and not word.startswith(first_word)


def _belongs(head: Head, column: int, is_first: bool) -> bool:
    """A tag with no samples leaves its two columns empty, or with an apology in them."""
    if head.has_values[column]:
        return True
    return bool(head.counts[Kind.TEXT, column]) and (is_first or any(map(is_quality_word, head.cells(column))))
