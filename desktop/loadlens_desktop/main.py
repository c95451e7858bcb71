"""The program's entry point. The window and the command line are each spared the other's imports."""

import os
import sys

from loadlens_desktop.home import home_folder


def main() -> None:
    # OpenBLAS's threads spin while they wait, which slows training many times over on a busy workstation.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.stdout is None or sys.stderr is None:
        _send_output_to_log()
    if sys.argv[1:]:
        from loadlens_desktop.commands import app

        app(prog_name="loadlens")
    else:
        from loadlens_desktop.application import run_window

        sys.exit(run_window())


def _send_output_to_log() -> None:
    """A windowed executable has nowhere else to write."""
    home_folder().mkdir(parents=True, exist_ok=True)
    sys.stdout = sys.stderr = (home_folder() / "loadlens-output.log").open("a", encoding="utf-8", buffering=1)
