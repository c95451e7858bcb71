"""The Data page."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QSplitter

from loadlens.base.clock import DAY_MS
from loadlens.base.span import Span
from loadlens.base.task import Task
from loadlens.pipeline.survey import TagSurvey, survey_tags
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.pages.base import Page
from loadlens_desktop.pages.data.tag_lines import tag_columns, tag_line
from loadlens_desktop.pages.data.tag_spells import TagSpells
from loadlens_desktop.widgets.basics import STRETCH, Text, button, column, row
from loadlens_desktop.widgets.cell_table import CellTable, Line
from loadlens_desktop.wording import dates_text, duration
from loadlens_desktop.workspace import Workspace

_ALL, _FLAWED, _USED, _WITH_ROLE = range(4)
_STALE_SHARE = 0.05
"""A survey is made again when the history has grown by this share of the surveyed period."""


@dataclass(frozen=True)
class _Survey:
    span: Span
    tags: dict[str, TagSurvey]
    lines: dict[str, Line]


class DataPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._survey: _Survey | None = None
        self.headline, self._extent = Text(kind="title"), Text(kind="muted")
        self.search = QLineEdit(placeholderText=self.tr("Search tags, descriptions and roles"), clearButtonEnabled=True)
        self.search.textChanged.connect(self._list)
        self.shown, self.period = QComboBox(), QComboBox()
        self.shown.setAccessibleName(self.tr("Tags to show"))
        self.shown.addItems([self.tr("All tags"), self.tr("To look at"), self.tr("In use"), self.tr("With a role")])
        self.shown.currentIndexChanged.connect(self._list)
        self.period.setAccessibleName(self.tr("Period"))
        for caption, days in ((self.tr("Last 7 days"), 7), (self.tr("Last 30 days"), 30), (self.tr("All history"), 0)):
            self.period.addItem(caption, days)
        self.period.setCurrentIndex(1)
        self.period.currentIndexChanged.connect(self.refresh)
        self._roles = button(self.tr("Tag roles…"), lambda: workspace.commands["tag_roles"].trigger())
        self._forget_samples = button(self.tr("Forget samples…"), workspace.commands["forget_samples"].trigger)
        self.table, self.spells = CellTable(self.tr("Tags"), sortable=True), TagSpells(workspace)
        self.table.chosen_changed.connect(self._show_chosen)
        split = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        split.addWidget(self.table)
        split.addWidget(self.spells)
        split.setSizes([3000, 2000])
        layout = column(
            row(self.headline, self._extent, STRETCH, spacing=16),
            row(self.search, self.shown, self.period, self._roles, self._forget_samples),
            split,
        )
        layout.setStretch(2, 1)
        self.set_content(layout)
        workspace.data_changed.connect(self._invalidate_if_stale)
        workspace.job_started.connect(lambda _, job: job.busy_changed.connect(self.invalidate))
        workspace.site_closing.connect(self._forget)
        self.worker.progressed.connect(self._show_progress)

    def refresh(self) -> None:
        if (span := self._wanted_span()) is None:
            self.show_no_data()
            return
        self._show_progress("", 0)
        self.worker.start(partial(_survey, self.workspace.folder, span), self._show)

    def _wanted_span(self) -> Span | None:
        history, days = self.workspace.span, self.period.currentData()
        return (
            Span(max(history.start_ms, history.end_ms - days * DAY_MS), history.end_ms) if history and days else history
        )

    def _forget(self) -> None:
        self._survey = None

    def _invalidate_if_stale(self) -> None:
        wanted, shown = self._wanted_span(), self._survey.span if self._survey else None
        if self.worker.busy or wanted is None:
            return
        moved_ms = max(abs(wanted.start_ms - shown.start_ms), abs(wanted.end_ms - shown.end_ms)) if shown else 0
        if shown is None or moved_ms > _STALE_SHARE * (wanted.end_ms - wanted.start_ms):
            self.invalidate()

    def _show_progress(self, _stage: str, done: float) -> None:
        progress = self.tr("Checking the tags, {:.0%} done").format(done)
        if self._survey:
            self._extent.setText(progress)
        else:
            self.show_empty("", progress)

    def _show(self, survey: _Survey) -> None:
        self._survey, zone = survey, self.workspace.zone
        tags, flawed = len(survey.tags), sum(tag.needs_a_look for tag in survey.tags.values())
        headline = self.tr("{:,} tags, {:,} to look at") if flawed else self.tr("{:,} tags, none flawed")
        self.headline.setText(headline.format(tags, flawed))
        extent = self.tr("{}, a row every {}, with data {:.0%} of the time")
        period = duration(self.workspace.site.time.period_ms)
        dates = dates_text(survey.span, zone)
        self._extent.setText(extent.format(dates, period, max(tag.quality.coverage for tag in survey.tags.values())))
        for change in (self._roles, self._forget_samples):
            change.setEnabled(self.workspace.is_writable)
        self.show_content()
        self._list()
        self._show_chosen()

    def _list(self) -> None:
        if (survey := self._survey) is None:
            return
        words, shown = self.search.text().casefold().split(), self.shown.currentIndex()

        def is_wanted(tag: TagSurvey) -> bool:
            text = f"{tag.tag} {tag.description} {tag.role.label if tag.role else ''}".casefold()
            is_of_kind = {_ALL: True, _FLAWED: tag.needs_a_look, _USED: bool(tag.uses), _WITH_ROLE: bool(tag.role)}[
                shown
            ]
            return is_of_kind and all(word in text for word in words)

        lines = [(name, survey.lines[name]) for name, tag in survey.tags.items() if is_wanted(tag)]
        self.table.show_lines(tag_columns(), lines)
        if self.table.chosen is None and lines:
            self.table.choose(self.table.keys[0])

    def _show_chosen(self) -> None:
        if self._survey:
            self.spells.show_tag(self._survey.tags.get(str(self.table.chosen)), self._survey.span)


def _survey(folder: SiteFolder, span: Span, task: Task) -> _Survey:
    tags = sorted(survey_tags(folder, span, task), key=lambda tag: (not tag.needs_a_look, not tag.role, tag.tag))
    return _Survey(span, {tag.tag: tag for tag in tags}, {tag.tag: tag_line(tag) for tag in tags})
