"""The text of `rows.csv` and `events.csv`."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from loadlens.base.ahead import map_ahead
from loadlens.base.arrow import coded, from_numbers, from_texts
from loadlens.base.clock import local_time
from loadlens.base.span import ALL_TIME
from loadlens.base.text import spreadsheet_safe
from loadlens.historian.iso_times import iso_times
from loadlens.monitor.events import Event
from loadlens.monitor.results import Results
from loadlens.plant.labels import CAUSE_SEPARATOR, UNKNOWN

ROWS_NAME = "rows.csv"
EVENTS_NAME = "events.csv"
_FIXED_COLUMNS = ("deviation_mw", "causes")
_EVENT_COLUMNS = (
    *("kind", "start", "end", "raised", "lost_mwh", "causes"),
    *("decided", "equipment", "open", "excess_mwh", "peak_deviation_mw", "left_out", "model"),
)
_LINES_AT_ONCE = 5000
_MW_DECIMALS = 4
"""A difference of two float32 readings has noise beyond this."""


class RowsTable:
    def __init__(self, columns: Iterable[str], zone: str) -> None:
        self.columns = tuple(dict.fromkeys([*_FIXED_COLUMNS, *columns]))
        self.header = _line(map(_cell, ("time", *self.columns))).encode()
        self._zone = zone

    def lines(self, results: Results) -> Iterator[pa.Buffer]:
        """Many lines at a time. A column that these results lack is blank."""
        edges_ms = [*results.times_ms[::_LINES_AT_ONCE].tolist(), ALL_TIME.end_ms]
        return map_ahead(self._lines, [results.between(*span) for span in pairwise(edges_ms)])

    def _lines(self, results: Results) -> pa.Buffer:
        comma, blank, line_end = from_texts([",", "", "\n"])
        cells = [_cells(name, results.columns[name]) if name in results.columns else blank for name in self.columns]
        lines = pc.binary_join_element_wise(
            iso_times(results.times_ms, self._zone), *cells, comma, null_handling="replace"
        )
        _, offsets, text = pc.binary_join_element_wise(lines, blank, line_end).buffers()
        return text[: np.frombuffer(offsets, np.int32)[len(results)]]


def events_csv(events: Iterable[Event], zone: str) -> bytes:
    in_order = sorted(events, key=lambda event: (event.start_ms, event.key))
    return "".join(map(_line, [_EVENT_COLUMNS, *(_event_cells(event, zone) for event in in_order)])).encode()


def _event_cells(event: Event, zone: str) -> tuple[str, ...]:
    return (
        event.kind,
        *(local_time(time_ms, zone).isoformat() for time_ms in (event.start_ms, event.end_ms, event.raised_ms)),
        f"{event.lost_mwh:.4f}",
        _cell(CAUSE_SEPARATOR.join(cause.name for cause in event.diagnosis.ranking) or UNKNOWN),
        _cell(CAUSE_SEPARATOR.join(event.diagnosis.decided) or UNKNOWN),
        _cell(event.equipment),
        str(event.is_open).lower(),
        f"{event.excess_mwh:.4f}",
        f"{event.peak_deviation_mw:.2f}",
        _cell(CAUSE_SEPARATOR.join(f"{tag} ({why})" for tag, why in event.diagnosis.sensor_faults.items())),
        _cell(event.model_version),
    )


def _cells(name: str, column: NDArray[Any]) -> pa.Array:
    if column.dtype == object:
        texts, codes = coded(column.tolist())
        return from_texts([_cell(text) for text in texts]).take(from_numbers(codes))
    numbers = column.round(_MW_DECIMALS) + 0.0 if name.endswith("_mw") else column
    return from_numbers(numbers.astype(np.float32), nan_is_null=True).cast(pa.string())


def _cell(text: str) -> str:
    """On one line, so that a file's lines are its rows."""
    text = " ".join(spreadsheet_safe(text).splitlines())
    return '"' + text.replace('"', '""') + '"' if "," in text or '"' in text else text


def _line(cells: Iterable[str]) -> str:
    return ",".join(cells) + "\n"
