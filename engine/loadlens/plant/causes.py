"""The catalogue of causes. A site may use names of its own besides these."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

from loadlens.plant.roles import ANY_MILL, MILLS, mill_name, on_mill
from loadlens_resources import read_catalogue


@dataclass(frozen=True)
class Cause:
    name: str
    """Such as `Mill C choking`."""
    template: str
    """Such as `Mill * choking`. The same as `name` for a cause that is no one mill's."""
    system: str
    roles: tuple[str, ...]
    """The signals that show it, the most telling first. A `*` left in one means every mill."""
    check: str
    """What to look at first."""
    mill: str = ""

    @property
    def per_mill(self) -> bool:
        return ANY_MILL in self.template

    @property
    def equipment(self) -> str:
        """The mill's name, or empty for the rest of the plant."""
        return mill_name(self.mill) if self.mill else ""

    def on(self, mill: str) -> "Cause":
        """This template on one mill."""
        roles = tuple(on_mill(role, mill) for role in self.roles)
        return replace(self, name=on_mill(self.template, mill), roles=roles, mill=mill)


@cache
def cause_templates() -> Mapping[str, Cause]:
    entries = read_catalogue("causes.toml")
    return {
        name: Cause(name, name, entry["system"], tuple(entry["roles"]), entry["check"])
        for name, entry in entries.items()
    }


@cache
def unit_causes(mills: str = MILLS) -> Mapping[str, Cause]:
    """Every cause that a unit with these mills can have, by name."""
    causes: list[Cause] = []
    for template in cause_templates().values():
        causes += [template.on(mill) for mill in mills] if template.per_mill else [template]
    return {cause.name: cause for cause in causes}


def find_cause(name: str) -> Cause | None:
    """The entry for a name in any letter case, or None for a site's own cause."""
    return _by_folded_name().get(name.casefold())


@cache
def _by_folded_name() -> Mapping[str, Cause]:
    return {name.casefold(): cause for name, cause in unit_causes().items()}
