"""Stretches of time."""

from typing import NamedTuple

from loadlens.base.clock import DAY_MS


class Span(NamedTuple):
    start_ms: int
    end_ms: int
    """Exclusive."""

    def overlaps(self, other: "Span") -> bool:
        return self.start_ms < other.end_ms and other.start_ms < self.end_ms


ALL_TIME = Span(-(10**9) * DAY_MS, 10**9 * DAY_MS)


def covering(*spans: Span | None) -> Span | None:
    given = [span for span in spans if span]
    return Span(min(span.start_ms for span in given), max(span.end_ms for span in given)) if given else None


def whole_days(span: Span) -> Span:
    """The UTC days that it touches."""
    return Span(span.start_ms // DAY_MS * DAY_MS, -(-span.end_ms // DAY_MS) * DAY_MS)


def day_span(day: int) -> Span:
    """Of a UTC day, counted from 1970."""
    return Span(day * DAY_MS, (day + 1) * DAY_MS)
