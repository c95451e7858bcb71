"""What can be checked without a build. The build tests its own result."""

import re
import tomllib
from importlib import import_module
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]


@pytest.fixture
def installer(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "installer")
    return import_module


def test_every_dependency_is_pinned_to_a_version_that_the_project_allows():
    lines = (ROOT / "installer/requirements.txt").read_text().splitlines()
    pins = {
        canonicalize_name(name): version for name, _, version in (line.partition("==") for line in lines) if version
    }
    for wanted in map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]):
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier


def test_nothing_that_the_program_imports_is_trimmed(installer):
    libraries, unused = installer("sources").imported_libraries(), installer("trimming").UNUSED_MODULES
    assert {"sklearn.ensemble", "PySide6.QtWidgets", "numpy.lib.format"} <= set(libraries)
    assert "sklearn.ensemble.RandomForestClassifier" not in libraries
    assert not [name for name in libraries for cut in unused if f"{name}.".startswith(f"{cut}.")]


@pytest.mark.parametrize(
    ("used", "unused"),
    [
        ("pyarrow/libarrow_python.so.2700", "pyarrow/libarrow_python.so.2700.0.0"),
        ("pyarrow/libarrow_substrait.so.2700", "pyarrow/libarrow_s3.so.2700"),
        (r"pyarrow\arrow_python.dll", r"pyarrow\arrow_s3.dll"),
        (r"PySide6\plugins\platforms\qwindows.dll", r"PySide6\plugins\platforms\qminimal.dll"),
        (r"PySide6\plugins\styles\qmodernwindowsstyle.dll", r"PySide6\plugins\tls\qschannelbackend.dll"),
        # The self-test runs offscreen, and so would not miss this one.
        ("PySide6/Qt/plugins/platforms/libqxcb.so", "PySide6/Qt/plugins/platforms/libqvnc.so"),
    ],
)
def test_trimming_tells_a_library_from_its_unused_neighbour(installer, used, unused):
    assert list(filter(installer("trimming").is_used, [used, unused])) == [used]


def test_the_bundle_holds_every_package_with_its_resources_and_help(installer):
    sources = installer("sources")
    assert {"loadlens", "loadlens.methods.mlnanbdos", "loadlens_desktop.main"} <= set(sources.own_modules())
    places = {place.as_posix() for place in sources.own_files()}
    assert {"loadlens_resources/causes.toml", "loadlens_resources/help/building.md"} <= places


def test_notices_carry_each_librarys_terms(installer):
    text = installer("notices").notices(["numpy.linalg", "PySide6.QtCore", "json", "python_calamine"])
    assert "NumPy Developers" in text
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in text
    assert "PYTHON SOFTWARE FOUNDATION LICENSE" in text
    assert re.search(r"Includes calamine [\d.]+, under MIT", text)
    assert "scikit-learn" not in text


def test_a_step_is_redone_only_when_its_recipe_changes_or_it_failed(installer, tmp_path):
    cached, made = installer("commands").cached, []

    def fail(folder):
        (folder / "half").touch()
        raise InterruptedError

    for recipe in "a", "a", "b":
        cached(tmp_path / "tools", recipe, made.append)
    assert len(made) == 2
    with pytest.raises(InterruptedError):
        cached(tmp_path / "tools", "c", fail)
    assert not (cached(tmp_path / "tools", "c", made.append) / "half").exists()
    assert len(made) == 3
