"""The trends on screen as a picture that still makes sense in someone's inbox."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, Qt
from PySide6.QtGui import QColor, QImage, QImageWriter, QPainter
from PySide6.QtWidgets import QWidget

from loadlens.base.files import replacing
from loadlens.base.task import Task
from loadlens.plant.site import Site
from loadlens_desktop.theme import current_theme
from loadlens_desktop.trends.stack import TrendStack
from loadlens_desktop.wording import span_text, tr

_MARGIN = 12
_CAPTION_HEIGHT = 28


def captioned_picture(stack: TrendStack, site: Site) -> QImage:
    theme, scale, zone = current_theme(), stack.devicePixelRatio(), site.time.zone
    width, height = stack.width() + 2 * _MARGIN, stack.height() + _CAPTION_HEIGHT + 2 * _MARGIN
    picture = QImage(round(width * scale), round(height * scale), QImage.Format.Format_RGB32)
    picture.setDevicePixelRatio(scale)
    picture.fill(QColor(theme.panel))
    period = span_text(stack.period_ms, zone)
    caption = ", ".join(filter(None, (site.name, period, zone, tr("SIMULATED") if site.is_simulated else "")))
    with QPainter(picture) as painter:
        painter.setFont(stack.font())
        painter.setPen(QColor(theme.muted))
        painter.drawText(QRect(_MARGIN, _MARGIN, width, _CAPTION_HEIGHT), Qt.AlignmentFlag.AlignTop, caption)
        stack.render(painter, QPoint(_MARGIN, _MARGIN + _CAPTION_HEIGHT), renderFlags=QWidget.RenderFlag.DrawChildren)
    return picture


def save_picture(picture: QImage, path: Path, _task: Task) -> None:
    # Written by Python, whose errors say what went wrong.
    encoded = QBuffer()
    QImageWriter(encoded, b"png").write(picture)
    with replacing(path) as draft:
        draft.write_bytes(encoded.data().data())
