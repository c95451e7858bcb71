"""What roles give a site on its first day: a soft sensor for each mill, and the bundled diagnoser."""

from collections.abc import Collection
from dataclasses import replace

from loadlens.monitor.cause_forests import CauseForests
from loadlens.monitor.model import Model
from loadlens.plant.causes import Cause, unit_causes
from loadlens.plant.roles import COMMAND_ROLE, MILL_CURRENT_ROLE, MILL_INPUT_ROLES, mill_name, mills_among, on_mill
from loadlens.plant.site import Site, SoftSensorSettings
from loadlens.training.model_file import bundled_model

_FEWEST_ROLES_SHARE = 0.5


def mill_sensors(site: Site, tags: Collection[str]) -> list[SoftSensorSettings]:
    """For mills whose current has a role but no soft sensor in the settings."""
    present = {role: tag for role, tag in site.roles.items() if tag in tags}
    sensors = []
    for mill in mills_among(present):
        target = present.get(on_mill(MILL_CURRENT_ROLE, mill))
        inputs = {present.get(on_mill(role, mill), target): None for role in MILL_INPUT_ROLES}
        others = tuple(tag for tag in inputs if tag and tag != target)
        if target and others and all(sensor.target != target for sensor in site.soft_sensor):
            sensors.append(SoftSensorSettings(name=mill_name(mill), target=target, inputs=others))
    return sensors


def with_starter(model: Model, own: CauseForests | None) -> Model:
    """The site's own forests, beside the bundled ones for every cause whose roles it has."""
    assert model.expected
    assert model.features
    roles = model.features.signals.keys
    catalogue, off = unit_causes(mills_among(roles)), causes_off(roles)
    # The starter reads departures at load, which a site without a load does not have.
    if not model.expected.regressions or len(off) == len(catalogue):
        return replace(model, diagnoser=own)
    bundled = bundled_model().diagnoser
    assert isinstance(bundled, CauseForests)
    starters = (replace(cause, starter=True) for cause in bundled.causes)
    model = replace(model, diagnoser=CauseForests((*(own.causes if own else ()), *starters), off))
    notes = {
        "Causes from the starter model, trained on a simulated unit and not yet confirmed here": model.starter_causes,
        "Starter causes that are off because their roles are missing": model.causes_off,
    }
    return replace(
        model, notes=(*model.notes, *(f"{note}: {len(causes)}." for note, causes in notes.items() if causes))
    )


def causes_off(role_names: Collection[str]) -> tuple[str, ...]:
    """The catalogue's causes that a site with these roles lacks too many signals to see."""
    roles, mills = set(role_names), mills_among(role_names)
    return tuple(name for name, cause in unit_causes(mills).items() if not _can_show(cause, roles, mills))


def _can_show(cause: Cause, roles: Collection[str], mills: str) -> bool:
    signals = (role for role in cause.roles if role != COMMAND_ROLE)  # it has no expected value to depart from
    present = [role in roles or any(on_mill(role, mill) in roles for mill in mills) for role in signals]
    return sum(present) >= _FEWEST_ROLES_SHARE * len(present)
