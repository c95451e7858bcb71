"""A surveyed tag as a line of the Data page's table."""

from loadlens.historian.quality import Spells
from loadlens.pipeline.survey import TagSurvey
from loadlens_desktop.widgets.cell_table import Cell, Column, Line
from loadlens_desktop.wording import NO_VALUE, duration, tr


def tag_columns() -> list[Column]:
    return [
        Column(tr("Tag")),
        Column(tr("Role, or description"), stretches=True),
        Column(tr("Unit")),
        Column(tr("Every"), is_number=True, tip=tr("The usual time between its samples, on the last day")),
        Column(tr("Coverage"), is_number=True, tip=tr("The share of rows in which it has a good value")),
        Column(tr("Gaps"), is_number=True),
        Column(tr("Frozen"), is_number=True, tip=tr("Stuck in mid-range for far longer than it ever holds still")),
        Column(
            tr("Out of range"), is_number=True, tip=tr("Beyond what its role could read, or far beyond its own values")
        ),
        Column(tr("Used by"), least_width=170),
    ]


def tag_line(tag: TagSurvey) -> Line:
    quality, uses = tag.quality, tag.uses
    users = [tr("load events")] * uses.load_events + list(uses.soft_sensors) + [tr("diagnosis")] * uses.diagnosis
    spacing_ms = tag.spacing_ms or 0
    spacing = duration(spacing_ms) if spacing_ms >= 1000 else tr("{} ms").format(spacing_ms) if spacing_ms else NO_VALUE
    return [
        Cell(tag.tag),
        Cell(tag.role.label, tip=tag.description) if tag.role else Cell(tag.description, look="muted"),
        Cell(tag.unit),
        Cell(spacing, spacing_ms),
        Cell(
            f"{quality.coverage:.1%}" if quality.coverage else tr("no data"),
            quality.coverage,
            "minor" if tag.is_sparse else "",
        ),
        _spells(quality.gaps, is_flaw=tag.is_sparse),
        Cell(tr("constant"), look="muted") if quality.is_constant else _spells(quality.frozen, is_flaw=True),
        _spells(quality.out_of_range, is_flaw=True),
        Cell(", ".join(users)) if users else Cell(NO_VALUE, look="muted"),
    ]


def _spells(spells: Spells, *, is_flaw: bool) -> Cell:
    if not spells:
        return Cell(NO_VALUE, look="muted")
    return Cell(
        tr("{:,} ({})").format(len(spells), duration(spells.total_ms)), spells.total_ms, "minor" if is_flaw else ""
    )
