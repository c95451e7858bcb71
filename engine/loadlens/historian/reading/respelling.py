"""A tag's name without the wrapping that export tools add, and in the site's spelling."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

from loadlens.base.text import as_typed
from loadlens.historian.export import Export
from loadlens.historian.reading import words
from loadlens.historian.reading.limits import MOST_TAGS
from loadlens.historian.samples import Samples
from loadlens.plant.site import Site

_WRAPPINGS = re.compile(r"(?i)value\(\\?(.+?)\\?\)|\\([^\\]+)\\|\\\\[^\\]+\\([^\\|]+)")
_ENDING_IN_BRACKETS = re.compile(r"(.+?)\s*[(\[（]([^(\[]*)[)\]）]")


def tidy_name(written: str) -> str:
    r"""`\\SERVER\TAG` from PI, and `VALUE(\TAG\)` from Ovation, as `TAG`."""
    name = as_typed(" ".join(unicodedata.normalize("NFC", written.replace("\0", "")).split()).strip('"'))
    wrapped = _WRAPPINGS.fullmatch(name)
    return next(filter(None, wrapped.groups())) if wrapped else name


def unit_in_name(name: str) -> str:
    match = _ENDING_IN_BRACKETS.fullmatch(name)
    return match[2] if match and words.UNIT.fullmatch(match[2]) else ""


@lru_cache(maxsize=MOST_TAGS)
def loose_name(name: str) -> str:
    """The same for spellings of one tag that differ in letter case, in spaces for underscores, or by an added unit."""
    name = unicodedata.normalize("NFKC", tidy_name(name))
    match = _ENDING_IN_BRACKETS.fullmatch(name)
    return (match[1] if match and words.UNIT.fullmatch(match[2]) else name).casefold().replace(" ", "_")


def site_tags(site: Site) -> frozenset[str]:
    return frozenset((*site.named_tags, *site.units, *site.descriptions))


def renamed(export: Export, changes: Mapping[str, str]) -> Export:
    if not changes:
        return export
    blocks = (
        replace(block, tags=tuple(changes.get(tag, tag) for tag in block.tags)) for block in export.samples.blocks
    )
    info = {changes.get(tag, tag): about for tag, about in export.samples.info.items()}
    return replace(export, samples=Samples(tuple(blocks), info))


class Respeller:
    """Gives tags the site's spelling or, failing that, the letter case in which they were first read."""

    def __init__(self, known: Collection[str]) -> None:
        self._known = known
        self._by_loose_name = _unshared((loose_name(tag), tag) for tag in known)
        self._first_read: dict[str, str] = {}
        self._latest: tuple[tuple[str, ...], dict[str, str]] = (), {}

    def respelled(self, export: Export) -> Export:
        tags = export.samples.tags
        if tags != self._latest[0]:  # the pieces of a file mostly have the same
            self._latest = tags, self._changes(tags)
        return renamed(export, self._latest[1])

    def _changes(self, tags: tuple[str, ...]) -> dict[str, str]:
        wanted = {tag: self._spelling(tag) for tag in tags}
        # Two tags of one file are two tags, however alike their names.
        claims = Counter(wanted.values())
        changes = {tag: name for tag, name in wanted.items() if name != tag and claims[name] == 1}
        self._first_read |= {changes.get(tag, tag).casefold(): changes.get(tag, tag) for tag in tags}
        return changes

    def _spelling(self, tag: str) -> str:
        if tag in self._known:
            return tag
        known = self._by_loose_name and self._by_loose_name.get(loose_name(tag))
        return known or self._first_read.get(tag.casefold(), tag)


def _unshared(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    pairs = list(pairs)
    counts = Counter(key for key, _ in pairs)
    return {key: name for key, name in pairs if counts[key] == 1}
