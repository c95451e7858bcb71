"""The site folder that exports go into, given what the user chose for them. All of this waits for the disk."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from loadlens.monitor.model import Model
from loadlens.pipeline.source import read_settings, resolve_source
from loadlens.plant.site import Site
from loadlens.plant.site_file import is_site_folder
from loadlens.store.site_folder import SiteFolder


@dataclass(frozen=True)
class Destination:
    path: Path
    site: Site
    model: Model | None = None
    """For a site that does not exist yet."""

    @contextmanager
    def opened(self) -> Iterator[SiteFolder]:
        """A site that is made here is removed again if the block fails or is cancelled."""
        if SiteFolder.exists(self.path):
            with SiteFolder.open(self.path) as folder:
                yield folder
            return
        try:
            with SiteFolder.create(self.path, self.site) as folder:
                if self.model:
                    folder.models.promote(folder.models.add(self.model, rename=False))
                yield folder
        except BaseException:
            shutil.rmtree(self.path, ignore_errors=True)
            raise


def destination_of(target: Path, sources: Sequence[Path], sites_folder: Path) -> Destination:
    """`target` is a site folder, a model file or a site.toml. The same choices lead to the same site again."""
    is_settings = target.suffix.lower() == ".toml"
    if is_settings and is_site_folder(target.parent):
        target = target.parent
    if target.is_dir():
        return Destination(target, read_settings(target))
    source = resolve_source(None, target) if is_settings else resolve_source(target, None)
    digest = sha256(target.read_bytes() + b"\0".join(sorted(bytes(path.absolute()) for path in sources))).hexdigest()
    path = sites_folder / f"{sources[0].stem[:40]}-{digest[:6]}"
    if SiteFolder.exists(path):
        return Destination(path, read_settings(path))
    # A plant's retention period must not prune the exports that someone has opened to look at.
    site = source.site.model_copy(update={"history": Site().history})
    return Destination(path, site, None if is_settings else source.model)
