"""From export files to a model file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from loadlens.base.errors import InputError
from loadlens.base.files import check_is_no_input
from loadlens.base.span import Span
from loadlens.base.task import UNWATCHED, Task
from loadlens.historian.export import Report
from loadlens.historian.gridding import coarseness
from loadlens.historian.labels_file import read_labels
from loadlens.historian.reader import export_files
from loadlens.historian.samples import TagInfo
from loadlens.monitor.model import Model
from loadlens.monitor.training_options import TrainingOptions
from loadlens.pipeline.gridded_files import gridded_files
from loadlens.pipeline.source import read_settings
from loadlens.plant.site import Site
from loadlens.plant.site_file import is_site_folder
from loadlens.store.site_folder import SiteFolder
from loadlens.training.fit import fit_model
from loadlens.training.model_file import save_model
from loadlens.training.selection import rows_to_learn_from


def train_on_files(
    paths: Sequence[Path],
    site_path: Path,
    labels_path: Path | None,
    model_path: Path,
    options: TrainingOptions,
    task: Task = UNWATCHED,
) -> tuple[Model, Report]:
    """A site folder adds what its journal knows of the same period: labels, and events that nobody has reviewed."""
    if model_path.is_dir():
        raise InputError(f"{model_path} is a folder. Give the model a file name.")
    # A model file that was left in a site folder may be replaced; the site's own files may not.
    is_loose_model = model_path.suffix == ".loadlens" and model_path.parent.resolve() == site_path.resolve()
    check_is_no_input(model_path, [*export_files(paths), labels_path, None if is_loose_model else site_path])
    site = read_settings(site_path)
    labels = read_labels(labels_path, site) if labels_path else []
    with gridded_files(paths, site, task=task.part(0, 0.1)) as files:
        if too_coarse := coarseness(files.times_ms, files.site, for_model=True):
            raise InputError(too_coarse)
        if is_site_folder(site_path) and len(files.times_ms):
            with SiteFolder.open(site_path, read_only=True) as folder:
                period = Span(int(files.times_ms[0]), int(files.times_ms[-1]) + 1)
                known = [said for said in folder.journal.labels() if period.overlaps(Span(said.start_ms, said.end_ms))]
                labels = list(dict.fromkeys([*labels, *known]))
                options = replace(options, not_healthy=tuple(folder.journal.undecided_spans()))
        rows = rows_to_learn_from(files.chunks(), labels)
    try:
        model = fit_model(rows, _with_tags(files.site, files.info), labels, options, task.part(0.1, 1))
    except InputError as error:
        raise InputError(f"{paths[0]}{' and the other exports' if len(paths) > 1 else ''}: {error}") from None
    save_model(model, model_path)
    return model, files.report


def _with_tags(site: Site, info: Mapping[str, TagInfo]) -> Site:
    """Listing every tag lets later exports spell them in another letter case."""
    descriptions = {tag: said.description for tag, said in info.items()}
    return site.model_copy(update={"descriptions": descriptions | site.descriptions})
