"""Putting a model in charge of a site, if it is a model of that site."""

from pathlib import Path

from loadlens.base.errors import InputError
from loadlens.base.text import listed
from loadlens.monitor.model import Model
from loadlens.pipeline.setting_up import new_site_path
from loadlens.plant.site import Site
from loadlens.store.site_folder import SiteFolder
from loadlens.training.model_file import load_model


def promote(folder: SiteFolder, version: str) -> None:
    _check_suits(folder, folder.models.load(version), f"Model {version}")
    folder.models.promote(version)


def roll_back(folder: SiteFolder) -> None:
    if version := folder.models.previous_version:
        _check_suits(folder, folder.models.load(version), f"Model {version}")
    folder.models.roll_back()


def import_model(folder: SiteFolder, path: Path) -> str:
    """Keep a model file as the site's next version, without making it active."""
    model = load_model(path)
    _check_suits(folder, model, str(path))
    return folder.models.add(model)


def site_from_model(path: Path, parent: Path) -> SiteFolder:
    """A new site with the settings that the model file carries, and that model active."""
    model = load_model(path)
    folder = SiteFolder.create(new_site_path(parent, model.site.name), model.site)
    try:
        folder.models.promote(folder.models.add(model))
    except BaseException:
        folder.close()
        raise
    return folder


def save_settings(folder: SiteFolder, site: Site) -> None:
    """A model of the site's own that cannot work under the new settings is rolled back."""
    changed = [
        name.replace("_", " ") for name in Site.model_fields if getattr(folder.site, name) != getattr(site, name)
    ]
    with folder.writing():
        while (version := folder.models.active_version) and folder.models.load(version).clash(site):
            folder.models.roll_back()
        folder.save_settings(site, what=f"Changed the settings: {listed(changed)}")


def _check_suits(folder: SiteFolder, model: Model, name: str) -> None:
    known = folder.history.info
    missing = [tag for tag in model.tags if tag not in known]
    if known and 2 * len(missing) > len(model.tags):
        raise InputError(
            f"{name} belongs to another unit: this site has no {listed(missing, 3)}. "
            "Expected values hold for one unit only, so train a model here instead."
        )
    if reason := model.clash(folder.site):
        raise InputError(f"{name} {reason}. Change the site's settings to match, or train a model here.")
