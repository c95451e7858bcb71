"""The licences of everything that a build carries. This runs in the Python that is being frozen."""

import json
import re
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.metadata import Distribution, distribution, packages_distributions
from pathlib import Path

from product import INSTALLER, LIBRARIES_FOLDER, NAME

_LICENCE_FILE = re.compile(r"^(licen[cs]e|copying|notice)", re.IGNORECASE)
# Qt's wheels carry only the terms of its commercial licence, which is not the one in use here.
_QT_PACKAGES = {"pyside6_essentials", "shiboken6"}
_QT_TERMS = f"""Qt and PySide6 are copyright The Qt Company Ltd. and other contributors, and are used unchanged under
the GNU Lesser General Public License, version 3. They are separate libraries in the folder {LIBRARIES_FOLDER},
which you may replace. Their source is at https://code.qt.io.

Qt itself includes FreeType, HarfBuzz, ICU, libpng, MD4C, PCRE2, zlib and others, whose terms are at
https://doc.qt.io/qt-6/licenses-used-in-qt.html. Portions of this software are copyright The FreeType Project
(https://freetype.org). All rights reserved."""


def notices(modules: Iterable[str]) -> str:
    providers = packages_distributions()
    names = {name for module in modules for name in providers.get(module.partition(".")[0], [])}
    packages = [distribution(name) for name in sorted(names, key=str.lower)]
    sections = [*_python(), *((f"{package.name} {package.version}", _terms(package)) for package in packages)]
    sections += [(path.stem, _text([path])) for path in sorted((INSTALLER / "licences").iterdir())]
    return f"{NAME} includes the following software.\n" + "".join(
        f"\n\n{'=' * 79}\n{title}\n{'=' * 79}\n\n{terms}" for title, terms in sections
    )


def _terms(package: Distribution) -> str:
    if package.name.lower() in _QT_PACKAGES:
        return _QT_TERMS
    files = [file for file in package.files or [] if "licenses" in file.parts or _LICENCE_FILE.match(file.name)]
    texts = _text(Path(file.locate()) for file in files)
    if not texts:
        raise SystemExit(f"{package.name} carries no licence text, so it cannot be shipped.")
    return "\n\n".join(filter(None, [texts, "\n".join(sorted(set(_compiled_in(package))))]))


def _compiled_in(package: Distribution) -> Iterator[str]:
    """The libraries inside a package's binaries, such as Rust crates, as its bills of materials list them."""
    for file in package.files or []:
        if file.parent.name == "sboms":
            for part in json.loads(file.read_text("utf-8")).get("components", []):
                if terms := [licence["expression"] for licence in part.get("licenses", []) if "expression" in licence]:
                    yield f"Includes {part['name']} {part['version']}, under {' and '.join(terms)}."


def _python() -> Iterator[tuple[str, str]]:
    """Python's licence and, where it came from conda-forge, those of the libraries that came with it."""
    base = Path(sys.base_prefix)
    licences = *base.glob("LICENSE*.txt"), *Path(sysconfig.get_path("stdlib")).glob("LICENSE.txt")
    yield f"Python {sys.version.split()[0]}", _text(licences)
    for record_file in sorted(base.glob("conda-meta/*.json")):
        record = json.loads(record_file.read_text("utf-8"))
        if record["name"] not in ("python", "tk", "ucrt") and any(name.endswith(".dll") for name in record["files"]):
            texts = _text(sorted(Path(base, "licences", record["name"]).rglob("*")))
            yield f"{record['name']} {record['version']}", texts or record["license"]


def _text(files: Iterable[Path]) -> str:
    plain = (file for file in files if file.is_file() and file.suffix.lower() not in (".docx", ".py", ".pyc", ".rtf"))
    texts = (file.read_text("utf-8", errors="replace").strip() for file in plain)
    return "\n\n".join(dict.fromkeys(texts))
