"""Roles: what a tag stands for, whatever a site calls it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from loadlens_resources import read_catalogue

MILLS = "ABCDEFGH"
ANY_MILL = "*"
COMMAND_ROLE = "unit.load_command"
OUTPUT_ROLE = "unit.output"
MILL_CURRENT_ROLE = "mill.*.current"
MILL_INPUT_ROLES = (
    "mill.*.feed",
    "mill.*.air_flow",
    "mill.*.inlet_pressure",
    "mill.*.inlet_temperature",
    "mill.*.outlet_temperature",
    "mill.*.outlet_pressure",
    "mill.*.seal_air_margin",
    "mill.*.loading_pressure",
    "mill.*.hydraulic_oil_temperature",
    "mill.*.motor_bearing_temperature",
    "mill.*.thrust_oil_temperature",
)
"""The eleven signals from which the soft sensor paper predicts a mill's current."""

RoleKind = Literal["condition", "switch", "signal"]


@dataclass(frozen=True)
class Role:
    name: str
    """Such as `mill.A.current`."""
    template: str
    """Such as `mill.*.current`. The same as `name` for a role that is no mill's."""
    label: str
    unit: str = ""
    kind: RoleKind = "signal"
    """No fault moves a condition. A switch is 0 or 1."""
    mill: str = ""

    @property
    def per_mill(self) -> bool:
        return ANY_MILL in self.template

    def on(self, mill: str) -> "Role":
        """This template on one mill."""
        return replace(self, name=on_mill(self.template, mill), label=on_mill(self.label, mill), mill=mill)


def on_mill(template: str, mill: str) -> str:
    return template.replace(ANY_MILL, mill)


def mill_name(mill: str) -> str:
    return f"Mill {mill}"


@cache
def role_templates() -> Mapping[str, Role]:
    entries = read_catalogue("roles.toml")
    return {name: Role(name, name, **entry) for name, entry in entries.items()}


@cache
def unit_roles(mills: str = MILLS) -> Mapping[str, Role]:
    """Every role of a unit with these mills, by name."""
    templates = role_templates().values()
    roles = [role for role in templates if not role.per_mill]
    roles += [role.on(mill) for mill in mills for role in templates if role.per_mill]
    return {role.name: role for role in roles}


def find_role(name: str) -> Role | None:
    return unit_roles().get(name)


def role_spelled(typed: str) -> str:
    """The name of a role that was typed in any letter case. What is no role stays as it is."""
    return _by_folded_name().get(typed.casefold(), typed)


@cache
def _by_folded_name() -> Mapping[str, str]:
    return {name.casefold(): name for name in unit_roles()}


def mills_among(role_names: Iterable[str]) -> str:
    """The letters of the mills that have any of these roles."""
    return "".join(sorted({role.mill for role in map(find_role, role_names) if role}))
