"""Loading in the background what a quick start left out, so that no page or dialog is slow the first time."""

from importlib import import_module

from PySide6.QtCore import QObject, QTimer

from loadlens.base.task import Task
from loadlens.plant.zone_names import zone_names
from loadlens_desktop.workers import Threads, Worker

_AFTER_MS = 1500
_MODULES = (
    *("pages.events", "pages.mills.page", "pages.trends.page", "pages.data.page", "pages.models"),
    *("models.retrain_dialog", "wizard.new_site", "wizard.settings", "reviewing.period_commands"),
)


class Warming(QObject):
    def __init__(self, threads: Threads, parent: QObject) -> None:
        super().__init__(parent)
        self._worker = Worker(threads, self)
        self._timer = QTimer(self, singleShot=True, interval=_AFTER_MS)
        self._timer.timeout.connect(lambda: self._worker.start(_load))
        self._timer.start()

    @property
    def is_done(self) -> bool:
        return not (self._timer.isActive() or self._worker.busy)


def _load(task: Task) -> None:
    for name in task.each("Loading", _MODULES):
        import_module(f"loadlens_desktop.{name}")
    zone_names()
