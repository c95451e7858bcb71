"""A report as a PDF file: the paper, and what stands at the head and foot of every page."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF
from PySide6.QtGui import QFont, QGuiApplication, QPageSize, QPainter, QPdfWriter

from loadlens import __version__
from loadlens.base.files import replacing
from loadlens.base.task import UNWATCHED, Task
from loadlens.review.kinds import ReportKind
from loadlens.review.report import Report
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.charts.canvas import BOLD, CENTRE, RIGHT, SMALL, Canvas, Style
from loadlens_desktop.reports.document import Document
from loadlens_desktop.reports.event_pages import add_event_report, add_weighty_event
from loadlens_desktop.reports.period_pages import add_event_list, add_period_report, add_shift_report
from loadlens_desktop.reviewing.words import causes_text, gaps_text, report_title
from loadlens_desktop.theme import GREY
from loadlens_desktop.wording import date_time, span_text, tr

_PAPER = replace(GREY, field="#ffffff", panel="#f0f2f5", grid="#e3e6ea", band="#d9e0e8", major_tint="#f9e7e2")
_PIXELS_AN_INCH = 96
_TEXT_PX = 12
_MARGINS = QMarginsF(54, 66, 54, 58)
_TITLE = Style(2.0, bold=True)


def write_pdf(folder: SiteFolder, report: Report, path: Path, task: Task = UNWATCHED) -> None:
    """Any thread may call it, once Qt has started."""
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setResolution(_PIXELS_AN_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF())
    writer.setTitle(f"{report.site.name}: {report_title(report.kind)}")
    writer.setCreator(f"LoadLens {__version__}")
    font = QGuiApplication.font()
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    with QPainter(writer) as painter:
        area = QRectF(0, 0, writer.width(), writer.height()).marginsRemoved(_MARGINS)
        document = Document(Canvas(painter, _PAPER, font, _TEXT_PX), area)
        _lay_out(document, folder, report, task.part(0, 0.7))
        for number, page in enumerate(task.part(0.7, 1).each(tr("Drawing the pages"), document.pages), 1):
            if number > 1:
                writer.newPage()
            _draw_head_and_foot(document, report, number)
            for draw in page:
                draw()
    with replacing(path) as draft:
        draft.write_bytes(buffer.data().data())


def _lay_out(document: Document, folder: SiteFolder, report: Report, task: Task) -> None:
    _add_title(document, report)
    if report.kind == ReportKind.EVENT:
        add_event_report(document, folder, report)
    elif report.kind == ReportKind.SHIFT:
        add_shift_report(document, report)
    else:
        add_period_report(document, report)
        for rank, detail in enumerate(task.each(tr("Drawing the main events"), report.details)):
            add_weighty_event(document, folder, report, detail, rank)
        add_event_list(document, report)


def _add_title(document: Document, report: Report) -> None:
    is_event = report.kind == ReportKind.EVENT
    document.paragraph(causes_text(report.details[0].finding) if is_event else report_title(report.kind), _TITLE)
    about = [
        (tr("Site"), report.site.name),
        (tr("Period"), f"{_period_text(report)} ({report.zone})"),
        (tr("Model"), _model_text(report)),
        (tr("Data gaps"), gaps_text(report.summary)),
    ]
    if report.site.is_simulated:
        about.append((tr("Data"), tr("SIMULATED: these figures come from a simulator, not from a plant.")))
    document.facts(about, indent_share=0.12, spacing=0)
    document.space(12)


def _period_text(report: Report) -> str:
    return span_text(report.summary.period, report.zone)


def _model_text(report: Report) -> str:
    return ", ".join(report.model_versions) or tr("none")


def _draw_head_and_foot(document: Document, report: Report, number: int) -> None:
    canvas, area = document.canvas, document.area
    head, foot = (QRectF(area.left(), top, area.width(), 18) for top in (area.top() - 34, area.bottom() + 16))
    canvas.rule(area.left(), head.bottom() + 4, area.right(), head.bottom() + 4, _PAPER.accent, 1.5)
    canvas.text(
        head.adjusted(0, 0, -110, 0), f"{report.site.name}  ·  {report_title(report.kind)}", BOLD, colour=_PAPER.accent
    )
    if report.site.is_simulated:
        canvas.fill(badge := head.adjusted(head.width() - 92, 0, 0, 0), _PAPER.invalid)
        canvas.text(badge, tr("SIMULATED"), BOLD, CENTRE, _PAPER.on_invalid)
    made = tr("LoadLens {}, {}").format(__version__, date_time(report.made_ms, report.zone))
    canvas.text(foot.adjusted(0, 0, -80, 0), f"{_period_text(report)} ({report.zone})  ·  {made}", SMALL)
    canvas.text(foot, tr("Page {} of {}").format(number, len(document.pages)), SMALL, RIGHT)
