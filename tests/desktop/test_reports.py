from dataclasses import replace
from datetime import datetime

import openpyxl
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from PySide6.QtGui import QFontDatabase
from typer.testing import CliRunner

from loadlens.base.clock import local_time
from loadlens.base.span import ALL_TIME, Span
from loadlens.monitor.events import Diagnosis, RankedCause
from loadlens.pipeline.ingesting import Intake
from loadlens.plant.site import Site, TimeSettings
from loadlens.plant.site_file import write_site
from loadlens.review.kinds import ReportKind
from loadlens.review.report import event_report, period_report
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.commands import app
from loadlens_desktop.reports.writing import write_report
from tests.desktop.reports import csv_records, pdf_pages, records, sheets
from tests.engine.review.made import load_findings, make_site, record, review_load_event
from tests.engine.small_unit import SITE, at, small_model, unit_samples, write_csv

SHANGHAI = SITE.model_copy(
    update={"name": "<i>Unit</i> 2 & co", "simulated": True, "time": TimeSettings(zone="Asia/Shanghai", period_s=30)}
)
FORMULA, MARKUP = '=HYPERLINK("x","y")', "<b>not bold</b>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two faults, two hours without data, and a fault that is still going on."""
    with make_site(tmp_path_factory.mktemp("site"), 12, (3, 9), SHANGHAI) as folder:
        Intake(folder).feed(unit_samples(14, 24, (23.5,)))
        review_load_event(folder, 0, "=1+1", note=MARKUP, work_order=FORMULA, fix="@Cleared")
        review_load_event(folder, 1, "湿煤", note="雨后来煤水分高。")
        yield folder


def written(folder, path, kind=ReportKind.PERIOD, hours=(0, 24)):
    if kind == ReportKind.EVENT:
        report = event_report(folder, load_findings(folder)[0].id)
    else:
        report = period_report(folder, Span(*map(at, hours)), kind)
    write_report(folder, report, path)
    return path


def run_report(*words, exits=0):
    done = CliRunner().invoke(app, ["report", *map(str, words)], catch_exceptions=False)
    assert done.exit_code == exits, done.output
    return done.output


@pytest.mark.parametrize("kind", ReportKind)
def test_every_pdf_says_what_it_is_about_and_keeps_markup_as_text(folder, tmp_path, kind):
    pages = pdf_pages(written(folder, tmp_path / "r.pdf", kind))
    gaps = "none" if kind == ReportKind.EVENT else "1 gap, 2 h"
    for said in ("Site <i>Unit</i> 2 & co", "Period 2024-01-08 ", "(Asia/Shanghai)", "Model v1", f"Data gaps {gaps}"):
        assert said in pages[0]
    assert all("SIMULATED" in page for page in pages)
    assert MARKUP in " ".join(pages)


def test_chinese_prints_with_real_glyphs(folder, tmp_path):
    if not QFontDatabase.families(QFontDatabase.WritingSystem.SimplifiedChinese):
        pytest.skip("no Chinese font is installed")
    assert "雨后来煤水分高" in "".join(pdf_pages(written(folder, tmp_path / "r.pdf")))


def test_a_handover_leads_with_what_is_still_going_on(folder, tmp_path):
    first = pdf_pages(written(folder, tmp_path / "r.pdf", ReportKind.SHIFT, (16, 24)))[0]
    assert "Going on at the end of the shift Load event Mill A choking, since 2024-01-09 07:30" in first
    assert "What to check Check rejects" in first
    earlier = pdf_pages(written(folder, tmp_path / "r.pdf", ReportKind.SHIFT, (0, 8)))[0]
    assert "No event was open." in earlier


def test_a_note_longer_than_a_page_is_printed_whole(tmp_path):
    with make_site(tmp_path / "site", 6, (3,)) as folder:
        review_load_event(folder, 0, note="\n".join(f"line {number} " + "word " * 40 for number in range(60)))
        text = " ".join(pdf_pages(written(folder, tmp_path / "r.pdf", ReportKind.EVENT)))
    assert (text.count("word"), "line 59" in text) == (2400, True)


