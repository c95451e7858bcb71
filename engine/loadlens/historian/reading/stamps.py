"""Timestamps as they are written, before the order of day and month or the time zone is known."""

from __future__ import annotations

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np

from loadlens.base.arrays import Floats, Ints
from loadlens.base.clock import DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS
from loadlens.historian.reading.arrow import Texts
from loadlens.historian.reading.spellings import Spelling, spellings_of
from loadlens.historian.reading.zones import offset_named


class Order(IntEnum):
    DAY_FIRST = 0
    MONTH_FIRST = 1
    YEAR_FIRST = 2


@dataclass(frozen=True)
class Stamps:
    """NaN stands for a part that is absent or impossible."""

    days: Floats
    """Since 1970, shape (orders, stamps): the date as each `Order` reads it."""
    clock_ms: Floats
    offset_ms: Floats

    def __getitem__(self, rows: Ints) -> Stamps:
        return Stamps(self.days.take(rows, axis=1), self.clock_ms[rows], self.offset_ms[rows])

    def local_ms(self, order: Order) -> Floats:
        local_ms: Floats = self.days[order] * DAY_MS + np.nan_to_num(self.clock_ms)
        return local_ms


_MONTH_NAMES = (
    "jan jän ene gen sty янв|feb fév fev lut фев|mar mär mrz mrt мар|apr avr abr kwi апр|may mai mag mei maj май мая|"
    "jun juin giu cze июн|jul juil lug lip июл|aug aoû ago sie авг|sep set wrz сен|oct okt out ott paź окт|nov lis ноя|"
    "dec dez déc dic gru дек"
)
_MONTHS = {name: month for month, names in enumerate(_MONTH_NAMES.split("|"), 1) for name in names.split()}
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})[^\W\d]*\.?"
_YEAR = r"(?P<year>0000|00)"
_DAY = r"(?P<day>00?)(?:st|nd|rd|th)?"
_DATES = (
    r"(?P<year>0000) ?[-/.年년] ?(?P<month>00?) ?[-/.月월] ?(?P<day>00?)[日일.]?",
    rf"(?P<first>00?)[-/.] ?(?P<middle>00?)[-/.] ?{_YEAR}\.?",
    rf"{_DAY}[-/. ]*{_NAME}[-/, ]*{_YEAR}",
    rf"{_NAME}[-/ ]*{_DAY}[-/, ]+{_YEAR}",
    rf"(?P<year>0000)[-/ ]{_NAME}[-/ ]{_DAY}",
    rf"{_DAY}-(?P<month>00?)月 ?-{_YEAR}",
)
_HALF_DAY = r"[ap]\.? ?m\.?|上午|下午|午前|午後|오전|오후"
_AFTERNOON = ("p", "下午", "午後", "오후")
_FRACTION = r"(?:[.,:](?P<fraction>0{1,9}))?"
_CLOCK = (
    rf"(?:(?P<lead>{_HALF_DAY}) ?)?(?P<hour>00?)[-:._时h](?P<minute>00?)"
    rf"(?:[-:._分](?P<second>00?){_FRACTION})?[分秒]? ?(?P<half>{_HALF_DAY})?"
)
_ZONE = r" ?(?:(?:utc|gmt)?(?P<sign>[-+])(?P<hours>00?)(?::?(?P<minutes>00))?)? ?(?P<zone>[a-z]{1,5})?"
_BEFORE = r"""[\s"'=#\[]*(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"""
_AFTER = r"""(?: ?[(\[].*[)\]]| \w+/\w+)?[\s"'#\]]*"""
_FORMS = (
    *(rf"{date}(?: ?(?:星期|周)[一二三四五六日天])?(?:(?:[-t_:, ]+| at |(?<=日)){_CLOCK}{_ZONE})?" for date in _DATES),
    rf"(?P<year>0000)(?P<month>00)(?P<day>00)[-t_ ]+{_CLOCK}{_ZONE}",
    rf"(?P<year>0000)(?P<month>00)(?P<day>00)[-t_ ](?P<hour>00)(?P<minute>00)(?P<second>00)?{_FRACTION}{_ZONE}",
    *(rf"{date}[t ](?P<hour>00?)h? ?(?P<half>{_HALF_DAY})?" for date in _DATES[:2]),
    rf"{_NAME} +{_DAY} {_CLOCK}{_ZONE} (?P<year>0000)",
    *(rf"{_CLOCK},? +{date}" for date in _DATES[:3]),
    rf"(?=\D*00?:){_CLOCK}(?:(?=.*[-+z]){_ZONE})?",
)
_NUMBER = re.compile(
    r"""[\s"']*(?P<all>0{5,19}(?:(?P<mark>[.,])(?P<decimals>0+))?|0(?P<point>[.,])0+[eE]\+?00?)[\s"]*"""
)
_LONGEST_STAMP = 90

