"""What a plot shows, apart from how it is drawn. Workers build these."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from loadlens.base.arrays import Floats
from loadlens_desktop.trends.series import Series

Look = Literal["measured", "expected", "command", "thin"]


@dataclass(frozen=True)
class Curve:
    series: Series
    label: str = ""
    look: Look = "measured"
    pen: int = 0
    """Which of the theme's colours a measured or thin curve takes."""


@dataclass(frozen=True)
class Band:
    low: Series
    high: Series
    label: str = ""


@dataclass(frozen=True)
class Trend:
    title: str
    unit: str
    curves: tuple[Curve, ...]
    band: Band | None = None
    least_range: float = 0.0
    """The value axis spans at least this, so that noise is not blown up into drama."""
    around_zero: bool = False
    """Keeps zero in view, and marks it."""
    height: int = 1
    """Its share of a stack."""

    @property
    def caption(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    def value_range(self, drawn: Sequence[Floats]) -> tuple[float, float]:
        """The value axis for these values, with a little room above and below."""
        values = np.concatenate([*drawn, np.zeros(int(self.around_zero))])
        values = values[np.isfinite(values)]
        low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
        middle = (low + high) / 2
        half = max(1.14 * (high - low), self.least_range, abs(middle) / 1000) / 2 or 1.0
        return middle - half, middle + half


@dataclass(frozen=True)
class Shade:
    """A shaded stretch of time: `major` for a load event, `minor` for an equipment event."""

    start_ms: int
    end_ms: int
    state: Literal["major", "minor", "selected"]
