"""Running Windows programs on Linux, in Wine prefixes."""

import getpass
import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from commands import Word, cached, emptied, run, start
from product import REQUIREMENTS
from windows_python import PYTHON, fetch, make_python

ICU = "78"
_DEBIAN_PACKAGES = ["binutils", "fonts-wine", "fonts-wqy-microhei", "nsis", "wine", "wine64", "xvfb"]
_TOOLS = "ld", "makensis", "objdump", "wine", "Xvfb"
_SETTINGS = {
    "LANG": "C.UTF-8",
    "LC_ALL": "C.UTF-8",
    "WINEARCH": "win64",
    "WINEDEBUG": "-all,err+module",
    "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe,wbemprox,winebus.sys=d;ucrtbase=n,b",
}


@dataclass(frozen=True)
class Prefix:
    """One make-believe Windows machine."""

    folder: Path
    display: str
    search_path: tuple[Path, ...] = ()

    @property
    def env(self) -> dict[str, str]:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("QT_", "PYTHON"))}
        path = ";".join(map(self.windows_path, self.search_path))
        return inherited | _SETTINGS | {"WINEPREFIX": str(self.folder), "DISPLAY": self.display, "WINEPATH": path}

    def start(self, *words: Word, cwd: Path | None = None) -> subprocess.Popen[str]:
        return start(*self._command(words), env=self.env, cwd=cwd)

    def run(self, *words: Word, exits: int = 0) -> str:
        return run(*self._command(words), env=self.env, exits=exits)

    def windows_path(self, path: Path) -> str:
        if path.is_relative_to(drive_c := self.folder / "drive_c"):
            return str(PureWindowsPath("C:/", path.relative_to(drive_c)))
        return str(PureWindowsPath("Z:/", path))

    def _command(self, words: tuple[Word, ...]) -> list[str]:
        return ["wine", *(self.windows_path(word) if isinstance(word, Path) else word for word in words)]

    def wait_until_idle(self) -> None:
        run("wineserver", "--wait", env=self.env)


@dataclass(frozen=True)
class Workshop:
    """A Windows Python with the pinned packages, and a prefix to run it in."""

    work: Path
    python: Path
    prefix: Prefix

    @property
    def python_prefix(self) -> Prefix:
        """The same prefix with Python's libraries on its path."""
        return replace(self.prefix, search_path=(self.python.parent, self.python.parent / "Library/bin"))

    def run_python(self, *words: Word) -> str:
        return self.python_prefix.run(self.python, *words)

    def new_prefix(self, folder: Path) -> Prefix:
        """A prefix with nothing added but what Windows 10 has and Wine 8 lacks."""
        prefix = Prefix(emptied(folder), self.prefix.display)
        prefix.run("wineboot", "--init")
        prefix.run("winecfg", "-v", "win10")
        prefix.wait_until_idle()
        for link in folder.glob("drive_c/users/*/*"):
            if link.is_symlink():  # Wine points Documents and the like at the real home folder
                link.unlink()
                link.mkdir()
        system, icu = folder / "drive_c/windows/system32", self.work / "icu/Library/bin"
        for library in self.python.with_name("ucrtbase.dll"), icu / f"icuuc{ICU}.dll", icu / f"icudt{ICU}.dll":
            (system / library.name).unlink(missing_ok=True)
            shutil.copy(library, system)

        # Windows' ICU has no version in its names, unlike conda-forge's.
        imports = run("objdump", "-p", self.python.parent / "Lib/site-packages/PySide6/Qt6Core.dll")
        calls = sorted(set(re.findall(r"\b(?:ucnv|UCNV)_\w+", imports)))
        _forward(system / "icuuc.dll", {call: f"icuuc{ICU}.{call}_{ICU}" for call in calls})
        # Libraries written in Rust take their random numbers from here.
        _forward(system / "bcryptprimitives.dll", {"ProcessPrng": "advapi32.SystemFunction036"})
        return prefix


@contextmanager
def workshop(work: Path) -> Iterator[Workshop]:
    """Install whatever is missing, and keep a virtual screen open meanwhile."""
    _install_tools()
    recipe = f"Python {PYTHON}, ICU {ICU}\n{REQUIREMENTS.read_text('utf-8')}"
    python = cached(work / "python", recipe, make_python) / "python.exe"
    cached(work / "icu", ICU, lambda folder: fetch(folder, f"icu={ICU}"))
    with _virtual_screen() as display:
        shop = Workshop(work, python, Prefix(work / "prefix", display))
        cached(shop.prefix.folder, recipe, shop.new_prefix)
        yield shop


def _install_tools() -> None:
    if not shutil.which("apt-get"):
        if not all(map(shutil.which, _TOOLS)):
            raise SystemExit(f"Install this system's equivalents of Debian's {', '.join(_DEBIAN_PACKAGES)}.")
    elif subprocess.run(["dpkg", "--status", *_DEBIAN_PACKAGES], capture_output=True).returncode:
        apt = ["apt-get"] if getpass.getuser() == "root" else ["sudo", "apt-get"]
        run(*apt, "update")
        run(*apt, "install", "--yes", "--no-install-recommends", *_DEBIAN_PACKAGES)


@contextmanager
def _virtual_screen() -> Iterator[str]:
    """The DISPLAY of a screen that nobody sees."""
    words = "Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset"
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        assert server.stdout
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


def _forward(library: Path, targets: dict[str, str]) -> None:
    """Make a DLL that passes each call on to another."""
    definition = library.with_suffix(".def")
    exports = "".join(f"{call} = {target}\n" for call, target in targets.items())
    definition.write_text(f"LIBRARY {library.name}\nEXPORTS\n{exports}")
    run("ld", "-m", "i386pep", "--shared", "-e", "0", "-o", library, definition)
