import pytest
from PySide6.QtTest import QTest

from loadlens import read_export
from loadlens.historian.reading.questions import Question
from loadlens.plant.site import Site
from loadlens.store.site_folder import SiteFolder
from loadlens_desktop.dialogs.import_preview import ImportPreviewDialog
from tests.desktop.driving import answer_dialog, choose, click, import_here, settle, visible_text, wait_for
from tests.engine.historian.exports import write

IN_DOUBT = "Tag;Time;Value;Quality\nMW;01/03/2026 10:00;601,5;0\nMW;01/03/2026 10:01;0;1\n"


@pytest.fixture
def show(window):
    def show(path, site=None, question=None):
        dialog = ImportPreviewDialog([path], site or Site(), window.workspace, window, question)
        dialog.open()
        return shown(dialog)

    def shown(dialog):
        wait_for(lambda: window.workspace.threads.idle)
        return dialog

    show.again = shown
    return show


def test_raw_lines_stand_beside_what_is_read(show, tmp_path):
    text = "Report\nTime;Load;Amps\nUnit;MW;A\n14.03.2026 10:00;601,5;Bad Input\n"
    dialog = show(write(tmp_path, text, encoding="utf-16"))
    assert "  4  14.03.2026 10:00;601,5;Bad Input" in dialog.preview.raw.toPlainText()
    assert dialog.preview.table.texts == [["Unit", "MW", "A"], ["2026-03-14 10:00:00", "601.5", "–"]]
    assert dialog.preview.choices.delimiter.currentText() == "Automatic: semicolon"
    assert "Left out: text 'Bad Input' (1)" in visible_text(dialog)


def test_questions_are_answered_with_a_click_each(show, tmp_path):
    dialog = show(write(tmp_path, IN_DOUBT))
    assert not dialog.preview.is_readable
    click(dialog, "3 January 2026")
    click(show.again(dialog), "0 is good")
    assert show.again(dialog).preview.table.texts == [["2026-01-03 10:00:00", "601.5"], ["2026-01-03 10:01:00", "–"]]
    assert dialog.preview.choices.date_order.currentText() == "Month first"
    click(dialog, "Continue")
    assert (dialog.result(), dialog.site.time.day_first, dialog.site.export.good_quality) == (1, False, (0,))


def test_choices_can_be_corrected(show, tmp_path):
    dialog = show(write(tmp_path, "Time,U1_MW,U1_A\n,Load,Amps\n2026-03-14T10:00Z,601.5,32767\n"))
    choices = dialog.preview.choices
    choose(choices.zone, "UTC+8")
    choose(show.again(dialog).preview.choices.names_line, "Line 2")
    show.again(dialog)
    QTest.keyClicks(choices.missing_values, ", 32767\r")
    assert show.again(dialog).isVisible()
    assert dialog.preview.table.texts[-1] == ["2026-03-14 18:00:00", "601.5", "–"]
    assert read_export(tmp_path, dialog.site).samples.tags == ("Load", "Amps")


def test_a_word_among_the_marks_for_missing_is_refused(show, tmp_path):
    dialog = show(write(tmp_path, "time,MW\n2026-03-14 10:00,1\n"))
    QTest.keyClicks(dialog.preview.choices.missing_values, ", bad\r")
    assert (dialog.isVisible(), dialog.site) == (True, Site())
    assert "List numbers" in visible_text(dialog)


def test_a_question_from_far_down_a_later_file_is_shown_with_that_file(show, tmp_path):
    site = Site(time={"zone": "Europe/Berlin"})
    write(tmp_path, "time,MW\n2026-03-01 10:00,1\n", "a.csv")
    write(tmp_path, "time,MW\n2026-03-29 02:30,1\n", "b.csv")
    with pytest.raises(Question) as raised:
        read_export(tmp_path, site)
    dialog = show(tmp_path, site, raised.value)
    assert dialog.preview.files.currentText() == "b.csv"
    click(dialog, "UTC+1 all year")
    assert show.again(dialog).preview.table.texts == [["2026-03-29 02:30:00", "1"]]


def test_a_file_that_is_no_export_says_so_and_cannot_be_taken(show, tmp_path):
    dialog = show(write(tmp_path, "<b>hello</b>\nthere\nreader\n"))
    assert "There are no rows of times and values" in visible_text(dialog)
    assert not dialog.preview.is_readable


def test_answers_are_remembered_by_the_site(window, open_site, tmp_path):
    SiteFolder.create(tmp_path / "site", Site()).close()
    open_site(tmp_path / "site")
    import_here(window, write(tmp_path, "time,MW\n26/03/14 10:00,1\n26/03/14 10:01,2\n"))
    wait_for(lambda: "14 March 2026" in visible_text(window))
    answer_dialog(window, "14 March 2026")
    settle(window)
    answer_dialog(window, "Continue")
    wait_for(lambda: window.workspace.span is not None)
    assert window.workspace.site.time.year_first
