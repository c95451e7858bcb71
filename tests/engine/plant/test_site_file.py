from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from loadlens.base.errors import InputError
from loadlens.plant.site import Site
from loadlens.plant.site_file import read_site, write_site

SITE = Site(
    name="一号机组",
    time={"zone": "Asia/Shanghai", "period_s": 30},
    soft_sensor=[{"name": "Mill A", "target": "A_AMPS", "inputs": ["A_FEED"]}],
    roles={"mill.A.current": "A_AMPS"},
)
TEXT = """name = "一号机组"
[time]
zone = "Asia/Shanghai"
period_s = 30
[[soft_sensor]]
name = "Mill A"
target = "A_AMPS"
inputs = ["A_FEED"]
[roles]
"mill.A.current" = "A_AMPS"
"""


def read(folder, text, encoding="utf-8"):
    (folder / "site.toml").write_bytes(text.encode(encoding))
    return read_site(folder / "site.toml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_settings_are_read_as_notepad_saves_them(tmp_path, encoding):
    assert read(tmp_path, TEXT.replace("\n", "\r\n"), encoding) == SITE


@pytest.mark.parametrize(
    ("clean", "typed"),
    [
        ('"Asia/Shanghai"', "“asia/shanghai”"),
        ('"Asia/Shanghai"', '"Shanghai"'),
        ("[time]", "[Time]"),
        ("period_s = 30", 'Period-S\xa0= "30"'),
        ("[[soft_sensor]]", "[soft_sensor]"),
        ('["A_FEED"]', '" A_FEED "'),
        ('"mill.A.current"', "mill.A.current"),
        ('"mill.A.current"', '"Mill.a.Current"'),
        ("[roles]", '[roles]\n"mill.B.current" = ""'),
        ('["A_FEED"]', '["A_FEED", "A_FEED"]'),
    ],
)
def test_settings_are_read_as_people_type_them(tmp_path, clean, typed):
    assert read(tmp_path, TEXT.replace(clean, typed)) == SITE


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[time]\nperiod = 30", r"'period' is not a setting under \[time\]; the nearest is period_s"),
        ('zone = "UTC"', r"belongs under \[time\]"),
        ('[time]\nzone = "Beijing time"', "'Beijing time' is not a time zone"),
        ('[load]\ncommand = "AGC"\nactual = "MW"', r"rated_mw is missing under \[load\]"),
        ("[time]\nperiod_s = 0", r"period_s under \[time\]: '0' should be greater"),
        ("[time]\nzone = Asia/Shanghai", "line 2.*zone = Asia/Shanghai"),
        ('[units]\n"\\PI\\TAG" = "A"', "single quotes"),
        ('[export]\nencoding = "base64"', "not an encoding"),
        ('[roles]\n"mill.C.curent" = "X"', r"'mill.C.curent' under \[roles\] is not a role.* is mill.C.current"),
        ('[roles]\nC_AMPS = "mill.C.current"', "write role = tag"),
        ('[roles]\n"mill.A.feed" = "X"\n"mill.a.feed" = "Y"', r"mill.A.feed is under \[roles\] 2 times"),
        ('[load]\ncommand = "MW"\nactual = "MW"\nrated_mw = 660', "command and actual .* are both"),
        ('[[soft_sensor]]\nname = "A"\ntarget = "I"\ninputs = "F"\n' * 2, "'I' is the target of 2 soft sensors"),
        ("format = 2", "Update LoadLens"),
    ],
)
def test_a_mistake_in_settings_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"site\.toml: .*{message}"):
        read(tmp_path, text)


@pytest.mark.parametrize(("typed", "hours"), [("UTC+8", 8), ("gmt -5", -5), ("+08:00", 8), ("UTC+5:30", 5.5)])
def test_an_offset_holds_all_year(tmp_path, typed, hours):
    zone = ZoneInfo(read(tmp_path, f'[time]\nzone = "{typed}"').time.zone)
    assert {zone.utcoffset(datetime(2026, month, 1)) for month in (1, 7)} == {timedelta(hours=hours)}


def test_a_tag_with_extra_spaces_keeps_its_unit(tmp_path):
    site = read(tmp_path, '[roles]\n"mill.A.current" = "MILL  A"\n[units]\n"MILL  A" = "kA"')
    assert site.units[site.roles["mill.A.current"]] == "kA"


def test_written_settings_read_back(tmp_path):
    answers = {
        "good_quality": [0, "Hyvä"],
        "tag_columns": [],
        "quality_column": "",
        "delimiter": "\t",
        "missing_values": [],
    }
    site = Site.model_validate({**SITE.model_dump(), "export": answers, "units": {"\\\\PI\\T.1": "°C"}})
    write_site(site, tmp_path / "site.toml")
    assert read_site(tmp_path / "site.toml") == site
