"""The one Monitor behind live watching, offline review and validation."""

from dataclasses import dataclass, replace

from loadlens.base.archive import pack, unpack
from loadlens.base.errors import InputError
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.rows import Rows
from loadlens.monitor.event_keeper import EventKeeper, EventsState
from loadlens.monitor.events import Event
from loadlens.monitor.model import Model
from loadlens.monitor.result_columns import results_of
from loadlens.monitor.results import Results, join_results
from loadlens.monitor.stages import Stages, StagesState
from loadlens.monitor.tracking import tracked_tags
from loadlens.plant.site import Site

CHECKPOINT_FORMAT = 1


@dataclass(frozen=True)
class Update:
    results: Results
    events: tuple[Event, ...]
    """Those that these rows opened, grew, closed or reopened, each in its latest form."""


@dataclass(frozen=True)
class Checkpoint:
    judge: str
    """Identifies the model, whose state means nothing to another."""
    stages: StagesState
    events: EventsState


class Monitor:
    """A row's result depends on that row and earlier ones only, however the rows are split between calls."""

    def __init__(self, site: Site, model: Model | None = None, checkpoint: bytes | None = None) -> None:
        """A checkpoint made under another model carries on the load's tracking and its event, and nothing else."""
        if model and (reason := model.clash(site)):
            raise InputError(f"Model {model.version} {reason}. Change the settings back, or train a new model.")
        self.site, self.model = site, model
        self._judge = f"{model.version} {model.trained_ms} {len(model.tags)}" if model else ""
        self._stages, self._events = Stages.of(site, model), EventsState()
        if checkpoint:
            self._resume(unpack(checkpoint, Checkpoint, CHECKPOINT_FORMAT))
        self._keeper = EventKeeper(self._events, self._stages.appraiser, model.version if model else "")

    @property
    def tags(self) -> tuple[str, ...]:
        """Every tag that it reads."""
        return tuple(dict.fromkeys([*tracked_tags(self.site), *(self.model.tags if self.model else ())]))

    @property
    def latest_events(self) -> tuple[Event, ...]:
        """The events that later rows could still change."""
        return (*self._events.untold, *self._events.latest.values())

    def feed(self, rows: Rows, task: Task = UNWATCHED) -> Update:
        """Judge rows that follow those already fed."""
        parts, done = [], 0
        causes = self._stages.appraiser.causes if self._stages.appraiser else ()
        tolerance_mw = self.site.load.tolerance_mw if self.site.load else 0
        for batch in self._stages.batches(rows):
            if batch.follows_gap:
                self._keeper.interrupt()
            parts.append(results_of(batch, self._keeper.feed(batch), causes, tolerance_mw))
            done += len(batch.rows)
            task.report("Analysing", done / len(rows))
        return Update(join_results(parts), self._keeper.take_changes())

    def checkpoint(self) -> bytes:
        return pack(Checkpoint(self._judge, self._stages.state, self._events), CHECKPOINT_FORMAT)

    def _resume(self, saved: Checkpoint) -> None:
        self._events = saved.events
        if saved.judge == self._judge:
            self._stages.state = saved.stages
        else:
            self._events.forget_model()
            self._stages.state = replace(
                self._stages.state, last_ms=saved.stages.last_ms, tracking=saved.stages.tracking
            )


def analyze_rows(site: Site, model: Model | None, rows: Rows, task: Task = UNWATCHED) -> Update:
    return Monitor(site, model).feed(rows, task)
