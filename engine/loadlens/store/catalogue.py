"""What a history knows of its tags, without reading their samples."""

from __future__ import annotations

from dataclasses import dataclass, field

from loadlens.historian.feeds import Feeds, feed_number
from loadlens.historian.samples import Samples, TagInfo
from loadlens.store.day_files import DayFiles
from loadlens.store.pulses import is_pulse, listed_by
from loadlens.store.sample_file import read_tags


@dataclass(frozen=True)
class Catalogue:
    tags: dict[str, TagInfo] = field(default_factory=dict)
    feeds: dict[int, tuple[int, ...]] = field(default_factory=dict)
    """As `Feeds.known`."""

    @classmethod
    def of_files(cls, files: DayFiles) -> Catalogue:
        """The samples' own files have no descriptions or units."""
        found = dict.fromkeys(pair for day in files.days() for pairs in files.read(day, read_tags) for pair in pairs)
        feeds = Feeds()
        for tag, feed in found:
            for number in listed_by([tag]) if is_pulse(tag) else [feed_number(tag)] if feed else []:
                feeds.note(number, feed)
        return cls({tag: TagInfo() for tag, _ in found if not is_pulse(tag)}, feeds.known)

    def tags_with(self, samples: Samples) -> dict[str, TagInfo]:
        """An export that lacks a description or a unit does not take it away."""
        tags = self.tags | {tag: TagInfo() for tag in samples.tags if tag not in self.tags}
        for tag, info in samples.info.items():
            if (old := tags.get(tag, info)) != info:
                tags[tag] = TagInfo(info.description or old.description, info.unit or old.unit)
        return tags
