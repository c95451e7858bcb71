"""`loadlens analyze`."""

from pathlib import Path
from typing import Annotated

import typer

from loadlens.base.task import Task
from loadlens.cli.console import ExportFiles, OptionalModelPath, OptionalSitePath, running, tell

OutFolder = Annotated[Path, typer.Option("--out", file_okay=False, help="The folder for rows.csv and events.csv.")]


def analyze(
    files: ExportFiles,
    out: OutFolder,
    model: OptionalModelPath = None,
    site: OptionalSitePath = None,
    keep: Annotated[bool, typer.Option(help="With a site folder, add the exports to its history too.")] = True,
) -> None:
    """Find events and their causes in exports. It writes rows.csv and events.csv."""
    with running() as task:
        from loadlens.pipeline.analysis import analyze_files
        from loadlens.pipeline.source import resolve_source

        source = resolve_source(model, site)
        kept_in = source.folder if keep else None
        share = 0.5 if kept_in else 1
        analysis = analyze_files(files, source.site, source.model, out, task.part(0, share))
        told = [*analysis.report.sentences(), *analysis.doubts]
        if kept_in:
            told += _keep(files, kept_in, task.part(share, 1))
    if not (source.site.load or source.model):
        told.append("The site has no [load] settings and no model, so there was nothing to look for.")
    lost = f", lost {sum(event.lost_mwh for event in analysis.events):,.1f} MWh" if source.site.load else ""
    told.append(f"Wrote to {out}: rows {analysis.rows:,}, events {len(analysis.events):,}{lost}.")
    tell("\n".join(told))


def _keep(files: list[Path], site_path: Path, task: Task) -> list[str]:
    from loadlens.pipeline.ingesting import import_files
    from loadlens.store.errors import ReadOnlySite
    from loadlens.store.site_folder import SiteFolder

    try:
        with SiteFolder.open(site_path) as folder:
            import_files(folder, files, task)
            return folder.warnings()
    except ReadOnlySite:
        return [f"{site_path} is in use or cannot be written, so the exports were not added to its history."]