def test_a_workbook_has_real_dates_and_numbers_and_no_formula(folder, tmp_path):
    book = sheets(path := written(folder, tmp_path / "r.xlsx"))
    summary = dict(book["Summary"])
    assert (summary["Data"], summary["Time zone"], summary["Model"]) == ("SIMULATED", "Asia/Shanghai", "v1")
    assert (summary["From"], summary["Data gaps"]) == (datetime(2024, 1, 8, 8), 1)
    first = next(event for event in records(book["Events"]) if event["Kind"] == "load")
    assert (first["Start"], first["Lost MWh"]) == (datetime(2024, 1, 8, 11), pytest.approx(20, rel=0.02))
    assert (first["Causes"], first["Work order"], first["Causes from the model"]) == ("=1+1", FORMULA, "Mill A choking")
    assert not [
        cell for sheet in openpyxl.load_workbook(path) for row in sheet for cell in row if cell.data_type == "f"
    ]
    for name in ("Events", "By cause", "By equipment", "Over time"):
        parts = [line["Lost MWh"] or 0 for line in records(book[name]) if "Total" not in line.values()]
        assert sum(parts) == pytest.approx(summary["Lost MWh"]), name


def test_a_csv_is_one_plain_table_that_runs_no_formula(folder, tmp_path):
    period, gap, *events = csv_records(written(folder, tmp_path / "r.csv"))
    assert (period["kind"], period["start"], period["model"]) == ("period", "2024-01-08T08:00:00+08:00", "v1")
    assert (period["zone"], period["data"], gap["kind"]) == ("Asia/Shanghai", "SIMULATED", "data gap")
    first, second, _ = (event for event in events if event["kind"] == "load")
    assert (first["causes"], first["work_order"], first["what_fixed_it"]) == ("'=1+1", f"'{FORMULA}", "'@Cleared")
    assert (second["causes"], float(second["peak_deviation_mw"])) == ("湿煤", pytest.approx(-32, abs=2))


