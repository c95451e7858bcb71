"""What every command shares: its common options, its progress bar and how it reports a mistake."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from loadlens.base.errors import USER_MISTAKE, InputError
from loadlens.base.task import Task

_OBJECTS_BETWEEN_COLLECTIONS = 200_000

ExportFiles = Annotated[list[Path], typer.Argument(metavar="FILE", help="Historian exports, or folders of them.")]
SitePath = Annotated[Path, typer.Option("--site", help="A site folder or a site.toml.")]
OptionalSitePath = Annotated[Path | None, typer.Option("--site", help="A site folder or a site.toml.")]
OptionalModelPath = Annotated[Path | None, typer.Option("--model", help="A model file from 'loadlens train'.")]


def tell(message: str) -> None:
    typer.echo(message, err=True)


@contextmanager
def running() -> Iterator[Task]:
    """Wrap a command's work: shows progress on a terminal, and turns a user's mistake into exit code 2."""
    try:
        with _seldom_collecting(), _progress_bar() as task:
            yield task
    except InputError as error:
        tell(f"loadlens: {error}")
        raise typer.Exit(USER_MISTAKE) from None
    except OSError as error:
        place = error.filename2 or error.filename
        tell(f"loadlens: {f'{place}: ' if place else ''}{error.strerror or error}")
        raise typer.Exit(USER_MISTAKE) from None


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """The collector would search all that is imported, over and over, and again on exit."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@contextmanager
def _progress_bar() -> Iterator[Task]:
    if not sys.stderr.isatty():
        yield Task()
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        bar = progress.add_task("Starting", total=1)
        yield Task(lambda stage, done: progress.update(bar, description=escape(stage), completed=done))
