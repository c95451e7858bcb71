"""Everything that training has learned of one unit."""

from dataclasses import dataclass, field
from functools import cached_property

from loadlens.base.clock import SECOND_MS
from loadlens.monitor.cause_forests import CauseForests
from loadlens.monitor.expected import ExpectedValues
from loadlens.monitor.features import Features
from loadlens.monitor.label_set_forest import LabelSetForest
from loadlens.monitor.scoring import Scorer
from loadlens.monitor.soft_sensors.sensor import SoftSensor
from loadlens.monitor.training_options import TrainingOptions
from loadlens.plant.site import Site


@dataclass(frozen=True, eq=False)
class Model:
    site: Site
    version: str
    trained_ms: int
    start_ms: int
    end_ms: int
    """The first and last rows that it learned from."""
    soft_sensors: tuple[SoftSensor, ...]
    expected: ExpectedValues | None
    features: Features | None
    diagnoser: CauseForests | LabelSetForest | None
    notes: tuple[str, ...] = ()
    """What an engineer should know of how it was made, in plain sentences."""
    events_per_cause: dict[str, int] = field(default_factory=dict)
    """The labelled events that it learned from."""
    options: TrainingOptions = field(default_factory=TrainingOptions)

    def __post_init__(self) -> None:
        if self.expected and self.features:
            signals = self.features.signals
            watched = [machine.target for machine in self.expected.machines]
            fits = (len(signals.keys), signals.has_peers) == (len(self.expected.tags), self.expected.peers is not None)
            fits &= watched in ([], [sensor.target for sensor in self.soft_sensors])
            fits &= bool(self.site.load or not self.expected.regressions)
        else:
            fits = not (self.expected or self.features or self.diagnoser)
        if not fits:
            raise ValueError("the model's parts do not belong together")

    @cached_property
    def scorer(self) -> Scorer | None:
        return self.diagnoser.bind(self.features.signals) if self.diagnoser and self.features else None

    @property
    def causes(self) -> tuple[str, ...]:
        """Every cause that it can name."""
        return self.scorer.names if self.scorer else ()

    @property
    def starter_causes(self) -> tuple[str, ...]:
        """Those that come from the bundled diagnoser alone, not yet confirmed at this site."""
        starters = self.scorer.is_starter if self.scorer else ()
        return tuple(name for name, is_starter in zip(self.causes, starters, strict=True) if is_starter)

    @property
    def causes_off(self) -> tuple[str, ...]:
        """Starter causes that it cannot name, for want of their roles."""
        off = self.diagnoser.off if isinstance(self.diagnoser, CauseForests) else ()
        return tuple(name for name in off if name not in self.causes)

    def clash(self, site: Site) -> str | None:
        """Why its results would be wrong under these settings, to follow its name in a sentence."""
        own, load = self.site.load, site.load
        if self.site.time.period_ms != site.time.period_ms:
            periods_s = self.site.time.period_ms // SECOND_MS, site.time.period_ms // SECOND_MS
            return "learned from a row every {} s, but this site has one every {} s".format(*periods_s)
        if own and (load is None or (own.command, own.actual) != (load.command, load.actual)):
            return f"takes {own.command} as the load command and {own.actual} as the output, but this site does not"
        return None

    @cached_property
    def tags(self) -> tuple[str, ...]:
        """Every tag that it reads."""
        tags = [tag for sensor in self.soft_sensors for tag in (sensor.target, *sensor.inputs)]
        return tuple(dict.fromkeys([*tags, *(self.expected.tags if self.expected else ())]))
