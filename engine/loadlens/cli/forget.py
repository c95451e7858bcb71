"""`loadlens forget`."""

from pathlib import Path
from typing import Annotated

import typer

from loadlens.base.errors import InputError
from loadlens.base.span import ALL_TIME, Span
from loadlens.cli.console import running, tell


def forget(
    site: Annotated[Path, typer.Option(help="A site folder.")],
    start: Annotated[str | None, typer.Option("--from", metavar="TIME", help="By the site's clock.")] = None,
    end: Annotated[str | None, typer.Option("--to", metavar="TIME", help="The first time to keep.")] = None,
    tags: Annotated[
        list[str] | None, typer.Option("--tag", metavar="TAG", help="Only this tag. It may be repeated.")
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", help="Do it. Without this, the samples are only counted.")] = False,
) -> None:
    """Take wrongly imported samples out of a site. What is left is judged again, and labels stay."""
    with running() as task:
        from loadlens.historian.reading.times import read_times
        from loadlens.pipeline.forgetting import count_samples, forget_samples
        from loadlens.store.site_folder import SiteFolder

        with SiteFolder.open(site) as folder:
            start_ms = int(read_times([start], folder.site, "--from")[0]) if start is not None else ALL_TIME.start_ms
            end_ms = int(read_times([end], folder.site, "--to")[0]) if end is not None else ALL_TIME.end_ms
            if end_ms <= start_ms:
                raise InputError(f"The period must end after it starts, and '{end}' is not later than '{start}'.")
            if yes:
                told = forget_samples(folder, Span(start_ms, end_ms), tags, task).sentence
            else:
                samples = count_samples(folder, Span(start_ms, end_ms), tags, task)
                told = f"That would forget {samples:,} samples. Nothing has changed: add --yes to do it."
    tell(told)
