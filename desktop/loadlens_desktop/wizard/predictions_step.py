"""Choosing what is predicted from what: each mill's current, and any other tag."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QSizePolicy, QStackedWidget

from loadlens.plant.site import SoftSensorSettings
from loadlens.training.starter import mill_sensors
from loadlens_desktop.widgets.basics import STRETCH, Panel, Text, button, column, holder, row
from loadlens_desktop.widgets.cell_table import Cell, CellTable, Column
from loadlens_desktop.widgets.empty import EmptyState
from loadlens_desktop.widgets.fields import NumberField, form
from loadlens_desktop.wizard.step import Draft, Step
from loadlens_desktop.wizard.tag_picker import TagPicker, tag_caption
from loadlens_desktop.wording import tr

_TAG = Qt.ItemDataRole.UserRole
_NEW = ""
"""The key of a prediction that has been added but is not yet complete."""


class PredictionsStep(Step):
    def __init__(self, draft: Draft) -> None:
        hint = tr(
            "LoadLens predicts a tag from others, and advises when the two part company. "
            "A mill whose current has a role is set up for you."
        )
        super().__init__(draft, tr("Predictions"), tr("Choose what to predict"), hint)
        self._is_adding = False
        self._edited: SoftSensorSettings | None = None
        self.table = CellTable(self.tr("Predictions"))
        self.table.chosen_changed.connect(self._show_chosen)
        self._remove_button = button(self.tr("Remove"), self._remove)
        listing = column(self.table, row(button(self.tr("Add"), self._add), self._remove_button, STRETCH))

        self.name_field = QLineEdit()
        self.name_field.textEdited.connect(self._write)
        self.target = TagPicker(self.tr("Predicted tag"))
        self.target.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.target.picked.connect(self._write)
        self.target.picked.connect(self._filter)
        self.off_below = NumberField("", 0, 1e6, self._write, blank=self.tr("Learn from the data"))
        self.search = QLineEdit(placeholderText=self.tr("Search the tags"), clearButtonEnabled=True)
        self.search.textChanged.connect(self._filter)
        self.inputs = QListWidget()
        self.inputs.setAccessibleName(self.tr("Inputs"))
        self.inputs.itemChanged.connect(self._write)
        fields = form(
            (self.tr("Na&me"), self.name_field),
            (self.tr("&Predicted tag"), self.target),
            (self.tr("S&topped below"), self.off_below),
            (self.tr("&Inputs"), self.search),
        )
        advice = Text(
            self.tr("Tick what drives the tag, such as feed and air flow, not copies of it."), "muted", wrap=True
        )
        self._empty, self._stack = EmptyState("heading"), QStackedWidget()
        remedy = self.tr(
            "For a mill, tick its motor current, feed and air flow under Tag roles. A site needs no mills."
        )
        self._empty.explain(self.tr("Nothing is predicted"), remedy)
        self._stack.addWidget(self._empty)
        self._stack.addWidget(holder(column(fields, self.inputs, advice)))
        layout = row(listing, Panel(column(self._stack)), spacing=12)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @property
    def summary(self) -> str:
        sensors = self._sensors()
        return self.tr("{} set up").format(len(sensors)) if sensors else self.tr("None")

    @property
    def problem(self) -> str:
        if not (self._is_adding or self._edited):
            return ""
        others = [sensor for sensor in self._sensors() if sensor != self._edited]
        name = self.name_field.text().strip()
        if not name or any(name.casefold() == other.name.casefold() for other in others):
            return self.tr("Give the prediction a name of its own.")
        if not self.target.tag or any(self.target.tag == other.target for other in others):
            return self.tr("Pick a tag that is not predicted already.")
        return "" if self._ticked_inputs() else self.tr("Tick at least one input besides the predicted tag.")

    def enter(self) -> None:
        self._is_adding = False
        self._list()
        self.table.choose(self.table.chosen or next(iter(self.table.keys), None))
        self._show_chosen()

    def skip(self) -> None:
        self._is_adding, self._edited = False, None

    def _sensors(self) -> list[SoftSensorSettings]:
        site = self.draft.site
        return sorted(
            [*site.soft_sensor, *mill_sensors(site, set(site.roles.values()))], key=lambda sensor: sensor.name
        )

    def _list(self) -> None:
        own = self.draft.site.soft_sensor
        lines: list[tuple[object, Sequence[Cell]]] = [
            (
                sensor.target,
                [Cell(sensor.name), Cell(sensor.target), Cell(str(len(sensor.inputs))), self._source(sensor in own)],
            )
            for sensor in self._sensors()
        ]
        lines += [(_NEW, [Cell(self.tr("New"), look="muted"), Cell(), Cell(), Cell()])] * self._is_adding
        titles = self.tr("Name"), self.tr("Predicted tag"), self.tr("Inputs"), self.tr("Set by")
        self.table.blockSignals(True)
        self.table.show_lines([Column(title, stretches=place == 1) for place, title in enumerate(titles)], lines)
        self.table.choose(self._edited.target if self._edited else _NEW)
        self.table.blockSignals(False)
        self._remove_button.setEnabled(self._is_adding or self._edited in own)

    def _source(self, is_own: bool) -> Cell:
        return Cell(self.tr("You") if is_own else self.tr("Roles"), look="muted")

    def _show_chosen(self) -> None:
        self._is_adding = self.table.chosen == _NEW
        self._edited = sensor = next((each for each in self._sensors() if each.target == self.table.chosen), None)
        self._list()
        self._stack.setCurrentIndex(bool(sensor or self._is_adding))
        facts, inputs = self.draft.facts, sensor.inputs if sensor else ()
        self.name_field.setText(sensor.name if sensor else "")
        self.target.offer(facts, sensor.target if sensor else "")
        self.off_below.show_number(sensor.off_below if sensor else None)
        captions = {tag: tag for tag in inputs} | {tag.name: tag_caption(tag) for tag in facts}
        self.inputs.clear()
        for tag, caption in captions.items():
            item = QListWidgetItem(caption)
            item.setData(_TAG, tag)
            item.setCheckState(Qt.CheckState.Checked if tag in inputs else Qt.CheckState.Unchecked)
            self.inputs.addItem(item)
        self._filter()
        self.draft.changed.emit()

    def _ticked_inputs(self) -> tuple[str, ...]:
        items = map(self.inputs.item, range(self.inputs.count()))
        ticked = (item.data(_TAG) for item in items if item.checkState() == Qt.CheckState.Checked)
        return tuple(tag for tag in ticked if tag != self.target.tag)

    def _filter(self) -> None:
        words = self.search.text().casefold().split()
        for item in map(self.inputs.item, range(self.inputs.count())):
            item.setHidden(
                item.data(_TAG) == self.target.tag or not all(word in item.text().casefold() for word in words)
            )

    def _write(self) -> None:
        if self.problem:
            self.draft.changed.emit()
            return
        name, target, inputs = self.name_field.text().strip(), self.target.tag, self._ticked_inputs()
        self._replace(SoftSensorSettings(name=name, target=target, inputs=inputs, off_below=self.off_below.number))

    def _replace(self, sensor: SoftSensorSettings | None) -> None:
        site = self.draft.site
        sensors = [*(other for other in site.soft_sensor if other != self._edited), *([sensor] if sensor else [])]
        self._is_adding, self._edited = False, sensor
        self.draft.change(site.model_copy(update={"soft_sensor": tuple(sensors)}))
        self._list()

    def _add(self) -> None:
        self._is_adding, self._edited = True, None
        self._list()
        self._show_chosen()
        self.name_field.setFocus()

    def _remove(self) -> None:
        self._replace(None)
        self.enter()
