"""What is wrong with the settings that someone typed, in their words."""

from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches

from pydantic import BaseModel
from pydantic_core import ErrorDetails

from loadlens.plant.roles import find_role, role_spelled, unit_roles
from loadlens.plant.site import Site, table_in


def contradictions(site: Site) -> Iterator[str]:
    """Each would otherwise be passed over, and leave the unit less watched than it seems."""
    if site.load and site.load.command == site.load.actual:
        yield f"command and actual under [load] are both {site.load.actual!r}; give the unit's output as actual"
    for target, count in Counter(sensor.target for sensor in site.soft_sensor).items():
        if count > 1:
            yield f"{target!r} is the target of {count} soft sensors; keep one"
    for role, count in Counter(map(role_spelled, site.roles)).items():
        if not find_role(role):
            [nearest] = get_close_matches(role[:80], unit_roles(), n=1, cutoff=0)
            yield f"{role[:80]!r} under [roles] is not a role; write role = tag, where the nearest role is {nearest}"
        elif count > 1:
            yield f"{role} is under [roles] {count} times; keep one"


def explained(error: ErrorDetails) -> str:
    model: type[BaseModel] = Site
    table, names = "", [part for part in error["loc"] if isinstance(part, str)]
    if len(names) > 1:
        number = next((f" number {part + 1}" for part in error["loc"][1:2] if isinstance(part, int)), "")
        table, model = f" under [{names[0]}]{number}", table_in(Site.model_fields[names[0]].annotation) or Site
    key = names[:2][-1]
    if error["type"] == "missing":
        return f"{key} is missing{table}"
    if error["type"] == "extra_forbidden":
        return f"{key!r} is not a setting{table}{_suggestion(key, model)}"
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", f"{str(error['input'])[:40]!r} should")
    return f"{key}{table}: {reason}"


def _suggestion(key: str, model: type[BaseModel]) -> str:
    for table, field in Site.model_fields.items():
        if (inner := table_in(field.annotation)) and key in inner.model_fields:
            return f"; it belongs under [{table}]"
    alike = get_close_matches(key, model.model_fields, n=1)
    return f"; the nearest is {alike[0]}" if alike else f"; the settings are {', '.join(model.model_fields)}"
