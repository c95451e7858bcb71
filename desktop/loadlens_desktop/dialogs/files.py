"""Asking for files and folders. Each `purpose` starts where it was last left."""

import re
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QFileDialog, QWidget

from loadlens_desktop.preferences import Preferences


def ask_files(parent: QWidget, preferences: Preferences, purpose: str, title: str, kinds: str) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, title, str(_start(preferences, purpose)), kinds)
    return [path for name in names if (path := _remembered(preferences, purpose, name))]


def ask_file(parent: QWidget, preferences: Preferences, purpose: str, title: str, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(_start(preferences, purpose)), kinds)
    return _remembered(preferences, purpose, name)


def ask_folder(parent: QWidget, preferences: Preferences, purpose: str, title: str) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(_start(preferences, purpose)))
    return _remembered(preferences, purpose, name)


def ask_save_path(
    parent: QWidget, preferences: Preferences, purpose: str, title: str, kinds: str, suggested_name: str
) -> Path | None:
    name, _ = QFileDialog.getSaveFileName(parent, title, str(_start(preferences, purpose) / suggested_name), kinds)
    return _remembered(preferences, purpose, name)


def file_stem(*parts: str) -> str:
    """A name to suggest, without the characters that Windows forbids."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "-", " ".join(parts))


def dropped_paths(dropped: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in dropped.urls() if url.isLocalFile()]


def _start(preferences: Preferences, purpose: str) -> Path:
    default = preferences.sites_folder if purpose == "sites" else Path.home()
    return Path(preferences.text(f"folders/{purpose}", str(default)))


def _remembered(preferences: Preferences, purpose: str, name: str) -> Path | None:
    if not name:
        return None
    preferences.set(f"folders/{purpose}", str(Path(name).parent))
    return Path(name)
