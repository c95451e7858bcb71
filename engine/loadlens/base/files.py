"""Writing files so that a crash leaves the old one or the new one, never half of either."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from loadlens.base.errors import InputError

BOUNDED_PACKINGS = (0, 8)
"""Stored and deflated. Python unpacks a zip file's other methods with no limit on memory."""


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a draft path to write, which takes the place of `path` if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{token_hex(4)}.part")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def check_is_no_input(out: Path, inputs: Iterable[Path | None]) -> None:
    """An input that is a folder stands for the files already in it."""
    for path in filter(None, inputs):
        if out.exists() and out.resolve().is_relative_to(path.resolve()):
            raise InputError(f"{out} is one of the inputs, which are never changed. Give --out another place.")