_SERIAL_EPOCH_MS = -25_569 * DAY_MS
_WINDOWS_EPOCH_MS = -11_644_473_600_000
_DOTNET_EPOCH_MS = -62_135_596_800_000
# Each way of counting time, as milliseconds per count and the millisecond of count zero. Between 1980 and 2100 a
# number's size tells which it is, but for nanoseconds around 1990, which are taken for .NET's ticks.
_LOCAL_COUNTS = ((DAY_MS, _SERIAL_EPOCH_MS), (DAY_MS / 1e6, _SERIAL_EPOCH_MS), (1e-4, _DOTNET_EPOCH_MS))
_UTC_COUNTS = ((1e3, 0), (1, 0), (1e-3, 0), (1e-4, _WINDOWS_EPOCH_MS), (1e-6, 0))
_COUNTED_FROM_MS, _COUNTED_TO_MS = 3652 * DAY_MS, 47_482 * DAY_MS


def read_stamps(texts: Texts, zone: str) -> Stamps:
    """`zone` settles abbreviations such as CST, which mean different things in different countries."""
    stamps = Stamps(np.full((len(Order), len(texts)), np.nan), *np.full((2, len(texts)), np.nan))
    for spelling in spellings_of(texts):
        if match := match_stamp(spelling.pattern):
            _read_written(spelling, match, zone, stamps)
        elif match := _NUMBER.fullmatch(spelling.pattern):
            _read_number(spelling, match, stamps)
    return stamps


@lru_cache(maxsize=4096)
def match_stamp(pattern: str) -> re.Match[str] | None:
    """Match a date, a time of day or both, with its digits written as 0."""
    if len(pattern) > _LONGEST_STAMP or pattern.count("0") < 3:
        return None
    return next(filter(None, (form.fullmatch(pattern) for form in _compiled_forms())), None)


@lru_cache(maxsize=1)
def _compiled_forms() -> list[re.Pattern[str]]:
    return [re.compile(f"{_BEFORE}{form}{_AFTER}", re.IGNORECASE) for form in _FORMS]


def _read_written(spelling: Spelling, match: re.Match[str], zone: str, stamps: Stamps) -> None:
    written = {name: text for name, text in match.groupdict().items() if text}
    numbers = {name: spelling.whole_numbers(match.span(name)) for name, text in written.items() if text[0] == "0"}
    if "year" in written:
        stamps.days[:, spelling.rows] = _days_by_order(written, numbers)
    if "hour" in written:
        clock_ms = _clock_ms(written, numbers)
        stamps.clock_ms[spelling.rows] = clock_ms
        stamps.days[:, spelling.rows[np.isnan(clock_ms)]] = np.nan
    if "sign" in written:
        size_ms = numbers["hours"] * HOUR_MS + numbers.get("minutes", 0) * MINUTE_MS
        stamps.offset_ms[spelling.rows] = -size_ms if written["sign"] == "-" else size_ms
    elif "zone" in written:
        stamps.offset_ms[spelling.rows] = offset_named(written["zone"], zone)


