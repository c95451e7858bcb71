"""Finding the exports that have changed in a folder, at a cost that does not grow with those that lie still."""

import os
from collections import OrderedDict
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from loadlens.historian.reader import is_export
from loadlens.plant.site_file import JOURNAL_NAME

ACTIVE_FOR_S = 15 * 60
"""A file that has changed since it was first seen is looked at in every poll for this long."""
NEWEST_FILES = 16
"""These are too, however long they have lain still."""
SWEPT_EACH_POLL = 64
"""The others take turns, this many at a time."""
LISTED_EACH_POLL = 256
"""A folder's time does not always move with its contents, so it is listed anyway, at this average rate of names."""


class Signature(NamedTuple):
    size_bytes: int
    changed_ns: int
    file_id: int


@dataclass
class _Listing:
    changed_ns: int = 0
    names: set[str] = field(default_factory=set)
    polls_left: int = 0


class FolderScan:
    """Names are paths within the folder, with forward slashes. The first look takes in everything."""

    def __init__(
        self, folder: Path, known: Iterable[str], ignored: Collection[Path], clock_s: Callable[[], float]
    ) -> None:
        self._folder = folder
        self._clock_s = clock_s
        self._ignored = {path.resolve() for path in ignored}
        self._unconfirmed = set(known)
        self._listings = {"": _Listing()}
        self._signatures: dict[str, Signature] = {}
        self._in_turn: OrderedDict[str, None] = OrderedDict()
        self._active_until_s: dict[str, float] = {}
        self._newest: dict[str, int] = {}
        self._changed: dict[str, Signature] = {}
        self._gone: set[str] = set()

    def look(self) -> tuple[dict[str, Signature], set[str]]:
        """The files that are new or changed, and those that have gone. Raises `OSError` if the folder has."""
        self._list("")
        now_s = self._clock_s()
        self._active_until_s = {name: until_s for name, until_s in self._active_until_s.items() if until_s > now_s}
        often = {*self._active_until_s, *self._newest}
        for name in {*often, *self._next_in_turn()}.difference(self._changed):
            # One that cannot be looked at now has gone, which the listing shows, or gets another turn.
            with suppress(OSError):
                if name in self._listings:
                    self._list(name)
                elif name in self._signatures:
                    self._check(name, opening=name in often)
        if self._signatures:
            self._gone |= self._unconfirmed.difference(self._signatures)
            self._unconfirmed = set()
        newest = sorted(self._newest, key=lambda name: (self._newest[name], name))[-NEWEST_FILES:]
        self._newest = {name: self._newest[name] for name in newest}
        found, self._changed, self._gone = (self._changed, self._gone), {}, set()
        return found

    def _next_in_turn(self) -> list[str]:
        names = list(islice(self._in_turn, SWEPT_EACH_POLL))
        for name in names:
            self._in_turn.move_to_end(name)
        return names

    def _list(self, folder: str) -> None:
        path, listing = self._folder / folder, self._listings[folder]
        changed_ns = path.stat().st_mtime_ns
        listing.polls_left -= 1
        if changed_ns == listing.changed_ns and listing.polls_left >= 0:
            return
        names = set(os.listdir(path))  # noqa: PTH208 - a Path for each of 100,000 names would cost far more
        # A mount point stands empty while its share is away, and the files are the same ones when it returns.
        if not names and listing.names and not folder:
            return
        if folder and JOURNAL_NAME in names:
            names = set()  # a site's history and results are no exports
        prefix = f"{folder}/" if folder else ""
        for name in listing.names - names:
            self._forget(prefix + name)
        for name in names - listing.names:
            try:
                self._meet(prefix + name)
            except OSError:
                names.remove(name)
        # Listed once more after a change, in case another file came within the same tick of the folder's time.
        polls_left = len(names) // LISTED_EACH_POLL if changed_ns == listing.changed_ns else 0
        self._listings[folder] = _Listing(changed_ns, names, polls_left)

    def _meet(self, name: str) -> None:
        path = self._folder / name
        if path.name.startswith(".") or self._is_ignored(path):
            return
        if path.is_dir() and not path.is_symlink():
            self._listings[name] = _Listing()
            self._list(name)
        elif is_export(path) and path.is_file():
            self._check(name, opening=False)
        else:
            return
        self._in_turn[name] = None

    def _is_ignored(self, path: Path) -> bool:
        return any(path.name == ignored.name and path.resolve() == ignored for ignored in self._ignored)

    def _forget(self, name: str) -> None:
        for inner in self._listings.pop(name, _Listing()).names:
            self._forget(f"{name}/{inner}")
        if self._signatures.pop(name, None):
            self._gone.add(name)
        for known in (self._in_turn, self._active_until_s, self._newest, self._changed):
            known.pop(name, None)

    def _check(self, name: str, *, opening: bool) -> None:
        signature, earlier = _signature(self._folder / name, opening=opening), self._signatures.get(name)
        if signature == earlier:
            return
        self._signatures[name] = self._changed[name] = signature
        self._gone.discard(name)
        if earlier:
            self._active_until_s[name] = self._clock_s() + ACTIVE_FOR_S
        # Its folders too, since that is where the next file is likely to appear.
        while name:
            self._newest[name] = max(signature.changed_ns, self._newest.get(name, 0))
            name = name.rpartition("/")[0]


def _signature(path: Path, *, opening: bool) -> Signature:
    status = None
    if opening:
        # A share's directory can lag by minutes behind a file that is being appended to; the open file does not.
        with suppress(PermissionError), path.open("rb", buffering=0) as file:
            status = os.fstat(file.fileno())
    status = status or path.stat()
    return Signature(status.st_size, status.st_mtime_ns, status.st_ino)
