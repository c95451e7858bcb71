"""Reading and writing `site.toml`, and knowing a site's folder."""

import re
import tomllib
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

import tomli_w
from pydantic import BaseModel, ValidationError

from loadlens.base.errors import InputError
from loadlens.base.files import replacing
from loadlens.base.text import decoded
from loadlens.plant.roles import role_spelled
from loadlens.plant.site import Site, table_in
from loadlens.plant.site_faults import contradictions, explained

FORMAT = 1
JOURNAL_NAME = "journal.sqlite"

_MOST_BYTES = 32 << 20
_MOST_FAULTS_TOLD = 5
_DEEP_KEY = re.compile(r"(?:\.[^.=,\n]++){64}")
"""tomllib's memory grows with the square of a key's parts."""
# What word processors, web pages and Chinese keyboards put in place of TOML's punctuation.
_LOOKALIKES = str.maketrans("“”„‘’＝［］，\xa0\u3000", '"""\'\'=[],  ')


def is_site_folder(path: Path) -> bool:
    """Unlike a folder that merely has a `site.toml` among its exports."""
    return (path / JOURNAL_NAME).is_file()


def read_site(path: Path) -> Site:
    """Keys and roles may be in any letter case, and one name will do where a list is wanted."""
    with path.open("rb") as file:
        data = file.read(_MOST_BYTES + 1)
    if data.startswith(b"PK\x03\x04"):
        raise InputError(f"{path}: this is a model file or another zip, not a site's settings. Give the site.toml.")
    if len(data) > _MOST_BYTES:
        raise InputError(f"{path}: this is too large to be a site's settings. Give the site.toml.")
    settings = _parsed(re.sub(r"\r\n?", "\n", decoded(data)), path)
    if settings.pop("format", FORMAT) != FORMAT:
        raise InputError(f"{path}: these settings are in a newer format than {FORMAT}. Update LoadLens.")
    try:
        site = Site.model_validate(_tidied(settings, Site))
        faults = contradictions(site)
    except ValidationError as error:
        faults = map(explained, error.errors())
    if told := dict.fromkeys(islice(faults, _MOST_FAULTS_TOLD)):
        raise InputError(f"{path}: {'; '.join(told)}.")
    return site.model_copy(update={"roles": {role_spelled(name): tag for name, tag in site.roles.items() if tag}})


def write_site(site: Site, path: Path) -> None:
    with replacing(path) as draft:
        draft.write_text(tomli_w.dumps({"format": FORMAT, **site.model_dump(exclude_defaults=True)}), "utf-8")


def _parsed(text: str, path: Path) -> dict[str, object]:
    if _DEEP_KEY.search(text):
        raise InputError(f"{path}: a name has far too many dots in it to be a setting. Give the site.toml.")
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        text = re.sub(r"(?m)^```\w*", "", text.translate(_LOOKALIKES))
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        place = re.search(r"line (\d+)", str(error))
        line = text.split("\n")[int(place[1]) - 1] if place else text.strip().rpartition("\n")[2]
        remedy = "Put text with backslashes in single quotes" if "\\" in line else 'Write settings as in zone = "UTC"'
        raise InputError(f"{path}: {error}: {line.strip()[:80]!r}. {remedy}.") from None


def _tidied(value: object, model: type[BaseModel] | None) -> object:
    if isinstance(value, str):
        return " ".join(value.split()) or value
    if isinstance(value, list):
        return [_tidied(each, model) for each in value]
    if not isinstance(value, dict):
        return value
    if model is None:
        return {" ".join(key.split()): _tidied(each, None) for key, each in _flattened(value).items()}
    tidied = {}
    for written, each in value.items():
        key = re.sub(r"[-\s]+", "_", written.strip()).lower()
        key = written if key in tidied or (key != written and key in value) else key
        field = model.model_fields.get(key)
        wants_list = field is not None and "tuple[" in str(field.annotation) and not isinstance(each, list)
        tidied[key] = _tidied([each] if wants_list else each, table_in(field.annotation) if field else None)
    return tidied


def _flattened(table: Mapping[str, object]) -> dict[str, object]:
    """A role or tag with dots in it, written without quotes, makes TOML nest tables."""
    flat: dict[str, object] = {}
    for key, value in table.items():
        flat |= (
            {f"{key}.{inner}": each for inner, each in _flattened(value).items()}
            if isinstance(value, dict)
            else {key: value}
        )
    return flat
