"""The two simulated plants. Their figures are typical, not those of any real unit."""

from dataclasses import dataclass
from typing import Literal

UnitName = Literal["demo", "other"]

_REFERENCE_MW = 1000.0
"""The rating for which the plant equations are written."""
RAMP_PCT_PER_MIN = 1.5


@dataclass(frozen=True)
class Design:
    name: UnitName
    title: str
    zone: str
    utc_offset_h: int
    rated_mw: float
    mills: str
    full_load_coal_tph: float
    mill_feed_tph: float
    """The most that one mill takes."""
    mill_rated_a: float
    mill_outlet_c: float
    mill_pressure_scale: float
    """Primary air pressures, against those of the reference unit."""
    grinding_scale: float
    """How fast the mills turn coal over, against the reference mill."""
    steam_pressure_mpa: float
    steam_temperature_c: float
    storage_scale: float
    """Steam and metal storage for each MW, against the reference boiler."""
    furnace_lag_s: float
    boiler_lead_s: float
    boiler_reset_s: float
    mean_ambient_c: float
    spare_tags: int
    """How many tags without a role its export usually has."""

    @property
    def size(self) -> float:
        return self.rated_mw / _REFERENCE_MW

    @property
    def mills_at_full_load(self) -> float:
        """How many mills' worth of design coal full load burns."""
        return self.full_load_coal_tph / self.mill_feed_tph


DEMO = Design(
    name="demo",
    title="Demo unit",
    zone="UTC",
    utc_offset_h=0,
    rated_mw=1000,
    mills="ABCDEF",
    full_load_coal_tph=341.6,
    mill_feed_tph=75,
    mill_rated_a=78,
    mill_outlet_c=75,
    mill_pressure_scale=1.0,
    grinding_scale=1.0,
    steam_pressure_mpa=25.0,
    steam_temperature_c=600,
    storage_scale=1.0,
    furnace_lag_s=35,
    boiler_lead_s=70,
    boiler_reset_s=420,
    mean_ambient_c=15,
    spare_tags=0,
)

OTHER = Design(
    name="other",
    title="Other unit",
    zone="Asia/Shanghai",
    utc_offset_h=8,
    rated_mw=660,
    mills="ABCDE",
    full_load_coal_tph=246,
    mill_feed_tph=68,
    mill_rated_a=64,
    mill_outlet_c=71,
    mill_pressure_scale=0.87,
    grinding_scale=0.82,
    steam_pressure_mpa=24.2,
    steam_temperature_c=566,
    storage_scale=1.4,
    furnace_lag_s=48,
    boiler_lead_s=90,
    boiler_reset_s=520,
    mean_ambient_c=19,
    spare_tags=24,
)

DESIGNS: dict[UnitName, Design] = {design.name: design for design in (DEMO, OTHER)}
