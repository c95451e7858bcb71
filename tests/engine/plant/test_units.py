import subprocess
import sys

import numpy as np
import pytest

from loadlens.plant.units import conversion, convert, quantity_of
from loadlens_resources import read_catalogue


@pytest.mark.parametrize(
    ("value", "unit", "to_unit", "expected"),
    [
        (1004, "DEG F", "°C", 540),
        (540, "℃", "°C", 540),
        (813.15, "K", "°C", 540),
        (18, "degF", "K", 10),
        (10, "°C", "K", 10),
        (2400, "PSIG", "MPa", 16.547),
        (16.5, "MPA", "bar(g)", 165),
        (20, "IN WC", "kPa", 4.982),
        (1.5, "in. Hg", "kPa", 5.080),
        (500, "mmH₂O", "kPa", 4.903),
        (170, "kgf/cm²", "MPa", 16.671),
        (1440, "KLB/HR", "t/h", 653.17),
        (15, "kg/s", "TPH", 54),
        (60, "万千瓦", "MW", 600),
        (660_000, "kW", "MW", 660),
        (4, "mils", "µm", 101.6),
    ],
)
def test_plant_spellings_convert(value, unit, to_unit, expected):
    assert convert(float(value), unit, to_unit) == pytest.approx(expected, rel=1e-3)


@pytest.mark.parametrize(("unit", "to_unit"), [("", "MW"), ("furlongs", "MW"), ("A", "MW"), ("Nm3/h", "t/h")])
def test_values_stand_where_there_is_no_conversion(unit, to_unit):
    assert conversion(unit, to_unit) is None
    assert convert(np.array([1.5, 2.0]), unit, to_unit).tolist() == [1.5, 2.0]


def test_every_listed_spelling_is_read_and_converts_there_and_back():
    for quantity, units in read_catalogue("units.toml").items():
        spellings = [spelling for listed in units.values() for spelling in listed]
        for spelling in spellings:
            assert quantity_of(spelling) == quantity
            if spelling not in units.get("kelvin", ()):
                there = convert(7.0, spelling, spellings[0])
                assert convert(there, spellings[0], spelling) == pytest.approx(7)


def test_a_site_in_megawatts_never_loads_pint():
    script = "from loadlens.plant.units import convert as c; c(1., 'MWe', 'MW'); c(1., '', 'MW'); import sys"
    subprocess.run([sys.executable, "-c", script + "; assert 'pint' not in sys.modules"], check=True)
