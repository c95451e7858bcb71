"""Ways in which data can fall short of what a site and its model need."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from loadlens.base.arrays import Ints
from loadlens.base.text import listed
from loadlens.historian.gridding import coarseness
from loadlens.monitor.events import Event
from loadlens.monitor.model import Model
from loadlens.monitor.monitor import Monitor
from loadlens.pipeline.spelled_times import spelled_time
from loadlens.plant.site import Site

MOST_INPUTS_ABSENT = 0.5
MOST_MODEL_TAGS_ABSENT = 0.25
_MOST_TAGS_NAMED = 10


@dataclass(frozen=True)
class Doubt:
    sentence: str
    is_grave: bool
    """The results would mislead, so a command refuses to give them."""


def find_doubts(site: Site, model: Model | None, present: Collection[str], row_times_ms: Ints) -> list[Doubt]:
    coarse = coarseness(row_times_ms, site, for_model=model is not None)
    doubts = (_absent_tags(site, model, present), Doubt(coarse, is_grave=True) if coarse else None)
    return [doubt for doubt in doubts if doubt]


def held_load_notes(site: Site, last_ms: Mapping[str, int], events: Collection[Event]) -> list[str]:
    """No row can tell a command or output at rest from one whose export has stopped, but the user can."""
    raised_ms = [event.raised_ms for event in events if event.kind == "load"]
    return [
        f"{tag} has no sample after {spelled_time(time_ms, site.time.zone)}, and was taken to stay there. "
        f"Load events that rest on this: {count:,}. If its export stopped then, export the rest."
        for tag, time_ms in last_ms.items()
        if time_ms and (count := sum(each > time_ms + site.time.period_ms for each in raised_ms))
    ]


def _absent_tags(site: Site, model: Model | None, present: Collection[str]) -> Doubt | None:
    """A few count as failed sensors. A soft sensor stands in for its target, so that is never missed."""
    needed, sensors = Monitor(site, model).tags, model.soft_sensors if model else ()
    targets = {sensor.target for sensor in sensors}

    def refusal(tags: list[str], reason: str) -> Doubt:
        return Doubt(f"There is no data for {named(tags)}, {reason}. Add that to the export.", is_grave=True)

    def named(tags: list[str]) -> str:
        spare = set(present).difference(needed)
        hinted = [_with_hint(tag, spare) for tag in tags[:_MOST_TAGS_NAMED]]
        return listed([*hinted, *tags[_MOST_TAGS_NAMED:]], _MOST_TAGS_NAMED)

    if site.load and (absent := [tag for tag in (site.load.command, site.load.actual) if tag not in present]):
        return refusal(absent, "which load tracking needs")
    for sensor in sensors:
        absent = [tag for tag in sensor.inputs if tag not in present]
        if len(absent) > MOST_INPUTS_ABSENT * len(sensor.inputs):
            return refusal(absent, f"over half of the inputs of the soft sensor {sensor.name}")
    absent = [tag for tag in needed if tag not in present and tag not in targets]
    if model and len(set(absent).intersection(model.tags)) > MOST_MODEL_TAGS_ABSENT * len(model.tags):
        return refusal(absent, "over a quarter of the model's tags")
    if absent:
        return Doubt(f"There is no data for {named(absent)}, so the analysis goes without.", is_grave=False)
    return None


def _with_hint(tag: str, spare: Collection[str]) -> str:
    alike = get_close_matches(tag, spare, n=1, cutoff=0.8)
    return f"'{tag}' (there is '{alike[0]}')" if alike else f"'{tag}'"
