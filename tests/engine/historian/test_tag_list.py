import openpyxl
import pytest

from loadlens.base.errors import InputError
from loadlens.historian.tag_list import read_tag_list
from loadlens.plant.site import Site

TAGS = ("AI01", "AI02", "AI03", "AI04")
LINES = [
    ["AI01", "Mill A current", "A"],
    ["ai02", "Mill A outlet temperature", "DEG F"],
    ["AI03", "主蒸汽压力", "MPa"],
    ["ELSEWHERE", "Drum level", "mm"],
]


def written(path, lines, delimiter=",", encoding="utf-8"):
    path.write_text("\n".join(delimiter.join(line) for line in lines), encoding=encoding)
    return path


def assert_read(path):
    listed = read_tag_list(path, TAGS)
    assert listed.descriptions == {"AI01": "Mill A current", "AI02": "Mill A outlet temperature", "AI03": "主蒸汽压力"}
    assert (listed.units, listed.listed) == ({"AI01": "A", "AI02": "DEG F", "AI03": "MPa"}, 3)


@pytest.mark.parametrize(
    "lines",
    [
        LINES,
        [[tag, text.replace(" ", "\xa0"), unit] for tag, text, unit in LINES],
        [["Unit 2 tag list"], [], ["Tag", "Description", "Eng units"], *LINES, []],
        [[str(number), unit, "Boiler house", "A", text, tag] for number, (tag, text, unit) in enumerate(LINES)],
        [
            ["点名", "备注", "描述", "单位"],
            *([tag, f"Mill motor {tag} tested", text, unit] for tag, text, unit in LINES),
        ],
    ],
)
@pytest.mark.parametrize(("delimiter", "encoding"), [(",", "utf-8"), (";", "utf-8-sig"), ("\t", "utf-16")])
def test_columns_are_found_however_the_list_is_laid_out(tmp_path, lines, delimiter, encoding):
    assert_read(written(tmp_path / "tags.csv", lines, delimiter, encoding))


def test_the_list_may_be_on_any_sheet_of_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Revision", "B"])
    sheet = book.create_sheet("Analogue")
    for line in LINES:
        sheet.append(line)
    book.save(tmp_path / "tags.xlsx")
    assert_read(tmp_path / "tags.xlsx")


def test_roles_in_the_list_replace_a_tags_earlier_role(tmp_path):
    path = written(tmp_path / "tags.csv", [["AI01", "Mill.B.Current"], ["AI02", "spare"]])
    site = read_tag_list(path, TAGS).applied_to(Site(roles={"mill.A.current": "AI01", "mill.A.feed": "AI04"}))
    assert site.roles == {"mill.B.current": "AI01", "mill.A.feed": "AI04"}


@pytest.mark.parametrize(
    ("lines", "cause"), [([LINES[-1]], "none of the tags.*AI01"), ([["AI01", "7"]], "no column of")]
)
def test_a_list_of_no_use_says_why(tmp_path, lines, cause):
    with pytest.raises(InputError, match=cause):
        read_tag_list(written(tmp_path / "tags.csv", lines), TAGS)


def test_a_tag_is_found_as_loosely_as_in_an_export(tmp_path):
    lines = [["\\\\PI1\\U1_MW", "Gross load"], ["a feed", "Coal flow"], ["P (bar)", "In bar"], ["P", "In MPa"]]
    listed = read_tag_list(written(tmp_path / "tags.csv", lines), ("U1_MW", "A_FEED", "P", "P (bar)"))
    assert listed.descriptions == {"U1_MW": "Gross load", "A_FEED": "Coal flow", "P (bar)": "In bar", "P": "In MPa"}
