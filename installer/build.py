"""Build the standalone program into dist/, for this system or, through Wine, for Windows."""

import argparse
import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import product
import wine
from commands import emptied, own_python, run, step
from product import DIST, INSTALLER, REQUIREMENTS

MAX_SETUP_MB = 120
ON_WINDOWS = sys.platform == "win32"


@dataclass(frozen=True)
class Toolchain:
    run_python: Callable[..., str]
    run_program: Callable[..., str]
    """Runs the built program where it cannot borrow the build's libraries."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--windows", action="store_true", help="on Linux, build for Windows")
    parser.add_argument("--folder-only", action="store_true", help="make no archive and no installer")
    parser.add_argument("--sign", metavar="COMMAND", help="signs, in place, the Windows program named after it")
    parser.add_argument("--work", type=Path, default=product.ROOT / "build", help="where tools are kept between builds")
    options = parser.parse_args()
    system = "windows" if options.windows or ON_WINDOWS else "linux"
    if options.sign and system != "windows":
        parser.error("only Windows programs are signed")
    build(system, options.work.resolve() / system, options.folder_only, options.sign)


def build(system: str, work: Path, folder_only: bool, sign: str | None) -> None:
    folder = DIST / product.release_name(system)
    for earlier in DIST.glob(f"{folder.name}?*"):  # or a failed build would leave one that looks like its own
        earlier.unlink()
    with through_wine(work) if system == "windows" and not ON_WINDOWS else native(work) as tools:
        with step("Freezing"):
            places = "--distpath", DIST, "--workpath", work / "pyinstaller"
            log = tools.run_python("-m", "PyInstaller", "--noconfirm", *places, INSTALLER / "loadlens.spec")
            (work / "pyinstaller.log").write_text(log, "utf-8")
        if sign:
            for program in folder.glob("*.exe"):
                run(*(word.strip('"') for word in shlex.split(sign, posix=not ON_WINDOWS)), program)
        with step(f"Running the self-test, with screenshots in {work / 'self-test'}"):
            program = folder / (product.CONSOLE_PROGRAM + (".exe" if system == "windows" else ""))
            tools.run_program(program, "self-test", "--out", emptied(work / "self-test"))
    if not folder_only:
        with step("Packing the portable archive"):
            # A zip cannot hold the symbolic links between Linux libraries.
            shutil.make_archive(str(folder), "zip" if system == "windows" else "gztar", DIST, folder.name)
        if system == "windows":
            with step("Packing the installer"):
                make_installer(folder, work / "pyinstaller/loadlens/icon.ico", sign)
    for made in sorted(DIST.glob(f"{folder.name}*")):
        print(f"{size_mb(made):4.0f} MB  {made}")


@contextmanager
def native(work: Path) -> Iterator[Toolchain]:
    python = own_python(work / "python", REQUIREMENTS.read_text("utf-8"))
    no_screen_needed = {} if ON_WINDOWS else {"QT_QPA_PLATFORM": "offscreen"}
    yield Toolchain(partial(run, python), partial(run, env=os.environ | no_screen_needed))


@contextmanager
def through_wine(work: Path) -> Iterator[Toolchain]:
    with wine.workshop(work) as workshop:
        yield Toolchain(workshop.run_python, workshop.prefix.run)


def make_installer(folder: Path, icon: Path, sign: str | None) -> None:
    makensis = shutil.which("makensis") or shutil.which("makensis", path=r"C:\Program Files (x86)\NSIS")
    if not makensis:
        raise SystemExit("Install NSIS 3.08 or later to make the installer, or build with --folder-only.")
    defines = {
        "NAME": product.NAME,
        "VERSION": product.VERSION,
        "FOLDER": folder,
        "ICON": icon,
        "OUTPUT": product.SETUP_PROGRAM,
        "CONSOLE_PROGRAM": f"{product.CONSOLE_PROGRAM}.exe",
        "WINDOW_PROGRAM": f"{product.WINDOW_PROGRAM}.exe",
        "LIBRARIES_FOLDER": product.LIBRARIES_FOLDER,
        "NOTICES_FILE": product.NOTICES_FILE,
        "UNINSTALLER": product.UNINSTALLER,
        "SIGN": sign,
    }
    words = (f"-D{name}={value}" for name, value in defines.items() if value)
    run(makensis, "-V2", "-WX", *words, INSTALLER / "loadlens.nsi")
    if size_mb(product.SETUP_PROGRAM) > MAX_SETUP_MB:
        raise SystemExit(f"The installer is over {MAX_SETUP_MB} MB. Add what is unused to trimming.py.")


def size_mb(path: Path) -> float:
    return sum(file.lstat().st_size for file in (path, *path.rglob("*")) if file.is_file()) / 1e6


if __name__ == "__main__":
    main()
