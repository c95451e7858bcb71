"""Reading what is new in a folder of exports. It polls, since change notifications get lost on shares."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from loadlens.base.clock import SECOND_MS, now_ms
from loadlens.base.errors import InputError
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.appended import Bookmark, misread_samples, read_appended
from loadlens.historian.export import Export, join_exports
from loadlens.historian.folder_scan import FolderScan, Signature
from loadlens.plant.site import Site

SETTLED_AFTER_S = 30
"""A last line with no line end is taken as it stands once its file has been quiet for this long."""
REPORTED_AFTER_S = 2
"""A workbook cannot be read while it is being written, which is no news."""
_BATCH_BYTES = 64 << 20
_BATCH_FILES = 1000


@dataclass(frozen=True)
class FileState:
    """How far a file has been read."""

    signature: Signature
    bookmark: Bookmark | None
    is_settled: bool
    """It was read after a quiet spell, so no rewrite can hide behind an unchanged size and time."""
    guessed: Bookmark | None = None
    """How far it was read past the bookmark, on the guess that it was finished."""


@dataclass
class Batch:
    exports: list[Export] = field(default_factory=list)
    files: dict[str, FileState | None] = field(default_factory=dict)
    """By name within the folder, to be saved once the samples are. None for a file that has gone."""
    size_bytes: int = 0
    misread: set[tuple[int, str]] = field(default_factory=set)
    """The times and tags of earlier samples that have proved to be none, to be taken out before these go in."""

    @property
    def export(self) -> Export:
        return join_exports(self.exports)


@dataclass(frozen=True)
class _Failure:
    message: str
    told_from_s: float
    refused: Signature | None
    """What the file was like when it was refused. None where it could not be opened, which is tried at each poll."""


class FolderWatcher:
    """Reading anything twice is harmless, so after a crash it is enough to start from the last saved states."""

    def __init__(
        self,
        folder: Path,
        files: Mapping[str, FileState],
        ignored: Collection[Path] = (),
        clock_s: Callable[[], float] = time.monotonic,
    ) -> None:
        self._folder = folder
        self._clock_s = clock_s
        self._files = dict(files)
        self._scan = FolderScan(folder, files, ignored, clock_s)
        self._due: dict[str, Signature] = {}
        self._gone: set[str] = set()
        self._failures: dict[str, _Failure] = {}
        self._unsettled_since_s: dict[str, float] = {}
        self._trouble: str | None = None
        self._site: Site | None = None
        self._is_first_poll = True

    @property
    def problems(self) -> list[str]:
        """What is wrong now. Each goes away by itself when it is mended."""
        if self._trouble:
            return [self._trouble]
        return [failure.message for failure in self._failures.values() if failure.told_from_s <= self._clock_s()]

    def poll(self, site: Site, task: Task = UNWATCHED) -> Iterator[Batch]:
        """What is new, oldest file first. A batch counts as read only when the next one is asked for."""
        if not self._look():
            return
        if site != self._site:
            # New settings may answer what a refused file could not settle.
            self._due |= {name: failure.refused for name, failure in self._failures.items() if failure.refused}
            self._failures, self._site = {}, site
        batch, earlier = Batch(), self._earlier_states()
        names = sorted(self._due, key=lambda name: (self._due[name].changed_ns, name))
        for name in task.each("Reading", [name for name in names if self._needs_reading(name)]):
            for export, state in self._read(name, site, earlier[name], batch.misread):
                batch.exports.append(export)
                batch.files[name] = state
                batch.size_bytes += sum(block.values.nbytes for block in export.samples.blocks)
                if batch.size_bytes >= _BATCH_BYTES or len(batch.files) >= _BATCH_FILES:
                    yield from self._handed_over(batch)
                    batch = Batch()
        batch.files |= dict.fromkeys(self._gone)
        if batch.files:
            yield from self._handed_over(batch)
        self._due = {name: signature for name, signature in self._due.items() if self._is_pending(name)}
        self._gone, self._is_first_poll = set(), False

    def _look(self) -> bool:
        try:
            changed, gone = self._scan.look()
        except OSError as error:
            self._trouble = f"{self._folder} cannot be read ({error.strerror}). Check the folder or its share."
            return False
        self._trouble = None
        for name in gone:
            for known in (self._due, self._failures, self._unsettled_since_s):
                known.pop(name, None)
        self._gone = (self._gone | gone) - changed.keys()
        self._due |= changed
        return True

    def _needs_reading(self, name: str) -> bool:
        state, failure = self._files.get(name), self._failures.get(name)
        if failure and failure.refused == self._due[name]:
            return False
        if state is None or state.signature != self._due[name]:
            self._unsettled_since_s[name] = self._clock_s()
            return True
        return bool(state.bookmark and state.bookmark.more) or (not state.is_settled and self._is_quiet(name))

    def _is_pending(self, name: str) -> bool:
        if failure := self._failures.get(name):
            return failure.refused is None
        if self._files[name].is_settled:
            self._unsettled_since_s.pop(name, None)
        return not self._files[name].is_settled

    def _is_quiet(self, name: str) -> bool:
        # Only for what was there at the start is the file's own time trusted, as a share's clock is not the PC's.
        if self._is_first_poll:
            return now_ms() - self._due[name].changed_ns // 1_000_000 >= SETTLED_AFTER_S * SECOND_MS
        return self._clock_s() - self._unsettled_since_s.setdefault(name, self._clock_s()) >= SETTLED_AFTER_S

    def _read(
        self, name: str, site: Site, earlier: FileState | None, misread: set[tuple[int, str]]
    ) -> Iterator[tuple[Export, FileState]]:
        path, signature = self._folder / name, self._due[name]
        bookmark, guessed = (earlier.bookmark, earlier.guessed) if earlier else (None, None)
        try:
            if guessed and (found := misread_samples(path, site, bookmark, guessed)):
                misread |= found
                bookmark = None  # they may have replaced good samples
            is_quiet, more = self._is_quiet(name), True
            while more:
                export, bookmark = read_appended(path, site, bookmark)
                more = bookmark.more
                is_whole = not more and bookmark.offset >= signature.size_bytes
                guessed = guessed if guessed and bookmark.offset < guessed.offset else None
                yield export, FileState(signature, bookmark, is_whole and is_quiet, guessed)
            if is_quiet and not is_whole:
                # The bookmark stays before this line, so that it is read again if it turns out to be unfinished.
                export, later = read_appended(path, site, bookmark, finished=True)
                guessed = later if export.samples.blocks else guessed
                yield export, FileState(signature, bookmark, is_settled=True, guessed=guessed)
        except InputError as error:
            self._fail(name, str(error), signature)
        except OSError as error:
            self._fail(name, f"{path} cannot be read ({error.strerror}). It is tried again until it can be.", None)
        else:
            self._failures.pop(name, None)

    def _earlier_states(self) -> dict[str, FileState | None]:
        """For each file that is due, under its name or the one that it had before a rotation."""
        states = {name: self._files[name] for name in (*self._gone, *self._due) if name in self._files}
        by_id = {state.signature.file_id: state for state in states.values() if state.signature.file_id}
        return {name: by_id.get(signature.file_id) or states.get(name) for name, signature in self._due.items()}

    def _fail(self, name: str, message: str, refused: Signature | None) -> None:
        told_from_s = self._clock_s() + (0 if self._is_first_poll else REPORTED_AFTER_S)
        earlier = self._failures.get(name)
        self._failures[name] = _Failure(message, earlier.told_from_s if earlier else told_from_s, refused)

    def _handed_over(self, batch: Batch) -> Iterator[Batch]:
        yield batch
        for name, state in batch.files.items():
            if state:
                self._files[name] = state
            else:
                self._files.pop(name, None)
