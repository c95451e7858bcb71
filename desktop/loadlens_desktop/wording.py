"""How numbers, times and tags are written on screen."""

import html
import math

from PySide6.QtCore import QCoreApplication, QLocale

from loadlens.base.clock import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS, local_time
from loadlens.monitor.events import Event
from loadlens_desktop.trends.ticks import time_of_day

NO_VALUE = "–"


def tr(text: str) -> str:
    """Qt's `tr`, for code outside a QObject."""
    return QCoreApplication.translate("", text)


def number(value: float, decimals: int | None = None) -> str:
    """About three significant figures unless told otherwise, and a dash for no value."""
    if not math.isfinite(value):
        return NO_VALUE
    if decimals is None:
        decimals = decimals_for(value)
    return f"{round(value, decimals) + 0.0:,.{decimals}f}".replace("-", "−")


def decimals_for(value: float, figures: int = 3) -> int:
    if not value or not math.isfinite(value):
        return 0
    return min(max(figures - 1 - math.floor(math.log10(abs(value))), 0), 6)


def quantity(value: float, unit: str, decimals: int | None = None) -> str:
    return f"{number(value, decimals)} {unit}".rstrip() if math.isfinite(value) else NO_VALUE


def signed(value: float, unit: str = "", decimals: int | None = None) -> str:
    return ("+" if value > 0 else "") + quantity(value, unit, decimals)


def counted(count: int, one: str, several: str) -> str:
    return (one if count == 1 else several).format(f"{count:,}")


def percent(share: float) -> str:
    return f"{share:.0%}" if math.isfinite(share) else NO_VALUE


def duration(span_ms: float) -> str:
    seconds = max(round(span_ms / SECOND_MS), 0)
    span_ms = seconds * SECOND_MS
    if span_ms < 100 * SECOND_MS:
        return tr("{} s").format(seconds)
    if span_ms < HOUR_MS:
        return tr("{} min").format(seconds // 60)
    if span_ms < 2 * DAY_MS:
        hours, minutes = divmod(span_ms // MINUTE_MS, 60)
        return tr("{} h {} min").format(hours, minutes) if minutes else tr("{} h").format(hours)
    return tr("{} days").format(round(span_ms / DAY_MS))


def clock_time(time_ms: int, zone: str, *, seconds: bool = False) -> str:
    return time_of_day(local_time(time_ms, zone), seconds=seconds)


def date(time_ms: int, zone: str) -> str:
    return local_time(time_ms, zone).strftime("%Y-%m-%d")


def date_time(time_ms: int, zone: str, *, seconds: bool = False) -> str:
    return f"{date(time_ms, zone)} {clock_time(time_ms, zone, seconds=seconds)}"


def moment(time_ms: int, zone: str, seen_from_ms: int) -> str:
    """The time of day, with its date unless that is the date of `seen_from_ms`."""
    same_day = date(time_ms, zone) == date(seen_from_ms, zone)
    return clock_time(time_ms, zone) if same_day else date_time(time_ms, zone)


def span_text(span: tuple[int, int], zone: str) -> str:
    start_ms, end_ms = span
    return tr("{} to {}").format(date_time(start_ms, zone), moment(end_ms, zone, start_ms))


def dates_text(span: tuple[int, int], zone: str) -> str:
    """The days that it touches."""
    first, last = date(span[0], zone), date(span[1] - 1, zone)
    return first if first == last else tr("{} to {}").format(first, last)


def file_size(size_bytes: int) -> str:
    return QLocale.c().formattedDataSize(size_bytes, 1, QLocale.DataSizeFormat.DataSizeSIFormat)


def plain_tip(text: str) -> str:
    """A tooltip that shows `text` as it stands. Qt has no plain-text switch for tooltips."""
    return f"<p style='white-space:pre-wrap'>{html.escape(text)}</p>" if text else ""


def plain_caption(text: str) -> str:
    """Text for a button, tab or menu item, where an ampersand would otherwise mark a shortcut."""
    return text.replace("&", "&&")


def event_subject(event: Event) -> str:
    """What is abnormal, in a word or two."""
    return tr("Load") if event.kind == "load" else event.equipment or tr("Plant signals")


def decided_causes(event: Event) -> str:
    return ", ".join(event.diagnosis.decided) or (tr("Cause unknown") if event.model_version else tr("Not diagnosed"))


def event_cost(event: Event) -> str:
    """Empty for an equipment event."""
    if event.kind != "load":
        return ""
    if event.excess_mwh > event.lost_mwh:
        return tr("{} MWh over").format(number(event.excess_mwh, 1))
    return tr("{} MWh lost").format(number(event.lost_mwh, 1))


def unused_model_advice() -> str:
    return tr("A model has been trained, but is not in use. Make it active on the Models page.")
