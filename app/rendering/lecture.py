"""A running order: some slides of a catalogue, each with its number and its label."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from .catalogue import Catalogue, Chapter, Slide, read_toml


@dataclass(frozen=True, eq=False)
class Entry:
    """A slide in its place in a lecture."""

    slide: Slide
    number: int | None  # from 1; None for a side trip to a slide that the lecture leaves out
    label: str

    @property
    def slug(self) -> str:
        return self.slide.slug

    @property
    def title(self) -> str:
        return self.slide.facts.title

    @property
    def minutes(self) -> float:
        return self.slide.facts.minutes


class Lecture:
    def __init__(self, catalogue: Catalogue, title: str, slugs: Sequence[str]) -> None:
        self.catalogue, self.title = catalogue, title
        self.entries: list[Entry] = []
        so_far: Counter[Chapter] = Counter()
        for number, slug in enumerate(slugs, 1):
            slide = catalogue[slug]
            so_far[slide.chapter] += 1
            label = f"{slide.chapter.label} {so_far[slide.chapter]}"
            self.entries.append(Entry(slide, number, label))
        self._by_slug = {entry.slug: entry for entry in self.entries}

    def __getitem__(self, slug: str) -> Entry:
        if slug in self._by_slug:
            return self._by_slug[slug]
        slide = self.catalogue[slug]
        return Entry(slide, None, slide.chapter.label)

    @property
    def chapters(self) -> list[tuple[Chapter, list[Entry]]]:
        """Each run of slides from one chapter."""
        runs = groupby(self.entries, lambda entry: entry.slide.chapter)
        return [(chapter, list(entries)) for chapter, entries in runs]


def shipped_lecture(catalogue: Catalogue, name: str) -> Lecture:
    contents = read_toml(catalogue.folder / "lectures" / f"{name}.toml")
    return Lecture(catalogue, contents["title"], contents["slides"])