def test_the_command_needs_no_display_and_agrees_with_analyze(loadlens, tmp_path, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    export = write_csv(unit_samples(0, 30, (3, 23.8)), tmp_path / "export.csv")
    write_site(SITE, site := tmp_path / "site.toml")
    loadlens("report", export, "--site", site, "--out", tmp_path / "r.pdf")
    CliRunner().invoke(app, ["analyze", str(export), "--site", str(site), "--out", str(tmp_path)])
    total_mwh = sum(float(event["lost_mwh"]) for event in csv_records(tmp_path / "events.csv"))
    first = pdf_pages(tmp_path / "r.pdf")[0]
    assert f"The unit lost {total_mwh:.1f} MWh in 2 load events." in first
    assert "SIMULATED" not in first


def test_the_command_shows_a_site_folders_reviews_with_or_without_exports(folder, tmp_path):
    export = write_csv(unit_samples(8, 20, (9, 17)), tmp_path / "export.csv")
    run_report("--site", folder.path, "--out", out := tmp_path / "r.csv", "--kind", "event", "--to", "2024-01-08 15:00")
    assert [line["note"] for line in csv_records(out)] == ["", MARKUP]
    run_report(export, "--site", folder.path, "--out", out)  # the export's clock is Shanghai's, 8 hours ahead
    assert [line["causes"] for line in csv_records(out) if line["kind"] == "load"] == ["Mill A choking", "湿煤"]
    run_report("--site", folder.path, "--out", out, "--kind", "shift", "--from", "8 Jan 2024 10:00")
    assert csv_records(out)[0]["end"] == "2024-01-08T22:00:00+08:00"


@pytest.mark.parametrize(
    ("name", "words", "message"),
    [
        ("r.docx", [], "must end in .pdf, .xlsx or .csv"),
        ("r.csv", ["--from", "2030-01-01"], "The data runs from 2024-01-08 08:00"),
        ("r.csv", ["--from", "soon"], "--from"),
        ("r.csv", ["--from", "2024-01-08 20:00", "--to", "2024-01-08 10:00"], "ends before it starts"),
        ("r.csv", ["--from", "2024-01-08 20:30", "--to", "2024-01-08 21:30"], "no data"),
        ("r.csv", ["--kind", "event", "--to", "2024-01-08 09:00"], "no event"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(folder, tmp_path, name, words, message):
    assert message in run_report("--site", folder.path, "--out", tmp_path / name, *words, exits=2)
    assert not (tmp_path / name).exists()


def test_a_report_never_takes_the_place_of_an_export(folder, tmp_path):
    before = (export := write_csv(unit_samples(0, 1), tmp_path / "export.csv")).read_bytes()
    for source in (export, tmp_path):
        assert "is one of the inputs" in run_report(source, "--site", folder.path, "--out", export, exits=2)
    assert export.read_bytes() == before


@example("<r><t>markup</t></r>")
@example("{=1+1}")
@example("http://example.invalid")
@given(st.text("=+-@{}<>/&r\"'1,湿", min_size=1))
def test_any_text_reaches_the_workbook_as_it_was_typed(folder, tmp_path_factory, typed):
    report = event_report(folder, load_findings(folder)[0].id)
    named = replace(report, site=report.site.model_copy(update={"name": typed}))
    write_report(folder, named, path := tmp_path_factory.mktemp("text") / "r.xlsx")
    cell = openpyxl.load_workbook(path)["Summary"]["B1"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (typed, "s", None)


def test_the_first_page_says_when_causes_come_from_the_starter_model(tmp_path):
    diagnosis = Diagnosis(("Wet coal",), (RankedCause("Wet coal", 0.8, starter=True),))
    with make_site(tmp_path / "site", 6, (), with_model=False) as folder:
        folder.journal.record([replace(record(1).event, diagnosis=diagnosis)], ALL_TIME)
        assert "starter model" in pdf_pages(written(folder, tmp_path / "r.pdf"))[0]
        review_load_event(folder, 0, "Wet coal")
        assert "starter model" not in pdf_pages(written(folder, tmp_path / "r.pdf"))[0]


def test_a_damaged_model_does_not_stop_a_report(tmp_path):
    with make_site(tmp_path / "site", 6, (3,)) as folder:
        folder.models.path("v1").write_bytes(b"damaged")
    with SiteFolder.open(tmp_path / "site") as folder:
        assert "Model v1" in pdf_pages(written(folder, tmp_path / "r.pdf", hours=(0, 6)))[0]


def test_a_site_without_load_tags_claims_no_losses(tmp_path):
    with make_site(tmp_path / "site", 6, (3,), Site(time=SITE.time), with_model=False) as folder:
        [page] = pdf_pages(written(folder, tmp_path / "r.pdf", hours=(0, 6)))
        assert dict(sheets(written(folder, tmp_path / "r.xlsx", hours=(0, 6)))["Summary"])["Lost MWh"] is None
    assert "lost energy is not worked out" in page
    assert "MWh" not in page


def test_where_no_energy_was_lost_the_longest_events_get_the_pages(tmp_path):
    with make_site(tmp_path / "site", 6, ()) as folder:
        short, long = (record(hour, kind="equipment", equipment="Mill A").event for hour in (1, 3))
        folder.journal.record([short, replace(long, end_ms=at(5))], ALL_TIME)
        text = " ".join(pdf_pages(written(folder, tmp_path / "r.pdf", hours=(0, 6))))
    assert "2 h" in text[text.index("Longest event") : text.index("Second longest")]
    assert "ostliest" not in text


def test_a_handover_does_not_call_a_mill_normal_while_its_event_goes_on(tmp_path):
    with make_site(tmp_path / "site", 6, ()) as folder:
        folder.journal.record([record(4, kind="equipment", equipment="Mill A").event], ALL_TIME)
        during, after = (
            " ".join(pdf_pages(written(folder, tmp_path / "r.pdf", ReportKind.SHIFT, (0, end)))) for end in (4.25, 6)
        )
    assert "1 in an event" in during
    assert "in an event" not in after


def test_a_report_on_exports_names_only_the_model_that_judged_them(tmp_path):
    with make_site(tmp_path / "site", 0) as folder:
        folder.models.promote(folder.models.add(small_model()))
    export = write_csv(unit_samples(0, 6, (3,)), tmp_path / "export.csv")
    run_report(export, "--site", folder.path, "--out", out := tmp_path / "r.csv")
    assert csv_records(out)[0]["model"] == "v2"


def test_evidence_says_which_moment_its_values_are_from(folder, tmp_path):
    clearest = local_time(load_findings(folder)[0].event.diagnosis.at_ms, "Asia/Shanghai")
    assert f"Evidence from {clearest:%H:%M}" in pdf_pages(written(folder, tmp_path / "r.pdf", ReportKind.EVENT))[0]
