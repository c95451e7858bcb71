"""Whose sample each row of a long table is."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from loadlens.base.arrays import Bools, Ints
from loadlens.base.arrow import coded, from_numbers
from loadlens.historian.reading.arrow import Table, distinct_cells, texts_at
from loadlens.historian.reading.layout import TagColumns
from loadlens.historian.reading.limits import MOST_TAGS, too_many_tags
from loadlens.historian.reading.respelling import tidy_name
from loadlens.historian.samples import TagInfo

_WINCC_OWN_RECORDS = "$RT_"


@dataclass(frozen=True)
class RowTags:
    names: list[str]
    of_row: Ints
    """Each row's position among the names."""
    info: dict[str, TagInfo]

    def __getitem__(self, rows: Ints) -> RowTags:
        return replace(self, of_row=self.of_row[rows])

    def filled_down(self, above: str) -> RowTags:
        """Each row without a name takes the last before it, or else the one from `above` the piece."""
        names = self.names if above in self.names else [*self.names, above]
        is_filled = np.array(list(map(bool, names)))[self.of_row]
        named_by = np.maximum.accumulate(np.where(is_filled, np.arange(1, len(is_filled) + 1), 0))
        return replace(self, names=names, of_row=np.append(names.index(above), self.of_row)[named_by])

    def is_named(self) -> Bools:
        is_tag = np.array([bool(name) and not name.startswith(_WINCC_OWN_RECORDS) for name in self.names])
        is_named: Bools = is_tag[self.of_row]
        return is_named


def read_row_tags(table: Table, columns: TagColumns) -> RowTags:
    written, of_row = _joined(table, columns.names)
    if len(written) > MOST_TAGS:
        raise too_many_tags()
    trimmed = [name.replace("\0", "").strip() for name in written]
    tidied = list(map(tidy_name, written))
    # Tidying would make one tag of the same name on two servers.
    names, of_written = coded(tidied if len(set(tidied)) == len(set(trimmed)) else trimmed)
    if len(names) < len(written):
        of_row = of_written[of_row]
    return RowTags(names, of_row, _info(table, columns, names, of_row))


def _joined(table: Table, columns: tuple[int, ...]) -> tuple[list[str], Ints]:
    names, of_row = distinct_cells(table, columns[0])
    for column in columns[1:]:
        cells, cell_of_row = distinct_cells(table, column)
        pairs, of_row = np.unique(of_row.astype(np.int64) * len(cells) + cell_of_row, return_inverse=True)
        names = [f"{names[pair // len(cells)]}.{cells[pair % len(cells)]}".strip(".") for pair in pairs.tolist()]
    return names, of_row


def _info(table: Table, columns: TagColumns, names: list[str], of_row: Ints) -> dict[str, TagInfo]:
    if columns.unit is None and columns.description is None:
        return {}
    last_rows = np.zeros(len(names), np.int64)
    last_rows[of_row] = np.arange(len(of_row))
    last = table.take(from_numbers(last_rows))
    descriptions, units = (
        [""] * len(names) if column is None else [cell.strip() for cell in texts_at(last, column).to_pylist()]
        for column in (columns.description, columns.unit)
    )
    return {name: TagInfo(*about) for name, *about in zip(names, descriptions, units, strict=True) if any(about)}
