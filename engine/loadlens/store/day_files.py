"""A folder of Parquet files, a few for each UTC day, none of which ever changes.

A day's writes are numbered, and a file's name says which it holds: `2024-01-08_1-16.parquet`. Each write swallows
the day's last files while they hold no more writes than it does, so a live day has a dozen files at most and a new
row seldom rewrites much. A file that another one covers is ignored, which makes a crash harmless at any point and
lets other programs read without a lock.
"""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from threading import Lock
from typing import TypeVar

from loadlens.base.clock import DAY_MS
from loadlens.base.files import replacing
from loadlens.base.span import ALL_TIME
from loadlens.store.errors import DamagedFile

T = TypeVar("T")

DAMAGED_SUFFIX = ".damaged"
_EPOCH = date(1970, 1, 1)
_NAME = re.compile(r"(\d{4}-\d\d-\d\d)_(\d+)-(\d+)\.parquet")
_READ_ATTEMPTS = 10


@dataclass(frozen=True)
class Part:
    path: Path
    first_write: int
    last_write: int


class DayFiles:
    """Days are counted from 1970. Any thread may read; one at a time may write."""

    def __init__(self, folder: Path, *, is_owner: bool, on_damage: Callable[[int, Path], None]) -> None:
        self.folder = folder
        self.is_owner = is_owner
        self._on_damage = on_damage
        self._unreadable: set[str] = set()
        self._names: list[str] = []
        self._parts: dict[int, tuple[Part, ...]] = {}
        self._days: tuple[int, ...] = ()
        self._indexing = Lock()
        self._list()
        if is_owner:
            self._remove_leftovers()

    def days(self, start_ms: int = ALL_TIME.start_ms, end_ms: int = ALL_TIME.end_ms) -> tuple[int, ...]:
        if not self.is_owner:
            self._list()
        days = self._days
        return days[bisect_left(days, start_ms // DAY_MS) : bisect_left(days, -(-end_ms // DAY_MS))]

    def parts(self, day: int) -> tuple[Part, ...]:
        return self._parts.get(day, ())

    def read(self, day: int, read_file: Callable[[Path], T]) -> list[T]:
        """What each of the day's files holds, oldest first. A damaged one is reported and left out."""
        for _ in range(_READ_ATTEMPTS):
            parts = self.parts(day)
            try:
                return self.read_parts(day, parts, read_file)
            except FileNotFoundError:
                # Usually a writer has just merged it into another.
                if self.parts(day) == parts:
                    self._list()
        return self.read_parts(day, self.parts(day), read_file)

    def read_parts(self, day: int, parts: Sequence[Part], read_file: Callable[[Path], T]) -> list[T]:
        contents = []
        for part in parts:
            try:
                contents.append(read_file(part.path))
            except DamagedFile:
                self._set_aside(day, part)
        return contents

    def due_for_merging(self, day: int) -> tuple[Part, ...]:
        """The files that the day's next write should swallow."""
        parts, writes = self.parts(day), 1
        kept = len(parts)
        while kept and (held := parts[kept - 1].last_write - parts[kept - 1].first_write + 1) <= writes:
            kept, writes = kept - 1, writes + held
        return parts[kept:]

    def write(self, day: int, swallowed: Sequence[Part], write_file: Callable[[Path], None]) -> None:
        """Add a file that takes the place of `swallowed`, which must be the day's last files."""
        last_write = max((part.last_write for part in (*self.parts(day), *swallowed)), default=0) + 1
        first_write = swallowed[0].first_write if swallowed else last_write
        path = self.folder / f"{day_name(day)}_{first_write}-{last_write}.parquet"
        with replacing(path) as draft:
            write_file(draft)
        self._index(day, added=[Part(path, first_write, last_write)])
        _discard([part.path for part in swallowed])

    def days_in_pieces(self) -> list[int]:
        """The finished days that still have several files."""
        return [day for day in self.days()[:-1] if len(self.parts(day)) > 1]

    def remove(self, day: int) -> None:
        in_use = [part.path for part in self.parts(day)]
        # Covered files go first, or they would come back into use.
        for path in sorted(self.folder.glob(f"{day_name(day)}_*.parquet"), key=in_use.__contains__):
            path.unlink()
        self._index(day, removed=self.parts(day))

    def _list(self) -> None:
        with self._indexing:
            if not self._parts and not self.folder.exists():
                return
            names = os.listdir(self.folder)  # noqa: PTH208 - a Path for each of a year's files would cost far more
            if names == self._names and not self.is_owner:
                return
            found: dict[int, list[Part]] = {}
            for name in names:
                if (match := _NAME.fullmatch(name)) and name not in self._unreadable:
                    day = (date.fromisoformat(match[1]) - _EPOCH).days
                    found.setdefault(day, []).append(Part(self.folder / name, int(match[2]), int(match[3])))
            self._parts = {day: _uncovered(parts) for day, parts in found.items()}
            self._days, self._names = tuple(sorted(found)), names

    def _index(self, day: int, added: Sequence[Part] = (), removed: Sequence[Part] = ()) -> None:
        with self._indexing:
            if parts := _uncovered([part for part in (*self.parts(day), *added) if part not in removed]):
                self._parts[day] = parts
            else:
                self._parts.pop(day, None)
            if len(self._parts) != len(self._days):
                self._days = tuple(sorted(self._parts))

    def _remove_leftovers(self) -> None:
        in_use = {part.path.name for parts in self._parts.values() for part in parts}
        ours = [name for name in self._names if _NAME.fullmatch(name) or name.endswith(".part")]
        _discard([self.folder / name for name in ours if name not in in_use])

    def _set_aside(self, day: int, part: Part) -> None:
        if self.is_owner:
            with suppress(OSError):
                part.path.replace(part.path.with_suffix(DAMAGED_SUFFIX))
        if part.path.exists():
            self._unreadable.add(part.path.name)
        self._index(day, removed=[part])
        self._on_damage(day, part.path)


def day_name(day: int) -> str:
    return (_EPOCH + timedelta(day)).isoformat()


def _uncovered(parts: list[Part]) -> tuple[Part, ...]:
    kept: list[Part] = []
    for part in sorted(parts, key=lambda part: (part.first_write, -part.last_write)):
        if not kept or part.last_write > kept[-1].last_write:
            kept.append(part)
    return tuple(kept)


def _discard(paths: Sequence[Path]) -> None:
    for path in paths:
        # Windows refuses while a reader has the file open. The next opening of the site removes it.
        with suppress(OSError):
            path.unlink()
