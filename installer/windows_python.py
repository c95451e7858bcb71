"""Putting together, on Linux, a Windows Python with the pinned packages."""

import json
import shutil
from pathlib import Path

from commands import Word, own_python, run
from product import INSTALLER, REQUIREMENTS

PYTHON = "3.12"
_CONDA_CLIENT = "py-rattler==0.30.0"


def make_python(folder: Path) -> None:
    fetch(folder, f"python={PYTHON}")
    install_wheels(folder, "--no-deps", "--requirement", REQUIREMENTS)
    for record_file in folder.glob("conda-meta/*.json"):
        record = json.loads(record_file.read_text("utf-8"))
        if (licences := Path(record["extracted_package_dir"], "info/licenses")).is_dir():
            shutil.copytree(licences, folder / "licences" / record["name"])


def fetch(folder: Path, conda_package: str) -> None:
    run(helper_python(folder.parent), INSTALLER / "conda_forge.py", folder, conda_package)


def install_wheels(folder: Path, *words: Word) -> None:
    """Into the Windows Python in this folder."""
    for_windows = "--platform=win_amd64", f"--python-version={PYTHON}", "--only-binary=:all:", "--no-compile"
    target = "--target", folder / "Lib/site-packages"
    run(helper_python(folder.parent), "-m", "pip", "install", *for_windows, *target, *words)


def helper_python(work: Path) -> Path:
    """A Linux Python that has a conda client, and pip, which Debian's own lacks."""
    return own_python(work / "helper", _CONDA_CLIENT)
