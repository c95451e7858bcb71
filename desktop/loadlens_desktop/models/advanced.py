"""The papers' parameters, for those who want them."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from loadlens.monitor.training_options import TrainingOptions
from loadlens_desktop.widgets.basics import STRETCH, Panel, Text, button, column, row
from loadlens_desktop.widgets.fields import form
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


class AdvancedOptions(QWidget):
    def __init__(self, options: TrainingOptions) -> None:
        super().__init__()
        self._diagnoser, self._sensor = _choice(diagnoser_recipes()), _choice(sensor_recipes())
        self.trees, self._seed = QSpinBox(minimum=5, maximum=1000), QSpinBox(maximum=999_999)
        self._switches = {name: QCheckBox(caption) for name, caption in sampler_switches().items()}
        for name, switch in self._switches.items():
            if name != "oversample":
                self._switches["oversample"].toggled.connect(switch.setEnabled)
                switch.setEnabled(False)
        causes = form((self.tr("&Method"), self._diagnoser), (self.tr("T&rees"), self.trees))
        layout = column(
            Text(self.tr("The defaults suit most units. The test shows whether a change helps yours."), "muted"),
            Panel(column(Text(self.tr("Causes"), "heading"), causes, *self._switches.values())),
            Panel(column(Text(self.tr("Predictions"), "heading"), form((self.tr("Met&hod"), self._sensor)))),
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
        options, seed = self._options, self._seed.value()
        switches = {name: switch.isChecked() for name, switch in self._switches.items()}
        chosen = {"recipe": self._diagnoser.currentData(), "trees": self.trees.value(), **switches}
        return TrainingOptions(
            diagnoser=replace(options.diagnoser, **chosen),
            soft_sensor=replace(options.soft_sensor, recipe=self._sensor.currentData(), seed=seed),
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


def _choice(captions: dict[str, str]) -> QComboBox:
    box = QComboBox()
    for key, caption in captions.items():
        box.addItem(caption, key)
    return box
