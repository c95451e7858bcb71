import subprocess
import sys

import pytest
from PySide6.QtGui import QImage

from loadlens_desktop.pages.book import PAGE_NAMES


def run_main(*words, before="", after=""):
    script = f"import sys\n{before}\nfrom loadlens_desktop.main import main\ntry: main()\nfinally: {after or 'pass'}"
    return subprocess.run([sys.executable, "-c", script, *words], capture_output=True, encoding="utf-8", timeout=300)


def test_help_imports_nothing_heavy():
    done = run_main("--help", after="print(sorted({'PySide6', 'numpy', 'pyarrow', 'pydantic'} & set(sys.modules)))")
    assert "self-test" in done.stdout
    assert done.stdout.endswith("[]\n")


def test_no_arguments_open_the_demo_without_the_training_libraries():
    close_when_shown = """
from loadlens_desktop.pages.overview.page import OverviewPage
from PySide6.QtCore import QTimer
OverviewPage.show_content = lambda page: print(page.workspace.site.name) or QTimer.singleShot(0, page.window().close)
"""
    heavy = "print(sorted({'sklearn', 'scipy', 'pandas', 'pint', 'typer', 'chardet'} & set(sys.modules)))"
    done = run_main(before=close_when_shown, after=heavy)
    assert (done.returncode, done.stdout.splitlines()[0], done.stdout.splitlines()[-1]) == (0, "Demo unit", "[]")
    assert "Traceback" not in done.stderr


def test_without_standard_output_it_writes_to_a_log(home):
    assert run_main("--version", before="sys.stdout = sys.stderr = None").returncode == 0
    assert (home / "loadlens-output.log").read_text().startswith("LoadLens ")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
def test_without_a_display_it_says_so(loadlens, monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "no display" in loadlens(exits=2).stderr


def test_a_home_folder_that_cannot_be_made_is_named(loadlens, home):
    home.write_text("a file in the way")
    assert "Set LOADLENS_HOME" in loadlens(exits=2).stderr


def test_the_self_test_saves_every_page_and_leaves_the_users_files_alone(loadlens, tmp_path, home):
    loadlens("self-test", "--out", tmp_path / "out")
    pictures = [QImage(str(tmp_path / "out" / f"{name}.png")) for name in PAGE_NAMES]
    assert {picture.width() > 1000 for picture in pictures} == {True}
    assert len({bytes(picture.constBits()) for picture in pictures}) == len(PAGE_NAMES)
    assert not home.exists()


def test_the_self_test_fails_when_a_part_is_missing(tmp_path):
    done = run_main("self-test", "--out", tmp_path, before="sys.modules['sklearn'] = None")
    assert done.returncode == 1
    assert "FAILED" in (tmp_path / "self-test.txt").read_text()


def test_help_cuts_no_command_short():
    listed = run_main("-h").stdout.partition("Commands:")[2]
    assert "analyze" in listed
    assert "..." not in listed
