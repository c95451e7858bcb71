"""Time and memory as a site grows, on simulated data: python -m tests.benchmarks.scale_year [DAYS [TAGS]]

The default is a year of 1,156 tags, which needs 15 GB of temporary disk. Beside it are a month, and a tenth
of the tags or the model's own. Each step runs in a process of its own, so that its peak memory is its own.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from loadlens.base.clock import DAY_MS, HOUR_MS
from loadlens.base.span import ALL_TIME
from loadlens.historian.reader import iter_exports
from loadlens.pipeline.analysis import analyze_files
from loadlens.pipeline.ingesting import import_files, reanalyze
from loadlens.pipeline.retraining import Plan, retrain
from loadlens.pipeline.source import resolve_source
from loadlens.review.exchange import read_label_set
from loadlens.review.labelling import save_reviews
from loadlens.store.site_folder import SiteFolder

MEMORY_GOAL_MB = 2000
RETRAINING_GOAL_MB = 4000
FEWEST_TAGS = 217
"""Those that the bundled model reads."""
AS_THE_PROGRAM = os.environ | {"OPENBLAS_NUM_THREADS": "1"}


def read_exports(work):
    for _ in iter_exports([work / "export.csv"]):
        pass


def import_exports(work):
    with SiteFolder.create(work / "site", resolve_source(None, work / "site.toml").site) as folder:
        import_files(folder, [work / "export.csv"])


def analyze_exports(work):
    source = resolve_source(None, work / "site.toml")
    analyze_files([work / "export.csv"], source.site, source.model, work / "out")


def reanalyze_history(work):
    with SiteFolder.open(work / "site") as folder:
        reanalyze(folder)


def retrain_on_all(work):
    with SiteFolder.open(work / "site") as folder:
        save_reviews(folder, read_label_set(work / "labels.csv", folder.site).reviews)
        retrain(folder, Plan(folder.history.span()))


def read_eight_tags(work):
    history = SiteFolder.open(work / "site", read_only=True).history
    history.rows(*ALL_TIME, history.tags[:: len(history.tags) // 8][:8])


def read_an_hour(work):
    history = SiteFolder.open(work / "site", read_only=True).history
    start_ms = history.span().start_ms + DAY_MS // 2
    history.rows(start_ms, start_ms + HOUR_MS)


def read_load_and_events(work):
    folder = SiteFolder.open(work / "site", read_only=True)
    folder.results.between(*ALL_TIME, ["command_mw", "output_mw", "deviation_mw"])
    folder.journal.events()


STEPS = {
    "Read the export": read_exports,
    "Import and analyse into a site": import_exports,
    "Analyse to rows.csv and events.csv": analyze_exports,
    "Re-analyse the history": reanalyze_history,
    "Retrain on every label, and test": retrain_on_all,
    "Read 8 tags over all of it": read_eight_tags,
    "Read an hour of every tag": read_an_hour,
    "Read the load and every event": read_load_and_events,
}


def peak_memory_mb():
    if sys.platform == "win32":
        return psutil.Process().memory_info().peak_wset / 1e6
    # getrusage would report the parent's peak where that was higher.
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


def measure(days, tags):
    with TemporaryDirectory() as work:
        simulate = ["simulate", "--seed", "41", "--days", str(days), "--tags", str(tags), "--out", work]
        subprocess.run([sys.executable, "-c", "from loadlens.cli.app import app; app()", *simulate], check=True)
        for step in STEPS:
            figures = subprocess.check_output(
                [sys.executable, "-m", __spec__.name, step, work], text=True, env=AS_THE_PROGRAM
            )
            print(f"| {step} | {days} | {tags:,} | {figures.strip()} |", flush=True)
        export_gb = Path(work, "export.csv").stat().st_size / 1e9
        site_gb = SiteFolder.open(Path(work, "site"), read_only=True).size_bytes() / 1e9
        print(f"| On disk: export {export_gb:.2f} GB, site {site_gb:.2f} GB | {days} | {tags:,} | | | |", flush=True)


def run_step(step, work):
    started_s, started_cpu_s = time.perf_counter(), time.process_time()
    STEPS[step](work)
    memory_mb = peak_memory_mb()
    verdict = (
        "" if memory_mb < (RETRAINING_GOAL_MB if STEPS[step] is retrain_on_all else MEMORY_GOAL_MB) else ", missed"
    )
    print(
        f"{time.perf_counter() - started_s:.3g} | {time.process_time() - started_cpu_s:.3g} | {memory_mb:.0f}{verdict}"
    )


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] in STEPS:
        run_step(sys.argv[1], Path(sys.argv[2]))
    else:
        most_days, tag_count = [*map(int, sys.argv[1:]), *[365, 1156][len(sys.argv) - 1 :]]
        print("| Work (simulated data) | Days | Tags | Time, s | CPU, s | Peak memory, MB |\n" + "| --- " * 6 + "|")
        measure(max(most_days // 12, 1), tag_count)
        measure(most_days, max(tag_count // 10, FEWEST_TAGS))
        measure(most_days, tag_count)
