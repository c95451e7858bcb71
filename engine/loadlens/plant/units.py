"""Units of measure, as plants spell them."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, TypeVar

from loadlens.base.arrays import Floats
from loadlens_resources import read_catalogue

if TYPE_CHECKING:
    from pint import UnitRegistry

Values = TypeVar("Values", float, Floats)


@dataclass(frozen=True)
class _Unit:
    quantity: str
    expression: str
    """As pint reads it."""


@dataclass(frozen=True)
class Conversion:
    scale: float = 1.0
    offset: float = 0.0

    def __call__(self, values: Values) -> Values:
        return values * self.scale + self.offset


def quantity_of(unit: str) -> str | None:
    """What a unit measures, such as "pressure" for "IN WC"; None if the spelling is not known."""
    known = _read(unit)
    return known.quantity if known else None


@cache
def conversion(from_unit: str, to_unit: str) -> Conversion | None:
    """None if either unit is not known or they measure different things. Kelvin is for temperature differences."""
    if _plain(from_unit) == _plain(to_unit):
        return Conversion()
    source, target = _read(from_unit), _read(to_unit)
    if source is None or target is None or source.quantity != target.quantity:
        return None
    return Conversion() if source == target else _by_pint(source, target)


def convert(values: Values, from_unit: str, to_unit: str) -> Values:
    """The values in `to_unit`, or as they stand where there is no conversion, as for a tag without a unit."""
    found = conversion(from_unit, to_unit)
    return found(values) if found else values


def _by_pint(source: _Unit, target: _Unit) -> Conversion | None:
    registry = _registry()
    if source.quantity == "temperature":
        zero, one = (registry.Quantity(value, source.expression).m_as(target.expression) for value in (0.0, 1.0))
        return Conversion(one - zero, 0.0 if target.expression == "kelvin" else zero)
    ratio = registry(source.expression) / registry(target.expression)
    return Conversion(float(ratio.m_as(""))) if ratio.dimensionless else None


@cache
def _registry() -> "UnitRegistry[float]":
    from pint import UnitRegistry  # slow to load, and most sites never convert

    return UnitRegistry()


@cache
def _read(unit: str) -> _Unit | None:
    spelling = _plain(unit)
    if spelling in _spellings():
        return _spellings()[spelling]
    amount, time = (_spellings().get(part) for part in spelling.partition("/")[::2])
    if amount and time and amount.quantity in ("mass", "volume") and time.quantity == "time":
        return _Unit("flow", f"{amount.expression} / {time.expression}")
    return None


def _plain(unit: str) -> str:
    return re.sub(r"[\s._^()\[\]]", "", unicodedata.normalize("NFKC", unit).casefold())


@cache
def _spellings() -> dict[str, _Unit]:
    table = read_catalogue("units.toml")
    return {
        _plain(spelling): _Unit(quantity, expression)
        for quantity, units in table.items()
        for expression, spellings in units.items()
        for spelling in spellings
    }
