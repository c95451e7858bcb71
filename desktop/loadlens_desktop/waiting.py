"""Driving the window from a script, as the self-test does."""

import time
from collections.abc import Callable

from PySide6.QtCore import QCoreApplication, QEventLoop, QTimer

_LOOK_EVERY_MS = 10


def wait_until(condition: Callable[[], object], patience_s: float) -> None:
    """Run the event loop until the condition holds, and what made it hold is on screen."""
    deadline_s = time.monotonic() + patience_s
    loop = QEventLoop()
    while True:
        QTimer.singleShot(_LOOK_EVERY_MS, loop, loop.quit)
        loop.exec()
        if condition():
            # Widgets that were just added to a layout are shown by an event of their own. Sending it may also
            # deliver a worker's result, which can undo the condition.
            QCoreApplication.sendPostedEvents()
            if condition():
                return
        if time.monotonic() > deadline_s:
            raise TimeoutError(f"still waiting after {patience_s:g} s")
