"""The papers' parameters, for those who want them."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from loadlens.monitor.training_options import TrainingOptions
from loadlens_desktop.widgets.basics import STRETCH, Panel, Text, button, column, row
from loadlens_desktop.widgets.fields import NumberField, form
from loadlens_desktop.wording import tr


def diagnoser_recipes() -> dict[str, str]:
    return {
        "default": tr("A random forest for each cause, on departures from expected"),
        "published": tr("As published: one random forest, on standardised tags"),
    }


def sensor_recipes() -> dict[str, str]:
    return {
        "default": tr("Linear model with lags, refined by KPCA-Bagging-GMR"),
        "published": tr("As published: KPCA-Bagging-GMR on the present row"),
        "linear": tr("Linear model with lags alone"),
    }


def sampler_switches() -> dict[str, str]:
    """By their names in `DiagnoserOptions`."""
    return {
        "oversample": tr("Oversample rare causes with MLNaNBDOS"),
        "remove_noise": tr("Remove noisy samples first"),
        "remove_outliers": tr("Remove outliers first"),
        "pair_labels": tr("Pair the labels of new samples"),
    }


def sensor_numbers() -> dict[str, str]:
    """KPCA-Bagging-GMR's, by their names in `SoftSensorOptions`."""
    return {
        "kernel_width": tr("Kernel width"),
        "components": tr("Kernel components"),
        "gaussians": tr("Gaussians in a mixture"),
        "members": tr("Bagged members"),
        "sample_share": tr("Each member's share of rows"),
    }


def numbers_in_use(recipe: str) -> list[str]:
    """The published recipe keeps the paper's kernel width."""
    return [
        name for name in sensor_numbers() if recipe == "default" or (recipe == "published" and name != "kernel_width")
    ]


class AdvancedOptions(QWidget):
    def __init__(self, options: TrainingOptions) -> None:
        super().__init__()
        self._diagnoser, self._sensor = _choice(diagnoser_recipes()), _choice(sensor_recipes())
        self.trees, self._seed = NumberField("", 5, 1000, decimals=0), NumberField("", 0, 999_999, decimals=0)
        self._switches = {name: QCheckBox(caption) for name, caption in sampler_switches().items()}
        for name, switch in self._switches.items():
            if name != "oversample":
                self._switches["oversample"].toggled.connect(switch.setEnabled)
                switch.setEnabled(False)
        chosen = self.tr("Chosen from the data")
        self.numbers = {
            "kernel_width": NumberField("", 0.25, 64, decimals=2),
            "components": NumberField("", 0, 100, decimals=0, blank=chosen),
            "gaussians": NumberField("", 0, 8, decimals=0, blank=chosen),
            "members": NumberField("", 1, 20, decimals=0),
            "sample_share": NumberField("", 0.1, 1, decimals=2),
        }
        self.numbers["kernel_width"].setToolTip(self.tr("Sigma, over the total variance of the kernel's inputs."))
        self._sensor.currentIndexChanged.connect(self._enable_numbers)
        numbers = [(caption, self.numbers[name]) for name, caption in sensor_numbers().items()]
        predictions = row(form(*numbers[:3]), column(form(*numbers[3:]), STRETCH), STRETCH, spacing=32)
        method = form((self.tr("Met&hod"), self._sensor))
        causes = form((self.tr("&Method"), self._diagnoser), (self.tr("T&rees"), self.trees))
        layout = column(
            Text(self.tr("The defaults suit most units. The test shows whether a change helps yours."), "muted"),
            Panel(column(Text(self.tr("Causes"), "heading"), causes, *self._switches.values())),
            Panel(column(Text(self.tr("Predictions"), "heading"), method, predictions)),
            row(
                form((self.tr("Random s&eed"), self._seed)),
                STRETCH,
                button(self.tr("Restore defaults"), lambda: self._show(TrainingOptions())),
            ),
            STRETCH,
            spacing=12,
        )
        layout.setContentsMargins(0, 12, 0, 0)
        self.setLayout(layout)
        self._show(options)

    @property
    def options(self) -> TrainingOptions:
        options, seed = self._options, round(self._seed.value())
        switches = {name: switch.isChecked() for name, switch in self._switches.items()}
        chosen = {"recipe": self._diagnoser.currentData(), "trees": self.trees.count, **switches}
        numbers: dict[str, Any] = {
            name: field.number if field.decimals() else field.count for name, field in self.numbers.items()
        }
        return TrainingOptions(
            diagnoser=replace(options.diagnoser, **chosen),
            soft_sensor=replace(options.soft_sensor, recipe=self._sensor.currentData(), seed=seed, **numbers),
            seed=seed,
        )

    def _show(self, options: TrainingOptions) -> None:
        self._options = options
        self._diagnoser.setCurrentIndex(self._diagnoser.findData(options.diagnoser.recipe))
        self._sensor.setCurrentIndex(self._sensor.findData(options.soft_sensor.recipe))
        self.trees.setValue(options.diagnoser.trees)
        self._seed.setValue(options.seed)
        for name, switch in self._switches.items():
            switch.setChecked(getattr(options.diagnoser, name))
        for name, field in self.numbers.items():
            field.show_number(getattr(options.soft_sensor, name))

    def _enable_numbers(self) -> None:
        for name, field in self.numbers.items():
            field.setEnabled(name in numbers_in_use(self._sensor.currentData()))


def _choice(captions: dict[str, str]) -> QComboBox:
    box = QComboBox()
    for key, caption in captions.items():
        box.addItem(caption, key)
    return box
