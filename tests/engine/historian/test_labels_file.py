from datetime import datetime

import pytest
import xlsxwriter

from loadlens.base.errors import InputError
from loadlens.historian.labels_file import read_labels, write_labels
from loadlens.plant.labels import Label
from loadlens.plant.site import Site
from tests.engine.historian.exports import write

SITE = Site(time={"zone": "Asia/Shanghai"})
TEN_MS, HOUR_MS = 1773453600_000, 3_600_000
LABELS = [
    Label(TEN_MS, TEN_MS + HOUR_MS, ()),
    Label(TEN_MS + HOUR_MS, TEN_MS + 2 * HOUR_MS, ("Wet coal", "Mill C choking")),
]
FIRST, SECOND = "2026-03-14 10:00,2026-03-14 11:00", "2026-03-14 11:00,2026-03-14 12:00"


@pytest.mark.parametrize(
    "text",
    [
        f"start,end,causes\n{FIRST},normal\n{SECOND},Wet coal|Mill C choking\n",
        f"Faults in March\n\nStart Time, End Time, Cause\n{FIRST}, Normal.\n,,\n{SECOND}, WET COAL | mill c  choking",
        f"start,end,causes\n{FIRST},normal\n{SECOND},Wet coal,Mill C choking\n",
        f"开始时间,结束时间,原因\n{FIRST},正常\n{SECOND},Wet coal；Mill C choking\n",
        f"unit,start,end,causes\n#1机组,{FIRST},无\n# checked\n#1,{SECOND},Wet coal & Mill C choking\n",
        f'start,end,causes\n{FIRST},Normal operation\n#{FIRST},Slagging\n{SECOND},"Wet coal\nMill C choking"\n',
        f"label,start,end,cause 1,cause 2\nE1,{FIRST},normal,\nE2,{SECOND},Wet coal,Mill C choking\n",
        "Cause;Note;From;To\nok;;14.03.2026 10:00;14.03.2026 11:00\n"
        "Wet coal|Mill C choking;a, b;14.03.2026 11:00;14.03.2026 12:00\n",
        "Start date,Start time,End date,End time,Causes\n3/14/26,10:00 AM,3/14/26,11:00 AM,normal\n"
        "3/14/26,11:00 AM,3/14/26,12:00 PM,Wet coal|Mill C choking\n",
        "Date,Start,End,Causes\n2026-03-14,10:00,11:00,normal\n2026-03-14,11:00,12:00,Wet coal|Mill C choking\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gb18030"])
def test_labels_are_read_as_people_save_them(tmp_path, text, encoding):
    assert read_labels(write(tmp_path, text, encoding=encoding), SITE) == LABELS


def test_labels_are_found_on_any_sheet_of_a_workbook(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "labels.xlsx", {"default_date_format": "d/m/yy h:mm"}) as book:
        book.add_worksheet().write_column(0, 0, ["Notes"] * 9)
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["start", "end", "causes"])
        sheet.write_row(1, 0, [datetime(2026, 3, 14, 10), datetime(2026, 3, 14, 11), "normal"])
    assert read_labels(tmp_path / "labels.xlsx", SITE) == LABELS[:1]


def test_a_sites_own_cause_keeps_its_first_spelling_and_its_commas(tmp_path):
    text = f'start,end,causes\n{FIRST},"Leak, north side"\n{SECOND},"LEAK, North Side"\n'
    assert {label.causes for label in read_labels(write(tmp_path, text), SITE)} == {("Leak, north side",)}


@pytest.mark.parametrize("cell", ["?", "N/A", "#N/A", "不明"])
def test_a_cause_that_nobody_knows_is_no_cause_of_its_own(tmp_path, cell):
    assert read_labels(write(tmp_path, f"start,end,causes\n{FIRST},{cell}\n"), SITE)[0].causes == ("unknown",)


def test_written_labels_read_back_and_stay_text_in_a_spreadsheet(tmp_path):
    labels = [*LABELS, Label(TEN_MS, TEN_MS + 1, ("=SUM(A1)",))]
    write_labels(labels, tmp_path / "labels.csv", SITE, {"costs_load": ["true"] * 3})
    assert ",'=SUM(A1),true" in (tmp_path / "labels.csv").read_text()
    assert read_labels(tmp_path / "labels.csv", Site()) == labels


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (f"{FIRST},", "line 2 has no causes"),
        ("2026-03-14 11:00,2026-03-14 10:00,x", "line 2 ends at '2026-03-14 10:00', which is not after"),
        ("2026-03-14 10:00,lunchtime,x", "'lunchtime' on line 2 is not a date"),
        ("2026-02-30 10:00,2026-03-14 10:00,x", "'2026-02-30 10:00' on line 2 is not a date"),
        ("01/03/2026 10:00,01/03/2026 11:00,x", "day_first"),
        (f"{FIRST},normal|Wet coal", "either 'normal', or causes"),
    ],
)
def test_a_mistake_in_labels_is_named_with_its_line(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        read_labels(write(tmp_path, f"start,end,causes\n{row}\n"), SITE)
