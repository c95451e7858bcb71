"""The table of events, with its search and filters."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from typing import cast

from PySide6.QtCore import QItemSelection, QItemSelectionModel, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QComboBox, QHeaderView, QLineEdit, QWidget

from loadlens.review.findings import Finding, ReviewState
from loadlens_desktop.reviewing.listing import EQUIPMENT_MARK, EventLine, Listing
from loadlens_desktop.reviewing.words import energy
from loadlens_desktop.widgets.basics import STRETCH, ShortText, Text, button, column, named, row
from loadlens_desktop.widgets.cell_table import CellTable, Column, Line
from loadlens_desktop.wording import counted, plain_caption

Filters = dict[str, Callable[[Finding], bool] | None]
"""By caption. None lets everything through."""

DURATION_COLUMN, PEAK_COLUMN, LOST_COLUMN, CAUSES_COLUMN, CONFIDENCE_COLUMN = 1, 2, 3, 4, 5
_WIDEST_CELLS = ("2888-88-88 88:88", "88 h 88 min", "−8,888", "8,888.8", "Mill C choking", "Confidence▾", "Unreviewed")
_CELL_PADDING = 18
_SPARED_COLUMNS = (PEAK_COLUMN, CONFIDENCE_COLUMN, DURATION_COLUMN)
"""These make way for the causes in a narrow window. The event's own panel has them."""


class EventTable(CellTable):
    """Several events can be selected, and stay so when the lines are replaced or sorted."""

    def __init__(self) -> None:
        super().__init__("", sortable=True)
        self.setAccessibleName(self.tr("Events"))
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        confidence_tip = self.tr("The chance, by the model, that the first cause was at work.")
        self._columns = (
            Column(self.tr("Start")),
            Column(self.tr("Duration"), is_number=True),
            Column(self.tr("Peak\nMW"), is_number=True, tip=self.tr("Output minus command, at its largest.")),
            Column(self.tr("Lost\nMWh"), is_number=True),
            Column(self.tr("Causes")),
            Column(self.tr("Confidence"), is_number=True, tip=confidence_tip),
            Column(self.tr("Review")),
        )
        self._has_load: bool | None = None
        self.show_events([])
        self.horizontalHeader().setSectionResizeMode(CAUSES_COLUMN, QHeaderView.ResizeMode.Stretch)

    @property
    def selected_ids(self) -> list[str]:
        keys, ranges = self.keys, self.selectionModel().selection().toList()
        return cast(list[str], [key for each in ranges for key in keys[each.top() : each.bottom() + 1]])

    def show_events(self, lines: Sequence[EventLine]) -> None:
        self._replace(self._columns, [(line.finding.record.id, line.cells) for line in lines])

    def suit_site(self, *, has_load: bool) -> None:
        """A site without load tags has no megawatts to show, so its longest event comes first."""
        if has_load != self._has_load:
            self._has_load = has_load
            order = LOST_COLUMN if has_load else DURATION_COLUMN
            self.horizontalHeader().setSortIndicator(order, Qt.SortOrder.DescendingOrder)
            self._fit_columns()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_columns()
        super().resizeEvent(event)

    def _fit_columns(self) -> None:
        """Columns fit the widest text that they can hold, so that they stand still as the list is searched."""
        widths = {
            place: self.fontMetrics().horizontalAdvance(widest) + _CELL_PADDING
            for place, widest in enumerate(_WIDEST_CELLS)
            if self._has_load or place not in (PEAK_COLUMN, LOST_COLUMN)
        }
        for place in _SPARED_COLUMNS:
            if sum(widths.values()) > self.viewport().width():
                widths.pop(place, None)
        for place in range(len(_WIDEST_CELLS)):
            self.setColumnHidden(place, place not in widths)
            if place in widths and place != CAUSES_COLUMN:
                self.setColumnWidth(place, widths[place])

    def _replace(self, columns: Sequence[Column], lines: list[tuple[object, Line]]) -> None:
        selected, header = set(self.selected_ids), self.horizontalHeader()
        # The style's own arrow would lie on top of a narrow column's title.
        header.setSortIndicatorShown(False)
        arrow = "▾" if header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder else "▴"
        columns = [
            replace(each, title=each.title + arrow) if place == header.sortIndicatorSection() else each
            for place, each in enumerate(self._columns)
        ]
        super()._replace(columns, lines)
        if len(selected) > 1:
            rows = {position for position, key in enumerate(self.keys) if key in selected}
            firsts, lasts = (
                sorted(at for at in rows if at - 1 not in rows),
                sorted(at for at in rows if at + 1 not in rows),
            )
            selection, model = QItemSelection(), self.model()
            for first, last in zip(firsts, lasts, strict=True):
                selection.select(model.index(first, 0), model.index(last, len(columns) - 1))
            self.selectionModel().select(selection, QItemSelectionModel.SelectionFlag.ClearAndSelect)