def _days_by_order(written: dict[str, str], numbers: dict[str, Ints]) -> Floats:
    short_year = len(written["year"]) == 2
    year = _full_year(numbers["year"]) if short_year else numbers["year"]
    if "first" not in written:
        month = np.full_like(year, _MONTHS.get(written["name"].lower(), 0)) if "name" in written else numbers["month"]
        return days_since_1970(year, month, numbers["day"])
    first, middle = numbers["first"], numbers["middle"]
    year_first = np.full(len(year), np.nan)
    if short_year and len(written["first"]) == 2:
        year_first = days_since_1970(_full_year(first), middle, numbers["year"])
    return np.array([days_since_1970(year, middle, first), days_since_1970(year, first, middle), year_first])


def _full_year(two_digits: Ints) -> Ints:
    return two_digits + np.where(two_digits < 70, 2000, 1900)


def days_since_1970(year: Ints, month: Ints, day: Ints) -> Floats:
    """NaN for a date that is not in the calendar."""
    months = ((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    first, following = (start.astype("datetime64[D]").astype(np.int64) for start in (months, months + 1))
    return np.where((month >= 1) & (month <= 12) & (day >= 1) & (first + day <= following), first + day - 1, np.nan)


def _clock_ms(written: dict[str, str], numbers: dict[str, Ints]) -> Floats:
    hour, minute, second = numbers["hour"], numbers.get("minute", 0), numbers.get("second", 0)
    if half := written.get("half") or written.get("lead"):
        hour = np.where(hour <= 12, hour % 12 + 12 * half.lower().startswith(_AFTERNOON), hour)
    clock_ms = (hour * HOUR_MS + minute * MINUTE_MS + second * SECOND_MS).astype(np.float64)
    possible = (minute < 60) & (second <= 60) & (clock_ms <= DAY_MS)
    if "fraction" in written:
        clock_ms += np.round(numbers["fraction"] * (SECOND_MS / 10 ** len(written["fraction"])))
    return np.where(possible, clock_ms, np.nan)


def _read_number(spelling: Spelling, match: re.Match[str], stamps: Stamps) -> None:
    mark_at = max(match.start("mark"), match.start("point"))
    numbers = spelling.floats(range(*match.span("all")), mark_at if mark_at >= 0 else None)
    local_ms = _run_together_ms(numbers)
    for count in (*_LOCAL_COUNTS, *_UTC_COUNTS):
        counted_ms = numbers * count[0] + count[1]
        fits = (counted_ms >= _COUNTED_FROM_MS) & (counted_ms < _COUNTED_TO_MS)
        if count in _UTC_COUNTS:
            stamps.offset_ms[spelling.rows[fits]] = 0
        else:
            counted_ms = to_whole_second(counted_ms, count[0] / 10 ** len(match["decimals"] or ""))
        local_ms[fits], numbers = counted_ms[fits], np.where(fits, np.nan, numbers)
    stamps.days[:, spelling.rows], stamps.clock_ms[spelling.rows] = np.divmod(np.round(local_ms), DAY_MS)


def to_whole_second(times_ms: Floats, last_digit_ms: float) -> Floats:
    """A fraction of a day seldom spells a second exactly. Take the whole second where it may be what was meant."""
    whole_ms = np.round(times_ms / SECOND_MS) * SECOND_MS
    return np.where(np.abs(whole_ms - times_ms) <= max(last_digit_ms, 2), whole_ms, times_ms)


def _run_together_ms(numbers: Floats) -> Floats:
    """Read 20260314, 202603142358 and 20260314235830."""
    filled = np.select(
        [(numbers > 1.9 * size) & (numbers < 2.1 * size) for size in (1e7, 1e11, 1e13)], [1e6, 100, 1], 0
    )
    date, clock = np.divmod((np.nan_to_num(numbers, posinf=0) * filled).astype(np.int64), 1_000_000)
    hour, minute, second = clock // 10_000, clock // 100 % 100, clock % 100
    days = days_since_1970(date // 10_000, date // 100 % 100, date % 100)
    local_ms = days * DAY_MS + hour * HOUR_MS + minute * MINUTE_MS + second * SECOND_MS
    return np.where((hour <= 24) & (minute < 60) & (second < 60), local_ms, np.nan)
