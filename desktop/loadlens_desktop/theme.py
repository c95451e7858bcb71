"""Colours. The ground is calm, and strong colour is kept for the abnormal."""

from dataclasses import asdict, dataclass
from string import Template

from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from loadlens_resources import resource_path


@dataclass(frozen=True)
class Theme:
    """Major is red-orange and minor is yellow. Nothing is green, so nothing depends on telling the two apart."""

    name: str
    ground: str
    panel: str
    field: str
    line: str
    grid: str
    text: str
    muted: str
    accent: str
    on_accent: str
    selected: str
    band: str
    major: str
    on_major: str
    major_tint: str
    minor: str
    on_minor: str
    minor_tint: str
    invalid: str
    on_invalid: str
    invalid_tint: str
    pens: tuple[str, ...]
    """For curves that share a plot."""


GREY = Theme(
    name="grey",
    ground="#dcdfe3",
    panel="#f1f2f4",
    field="#fbfbfc",
    line="#bcc2c9",
    grid="#dde0e4",
    text="#1b2026",
    muted="#555e69",
    accent="#1f5c99",
    on_accent="#ffffff",
    selected="#cddcec",
    band="#c9d3de",
    major="#b8321a",
    on_major="#ffffff",
    major_tint="#f3d9d2",
    minor="#e8b021",
    on_minor="#1b2026",
    minor_tint="#f6ebc9",
    invalid="#70409c",
    on_invalid="#ffffff",
    invalid_tint="#e5dcef",
    pens=("#1f5c99", "#b06a00", "#1b2026", "#8f4a9c", "#1a93ab", "#80868f"),
)
DARK = Theme(
    name="dark",
    ground="#181b1f",
    panel="#24282e",
    field="#1c1f24",
    line="#3f464f",
    grid="#31363d",
    text="#e6e9ed",
    muted="#a3acb7",
    accent="#7db4ec",
    on_accent="#11161c",
    selected="#2a3f56",
    band="#3b4654",
    major="#ff7a5c",
    on_major="#1a0d09",
    major_tint="#492e2b",
    minor="#f0c040",
    on_minor="#1a1505",
    minor_tint="#423b25",
    invalid="#bf9be6",
    on_invalid="#170f20",
    invalid_tint="#372f45",
    pens=("#7db4ec", "#e8a445", "#e6e9ed", "#cd94d9", "#4cc9de", "#8f98a3"),
)
THEMES = {theme.name: theme for theme in (GREY, DARK)}
DISTINCT_PENS = (0, 1, 4, 3, 2, 5)
"""Places in `Theme.pens`, with those that are easiest to tell apart first."""


def current_theme() -> Theme:
    """Widgets that paint themselves ask for this as they paint, so they need no telling when it changes."""
    return DARK if QApplication.palette().window().color().lightness() < 128 else GREY


def apply_theme(theme: Theme, window: QWidget) -> None:
    QApplication.setPalette(_palette(theme))
    sheet = Template(resource_path("window.qss").read_text(encoding="utf-8"))
    window.setStyleSheet(sheet.substitute(asdict(theme), marks=resource_path("marks").as_posix()))


def set_state(widget: QWidget, state: str) -> None:
    """Style a widget as `normal`, `minor`, `major`, `invalid` (stale or doubtful) or `off`."""
    set_look(widget, "state", state)


def set_look(widget: QWidget, name: str, value: str | bool) -> None:
    """Set a property that the style sheet selects on, which Qt does not notice by itself."""
    if widget.property(name) != value:
        widget.setProperty(name, value)
        for restyled in (widget, *widget.findChildren(QWidget)):
            restyled.style().unpolish(restyled)
            restyled.style().polish(restyled)
        widget.update()


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.panel), QColor(theme.ground))
    for colour, roles in (
        (theme.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.field, (role.Base, role.ToolTipBase)),
        (theme.panel, (role.AlternateBase,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.accent, (role.Highlight, role.Accent, role.Link, role.LinkVisited)),
        (theme.on_accent, (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor("#868d96"))
    return palette
