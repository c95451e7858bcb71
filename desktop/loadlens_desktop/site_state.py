"""What the window knows of the open site without going to the disk."""

import time
from dataclasses import dataclass, field

from loadlens.base.clock import DAY_MS
from loadlens.base.errors import InputError
from loadlens.base.span import Span
from loadlens.historian.tag_names import TagNames
from loadlens.monitor.model import Model
from loadlens.plant.site import Site
from loadlens.store.site_folder import SiteFolder


@dataclass(frozen=True)
class SiteState:
    site: Site = field(default_factory=Site)
    model: Model | None = None
    span: Span | None = None
    last_week: Span | None = None
    """The history's last seven days, without any empty ones at their start."""
    latest_ms: int | None = None
    names: TagNames = field(default_factory=lambda: TagNames(Site(), {}))
    warnings: tuple[str, ...] = ()
    """A damaged file, or a disk that is nearly full."""
    has_unused_model: bool = False
    """No model is in charge, though the site has one."""
    read_ns: int = 0
    """When the reading began, by which an older one that arrives later is known."""


def read_state(folder: SiteFolder) -> SiteState:
    read_ns = time.perf_counter_ns()
    # A damaged model must not keep the engineer from the page that rolls it back.
    try:
        model, troubles = folder.model, []
    except (InputError, OSError) as error:
        model, troubles = None, [str(error)]
    site, span, latest_ms = folder.site, folder.history.span(), folder.results.last_ms()
    names = TagNames(site, folder.history.info)
    last_week, warnings = span and _last_week(folder, span), (*troubles, *folder.warnings())
    has_unused_model = not (model or troubles) and bool(folder.models.versions())
    return SiteState(site, model, span, last_week, latest_ms, names, warnings, has_unused_model, read_ns)


def _last_week(folder: SiteFolder, span: Span) -> Span:
    start_ms = max(span.start_ms, span.end_ms - 7 * DAY_MS)
    return Span(max([start_ms, *(day * DAY_MS for day in folder.history.days(start_ms)[:1])]), span.end_ms)
