"""Install, use, upgrade and uninstall the Windows build in a clean Wine prefix. Run `build.py --windows` first."""

import argparse
import csv
import hashlib
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from math import isclose
from pathlib import Path

import wine
from commands import Word, emptied, step
from product import (
    CONSOLE_PROGRAM,
    INSTALLER,
    LIBRARIES_FOLDER,
    NAME,
    NOTICES_FILE,
    ROOT,
    SETUP_PROGRAM,
    UNINSTALLER,
    WINDOW_PROGRAM,
)

REAL_CASE = ROOT.parent / "shared/cases/mill-blockage"
STILL_RUNNING = 3
PATIENCE_S = 600
_WINDOWS_KEY = r"Software\Microsoft\Windows\CurrentVersion"


class Proof:
    def __init__(self, shop: wine.Workshop, screenshots: Path) -> None:
        self.shop, self.screenshots = shop, screenshots
        self.pc = shop.new_prefix(shop.work / "clean-prefix")
        self.drive = self.pc.folder / "drive_c"
        (user,) = (folder for folder in (self.drive / "users").iterdir() if folder.name != "Public")
        self.installed = user / "AppData/Local/Programs" / NAME
        self.home = user / "AppData/Local" / NAME
        self.window = self.installed / f"{WINDOW_PROGRAM}.exe"
        self.console = self.installed / f"{CONSOLE_PROGRAM}.exe"
        self.data = emptied(self.drive / "一号机组 导出")

    def install_silently(self) -> None:
        self.pc.run(SETUP_PROGRAM, "/S", "/LOGON")
        require(self.window.is_file() and (self.installed / NOTICES_FILE).is_file(), "setup left files out")
        require(self._traces() == {"Start menu", "HKCU logon", "HKCU uninstall"}, f"setup made {self._traces()}")

    def run_the_self_test_in_the_windowed_program(self) -> None:
        self.pc.run(self.window, "self-test", "--out", emptied(self.screenshots))
        require(any(self.screenshots.glob("*.png")), "the self-test saved no screenshots")

    def analyse_a_real_export_under_a_chinese_path(self) -> None:
        if not REAL_CASE.is_dir():
            print(f"SKIPPED, as {REAL_CASE} is absent,", end=" ")
            return
        train, test, site = self.data / "磨煤机 A 历史.csv", self.data / "磨煤机 A 今天.csv", self.data / "site.toml"
        for copy, name in (train, "train.csv"), (test, "test.csv"), (site, "site.toml"):
            text = (REAL_CASE / name).read_text("utf-8").replace("current", "磨煤机电流").replace("coal_feed", "给煤量")
            copy.write_text(text, "utf-8" if copy == site else "gbk")  # as a Chinese Windows saves it
        model, out = self.data / "磨煤机 模型", self.data / "分析 结果"
        self.pc.run(self.console, "train", train, "--site", site, "--out", model)
        self.pc.run(self.console, "analyze", test, "--model", model, "--out", out)
        require(any(event[0] == "equipment" for event in cells(out / "events.csv")), "the blockage raised no event")
        refusal = self.pc.run(self.console, "analyze", self.data / "没有.csv", "--model", model, "--out", out, exits=2)
        require("没有.csv" in refusal, f"the message does not name the missing file: {refusal}")

    def retrain(self) -> None:
        self.pc.run(self.console, "simulate", "--seed", "1", "--days", "4", "--out", self.data / "历史")
        export, site, labels = (self.data / "历史" / name for name in ("export.csv", "site.toml", "labels.csv"))
        self.pc.run(self.console, "train", export, "--site", site, "--labels", labels, "--out", self.data / "新 模型")

    def watch_a_file_that_another_program_appends_to_and_locks(self) -> None:
        model, whole = self.data / "新 模型", self.data / "今天/export.csv"
        live, out, expected = emptied(self.data / "实时 数据") / "导出.csv", self.data / "实时 结果", self.data / "整体"
        self.pc.run(self.console, "simulate", "--seed", "2", "--days", "0.5", "--out", whole.parent)
        self.pc.run(self.console, "analyze", whole, "--model", model, "--out", expected)
        text = whole.read_bytes()
        first, *later = (text[start:end] for start, end in pairwise(len(text) * n // 4 for n in range(5)))  # mid-line
        live.write_bytes(first)
        with self._running(self.console, "watch", live.parent, "--model", model, "--out", out) as watcher:
            wait_until((out / "rows.csv").is_file, watcher, "write rows.csv")
            with self._holding(out / "rows.csv", seconds=20):  # as a spreadsheet would
                for part in later:
                    (self.data / "part").write_bytes(part)
                    with self._holding(live, self.data / "part", seconds=4):
                        pass
            for name in "rows.csv", "events.csv":
                wait_until(lambda: same_cells(out / name, expected / name), watcher, f"match analyze's {name}")  # noqa: B023
            self._be_refused_by_setup()

    def refuse_setup_while_the_window_is_open(self) -> None:
        before = digests(self.installed)
        with self._running(self.window) as window:
            wait_until(lambda: any(self.home.rglob("*.parquet")), window, "make the demo site")
            self._be_refused_by_setup()
            self.pc.run(self.installed / UNINSTALLER, "/S")  # it goes on in a copy of itself
            time.sleep(10)
            require(window.poll() is None, "the window closed by itself")
        require(digests(self.installed) == before, "the installed files changed while the program ran")

    def upgrade_over_the_top(self) -> None:
        files, sites = digests(self.installed), digests(self.home)
        (self.installed / LIBRARIES_FOLDER / "from-an-older-version.dll").touch()
        self.pc.run(SETUP_PROGRAM, "/S")
        require(digests(self.installed) == files, "the upgrade left an old file or lost a new one")
        require(digests(self.home) == sites, "the upgrade changed the user's sites")
        require("HKCU logon" in self._traces(), "the upgrade forgot the start at logon")
        self.pc.run(self.console, "--help")

    def uninstall(self) -> None:
        sites = digests(self.home)
        self._uninstall(self.installed)
        require(not self.installed.exists(), "the install folder is still there")
        require(digests(self.home) == sites, "uninstalling changed the user's sites")

    def install_for_all_users_and_move_to_a_folder_that_holds_other_files(self) -> None:
        self.pc.run(SETUP_PROGRAM, "/S", "/ALLUSERS")
        first, folder = self.drive / "Program Files" / NAME, emptied(self.drive / "Tools")
        require((first / UNINSTALLER).is_file(), f"setup did not install into {first}")
        for name in "mine.txt", "uninstall.exe", "THIRD-PARTY-NOTICES.txt":
            (folder / name).write_text("another program's")
        others = digests(folder)
        self.pc.run(SETUP_PROGRAM, "/S", "/ALLUSERS", f"/D={self.pc.windows_path(folder)}")
        require(not first.exists(), "moving left the old program behind")
        require(self._traces() == {"Start menu", "HKLM uninstall"}, f"setup made {self._traces()}")
        self._uninstall(folder)
        require(digests(folder) == others, "uninstalling removed too much or too little")

    def _be_refused_by_setup(self) -> None:
        # Its output is not read: Wine's desktop inherits the pipe, and keeps it open while any program runs.
        with self.pc.start(SETUP_PROGRAM, "/S") as setup:
            require(setup.wait() == STILL_RUNNING, f"setup exited with {setup.returncode} while the program ran")

    def _uninstall(self, folder: Path) -> None:
        self.pc.run(folder / UNINSTALLER, "/S")
        self.pc.wait_until_idle()
        require(not self._traces(), f"uninstalling left {self._traces()}")

    def _traces(self) -> set[str]:
        """What setup has put outside the install folder."""
        found = {"Start menu"} if any(self.drive.rglob(f"Start Menu/Programs/{NAME}.lnk")) else set()
        for hive in "HKCU", "HKLM":
            for trace, key in ("logon", "Run"), ("uninstall", "Uninstall"):
                listing, _ = self.pc.start("reg", "query", rf"{hive}\{_WINDOWS_KEY}\{key}", "/s").communicate()
                if NAME in listing:
                    found.add(f"{hive} {trace}")
        return found

    @contextmanager
    def _running(self, *words: Word) -> Iterator[subprocess.Popen[str]]:
        with self.pc.start(*words) as program:
            try:
                yield program
            finally:
                program.terminate()

    @contextmanager
    def _holding(self, file: Path, *additions: Path, seconds: int) -> Iterator[None]:
        with_python = replace(self.pc, search_path=self.shop.python_prefix.search_path)
        with with_python.start(self.shop.python, INSTALLER / "hold_file.py", file, str(seconds), *additions) as holder:
            require(any(line.strip() == "held" for line in holder.stdout or ()), f"{file} could not be locked")
            yield
        require(holder.returncode == 0, f"writing to {file} failed")


def require(condition: bool, failure: str) -> None:
    if not condition:
        raise SystemExit(f"FAILED: {failure}.")


def wait_until(condition: Callable[[], bool], program: subprocess.Popen[str], goal: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if program.poll() is not None:
            raise SystemExit(f"{program.communicate()[0]}\nFAILED: the program ended before it could {goal}.")
        require(time.monotonic() < deadline, f"the program did not {goal} in {PATIENCE_S} s")
        time.sleep(1)


def cells(table: Path) -> list[list[str]]:
    return list(csv.reader(table.read_text("utf-8-sig").splitlines()))


def same_cells(table: Path, other: Path) -> bool:
    ours, theirs = ([cell for line in cells(each) for cell in line] for each in (table, other))
    return len(ours) == len(theirs) and all(map(same_cell, ours, theirs))


def same_cell(cell: str, other: str) -> bool:
    """Sums differ in their last digit with how the rows were batched."""
    try:
        return cell == other or isclose(float(cell), float(other), rel_tol=1e-3, abs_tol=0.011)
    except ValueError:
        return False


def digests(folder: Path) -> dict[Path, bytes]:
    return {file: hashlib.sha256(file.read_bytes()).digest() for file in folder.rglob("*") if file.is_file()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=ROOT / "build", help="as for build.py")
    work = parser.parse_args().work.resolve() / "windows"
    require(SETUP_PROGRAM.is_file(), f"there is no {SETUP_PROGRAM}. Run build.py --windows first")
    with wine.workshop(work) as shop:
        with step("Start a clean prefix"):
            proof = Proof(shop, work / "screenshots")
        for check in (
            proof.install_silently,
            proof.run_the_self_test_in_the_windowed_program,
            proof.analyse_a_real_export_under_a_chinese_path,
            proof.retrain,
            proof.watch_a_file_that_another_program_appends_to_and_locks,
            proof.refuse_setup_while_the_window_is_open,
            proof.upgrade_over_the_top,
            proof.uninstall,
            proof.install_for_all_users_and_move_to_a_folder_that_holds_other_files,
        ):
            with step(check.__name__.replace("_", " ").capitalize()):
                check()
    print(f"All passed. The screenshots are in {proof.screenshots}.")


if __name__ == "__main__":
    main()
