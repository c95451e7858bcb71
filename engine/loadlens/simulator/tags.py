"""Each unit's tag list, and the site settings that go with it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from loadlens.historian.samples import TagInfo
from loadlens.plant.roles import (
    COMMAND_ROLE,
    MILL_CURRENT_ROLE,
    MILL_INPUT_ROLES,
    OUTPUT_ROLE,
    Role,
    mill_name,
    on_mill,
    unit_roles,
)
from loadlens.plant.site import LoadSettings, Site, SoftSensorSettings, TimeSettings
from loadlens.simulator.chance import Chance
from loadlens.simulator.design import DEMO, RAMP_PCT_PER_MIN, Design
from loadlens.simulator.series import ROW_S
from loadlens.simulator.systems.state import Reading, Readings
from loadlens_resources import read_catalogue

_ESSENTIAL_ROLES = (COMMAND_ROLE, OUTPUT_ROLE, MILL_CURRENT_ROLE, *MILL_INPUT_ROLES)
_MILL_OFF_SHARE = 0.2


@dataclass(frozen=True)
class Tag:
    name: str
    info: TagInfo
    read: Callable[[Readings, Chance], Reading]
    """Its true value, from those of the roles."""
    true_unit: str
    """The unit of the true value. The historian may keep another."""
    role: Role | None = None


def role_tags(design: Design) -> list[Tag]:
    """The demo's tags are named after their roles. The other unit has names of its own, and lacks some roles."""
    roles = unit_roles(design.mills).values()
    if design is DEMO:
        return [_tag(role, role.name.upper().replace(".", "_"), role.label, role.unit) for role in roles]
    listed = read_catalogue("other_unit.toml")
    tags = []
    for role in roles:
        if role.template in listed:
            number = design.mills.find(role.mill) + 1
            name, description, unit = (text.format(mill=role.mill, number=number) for text in listed[role.template])
            tags.append(_tag(role, name, description, unit))
    return sorted(tags, key=lambda tag: tag.name)


def is_essential(tag: Tag) -> bool:
    return tag.role is not None and tag.role.template in _ESSENTIAL_ROLES


def site_of(design: Design, tags: Sequence[Tag]) -> Site:
    roles = {tag.role.name: tag.name for tag in tags if tag.role}
    return Site(
        name=design.title,
        demo=design is DEMO,
        simulated=design is not DEMO,
        time=TimeSettings(zone=design.zone, period_s=ROW_S),
        load=load_of(design, roles),
        soft_sensor=tuple(_soft_sensor(design, mill, roles) for mill in design.mills),
        roles=roles,
        units={tag.name: tag.info.unit for tag in tags if tag.info.unit},
        descriptions={tag.name: tag.info.description for tag in tags},
    )


def load_of(design: Design, roles: dict[str, str]) -> LoadSettings:
    command, actual = roles[COMMAND_ROLE], roles[OUTPUT_ROLE]
    return LoadSettings(command=command, actual=actual, rated_mw=design.rated_mw, ramp_pct_per_min=RAMP_PCT_PER_MIN)


def _tag(role: Role, name: str, description: str, unit: str) -> Tag:
    return Tag(name, TagInfo(description, unit), lambda readings, _: readings[role.name], role.unit, role)


def _soft_sensor(design: Design, mill: str, roles: dict[str, str]) -> SoftSensorSettings:
    inputs = (on_mill(role, mill) for role in MILL_INPUT_ROLES)
    return SoftSensorSettings(
        name=mill_name(mill),
        target=roles[on_mill(MILL_CURRENT_ROLE, mill)],
        inputs=tuple(roles[role] for role in inputs if role in roles),
        off_below=round(_MILL_OFF_SHARE * design.mill_rated_a),
    )
