"""What is built, and from where."""

import runpy
from pathlib import Path

INSTALLER = Path(__file__).resolve().parent
ROOT = INSTALLER.parent
DIST = ROOT / "dist"
REQUIREMENTS = INSTALLER / "requirements.txt"

NAME = "LoadLens"
VERSION: str = runpy.run_path(str(ROOT / "engine/loadlens/__init__.py"))["__version__"]
# Windows ignores letter case, so the two programs cannot be LoadLens and loadlens.
CONSOLE_PROGRAM = "loadlens"
WINDOW_PROGRAM = "loadlens-window"
# Setup replaces and deletes these in a folder that the user chose, so no other program's file may have their names.
LIBRARIES_FOLDER = "loadlens-files"
NOTICES_FILE = "loadlens-third-party-notices.txt"
UNINSTALLER = "loadlens-uninstall.exe"


def release_name(system: str) -> str:
    return f"{NAME}-{VERSION}-{system}"


SETUP_PROGRAM = DIST / f"{release_name('windows')}-setup.exe"
