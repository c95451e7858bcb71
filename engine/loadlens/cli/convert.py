"""`loadlens convert`: any exports to one plain table."""

from pathlib import Path
from typing import Annotated

import typer

from loadlens.base.files import check_is_no_input
from loadlens.cli.console import ExportFiles, OptionalSitePath, running, tell


def convert(
    files: ExportFiles,
    out: Annotated[Path, typer.Option(help="The CSV file to write.")],
    site: OptionalSitePath = None,
) -> None:
    """Write exports as one table of time,tag,value. It has a line for each good sample, not resampled."""
    with running() as task:
        from loadlens.historian.reader import export_files, read_exports
        from loadlens.historian.tidy import write_tidy
        from loadlens.pipeline.source import read_settings
        from loadlens.plant.site import Site

        check_is_no_input(out, [*export_files(files), site])
        settings = read_settings(site) if site else Site()
        export = read_exports(files, settings, task.part(0, 0.5))
        write_tidy(export.samples, settings.time.zone, out, task.part(0.5, 1))
    for sentence in export.report.sentences():
        tell(sentence)
