"""Run the engine's tests in a Windows Python under Wine, where files are locked and replaced differently."""

import argparse
import sys
import tomllib
from pathlib import Path

import wine
from commands import cached, emptied, run, step
from product import REQUIREMENTS, ROOT
from windows_python import helper_python, install_wheels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other words go to pytest, in place of tests/engine.")
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="as for build.py")
    options, pytest_words = parser.parse_known_args()
    tools = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["optional-dependencies"]["test"]
    with wine.workshop(options.work.resolve() / "windows") as shop:

        def make(folder: Path) -> None:
            shop.run_python("-m", "venv", "--system-site-packages", folder)
            wheels = build_wheels(shop.work, *tools)  # some are published as source only
            install_wheels(folder, "--find-links", wheels, "-c", REQUIREMENTS, *tools)
            # Wine 8 aborts in CopyFile2. Without it, shutil copies by reading and writing.
            (folder / "Lib/site-packages/sitecustomize.py").write_text("import _winapi\ndel _winapi.CopyFile2\n")

        python = cached(shop.work / "tests", f"{tools}\n{REQUIREMENTS.read_text('utf-8')}", make) / "Scripts/python.exe"
        with step("Installing LoadLens"):
            (wheel,) = build_wheels(shop.work, str(ROOT)).iterdir()
            shop.python_prefix.run(
                python, "-m", "pip", "install", "--no-index", "--no-deps", "--force-reinstall", wheel
            )
        with shop.python_prefix.start(python, "-m", "pytest", *(pytest_words or ["tests/engine"]), cwd=ROOT) as tests:
            for line in tests.stdout or ():
                print(line.rstrip(), flush=True)
    sys.exit(tests.returncode)


def build_wheels(work: Path, *packages: str) -> Path:
    folder = work / "wheels"
    run(helper_python(work), "-m", "pip", "wheel", "--no-deps", "--wheel-dir", emptied(folder), *packages)
    return folder


if __name__ == "__main__":
    main()
