"""One tag's trend, with its gaps and its frozen and out-of-range spells."""

from functools import partial

from PySide6.QtCore import Qt

from loadlens.base.span import Span
from loadlens.pipeline.survey import TagSurvey
from loadlens_desktop.trends.content import Shade
from loadlens_desktop.trends.sources import tag_trends
from loadlens_desktop.trends.stack import TrendStack
from loadlens_desktop.widgets.basics import STRETCH, Panel, Text, button, column, holder, row
from loadlens_desktop.widgets.cell_table import Cell, CellTable, Column, Line
from loadlens_desktop.wording import date_time, duration
from loadlens_desktop.workspace import Workspace

_MOST_OF_A_KIND = 100
_LIST_WIDTH = 370


class TagSpells(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._worker = workspace, workspace.worker(self)
        self._tag = ""
        self.plot, self.table = TrendStack(), CellTable(self.tr("Spells"))
        self.table.chosen_changed.connect(self._zoom_to_chosen)
        self._none = Text(self.tr("No gaps, and nothing frozen or out of range."), "muted", wrap=True)
        self._none.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._open = button(self.tr("Open in Trends"), self._open_in_trends)
        (listing := holder(column(self.table, self._none, row(STRETCH, self._open)))).setFixedWidth(_LIST_WIDTH)
        layout = row(self.plot, listing, spacing=12)
        layout.setContentsMargins(12, 8, 8, 8)
        self.setLayout(layout)

    def show_tag(self, tag: TagSurvey | None, span: Span) -> None:
        zone, self._tag = self._workspace.zone, tag.tag if tag else ""
        titles = self.tr("Frozen"), self.tr("Out of range"), self.tr("Gap")
        kinds = (
            zip(titles, (tag.quality.frozen, tag.quality.out_of_range, tag.quality.gaps), strict=True) if tag else ()
        )
        spells = [(title, spell) for title, of_kind in kinds for spell in of_kind.longest(_MOST_OF_A_KIND)]
        lines: list[tuple[object, Line]] = [
            (spell, [Cell(title), Cell(date_time(spell.start_ms, zone)), Cell(duration(spell.end_ms - spell.start_ms))])
            for title, spell in spells
        ]
        columns = [
            Column(self.tr("Spell")),
            Column(self.tr("Start"), stretches=True),
            Column(self.tr("Length"), is_number=True),
        ]
        self.table.show_lines(columns, lines)
        self.table.setVisible(bool(lines))
        self._none.setVisible(tag is not None and not lines)
        self._open.setEnabled(tag is not None)
        if tag is None:
            self._worker.cancel()
            self.plot.show_trends([], zone)
            return
        shaded = [Shade(*spell, "minor") for title, spell in spells if title != titles[-1]]
        read = partial(tag_trends, self._workspace.folder, span, [tag.tag], None)
        self._worker.start(read, lambda trends: self.plot.show_trends(trends, zone, span, shaded))

    def _zoom_to_chosen(self) -> None:
        if isinstance(spell := self.table.chosen, Span):
            margin_ms = max(spell.end_ms - spell.start_ms, 30 * self._workspace.site.time.period_ms)
            self.plot.show_period(spell.start_ms - margin_ms, spell.end_ms + margin_ms)

    def _open_in_trends(self) -> None:
        self._workspace.show_trends([self._tag], Span(*self.plot.period_ms))
