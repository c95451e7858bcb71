"""What happened against what the model said, with the events behind each cell."""

from functools import partial

from PySide6.QtWidgets import QComboBox, QWidget

from loadlens.base.span import Span
from loadlens.base.task import Task
from loadlens.plant.causes import find_cause
from loadlens.plant.labels import NORMAL, UNKNOWN
from loadlens.store.site_folder import SiteFolder
from loadlens.training.comparison import Comparison, Scores
from loadlens.training.comparison_events import MISSED, Outcome, event_of
from loadlens_desktop.models.figures import sides
from loadlens_desktop.widgets.basics import STRETCH, Text, column, row
from loadlens_desktop.widgets.cell_table import Cell, CellTable, Column
from loadlens_desktop.wording import date_time
from loadlens_desktop.workspace import Workspace

_LIST_HEIGHT = 120
_CELL_WIDTH = 36
_MOST_TAGS = 4
_ANY_OTHER = ""


class Confusion(QWidget):
    """A cell with one event opens it. A cell with several lists them."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace, self._worker = workspace, workspace.worker(self)
        self._cells: dict[tuple[str, str], list[Outcome]] = {}
        self._said: list[str] = []
        self._sides: dict[str, Scores] = {}
        self.side = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.side.setAccessibleName(self.tr("Model"))
        self.side.currentIndexChanged.connect(self._show_matrix)
        self.matrix, self.events = CellTable(self.tr("Confusion matrix")), CellTable(self.tr("Events in the cell"))
        self.matrix.setSelectionBehavior(self.matrix.SelectionBehavior.SelectItems)
        self.matrix.setShowGrid(True)
        self.events.setFixedHeight(_LIST_HEIGHT)
        for signal in (self.matrix.clicked, self.matrix.activated):
            signal.connect(lambda index: self._open_cell(index.row(), index.column()))
        for signal in (self.events.clicked, self.events.activated):
            signal.connect(lambda: self._open(self.events.chosen))
        hint = Text(
            self.tr("Rows are what happened; columns are what the model said. Click a count to open its events."),
            "muted",
        )
        layout = column(row(self.side, hint, STRETCH), self.matrix, self.events)
        layout.setContentsMargins(0, 8, 0, 0)
        self.setLayout(layout)

    def show_comparison(self, comparison: Comparison, version: str) -> None:
        self._sides = sides(comparison, version)
        self.side.clear()
        self.side.addItems(list(self._sides))

    def _show_matrix(self) -> None:
        if self.side.currentIndex() < 0:
            return
        self._cells = cells = self._sides[self.side.currentText()].events.confusion
        happened = sorted({true for true, _ in cells} - {NORMAL})
        causes = happened + sorted({said for _, said in cells} - {UNKNOWN, MISSED, *happened})
        self._said = [_ANY_OTHER, UNKNOWN, MISSED, *causes]
        for (true, said), outcomes in list(cells.items()):
            if said not in (true, UNKNOWN, MISSED):
                cells.setdefault((true, _ANY_OTHER), []).extend(outcomes)
        columns = [
            Column(self.tr("Wrong"), is_number=True, tip=self.tr("It named another cause, as shown to the right")),
            Column(self.tr("Unknown"), is_number=True, tip=self.tr("It raised an advisory, but named no cause")),
            Column(self.tr("Missed"), is_number=True, tip=self.tr("It raised no advisory")),
            *(Column(str(place), True, tip=cause, least_width=_CELL_WIDTH) for place, cause in enumerate(causes, 1)),
        ]
        titles: dict[object, str] = {NORMAL: self.tr("Nothing: false advisories")}
        titles |= {cause: f"{number}  {cause}" for number, cause in enumerate(causes, 1)}
        self.matrix.title_lines(lambda true: titles.get(true, ""))
        lines = [(true, [self._count(str(true), said) for said in self._said]) for true in titles]
        self.matrix.show_lines(columns, lines)
        self.events.hide()

    def _count(self, true: str, said: str) -> Cell:
        if not (outcomes := self._cells.get((true, said))):
            return Cell()
        named = said or ", ".join(dict.fromkeys(outcome.decided[0] for outcome in outcomes))
        tip = self.tr("Happened: {}\nSaid: {}").format(true, named)
        return Cell(str(len(outcomes)), look="marked" if true == said else "minor", tip=tip)

    def _open_cell(self, line: int, place: int) -> None:
        outcomes = self._cells.get((str(self.matrix.keys[line]), self._said[place]), [])
        zone, titles = self._workspace.zone, (self.tr("Start"), self.tr("What happened"), self.tr("Its first three"))
        self.events.show_lines(
            [Column(title, stretches=place == 2) for place, title in enumerate(titles)],
            [
                (
                    each,
                    [
                        Cell(date_time(each.start_ms, zone)),
                        *(Cell(", ".join(names)) for names in (each.true_causes, each.first_causes)),
                    ],
                )
                for each in outcomes
            ],
        )
        self.events.setVisible(len(outcomes) > 1)
        if len(outcomes) == 1:
            self._open(outcomes[0])

    def _open(self, outcome: object) -> None:
        if isinstance(outcome, Outcome):
            span = Span(outcome.start_ms, outcome.end_ms)
            self._worker.start(partial(_event_during, self._workspace.folder, span), partial(self._show_event, outcome))

    def _show_event(self, outcome: Outcome, event_id: str | None) -> None:
        """The journal has no event for a fault that was missed, or for a false advisory of a model never in use."""
        if event_id:
            self._workspace.show_event(event_id)
            return
        site = self._workspace.site
        known = filter(None, map(find_cause, (*outcome.true_causes, *outcome.decided)))
        telling = [site.roles[role] for cause in known for role in cause.roles if role in site.roles]
        tags = list(dict.fromkeys([*outcome.tags, *telling, *site.named_tags]))[:_MOST_TAGS]
        self._workspace.show_trends(tags, Span(outcome.start_ms, outcome.end_ms))


def _event_during(folder: SiteFolder, span: Span, _task: Task) -> str | None:
    events = {record.id: record.event for record in folder.journal.events(*span)}
    told = event_of(span, events.values())
    return next((id_ for id_, event in events.items() if event is told), None)
