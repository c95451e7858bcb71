"""Ticking an event's causes in a list that can be searched and added to."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from loadlens.base.errors import InputError
from loadlens.review.labelling import checked_cause_name
from loadlens_desktop.widgets.basics import Text, button, column, named, row
from loadlens_desktop.wording import percent

_NAME_ROLE = Qt.ItemDataRole.UserRole


class CausePicker(QWidget):
    changed = Signal()
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.search = QLineEdit(placeholderText=self.tr("Search, or type a new cause"), maxLength=120)
        self.search.setAccessibleName(self.tr("Cause"))
        self.list = named(QListWidget(), self.tr("Causes"))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._add = button(self.tr("Add as new"), self.add_typed)
        self._add.setAutoDefault(False)
        self._items: dict[str, QListWidgetItem] = {}
        self._ticked = Text(wrap=True)
        self.search.textChanged.connect(self._narrow)
        self.list.itemChanged.connect(self._tell_changed)
        self.setLayout(column(row(self.search, self._add), self.list, self._ticked, spacing=4))
        self._narrow()

    @property
    def causes(self) -> tuple[str, ...]:
        ticked = (item for item in self._items.values() if item.checkState() == Qt.CheckState.Checked)
        return tuple(item.data(_NAME_ROLE) for item in ticked)

    def offer(self, names: Iterable[str], scores: Mapping[str, float] | None = None) -> None:
        """Add to the end of the list those that it lacks."""
        for name in names:
            if name.casefold() not in self._items:
                item = QListWidgetItem(f"{name}   ({percent(scores[name])})" if scores and name in scores else name)
                item.setData(_NAME_ROLE, name)
                item.setCheckState(Qt.CheckState.Unchecked)
                self._items[name.casefold()] = item
                self.list.addItem(item)
        self._narrow()

    def tick(self, names: Iterable[str]) -> None:
        """These, and no others."""
        wanted = {name.casefold() for name in names}
        with QSignalBlocker(self.list):
            for key, item in self._items.items():
                item.setCheckState(Qt.CheckState.Checked if key in wanted else Qt.CheckState.Unchecked)
        self._tell_changed()

    def add_typed(self) -> None:
        try:
            name = checked_cause_name(self.search.text())
        except InputError as error:
            self.refused.emit(str(error))
            return
        self.offer([name])
        self._take(self._items[name.casefold()])

    def take_typed(self) -> None:
        """Tick the one cause that the search leaves, or add it if it leaves none."""
        left = [item for item in self._items.values() if not item.isHidden()]
        if self._typed() in self._items or not left:
            self.add_typed()
        elif len(left) == 1:
            self._take(left[0])
        else:
            self.refused.emit(self.tr("Several causes match. Tick one, or add the name as new."))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.search.hasFocus() and self._typed():
            self.take_typed()
        else:
            super().keyPressEvent(event)

    def _take(self, item: QListWidgetItem) -> None:
        item.setCheckState(Qt.CheckState.Checked)
        self.search.clear()
        self.list.scrollToItem(item)

    def _typed(self) -> str:
        return " ".join(self.search.text().casefold().split())

    def _narrow(self) -> None:
        typed = self._typed()
        for key, item in self._items.items():
            # A lone letter names a mill, so it must be a word of its own.
            item.setHidden(
                not all(word in (key.split() if len(word) == 1 and " " in typed else key) for word in typed.split())
            )
        self._add.setEnabled(bool(typed) and typed not in self._items)

    def _tell_changed(self) -> None:
        self._ticked.setText(self.tr("Ticked: {}").format(", ".join(self.causes)) if self.causes else "")
        self.changed.emit()
