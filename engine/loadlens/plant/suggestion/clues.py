"""What a tag that plays each role looks like."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from loadlens.plant.roles import ANY_MILL, Role
from loadlens.plant.suggestion.tag_facts import TagFacts
from loadlens.plant.units import conversion, quantity_of
from loadlens_resources import read_catalogue

HARMLESS = frozenset({"unit", "boiler", "actual", "selected"})

Saying = tuple[frozenset[str], ...]
"""One idea from each set is needed."""


@dataclass(frozen=True)
class Clue:
    sayings: tuple[Saying, ...]
    may_say: frozenset[str]
    running: tuple[float, float] | None
    or_in: str

    @cached_property
    def allowed(self) -> tuple[frozenset[str], ...]:
        """For each saying, all the ideas that may come with it."""
        return tuple(HARMLESS.union(self.may_say, *saying) for saying in self.sayings)

    def suits_unit(self, role: Role, tag: TagFacts) -> bool:
        if tag.is_switch is not None and tag.is_switch != (role.kind == "switch") and role.name != "fuel.mills_running":
            return False
        quantity = quantity_of(tag.unit)
        return quantity is None or quantity in (quantity_of(role.unit), self.or_in)

    def suits_values(self, role: Role, tag: TagFacts) -> bool | None:
        """None where there are no values, or their unit is not known."""
        to_role_unit = conversion(tag.unit, role.unit)
        if self.running is None or tag.running_value is None or to_role_unit is None:
            return None
        return self.running[0] <= to_role_unit(tag.running_value) <= self.running[1]


def family_of(role_name: str) -> str:
    """The name with `*` for the letter of its mill, fan or pump."""
    return re.sub(r"\.[A-Z]\.", f".{ANY_MILL}.", role_name)


@cache
def clues() -> Mapping[str, Clue]:
    """By family of roles."""
    entries = read_catalogue("suggestion", "clues.toml")
    return {
        family: Clue(
            tuple(tuple(frozenset(choice.split("|")) for choice in saying.split()) for saying in entry["says"]),
            frozenset(entry.get("may_say", "").split()),
            tuple(entry["running"]) if "running" in entry else None,
            entry.get("or_in", ""),
        )
        for family, entry in entries.items()
    }