class EventList(QWidget):
    selection_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.table = EventTable()
        self.search = QLineEdit(placeholderText=self.tr("Search causes, notes, dates"), clearButtonEnabled=True)
        self.search.setAccessibleName(self.tr("Search events"))
        self._kinds: Filters = {
            self.tr("All events"): None,
            self.tr("Load events"): lambda finding: finding.event.kind == "load",
            self.tr("Equipment events"): lambda finding: finding.event.kind == "equipment",
        }
        self._states: Filters = {
            self.tr("Any review"): None,
            self.tr("Unreviewed"): lambda finding: finding.state == ReviewState.UNREVIEWED,
            self.tr("Reviewed"): lambda finding: finding.state != ReviewState.UNREVIEWED,
            self.tr("Corrected"): lambda finding: finding.state == ReviewState.CORRECTED,
            self.tr("Cause unknown"): lambda finding: not finding.causes and finding.state != ReviewState.NORMAL,
            self.tr("Withdrawn"): None,
        }
        self.kind, self.state = (
            self._filter(self.tr("Kind"), self._kinds),
            self._filter(self.tr("Review"), self._states),
        )
        self.total = ShortText()
        self._chip = button("", self.clear_filters, tip=self.tr("Show every event again"))
        self._chip.hide()
        self._only_ids: Collection[str] | None = None
        self._lines: dict[str, EventLine] = {}
        self._standing: list[EventLine] = []
        self._withdrawn: list[EventLine] = []
        self.search.textChanged.connect(self._apply_filters)
        self.table.selectionModel().selectionChanged.connect(self.selection_changed)
        self.table.chosen_changed.connect(self.selection_changed)
        key = Text(self.tr("{} equipment event").format(EQUIPMENT_MARK), "muted")
        filters = row(self.search, self._chip, self.kind, self.state)
        self.setLayout(column(filters, self.table, row(self.total, STRETCH, key), spacing=6))

    @property
    def current(self) -> Finding | None:
        line = self._lines.get(cast(str, self.table.chosen))
        return line.finding if line else None

    @property
    def selected(self) -> list[Finding]:
        chosen = [self._lines[id_].finding for id_ in self.table.selected_ids if id_ in self._lines]
        return chosen or ([self.current] if self.current else [])

    def show_listing(self, listing: Listing) -> None:
        self._lines = listing.lines
        self._standing = [line for line in listing.lines.values() if not line.finding.record.withdrawn]
        self._withdrawn = [line for line in listing.lines.values() if line.finding.record.withdrawn]
        self._apply_filters()

    def forget(self) -> None:
        self._lines, self._standing, self._withdrawn = {}, [], []
        self.clear_filters()

    def show_only(self, caption: str, ids: Collection[str]) -> None:
        self.clear_filters()
        self._only_ids = set(ids)
        self._chip.setText(f"{plain_caption(caption[:40])}  ✕")
        self._chip.show()
        self._apply_filters()

    def clear_filters(self) -> None:
        self._only_ids = None
        self._chip.hide()
        self.kind.setCurrentIndex(0)
        self.state.setCurrentIndex(0)
        self.search.clear()
        self._apply_filters()

    def reveal(self, event_id: str) -> bool:
        """Choose an event, lifting any filter that hides it. False if it is not of this period."""
        if event_id not in self._lines:
            return False
        if event_id not in self.table.keys:
            self.clear_filters()
        if self._lines[event_id].finding.record.withdrawn:
            self.state.setCurrentIndex(self.state.count() - 1)
        self.table.clearSelection()
        self.table.choose(event_id)
        self.table.selectRow(self.table.currentIndex().row())
        return True

    def _filter(self, name: str, captions: Collection[str]) -> QComboBox:
        box = named(QComboBox(), name)
        box.addItems(list(captions))
        box.currentIndexChanged.connect(self._apply_filters)
        return box

    def _passing(self, lines: list[EventLine]) -> list[EventLine]:
        for box, tests in ((self.kind, self._kinds), (self.state, self._states)):
            if passes := tests[box.currentText()]:
                lines = [line for line in lines if passes(line.finding)]
        return lines if self._only_ids is None else [line for line in lines if line.finding.id in self._only_ids]

    def _apply_filters(self) -> None:
        withdrawn = self.state.currentIndex() == self.state.count() - 1
        pool = self._withdrawn if withdrawn else self._standing
        shown = _matching(self._passing(pool), self.search.text())
        # Working down the unreviewed list, the next event takes the place of the one just reviewed.
        place = 0 if self.sender() in (self.search, self.kind, self.state) else max(self.table.currentIndex().row(), 0)
        self.table.show_events(shown)
        if shown and self.table.chosen is None:
            self.table.setCurrentIndex(self.table.model().index(min(place, len(shown) - 1), 0))
        count = counted(len(pool), self.tr("{} event"), self.tr("{} events"))
        count = count if len(shown) == len(pool) else self.tr("{:,} of {}").format(len(shown), count)
        lost_mwh = sum(line.lost_mwh for line in shown)
        self.total.setText(self.tr("{}, {} MWh lost").format(count, energy(lost_mwh)) if lost_mwh else count)


def _matching(lines: list[EventLine], typed: str) -> list[EventLine]:
    """The words as a phrase where any event has that, since the c of "mill c" is in nearly everything."""
    searched_words = typed.casefold().split()
    phrase = " ".join(searched_words)
    if with_phrase := [line for line in lines if phrase in line.searched]:
        return with_phrase
    for word in searched_words:
        needle = f" {word} " if len(word) == 1 and word.isascii() else word
        lines = [line for line in lines if needle in line.searched]
    return lines
