"""Damaged and oversized files of each kind, opened under a cap on memory: python -m tests.engine.fuzzing KIND [RUNS]

Prints how many gave a result and how many a refusal. Anything else ends it with a traceback.
"""

import gzip
import io
import random
import struct
import sys
import time
import zipfile
from collections import Counter
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from loadlens.base import archive
from loadlens.base.errors import InputError
from loadlens.historian.gridding import to_rows
from loadlens.historian.reader import read_export
from loadlens.historian.tag_list import read_tag_list
from loadlens.monitor.monitor import analyze_rows
from loadlens.plant.site_file import read_site, write_site
from loadlens.review.exchange import FORMAT_VERSION, LabelSet, read_label_set
from loadlens.store.records import Review, Verdict
from loadlens.training.model_file import MODEL_FORMAT, load_model
from tests.engine.historian.exports import damaged, old_workbook
from tests.engine.small_unit import SITE, at, small_model, unit_samples

MOST_BYTES = 1 << 30
LONGEST_CPU_S = 10
MEGABYTE = 1 << 20
SAMPLES = unit_samples(0, 0.5, faults_h=[0.1])


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method, compresslevel=1) as zip_file:
        for name, member in members.items():
            zip_file.writestr(name, member)
    return packed.getvalue()


def with_size_told_as(size, packed):
    """Of a zip file's last member."""
    place = packed.rindex(b"PK\x01\x02") + 24
    return packed[:place] + struct.pack("<I", size) + packed[place + 4 :]


def damaged_archives(packed, chance, runs):
    """Mostly behind a checksum that holds, as that would catch nearly all."""
    with zipfile.ZipFile(io.BytesIO(packed)) as zip_file:
        members = {name: zip_file.read(name) for name in zip_file.namelist()}
    for _ in range(runs):
        name = chance.choice(["contents.json", chance.choice(list(members))])
        changed = bytearray(members[name])
        changed[chance.randrange(len(changed))] = chance.choice(b"019-\xff\x7f")
        inside = chance.choice([bytes(changed), bytes(changed), damaged(members[name], chance)])
        yield damaged(packed, chance) if chance.random() < 0.2 else zipped(members | {name: inside}, zipfile.ZIP_STORED)
    yield zipped({"contents.json": b"[" * MEGABYTE})
    yield zipped({"contents.json": b"[" + b"[]," * 20 * MEGABYTE + b"[]]"})
    yield with_size_told_as(2**32 - 2, packed)
    yield with_size_told_as(9, zipped({"contents.json": bytes(600 * MEGABYTE)}))
    yield with_size_told_as(9, zipped({"contents.json": bytes(MEGABYTE)}, zipfile.ZIP_BZIP2))


def damaged_tables(text, chance, runs):
    yield from (damaged(text.encode(), chance) for _ in range(runs))
    for filler in (b"\n" * 30 * MEGABYTE, b"," * 30 * MEGABYTE, b"," * 100_000 + b"\n" * 100_000, bytes(99 * MEGABYTE)):
        yield gzip.compress(text.encode() + filler, 1)
    yield zipped({f"{number}.csv": text.encode() + b"\n" * 900_000 for number in range(40)})


def models(path, chance, runs):
    rows = to_rows(SAMPLES, SITE)

    def use():
        model = load_model(path)
        analyze_rows(model.site, model, rows)

    return use, damaged_archives(archive.pack(small_model(), MODEL_FORMAT), chance, runs)


def settings(path, chance, runs):
    def use():
        site = read_site(path)
        analyze_rows(site, None, to_rows(SAMPLES, site))

    write_site(SITE.model_copy(update={"roles": {"mill.A.current": "CURRENT"}, "units": {"MW": "MW"}}), path)
    whole = path.read_bytes()
    odd = (b"x = " + b"[" * 9999, b"a." * 40_000 + b"a = 1", b"a." * 2000 + b"a = 1", b"x = " + b"9" * 9999)
    return use, [*(damaged(whole, chance) for _ in range(runs)), *(whole + line for line in odd)]


def label_sets(path, chance, runs):
    labels = LabelSet("Unit 1", (Review(at(0), at(1), Verdict.CAUSES, ("Wet coal",), "Rain", when_ms=at(2), id="a"),))
    return lambda: read_label_set(path, SITE), damaged_archives(archive.pack(labels, FORMAT_VERSION), chance, runs)


def shift_logs(path, chance, runs):
    text = "start,end,causes,note\n" + "2026-03-14 10:00,2026-03-14 11:00,Wet coal|Belt slip,Rain\n" * 3
    return lambda: read_label_set(path, SITE), damaged_tables(text, chance, runs)


def tag_lists(path, chance, runs):
    text = "tag,description,unit\nAI01,Mill A current,A\nAI02,Main steam pressure,MPa\n"
    return lambda: read_tag_list(path, ("AI01", "AI02")), damaged_tables(text, chance, runs)


def old_workbooks(path, chance, runs):
    whole = old_workbook([["time", "MW"], *([datetime(2026, 3, 14, 10, minute), 1.5] for minute in range(9))])

    def changed():
        data = bytearray(whole)
        for _ in range(3):
            data[chance.randrange(len(data))] = chance.choice(b"\0\1\x7f\xff")
        return bytes(data)

    return lambda: read_export(path), (changed() for _ in range(runs))


KINDS = {
    "model.loadlens": models,
    "site.toml": settings,
    "copy.labels": label_sets,
    "log.csv": shift_logs,
    "tags.csv": tag_lists,
    "export.xls": old_workbooks,
}


def cap_memory():
    if sys.platform == "linux":
        import resource

        used_bytes = int(Path("/proc/self/status").read_text().partition("VmData:")[2].split()[0]) * 1024
        resource.setrlimit(resource.RLIMIT_DATA, (used_bytes + MOST_BYTES,) * 2)


def fuzz(path, runs):
    use, files = KINDS[path.name](path, random.Random(0), runs)
    files, outcomes = list(files), Counter(results=0, refusals=0)
    cap_memory()
    for number, data in enumerate(files):
        path.write_bytes(data)
        started_s = time.process_time()
        try:
            with np.errstate(all="ignore"):
                use()
            outcomes["results"] += 1
        except InputError:
            outcomes["refusals"] += 1
        assert time.process_time() - started_s < LONGEST_CPU_S, f"file {number} of {len(files)} took too long"
    return outcomes


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        print(*fuzz(Path(folder, sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 200).values())
