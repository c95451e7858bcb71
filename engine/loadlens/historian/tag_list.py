"""A spreadsheet that says what each tag is. Its columns are found by what they hold, so it needs no header."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import zip_longest
from pathlib import Path

from loadlens.base.errors import InputError
from loadlens.historian.reading.respelling import loose_name
from loadlens.historian.table_file import read_tables
from loadlens.plant.roles import COMMAND_ROLE, OUTPUT_ROLE, find_role, role_spelled
from loadlens.plant.site import Site
from loadlens.plant.site_edits import with_role
from loadlens.plant.suggestion.wording import read_description
from loadlens.plant.units import quantity_of

_DESCRIPTION_HEADING = re.compile(r"(?i)(tag |point |long )?(desc\w*\.?|comment)|(测点|中文)?(描述|说明)")
_SPACING = re.compile(r"[\s\x00]+")
_PROSE = re.compile(r"[^\W\d_]\s+\w|[\u4e00-\u9fff]")


@dataclass(frozen=True)
class TagList:
    """Tags are spelled as in the exports."""

    descriptions: dict[str, str]
    units: dict[str, str]
    roles: dict[str, str]
    listed: int
    """How many of the exports' tags it names."""

    def applied_to(self, site: Site) -> Site:
        described = {"descriptions": site.descriptions | self.descriptions, "units": site.units | self.units}
        site = site.model_copy(update=described)
        for role, tag in self.roles.items():
            # The load settings have the last word on their own two tags and roles.
            if not (
                site.load and (tag in (site.load.command, site.load.actual) or role in (COMMAND_ROLE, OUTPUT_ROLE))
            ):
                site = with_role(site, role, tag)
        return site


def read_tag_list(path: Path, tags: Sequence[str]) -> TagList:
    # Of tags that differ only in a unit or in spaces, each goes by its own name.
    spelled = {loose_name(tag): tag for tag in tags} | {tag.casefold(): tag for tag in tags}

    @cache
    def tag_in(cell: str) -> str | None:
        return spelled.get(cell.casefold()) or spelled.get(loose_name(cell))

    table = max(
        read_tables(path),
        key=lambda lines: sum(bool(tag_in(cell)) for line in lines for cell in line),
        default=[],
    )
    columns = [list(column) for column in zip_longest(*table, fillvalue="")]
    names = _take_best(columns, lambda column: len(set(map(tag_in, column)) - {None}))
    if not names:
        example = f", such as '{tags[0]}'" if tags else ""
        raise InputError(f"{path} names none of the tags in the exports. Give it a column of their names{example}.")
    lines = {tag: line for line, name in enumerate(names) if (tag := tag_in(name))}
    above = min(lines.values())

    def count(is_of_kind: Callable[[str], object]) -> Callable[[list[str]], float]:
        return lambda column: sum(bool(is_of_kind(column[line])) for line in lines.values())

    def by_tag(column: list[str]) -> dict[str, str]:
        return {tag: _SPACING.sub(" ", column[line]).strip() for tag, line in lines.items() if column and column[line]}

    def as_units(column: list[str]) -> float:
        # A column of mill letters or of phases is full of "A", "C" and "F".
        known = [column[line] for line in lines.values() if quantity_of(column[line])]
        filled = count(bool)(column)
        return len(known) + sum(len(unit) > 1 for unit in known) if 2 * len(known) > filled else 0

    def as_descriptions(column: list[str]) -> float:
        if any(_DESCRIPTION_HEADING.fullmatch(cell) for cell in column[:above]):
            return float("inf")
        prose = {column[line] for line in lines.values() if _PROSE.search(column[line])}
        return sum(1 + bool(read_description(cell).ideas) for cell in prose)

    roles = by_tag(_take_best(columns, count(lambda cell: find_role(role_spelled(cell)))))
    units = by_tag(_take_best(columns, as_units))
    descriptions = by_tag(_take_best(columns, as_descriptions))
    if not (roles or units or descriptions):
        raise InputError(f"{path} has no column of descriptions, units or roles beside its tag names. Add one.")
    known_roles = {role_spelled(role): tag for tag, role in roles.items() if find_role(role_spelled(role))}
    return TagList(descriptions, units, known_roles, len(lines))


def _take_best(columns: list[list[str]], score: Callable[[list[str]], float]) -> list[str]:
    """Remove and return the column that scores highest; none if no column scores."""
    scores = [score(column) for column in columns]
    return columns.pop(scores.index(max(scores))) if any(scores) else []
