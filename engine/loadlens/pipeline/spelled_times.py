"""Times in messages and in the record of changes, spelled as `loadlens forget` takes them."""

from loadlens.base.clock import local_time
from loadlens.base.span import Span


def spelled_time(time_ms: int, zone: str) -> str:
    return f"{local_time(time_ms, zone):%Y-%m-%d %H:%M:%S}"


def spelled_span(span: Span, zone: str) -> str:
    return f"from {spelled_time(span.start_ms, zone)} until {spelled_time(span.end_ms, zone)}"
