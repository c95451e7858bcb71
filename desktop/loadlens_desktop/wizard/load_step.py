"""Choosing the load command, the output and the rating, with the load events that they give."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QGridLayout, QStackedWidget

from loadlens.base.task import Task
from loadlens.historian.tag_list import TagList
from loadlens.monitor.monitor import analyze_rows
from loadlens.monitor.results import LoadState
from loadlens.pipeline.setting_up import Sample, completed, power_unit, suggest_load_tags, suggest_rating_mw
from loadlens.plant.roles import COMMAND_ROLE, OUTPUT_ROLE
from loadlens.plant.site import LoadSettings, Site
from loadlens.plant.site_edits import with_load, with_unit
from loadlens_desktop.trends.content import Shade, Trend
from loadlens_desktop.trends.sources import Table, load_trends, shading
from loadlens_desktop.trends.stack import TrendStack
from loadlens_desktop.widgets.basics import GAP, Panel, Text, column, holder
from loadlens_desktop.widgets.empty import EmptyState
from loadlens_desktop.widgets.fields import NumberField
from loadlens_desktop.wizard.step import Draft, Step
from loadlens_desktop.wizard.tag_list_button import TagListButton
from loadlens_desktop.wizard.tag_picker import TagPicker
from loadlens_desktop.wording import number, percent, quantity, tr

_SUSPICIOUS_SHARE = 0.5


@dataclass(frozen=True)
class _Preview:
    trends: list[Trend]
    spans: list[Shade]
    lost_mwh: float
    deviating_share: float


class LoadStep(Step):
    def __init__(self, draft: Draft) -> None:
        hint = tr("These three are all that load events need. If the data has no load command, just go on.")
        super().__init__(draft, tr("Load"), tr("Pick the load command, the output and the rating"), hint)
        self.worker = draft.workspace.worker(self)
        self.command, self.output = TagPicker(self.tr("Load command")), TagPicker(self.tr("Output"))
        self._units = {self.command: QComboBox(), self.output: QComboBox()}
        self.rating = NumberField("MW", 0, 5000, self._write, decimals=0, blank=self.tr("Not set"))
        self.rating.setToolTip(self.tr("Suggested from the highest output in the data. Enter the nameplate rating."))
        self.ramp = NumberField(self.tr("%/min"), 0.1, 100, self._write)
        self.ramp.setToolTip(self.tr("How fast a healthy unit follows a new command, as a share of its rating."))
        self.tolerance = NumberField("%", 0.1, 50, self._write)
        self.tolerance.setToolTip(self.tr("How far the output may stray before it counts, as a share of the rating."))
        for picker, units in self._units.items():
            picker.picked.connect(self._take_tags)
            units.setAccessibleName(self.tr("Unit of the tag"))
            units.activated.connect(self._write)
        self._suggested_from: Sample | None = None
        self._tag_list = TagListButton(draft)
        self._tag_list.read.connect(self._take_list)

        self.found, self._remark = Text(kind="title"), Text(kind="muted", wrap=True)
        self.plots, self._empty = TrendStack(), EmptyState("heading")
        shown = column(self.found, self._remark, self.plots, spacing=2)
        shown.setStretch(2, 1)
        self._stack = QStackedWidget()
        self._stack.addWidget(self._empty)
        self._stack.addWidget(holder(shown))
        layout = column(self._fields(), self._tag_list.news, Panel(column(self._stack)), spacing=12)
        layout.setStretch(2, 1)
        self.setLayout(layout)

    @property
    def summary(self) -> str:
        load = self.draft.site.load
        return self.tr("Rated {}").format(quantity(load.rated_mw, "MW", 0)) if load else self.tr("Not set")

    @property
    def problem(self) -> str:
        if self.command.tag and self.command.tag == self.output.tag:
            return self.tr("The command and the output must be different tags.")
        return self.tr("Enter the rating.") if self.command.tag and self.output.tag and not self.rating.number else ""

    def enter(self) -> None:
        site, facts = self.draft.site, self.draft.facts
        load = site.load or LoadSettings(command="", actual="", rated_mw=1)
        tags = load.command or site.roles.get(COMMAND_ROLE, ""), load.actual or site.roles.get(OUTPUT_ROLE, "")
        self._show_tags(tags)
        self.rating.show_number(site.load.rated_mw if site.load else None)
        self.ramp.show_number(load.ramp_pct_per_min)
        self.tolerance.show_number(load.tolerance_pct)
        self._preview()
        if not (site.load or self._suggested_from is self.draft.sample):
            self._suggested_from = self.draft.sample
            self.worker.start(lambda _: suggest_load_tags(facts, site.roles), self._take_suggested)

    def skip(self) -> None:
        self._suggested_from = None
        self.worker.cancel()
        self._show_tags(("", ""))

    def _fields(self) -> QGridLayout:
        grid = QGridLayout()
        grid.setHorizontalSpacing(GAP)
        captions = self.tr("&Load command (AGC)"), self.tr("&Output (gross)")
        for line, (caption, (picker, units)) in enumerate(zip(captions, self._units.items(), strict=True)):
            grid.addWidget(label := Text(caption), line, 0)
            label.setBuddy(picker)
            grid.addWidget(picker, line, 1, 1, 6)
            grid.addWidget(units, line, 7)
        numbers = (
            (self.tr("&Rating"), self.rating),
            (self.tr("Ra&mp rate"), self.ramp),
            (self.tr("&Tolerance"), self.tolerance),
        )
        for place, (caption, field) in enumerate(numbers):
            grid.addWidget(label := Text(caption), 2, 2 * place)
            label.setBuddy(field)
            label.setIndent(2 * GAP if place else 0)
            grid.addWidget(field, 2, 2 * place + 1)
        grid.addWidget(self._tag_list, 2, 6, 1, 2, Qt.AlignmentFlag.AlignRight)
        grid.setColumnStretch(6, 1)
        return grid

    def _show_tags(self, tags: tuple[str, str]) -> None:
        facts = self.draft.facts
        for picker, tag in zip(self._units, tags, strict=True):
            picker.offer(facts, tag)
        self._show_units()

    def _take_suggested(self, tags: tuple[str, str]) -> None:
        self._show_tags(tags)
        self._take_tags()

    def _take_list(self, listed: TagList) -> None:
        self.draft.change(listed.applied_to(self.draft.site))
        self._suggested_from = None
        self.enter()

    def _take_tags(self) -> None:
        self._show_units()
        output = next((tag for tag in self.draft.facts if tag.name == self.output.tag), None)
        load = self.draft.site.load
        if output and not (load and load.actual == output.name):
            self.rating.show_number(suggest_rating_mw(output))
        self._write()

    def _show_units(self) -> None:
        facts = {tag.name: tag for tag in self.draft.facts}
        for picker, units in self._units.items():
            unit = power_unit(facts[picker.tag]) if picker.tag in facts else self.draft.site.units.get(picker.tag, "MW")
            units.clear()
            units.addItems(list(dict.fromkeys([unit, "MW", "kW"])))

    def _write(self) -> None:
        site, command, output, load = self.draft.site, self.command.tag, self.output.tag, None
        if command and output and not self.problem:
            numbers = {"rated_mw": self.rating, "ramp_pct_per_min": self.ramp, "tolerance_pct": self.tolerance}
            fields = {name: field.number for name, field in numbers.items()}
            load = LoadSettings.model_validate({"command": command, "actual": output, **fields})
        for picker, units in self._units.items():
            site = with_unit(site, picker.tag, units.currentText()) if picker.tag else site
        self.draft.change(with_load(site, command, output, load))
        self._preview()

    def _preview(self) -> None:
        if self.draft.site.load:
            self.worker.start(partial(_preview, self.draft.site, self.draft.sample), self._show_preview)
            return
        self.worker.cancel()
        self._stack.setCurrentWidget(self._empty)
        text = self.tr("Without a command there are no load events, but trends, mills and other equipment still work.")
        title = self.tr("Pick the load command") if self.output.tag else self.tr("Pick the load command and the output")
        self._empty.explain(self.problem or title, "" if self.problem else text)

    def _show_preview(self, preview: _Preview) -> None:
        sample, events = self.draft.sample, len(preview.spans)
        counted = self.tr("1 load event") if events == 1 else self.tr("{} load events").format(number(events, 0))
        lost = quantity(preview.lost_mwh, "MWh")
        self.found.setText(self.tr("{}, {} lost").format(counted, lost) if events else self.tr("No load events"))
        if preview.deviating_share > _SUSPICIOUS_SHARE:
            remark = self.tr("The unit is off its command {} of the time. Check both tags, their units and the rating.")
            self._remark.setText(remark.format(percent(preview.deviating_share)))
        else:
            part = self.tr("In part of the data.") if sample.is_partial else self.tr("In all of the data.")
            self._remark.setText(part + " " + self.tr("Events are shaded. Drag to pan, and use the wheel to zoom."))
        self._stack.setCurrentIndex(1)
        period_ms = int(sample.rows.times_ms[0]), int(sample.rows.times_ms[-1])
        self.plots.show_trends(preview.trends, self.draft.site.time.zone, period_ms, preview.spans)


def _preview(site: Site, sample: Sample, task: Task) -> _Preview:
    assert site.load
    gridded = site.model_copy(update={"time": site.time.model_copy(update={"period_s": sample.period_s})})
    update = analyze_rows(completed(gridded, sample), None, sample.rows, task)
    return _Preview(
        load_trends(Table(update.results, gridded.time.gap_ms), site.load),
        [shading(event, gridded) for event in update.events],
        sum(event.lost_mwh for event in update.events),
        float(np.mean(update.results.columns["load_state"] == LoadState.DEVIATING)),
    )
