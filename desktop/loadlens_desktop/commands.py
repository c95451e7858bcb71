"""The command line, with the commands that need Qt. They import it late, so that --help answers at once."""

import traceback
from pathlib import Path
from typing import Annotated

import typer

from loadlens import __version__
from loadlens.cli.app import app
from loadlens.cli.console import running, tell
from loadlens_desktop.reports.command import report

__all__ = ["app"]

app.command()(report)


@app.callback(invoke_without_command=True)
def options(version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False) -> None:
    if version:
        typer.echo(f"LoadLens {__version__}")
        raise typer.Exit


@app.command("self-test")
def self_test(out: Annotated[Path, typer.Option("--out", help="The folder for a picture of each page.")]) -> None:
    """Try every part of the program on the demo. It saves a picture of each page."""
    with running():
        out.mkdir(parents=True, exist_ok=True)
        record = (out / "self-test.txt").open("w", encoding="utf-8", buffering=1)

    def note(line: str) -> None:
        tell(line)
        print(line, file=record)

    # A library that a frozen build lacks must fail the test, not leave a dialog waiting for a click.
    with record:
        try:
            from loadlens_desktop.self_test import run_self_test

            run_self_test(out, note)
        except Exception:
            note(f"FAILED\n{traceback.format_exc()}")
            raise typer.Exit(1) from None
