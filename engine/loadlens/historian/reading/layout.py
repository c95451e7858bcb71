"""What each column of a table is for. The three shapes are all groups of columns that share a clock."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from loadlens.historian.reading.numbers import Decimal
from loadlens.historian.reading.quality import Scheme
from loadlens.historian.reading.stamps import Order
from loadlens.historian.samples import TagInfo

Shape = Literal["wide", "long", "pairs"]


@dataclass(frozen=True)
class Clock:
    """The columns that together give a row's time."""

    date: tuple[int, ...]
    """One column, which may hold the time of day too, or year, month and day."""
    time_of_day: int | None = None
    parts: tuple[tuple[int, int], ...] = ()
    """Columns of hours, milliseconds or the like to add, each with the milliseconds in its unit."""
    offset_ms: int | None = None

    @property
    def columns(self) -> tuple[int, ...]:
        time_of_day = () if self.time_of_day is None else (self.time_of_day,)
        return *self.date, *time_of_day, *(column for column, _ in self.parts)


@dataclass(frozen=True)
class Quality:
    column: int
    scheme: Scheme | None = None
    """Where the heading settles it."""


@dataclass(frozen=True)
class Channel:
    """A column of values."""

    column: int
    name: str = ""
    """The tag. In a long table, what to add to each row's tag, if anything."""
    info: TagInfo = field(default_factory=TagInfo)
    qualities: tuple[Quality, ...] = ()
    stand_ins: tuple[int, ...] = ()
    """Columns that hold the value where this one does not."""
    is_prose: bool = False
    """Nothing but text so far: a tag only if a number turns up."""


@dataclass(frozen=True)
class Group:
    clock: Clock
    channels: tuple[Channel, ...]

    @property
    def value_columns(self) -> list[int]:
        return [column for channel in self.channels for column in (channel.column, *channel.stand_ins)]

    @property
    def text_columns(self) -> list[int]:
        return [*self.clock.columns, *(quality.column for channel in self.channels for quality in channel.qualities)]

    @property
    def columns(self) -> list[int]:
        return list(dict.fromkeys(self.text_columns + self.value_columns))


@dataclass(frozen=True)
class TagColumns:
    """Where each row of a long table says whose sample it is."""

    names: tuple[int, ...]
    unit: int | None = None
    description: int | None = None
    are_merged: bool = False
    """A name stands only in the first of its rows, as in merged cells or a pivot table."""


@dataclass(frozen=True)
class Layout:
    first_row: int
    headings: tuple[str, ...]
    groups: tuple[Group, ...]
    tag_columns: TagColumns | None
    is_sparse: bool
    """An empty cell means that the tag had nothing new to report."""
    worded_columns: tuple[int, ...]
    """Value columns that are known to have words in them."""
    analog_columns: frozenset[int]
    """Those that are known to hold measurements, where a word such as 'Off' is no switch state."""
    decimal: Decimal | None
    notes: tuple[str, ...]
    label_columns: tuple[int, ...] = ()
    """Columns of text that may yet turn out to name tags."""
    date_order: Order | None = None
    """Where a second time column shows it."""
    unread: tuple[Channel, ...] = ()
    """Tags of a wide table that nobody has asked for."""
    listed: tuple[str, ...] = ()
    """The tags in the header of a table that is not long, with those of column pairs that have no samples."""

    @property
    def shape(self) -> Shape:
        return "long" if self.tag_columns else "pairs" if len(self.groups) > 1 else "wide"

    @cached_property
    def value_columns(self) -> tuple[int, ...]:
        return tuple(column for group in self.groups for column in group.value_columns)

    @cached_property
    def text_columns(self) -> tuple[int, ...]:
        columns = [*(column for group in self.groups for column in group.text_columns), *self.label_columns]
        if tags := self.tag_columns:
            columns += [column for column in (*tags.names, tags.unit, tags.description) if column is not None]
        return tuple(dict.fromkeys(columns))
