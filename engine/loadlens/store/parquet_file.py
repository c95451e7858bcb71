"""Parquet files with a format version, a header of LoadLens's own, and checksums on both header and data."""

import json
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from loadlens.store.errors import DamagedFile, check_format

FORMAT_VERSION = 1
Header = dict[str, Any]


def write_parquet(path: Path, schema: pa.Schema, row_groups: Iterable[pa.Table], header: Header) -> None:
    spelled = json.dumps({"format": FORMAT_VERSION, **header}, separators=(",", ":"))
    with pq.ParquetWriter(
        path,
        schema,
        compression="lz4",
        use_dictionary=[field.name for field in schema if pa.types.is_dictionary(field.type)],
        column_encoding={"time": "DELTA_BINARY_PACKED", "value": "BYTE_STREAM_SPLIT"},
        write_statistics=False,
        write_page_checksum=True,
        write_batch_size=1 << 16,
    ) as writer:
        for row_group in row_groups:
            writer.write_table(row_group, row_group_size=max(len(row_group), 1))
        writer.add_key_value_metadata({"loadlens": spelled, "loadlens.crc": str(zlib.crc32(spelled.encode()))})


@contextmanager
def reading_parquet(path: Path) -> Iterator[tuple[pq.ParquetFile, Header]]:
    """Whatever shows the file to be damaged, inside the block too, is raised as `DamagedFile`."""
    with pa.OSFile(str(path)) as source:
        try:
            file = pq.ParquetFile(source, page_checksum_verification=True, pre_buffer=False)
            notes = file.metadata.metadata or {}
            if int(notes[b"loadlens.crc"]) != zlib.crc32(notes[b"loadlens"]):
                raise ValueError("the header fails its checksum")
            header = json.loads(notes[b"loadlens"])
            check_format(path, header["format"], FORMAT_VERSION)
            yield file, header
        except (pa.ArrowException, OSError, ValueError, LookupError) as error:
            # The system's own failures, such as a share that went away, say nothing about the file.
            if isinstance(error, MemoryError) or getattr(error, "errno", None):
                raise
            raise DamagedFile(f"{path} is damaged.") from error
