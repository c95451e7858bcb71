"""From `--model` or `--site` to the settings and the model that judge."""

from dataclasses import dataclass
from pathlib import Path

from loadlens.base.errors import InputError
from loadlens.monitor.model import Model
from loadlens.plant.site import Site
from loadlens.plant.site_file import is_site_folder, read_site
from loadlens.store import SETTINGS_NAME
from loadlens.training.model_file import bundled_model, load_model


@dataclass(frozen=True)
class Source:
    site: Site
    model: Model | None
    folder: Path | None = None
    """The site folder, if one was given."""


def resolve_source(model_path: Path | None, site_path: Path | None) -> Source:
    """A model carries its site's settings. A site has its active model, or the bundled one for the demo, or none."""
    if model_path and not site_path:
        model = load_model(model_path)
        return Source(model.site, model)
    if model_path or not site_path:
        raise InputError("Give either --model with a model file, or --site with a site folder or a site.toml.")
    if is_site_folder(site_path):
        # Imported late, since a command that is given no folder has no use for the store.
        from loadlens.store.site_folder import SiteFolder

        folder = SiteFolder.open(site_path, read_only=True)
        return Source(folder.site, folder.model, site_path)
    site = read_settings(site_path)
    return Source(site, bundled_model() if site.demo else None, site_path if site_path.is_dir() else None)


def read_settings(site_path: Path) -> Site:
    """Of a site folder or a bare `site.toml`."""
    return read_site(site_path / SETTINGS_NAME if site_path.is_dir() else site_path)
