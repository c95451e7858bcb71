"""Dataclasses as a zip of JSON and plain arrays. Nothing in such a file can run as code."""

import io
import json
import math
import zipfile
import zlib
from collections.abc import Callable
from functools import cache
from tokenize import TokenError
from typing import Any, TypeVar

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from pydantic import TypeAdapter

from loadlens.base.files import BOUNDED_PACKINGS

T = TypeVar("T")

MAX_UNPACKED_BYTES = 1 << 30
_CONTENTS = "contents.json"
_MOST_CONTENTS_BYTES = 32 << 20
"""JSON can take over twenty times its size once it is parsed."""
_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


class DamagedArchive(Exception):
    """The bytes are not what `pack` wrote for this type."""


class NewerArchive(Exception):
    """A later release wrote the bytes."""


def pack(contents: object, format_version: int) -> bytes:
    arrays: list[NDArray[Any]] = []
    fields = _adapter(type(contents)).dump_python(contents, context=arrays)
    header = {"type": type(contents).__name__, "format": format_version, "arrays": len(arrays), "fields": fields}
    members = {_CONTENTS: json.dumps(header).encode()}
    for position, array in enumerate(arrays):
        np.save(saved := io.BytesIO(), np.asarray(array, order="C"), allow_pickle=False)
        members[f"{position}.npy"] = saved.getvalue()
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, member in members.items():
            # ZipInfo's fixed date makes the same contents give the same bytes.
            archive.writestr(zipfile.ZipInfo(name), member, zipfile.ZIP_DEFLATED, compresslevel=3)
    return packed.getvalue()


def unpack(packed: bytes, kind: type[T], format_version: int) -> T:
    """Rebuild what `pack` wrote. Types are checked, and each dataclass's `__post_init__` runs."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES >> 20} MB")
            header = json.loads(_member(archive, _CONTENTS, _MOST_CONTENTS_BYTES))
            if header["type"] != kind.__name__:
                raise ValueError(f"it holds no {kind.__name__}")
            if header["format"] > format_version:
                raise NewerArchive
            arrays = [_array(_member(archive, f"{position}.npy")) for position in range(header["arrays"])]
        contents: T = _adapter(kind).validate_python(header["fields"], context=arrays)
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError),  # the zip
        *(ValueError, LookupError, TypeError, SyntaxError, TokenError),  # what it holds
    ) as error:
        raise DamagedArchive(str(error)) from error
    return contents


def _member(archive: zipfile.ZipFile, name: str, most_bytes: int = MAX_UNPACKED_BYTES) -> bytes:
    member = archive.getinfo(name)
    if member.file_size > most_bytes or member.compress_type not in BOUNDED_PACKINGS:
        raise ValueError(f"{name} is too large, or packed in another way")
    with archive.open(member) as stream:
        return stream.read(member.file_size)  # Without a size, it would unpack all there is before cutting it short.


def _array(member: bytes) -> NDArray[Any]:
    # np.load would allocate whatever shape the header claims before finding the data short.
    stream = io.BytesIO(member)
    npy.read_magic(stream)
    shape, _, dtype = npy.read_array_header_1_0(stream)
    return np.frombuffer(member, dtype, math.prod(shape), stream.tell()).reshape(shape).copy()
