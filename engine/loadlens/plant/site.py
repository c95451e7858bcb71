"""A site's settings, as `site.toml` holds them."""

from __future__ import annotations

from typing import Annotated, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from loadlens.base.clock import SECOND_MS
from loadlens.plant.zone_names import zone_named

DEFAULT_PERIOD_S = 30
_SHORTEST_GAP_S = 120

Positive = Annotated[float, Field(gt=0)]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class TimeSettings(Settings):
    zone: str = "UTC"
    period_s: Annotated[int, Field(ge=1, le=86_400)] | None = None
    """Left out, the first data settles it: see `loadlens.historian.gridding.with_period`."""
    day_first: bool | None = None
    year_first: bool = False
    """For dates such as 26/03/14."""
    drop_skipped_hour: bool = False
    """Leave out samples stamped in the hour that the clocks skip, which otherwise show that the zone is wrong."""

    @field_validator("zone")
    @classmethod
    def _known_zone(cls, zone: str) -> str:
        return zone_named(zone)

    @property
    def period_ms(self) -> int:
        return (self.period_s or DEFAULT_PERIOD_S) * SECOND_MS

    @property
    def gap_ms(self) -> int:
        """Rows further apart than this have a gap between them."""
        return max(self.period_ms, _SHORTEST_GAP_S * SECOND_MS)


class LoadSettings(Settings):
    command: str
    actual: str
    rated_mw: Positive
    ramp_pct_per_min: Positive = 1.5
    tolerance_pct: Positive = 1.5

    @property
    def tolerance_mw(self) -> float:
        return self.rated_mw * self.tolerance_pct / 100


class IndexSettings(Settings):
    """The grid region's standards for the tracking indices. Percentages are of the rating."""

    dead_band_pct: Positive = 1.0
    rate_pct_per_min: Positive = 1.5
    error_pct: Positive = 1.0
    response_s: Positive = 60.0


class SoftSensorSettings(Settings):
    name: str
    target: str
    inputs: Annotated[tuple[str, ...], Field(min_length=1)]
    off_below: float | None = None

    @field_validator("inputs")
    @classmethod
    def _each_once(cls, inputs: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(inputs))

    @model_validator(mode="after")
    def _target_is_no_input(self) -> Self:
        if self.target in self.inputs:
            raise ValueError(f"'{self.target}' is the target, so it cannot be an input too")
        return self


class ExportSettings(Settings):
    """Answers to what a file could not settle."""

    good_quality: tuple[float | str, ...] | None = None
    missing_values: tuple[float, ...] = (-9999,)
    stale_after_s: Annotated[int, Field(ge=1, le=7 * 86_400)] = 180
    encoding: str | None = None
    delimiter: Annotated[str, Field(pattern=r"^[ -!#-/:-@\\^|~\t]$")] | None = None
    decimal: Literal[".", ","] | None = None
    names_line: Annotated[int, Field(ge=1)] | None = None
    """The line that names the tags. This and the column headings below apply to the files that have them."""
    time_column: str | None = None
    tag_columns: tuple[str, ...] | None = None
    """Empty for a column for each tag."""
    value_column: str | None = None
    quality_column: str | None = None
    """Empty to pass over quality."""

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            b"\n".decode(encoding or "ascii", "replace")
        except (LookupError, ValueError):
            raise ValueError(f"'{encoding}' is not an encoding; use a name such as gb18030 or cp1252") from None
        return encoding


class HistorySettings(Settings):
    keep_days: Annotated[int, Field(ge=1)] | None = None


class Site(Settings):
    name: str = "Unit 1"
    demo: bool = False
    """The bundled expected values and soft sensors belong to this unit."""
    simulated: bool = False
    time: TimeSettings = Field(default_factory=TimeSettings)
    load: LoadSettings | None = None
    indices: IndexSettings = Field(default_factory=IndexSettings)
    soft_sensor: tuple[SoftSensorSettings, ...] = ()
    roles: dict[str, str] = Field(default_factory=dict)
    units: dict[str, str] = Field(default_factory=dict)
    descriptions: dict[str, str] = Field(default_factory=dict)
    export: ExportSettings = Field(default_factory=ExportSettings)
    history: HistorySettings = Field(default_factory=HistorySettings)

    @property
    def is_simulated(self) -> bool:
        return self.demo or self.simulated

    @property
    def named_tags(self) -> tuple[str, ...]:
        """Every tag that the settings give a job."""
        tags = [self.load.command, self.load.actual] if self.load else []
        for sensor in self.soft_sensor:
            tags += [sensor.target, *sensor.inputs]
        return tuple(dict.fromkeys([*tags, *self.roles.values()]))


def table_in(annotation: object) -> type[BaseModel] | None:
    """The table of settings that a field holds, whether one, perhaps one, or several."""
    kinds = (annotation, *get_args(annotation))
    return next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), None)
