"""The line that is always in view: which unit, whether it is live, and how old its data is."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFrame, QWidget

from loadlens.base.clock import MINUTE_MS
from loadlens_desktop.theme import set_state
from loadlens_desktop.widgets.basics import STRETCH, ShortText, Text, row
from loadlens_desktop.wording import clock_time, date, date_time, duration, file_size, percent, plain_tip
from loadlens_desktop.workspace import Workspace

_SIZE_EVERY_MS = 10 * MINUTE_MS
_MODE_STATES = {"live": "active", "stale": "invalid", "paused": "minor", "replay": "minor", "review": "normal"}


class Header(QFrame):
    def __init__(self, workspace: Workspace, advisory_button: QWidget) -> None:
        super().__init__()
        self._workspace, self._advisory_button = workspace, advisory_button
        self._name = ShortText(kind="title")
        self.mode = Text(kind="badge")
        self._simulated = Text(self.tr("SIMULATED"), "badge")
        self._simulated.setToolTip(plain_tip(self.tr("This data comes from a simulator, not from a plant.")))
        self._read_only = Text(self.tr("READ-ONLY"), "badge")
        self._read_only.setToolTip(plain_tip(self.tr("Another program is writing this site, or it cannot be written.")))
        self.age = Text()
        self._model = ShortText(kind="muted")
        self.clock = Text(kind="title")
        self.clock.setMinimumWidth(88)
        badges = row(self.mode, self._simulated, self._read_only, spacing=6)
        layout = row(self._name, badges, self.age, STRETCH, self._model, advisory_button, self.clock, spacing=14)
        layout.setContentsMargins(12, 5, 12, 5)
        self.setLayout(layout)
        for signal in (workspace.live.ticked, workspace.site_changed, workspace.model_changed):
            signal.connect(self._show)
        self._show()

    def _show(self) -> None:
        workspace, live = self._workspace, self._workspace.live
        self._name.setText(workspace.site.name if workspace.is_open else "LoadLens")
        self._simulated.setVisible(workspace.site.is_simulated)
        self._read_only.setVisible(workspace.is_open and not workspace.is_writable)
        self._advisory_button.setVisible(live.is_watching)
        for widget in (self.mode, self.age, self._model):
            widget.setVisible(workspace.is_open)
        self.mode.setText(self._mode_word())
        set_state(self.mode, "minor" if live.looking_back and live.is_watching else _MODE_STATES[live.mode])
        self.age.setText(self._age_text())
        set_state(self.age, "invalid" if live.is_stale else "normal")
        model = workspace.model
        self._model.setText(self.tr("Model: {}").format(model.version) if model else self.tr("No model in use"))
        # A running clock belongs only on a screen that is being kept current.
        self.clock.setVisible(live.is_watching)
        self.clock.setText(clock_time(live.clock_ms, workspace.zone, seconds=True))
        self.clock.setToolTip(plain_tip(f"{date(live.clock_ms, workspace.zone)}, {workspace.zone}"))

    def _mode_word(self) -> str:
        return {
            "live": self.tr("LIVE"),
            "stale": self.tr("NOT LIVE"),
            "paused": self.tr("PAUSED"),
            "replay": self.tr("REPLAY"),
            "review": self.tr("REVIEW"),
        }[self._workspace.live.mode]

    def _age_text(self) -> str:
        workspace, live = self._workspace, self._workspace.live
        if live.catching_up is not None:
            return self.tr("Catching up, {}").format(percent(live.catching_up))
        if workspace.latest_ms is None:
            return self.tr("Waiting for data") if live.is_watching else self.tr("No data")
        if not live.is_watching:
            ends = self.tr("Data ends {}, {} ago") if live.clock_ms > workspace.latest_ms else self.tr("Data ends {}")
            return ends.format(
                date_time(workspace.latest_ms, workspace.zone), duration(live.clock_ms - workspace.latest_ms)
            )
        age = self.tr("Data {} old").format(duration(live.age_ms or 0))
        return self.tr("Showing the past. {}").format(age) if live.looking_back else age


class SiteNote(ShortText):
    """Where the data comes from, and the site's size on disk."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(kind="muted")
        self._workspace = workspace
        self._worker = workspace.worker(self)
        self._timer = QTimer(self, interval=_SIZE_EVERY_MS)
        for signal in (self._timer.timeout, workspace.site_changed, workspace.live.changed):
            signal.connect(self._measure)
        workspace.data_changed.connect(self._measure_unless_live)
        self._timer.start()

    def _measure_unless_live(self) -> None:
        if not self._workspace.live.is_watching:
            self._measure()

    def _measure(self) -> None:
        if self._workspace.is_open:
            folder = self._workspace.folder
            self._worker.follow(lambda _: folder.size_bytes(), self._show)
        else:
            self.clear()

    def _show(self, size_bytes: int) -> None:
        watched = None if self._workspace.live.has_own_clock else self._workspace.live.watched
        size = self.tr("{} on disk").format(file_size(size_bytes))
        self.setText(self.tr("Watching {}, {}").format(watched, size) if watched else size)
