"""Small input fields for settings."""

from collections.abc import Callable

from PySide6.QtWidgets import QDoubleSpinBox, QFormLayout, QWidget

from loadlens_desktop.widgets.basics import GAP

_WIDTH = 150


class NumberField(QDoubleSpinBox):
    """With `blank`, the lowest value shows as that text and stands for no value."""

    def __init__(
        self,
        unit: str,
        lowest: float,
        highest: float,
        on_edit: Callable[[], object] = lambda: None,
        decimals: int = 1,
        blank: str = "",
    ) -> None:
        super().__init__(decimals=decimals, minimum=lowest, maximum=highest, suffix=f" {unit}".rstrip())
        self.setSpecialValueText(blank)
        self.setSingleStep(0.1 if decimals else 1)
        self.setMinimumWidth(_WIDTH)
        if field := self.lineEdit():
            field.setTextMargins(GAP // 2, 0, 0, 0)
        self._given: float | None = None
        self.valueChanged.connect(self._forget_given)
        self.valueChanged.connect(lambda: on_edit())

    @property
    def number(self) -> float | None:
        """Until it is edited, exactly what it was given, which may be finer or larger than it can show."""
        if self._given is not None:
            return self._given
        return None if self.specialValueText() and self.value() == self.minimum() else self.value()

    @property
    def count(self) -> int | None:
        return None if self.number is None else round(self.number)

    def show_number(self, number: float | None) -> None:
        self.blockSignals(True)
        self.setValue(self.minimum() if number is None else number)
        self.blockSignals(False)
        self._given = number

    def _forget_given(self) -> None:
        self._given = None


def form(*lines: tuple[str, QWidget]) -> QFormLayout:
    layout = QFormLayout()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(2 * GAP)
    layout.setVerticalSpacing(GAP)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.ExpandingFieldsGrow)
    for label, field in lines:
        layout.addRow(label, field)
    return layout
