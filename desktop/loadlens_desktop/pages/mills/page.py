"""The Mills page."""

from functools import partial

from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens_desktop.pages.base import Page
from loadlens_desktop.pages.mills.mill_data import MillsMoment, mill_trends, own_tags, read_moment
from loadlens_desktop.theme import set_look
from loadlens_desktop.trends.browser import TrendBrowser
from loadlens_desktop.trends.range_bar import HOURS_TO_A_YEAR, RangeBar
from loadlens_desktop.widgets.basics import STRETCH, Panel, ShortText, Text, button, column, holder, row, scrolling
from loadlens_desktop.widgets.evidence import EvidenceList
from loadlens_desktop.widgets.sensor_tile import SensorTiles
from loadlens_desktop.widgets.sensor_words import sensor_words, stale_words, state_meaning
from loadlens_desktop.wording import date_time, decimals_for, percent, quantity, unused_model_advice
from loadlens_desktop.workspace import Workspace


class MillsPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._name = self._tag = ""
        self._cursor_ms: int | None = None
        self._moment: MillsMoment | None = None
        self._plotted: object = None
        self.tiles = SensorTiles(with_trends=False)
        self.browser = TrendBrowser(workspace, self)
        self.signals = EvidenceList()
        self._heading, self._when = ShortText(kind="title"), ShortText(kind="muted")
        self._meaning, self._accuracy = Text(wrap=True), Text(kind="muted", wrap=True)
        self._latest = button(self.tr("Latest"), partial(self._look_at, None), kind="flat")
        self._lay_out()
        for signal in (workspace.data_changed, workspace.journal_changed, workspace.live.changed):
            signal.connect(self.invalidate)
        workspace.site_closing.connect(self._forget)
        workspace.mill_requested.connect(self._choose)
        self.tiles.pressed.connect(self._choose)
        self.signals.tag_clicked.connect(self._plot_signal)
        self.browser.stack.clicked.connect(self._look_at)

    def _lay_out(self) -> None:
        trends = column(RangeBar(self.browser, self.workspace, HOURS_TO_A_YEAR), self.browser.stack, spacing=2)
        trends.setStretch(1, 1)
        title = row(self._heading, STRETCH, self._when, self._latest)
        title.addStrut(30)
        signals = scrolling(holder(column(self.signals, STRETCH)))
        side = Panel(column(title, self._meaning, signals, self._accuracy, spacing=4))
        side.setMinimumWidth(330)
        lower = row(Panel(trends), side)
        lower.setStretch(0, 2)
        lower.setStretch(1, 1)
        layout = column(self.tiles, lower)
        layout.setStretch(1, 1)
        self.set_content(layout)

    @property
    def _sensors(self) -> tuple[SoftSensor, ...]:
        return self.workspace.model.soft_sensors if self.workspace.model else ()

    @property
    def _sensor(self) -> SoftSensor:
        return next((sensor for sensor in self._sensors if sensor.name == self._name), self._sensors[0])

    def refresh(self) -> None:
        workspace = self.workspace
        if workspace.latest_ms is None:
            self.show_no_data()
        elif workspace.state.has_unused_model:
            self.show_empty(self.tr("No mill is modelled yet"), unused_model_advice(), "model_versions")
        elif not self._sensors:
            text = self.tr(
                "Give each mill's tags their roles in the site's settings, then train on a few days of history."
            )
            self.show_empty(self.tr("No mill is modelled yet"), text, "site_settings", "retrain")
        else:
            at_ms = self._cursor_ms or workspace.latest_ms
            self.worker.follow(partial(read_moment, workspace.folder, workspace.state, at_ms), self._show)
            if workspace.live.is_stale and self._moment:
                self._show(self._moment)

    def _show(self, moment: MillsMoment) -> None:
        workspace = self.workspace
        if list(moment.readings) != [sensor.name for sensor in self._sensors]:
            return  # It was read under another model, and a refresh is on its way.
        self._moment = moment
        self._name = self._name or next((name for name in moment.readings if name in moment.troubled), "")
        is_stale = workspace.live.is_stale and self._cursor_ms is None
        self.tiles.set_names(list(moment.readings))
        for tile, sensor in zip(self.tiles.tiles, self._sensors, strict=True):
            reading, unit = moment.readings[sensor.name], workspace.names.unit(sensor.target)
            words = sensor_words(reading, unit, has_event=sensor.name in moment.troubled)
            tile.show_words(stale_words() if is_stale else words, workspace.names.label(sensor.target))
            set_look(tile, "chosen", sensor is self._sensor)
        self._show_signals(moment, is_stale=is_stale)
        self.browser.stack.show_values_at(None if is_stale else moment.at_ms, marked=self._cursor_ms is not None)
        if self._plotted != (plotted := (workspace.model, self._sensor.name, self._tag)):
            self._plotted = plotted
            self.browser.set_source(partial(mill_trends, workspace.state, self._sensor, self._tag), self._sensor.name)
        else:
            self.browser.refresh()
        self.show_content()

    def _show_signals(self, moment: MillsMoment, *, is_stale: bool) -> None:
        workspace, sensor = self.workspace, self._sensor
        self._heading.setText(sensor.name)
        self._when.setText(date_time(moment.at_ms, workspace.zone, seconds=True))
        self._latest.setVisible(self._cursor_ms is not None)
        stale = self.tr("The data is stale, so nothing can be said of the mill now.")
        meaning = state_meaning(moment.readings[sensor.name].state)
        if sensor.name in moment.troubled:
            meaning = self.tr("Part of an event in progress. {}").format(meaning)
        self._meaning.setText(stale if is_stale else meaning)
        evidence = [moment.evidence[tag] for tag in own_tags(sensor, workspace.state) if tag in moment.evidence]
        self.signals.show_evidence([] if is_stale else evidence, workspace.names, workspace.zone, sensor.name)
        self.signals.mark(self._tag)
        error = quantity(sensor.rmse, workspace.names.unit(sensor.target), decimals_for(sensor.rmse, 2))
        accuracy = self.tr("Tested on healthy running, its typical error was {}, with {} of readings in the band.")
        self._accuracy.setText(accuracy.format(error, percent(sensor.coverage)))

    def _choose(self, name: str) -> None:
        self._name, self._tag = name, ""
        self.invalidate()

    def _plot_signal(self, tag: str) -> None:
        self._tag = "" if tag == self._tag else tag
        self.invalidate()

    def _look_at(self, time_ms: int | None) -> None:
        self._cursor_ms = time_ms if time_ms and time_ms < (self.workspace.latest_ms or 0) else None
        self.invalidate()

    def _forget(self) -> None:
        self._name = self._tag = ""
        self._cursor_ms = self._moment = self._plotted = None
