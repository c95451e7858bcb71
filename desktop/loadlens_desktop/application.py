"""Starting Qt, and the settings that hold for the whole process."""

import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from loadlens import __version__
from loadlens.base.errors import USER_MISTAKE
from loadlens_desktop.home import home_folder
from loadlens_desktop.log import start_log
from loadlens_desktop.preferences import Preferences

_TURN_S = 0.0005
"""How long a busy worker keeps the GUI thread waiting. Drawing one frame needs dozens of turns."""


def _has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")))


def qt_application() -> QApplication:
    """The one application, made if need be. Without a display it draws off screen."""
    if not _has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if sys.platform == "win32":
        # Only the offscreen platform reads this, and finds no fonts without it.
        os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
    existing = QApplication.instance()
    application = existing if isinstance(existing, QApplication) else QApplication(["loadlens"])
    if application.applicationName() != "LoadLens":
        application.setApplicationName("LoadLens")
        application.setApplicationVersion(__version__)
        # The native Windows styles ignore a palette.
        application.setStyle("Fusion")
        font = QFont(application.font())
        font.setFamilies(["Segoe UI", "Open Sans", font.family()])
        application.setFont(font)
        sys.setswitchinterval(_TURN_S)
    return application


def keep_collections_short() -> None:
    """What imports make lives for good. Walking all of it would stop every thread for a tenth of a second."""
    modules = 0

    def set_aside_new_modules(phase: str, _info: dict[str, int]) -> None:
        nonlocal modules
        if phase == "stop" and len(sys.modules) > modules:
            modules = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(set_aside_new_modules)


def run_window() -> int:
    """Open the last site, or the demo on a first start, and return when the window closes."""
    if trouble := _why_no_window():
        print(f"loadlens: {trouble}", file=sys.stderr)
        return USER_MISTAKE
    keep_collections_short()
    from loadlens_desktop.window import MainWindow

    application, preferences = qt_application(), Preferences(home_folder())
    start_log(preferences.log_path)
    window = MainWindow(preferences)
    sys.excepthook = window.report_uncaught
    # Python's handler would turn Ctrl+C in a terminal into an error banner.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window.sites.open_last()
    window.show()
    return application.exec()


def _why_no_window() -> str:
    if not _has_display():
        return "there is no display to open the window on. 'loadlens --help' lists what needs none."
    try:
        home_folder().mkdir(parents=True, exist_ok=True)
    except OSError as error:
        return f"{home_folder()}: {error.strerror}. Set LOADLENS_HOME to a folder that can be written."
    return ""
