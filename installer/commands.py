"""Running the build's tools, and skipping steps whose inputs have not changed."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

Word = str | Path


def start(*words: Word, env: Mapping[str, str] | None = None, cwd: Path | None = None) -> subprocess.Popen[str]:
    # Python under Wine dies unless its output is a pipe.
    return subprocess.Popen(
        words,
        env=env,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )


def run(*words: Word, env: Mapping[str, str] | None = None, exits: int = 0) -> str:
    """The command's output. Any exit code but `exits` stops the script and shows that output."""
    with start(*words, env=env) as process:
        output, _ = process.communicate()
    if process.returncode != exits:
        raise SystemExit(f"{output}\n{' '.join(map(str, words))}\nexited with {process.returncode}, not {exits}.")
    return output


@contextmanager
def step(title: str) -> Iterator[None]:
    print(f"{title} ... ", end="", flush=True)
    started = time.monotonic()
    yield
    print(f"{time.monotonic() - started:.0f} s", flush=True)


def emptied(folder: Path) -> Path:
    if folder.exists():
        shutil.rmtree(folder)
    folder.mkdir(parents=True)
    return folder


def cached(folder: Path, recipe: str, make: Callable[[Path], object]) -> Path:
    """The folder, made afresh unless it was last made to the end from the same recipe."""
    stamp = folder / "recipe.txt"
    if not stamp.exists() or stamp.read_text("utf-8") != recipe:
        with step(f"Preparing {folder}"):
            make(emptied(folder))
        stamp.write_text(recipe, "utf-8")
    return folder


def own_python(folder: Path, requirements: str) -> Path:
    """The Python of a virtual environment that has these packages, and not even their dependencies besides."""
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")

    def make(_: Path) -> None:
        run(sys.executable, "-m", "venv", folder)
        (folder / "requirements.txt").write_text(requirements, "utf-8")
        run(python, "-m", "pip", "install", "--no-deps", "--requirement", folder / "requirements.txt")

    cached(folder, sys.version + requirements, make)
    return python
