"""Signs, in the body of a table, that its top has been misread or that its times have been cut short."""

import json
from collections.abc import Callable

import numpy as np

from loadlens.base.arrays import Floats, Ints
from loadlens.base.clock import DAY_MS, MINUTE_MS
from loadlens.base.errors import InputError
from loadlens.historian.reading.arrow import Table, distinct_cells
from loadlens.historian.reading.layout import Layout
from loadlens.historian.reading.questions import FORMAT_FIRST, Question, quoted

_COARSE_MS = 15 * MINUTE_MS
_CUTS_MS = (MINUTE_MS, 10**7)
"""What a spreadsheet rounds to: a time shown without seconds, and an epoch count shown as 1.77348E+12."""


def check_for_tag_column(
    table: Table, layout: Layout, local_ms: Floats, tag_of_row: Ints | None, has_repeats: bool
) -> None:
    """In a file sorted by tag, the first rows are all of one tag and do not show which column names it."""
    for column in layout.label_columns:
        _, labels = distinct_cells(table, column)
        tags = np.zeros_like(labels) if tag_of_row is None else tag_of_row
        if _starts_afresh(local_ms, tags, labels) or (has_repeats and _tells_repeats_apart(local_ms, tags, labels)):
            known = layout.tag_columns.names if layout.tag_columns else ()
            headings = [layout.headings[each] for each in sorted((*known, column))]
            raise Question(
                "tag_columns",
                f"the same times come round again for each name in {quoted(layout.headings[column])}.",
                f"If those name tags, set tag_columns = {json.dumps(headings, ensure_ascii=False)} under [export] "
                f"in the site settings; if not, tag_columns = {json.dumps([layout.headings[each] for each in known])}.",
                {
                    "They name tags": {"tag_columns": headings},
                    "They do not": {"tag_columns": [layout.headings[each] for each in known]},
                },
            )


def _starts_afresh(local_ms: Floats, tags: Ints, labels: Ints) -> bool:
    """Whether time turns back wherever the label changes within a tag, and hardly anywhere else."""
    steps, is_same_tag = np.sign(np.diff(local_ms)), np.diff(tags) == 0
    turns_back = (steps == (1 if steps.sum() < 0 else -1)) & is_same_tag
    changes = (np.diff(labels) != 0) & is_same_tag
    return bool(2 * np.count_nonzero(turns_back & changes) > max(turns_back.sum(), changes.sum()))


def _tells_repeats_apart(local_ms: Floats, tags: Ints, labels: Ints) -> bool:
    _, first, which = np.unique([local_ms, tags], axis=1, return_index=True, return_inverse=True)
    return bool(4 * np.count_nonzero(labels != labels[first][which]) > len(labels))


def notes_on_shared_times(local_ms: Floats, kept_share: float, cite: Callable[[int], str]) -> list[str]:
    """Lines repeated by overlapping exports are far apart. Neighbours that share a time have lost part of it."""
    steps_ms = np.abs(np.diff(local_ms))
    if 4 * np.count_nonzero(steps_ms == 0) < len(local_ms) or all(np.any(local_ms % cut) for cut in _CUTS_MS):
        return []
    cited = cite(int(np.argmax(steps_ms == 0)))
    is_coarse = kept_share < 1 / 3 and np.all((steps_ms == 0) | (steps_ms >= _COARSE_MS))
    if is_coarse or not np.any(local_ms % DAY_MS):
        raise InputError(f"many lines share the time {cited}, so their times have been cut short. {FORMAT_FIRST}")
    return [f"lines share times such as {cited}, and seem to have lost their seconds. {FORMAT_FIRST}"]
