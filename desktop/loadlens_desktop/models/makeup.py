"""What a model can name, and how it was made."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from loadlens.monitor.model import Model
from loadlens.plant.causes import find_cause
from loadlens.plant.roles import MILLS, find_role, on_mill
from loadlens_desktop.models.advanced import (
    diagnoser_recipes,
    numbers_in_use,
    sampler_switches,
    sensor_numbers,
    sensor_recipes,
)
from loadlens_desktop.widgets.basics import STRETCH, Text, column
from loadlens_desktop.widgets.cell_table import Cell, CellTable, Column, Line
from loadlens_desktop.wording import duration, span_text, tr


class KnownCauses(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.summary = Text(wrap=True)
        self.table = CellTable(self.tr("Causes"), sortable=True, selectable=False)
        layout = column(self.summary, self.table)
        layout.setContentsMargins(0, 8, 0, 0)
        self.setLayout(layout)

    def show_model(self, model: Model, *, is_bundled: bool) -> None:
        starters = set(model.starter_causes)
        own = [cause for cause in model.causes if cause not in starters]
        off = [cause for cause in model.causes_off if cause not in model.causes]
        learned, starter = Cell(self.tr("Learned here"), look="strong"), Cell(self.tr("Starter"))
        events = self.tr("Confirmed events: {}")
        if is_bundled:
            learned, events = Cell(self.tr("Bundled")), self.tr("Simulated events: {}")
        not_confirmed = Cell(self.tr("From a simulated unit; not yet confirmed at this site"), look="muted")
        lines: list[tuple[object, Line]] = [
            *((cause, [Cell(cause), learned, _events(model, cause, events)]) for cause in sorted(own)),
            *((cause, [Cell(cause), starter, not_confirmed]) for cause in sorted(starters)),
            *((cause, [Cell(cause), Cell(self.tr("Off"), look="minor"), _lacking(model, cause)]) for cause in off),
        ]
        self.table.show_lines(
            [Column(self.tr("Cause")), Column(self.tr("State")), Column(self.tr("Why"), stretches=True)], lines
        )
        counts = (
            (len(own), self.tr("{} learned from the simulator") if is_bundled else self.tr("{} learned at this site")),
            (len(starters), self.tr("{} from the starter model")),
            (len(off), self.tr("{} off for want of tag roles")),
        )
        told = ", ".join(wording.format(count) for count, wording in counts if count)
        none = self.tr(
            "This model names no causes, but shows which signals are away from expected. "
            "Causes come from confirmed events, or from the starter model once there is a load command and roles."
        )
        self.summary.setText(self.tr("{}. A mill's causes count once for each mill.").format(told) if lines else none)


def _events(model: Model, cause: str, wording: str) -> Cell:
    if events := model.events_per_cause.get(cause):
        return Cell(wording.format(events), events)
    return Cell(tr("From the same fault on a sister mill"))


def _lacking(model: Model, name: str) -> Cell:
    cause, roles = find_cause(name), model.site.roles
    wanted = [role for role in cause.roles if not any(on_mill(role, mill) in roles for mill in MILLS)] if cause else []
    labels = [role.label for template in wanted if (role := find_role(on_mill(template, MILLS[0])))]
    return Cell(tr("Lacks: {}").format(", ".join(labels)) if labels else tr("Its tags have too little data"))


class Recipe(QWidget):
    def __init__(self) -> None:
        super().__init__()
        titles = (
            *(self.tr("Learned from"), self.tr("Left out"), self.tr("Tags read"), self.tr("Causes")),
            *(self.tr("Predictions"), self.tr("Random seed"), self.tr("Notes")),
        )
        self._texts = [Text(wrap=True) for _ in titles]
        lines = QGridLayout()
        lines.setSpacing(12)
        lines.setColumnStretch(1, 1)
        for line, (title, text) in enumerate(zip(titles, self._texts, strict=True)):
            lines.addWidget(Text(title, "muted"), line, 0, Qt.AlignmentFlag.AlignTop)
            lines.addWidget(text, line, 1)
        layout = column(lines, STRETCH)
        layout.setContentsMargins(12, 12, 12, 12)
        self.setLayout(layout)

    def show_model(self, model: Model, zone: str) -> None:
        options, none = model.options, self.tr("None")
        diagnoser = [diagnoser_recipes()[options.diagnoser.recipe], self.tr("{} trees").format(options.diagnoser.trees)]
        if options.diagnoser.oversample:
            diagnoser += [caption for name, caption in sampler_switches().items() if getattr(options.diagnoser, name)]
        numbers = {name: getattr(options.soft_sensor, name) for name in numbers_in_use(options.soft_sensor.recipe)}
        predictions = (
            sensor_recipes()[options.soft_sensor.recipe],
            ". ".join(f"{sensor_numbers()[name]}: {value:g}" for name, value in numbers.items() if value),
            ", ".join(sensor.name for sensor in model.soft_sensors),
        )
        texts = (
            self.tr("{}, a row every {}").format(
                span_text((model.start_ms, model.end_ms), zone), duration(model.site.time.period_ms)
            ),
            "\n".join(span_text(span, zone) for span in options.left_out) or none,
            f"{len(model.tags):,}",
            ". ".join(diagnoser) if model.diagnoser else none,
            "\n".join(filter(None, predictions)) if model.soft_sensors else none,
            str(options.seed),
            "\n".join(model.notes) or none,
        )
        for label, text in zip(self._texts, texts, strict=True):
            label.setText(text)
