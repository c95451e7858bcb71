"""Files that ship with LoadLens."""

import tomllib
from pathlib import Path
from typing import Any


def resource_path(*parts: str) -> Path:
    return Path(__file__).parent.joinpath(*parts)


def read_catalogue(*parts: str) -> dict[str, Any]:
    return tomllib.loads(resource_path(*parts).read_text(encoding="utf-8"))


def manual_folder() -> Path:
    """A build copies `docs/` into this package. In a checkout it is read where it stands."""
    built = resource_path("help")
    return built if built.is_dir() else Path(__file__).parents[2] / "docs"
