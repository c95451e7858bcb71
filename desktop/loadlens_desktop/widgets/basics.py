"""Labels that never read their text as markup, buttons, panels and one-line layouts."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from loadlens_desktop.wording import plain_tip

Widget = TypeVar("Widget", bound=QWidget)
Box = TypeVar("Box", bound=QBoxLayout)

GAP = 8
STRETCH = None
"""Among the items of a `row` or `column`, the place that takes up spare room."""


class Text(QLabel):
    """Plain text. `kind` is `muted`, `heading`, `title`, `value`, `headline` or `badge`."""

    def __init__(self, text: str = "", kind: str = "", *, wrap: bool = False) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setProperty("kind", kind)
        self.setWordWrap(wrap)
        self.setText(text)
        if kind == "badge":
            self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Fixed)


class ShortText(Text):
    """One line that ends in an ellipsis rather than widen its layout. The tooltip then holds all of it."""

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, _event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.text()
        if self.sizeHint().width() > self.width():
            shown = self.fontMetrics().elidedText(shown, Qt.TextElideMode.ElideRight, area.width())
        self.setToolTip("" if shown == self.text() else plain_tip(self.text()))
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), shown)


class Panel(QFrame):
    """A bordered card, which `theme.set_state` can mark as abnormal."""

    def __init__(self, layout: QLayout | None = None) -> None:
        super().__init__()
        if layout is not None:
            layout.setContentsMargins(12, 8, 12, 8)
            self.setLayout(layout)


def button(caption: str, on_click: Callable[[], object], *, kind: str = "", tip: str = "") -> QPushButton:
    """`kind` is `primary` or `flat`."""
    made = QPushButton(caption)
    made.setProperty("kind", kind)
    made.setToolTip(plain_tip(tip))
    made.clicked.connect(lambda: on_click())
    return made


def named(widget: Widget, name: str) -> Widget:
    """For screen readers, where no label stands beside it."""
    widget.setAccessibleName(name)
    return widget


def row(*items: QWidget | QLayout | None, spacing: int = GAP) -> QHBoxLayout:
    return _filled(QHBoxLayout(), items, spacing)


def column(*items: QWidget | QLayout | None, spacing: int = GAP) -> QVBoxLayout:
    return _filled(QVBoxLayout(), items, spacing)


def holder(layout: QLayout) -> QWidget:
    """A bare widget around a layout, for showing and hiding it as one."""
    widget = QWidget()
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    """Scrolls only when the content cannot fit."""
    area = QScrollArea(widgetResizable=True)
    content.setObjectName("scrolled")
    area.setWidget(content)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return area


def _filled(box: Box, items: tuple[QWidget | QLayout | None, ...], spacing: int) -> Box:
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(spacing)
    for item in items:
        if item is None:
            box.addStretch(1)
        elif isinstance(item, QLayout):
            box.addLayout(item)
        else:
            box.addWidget(item)
    return box
