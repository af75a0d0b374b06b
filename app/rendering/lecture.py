"""A running order: some slides, each with its number, its label, its minutes and how it opens."""

import base64
import hashlib
import json
import traceback
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from markupsafe import Markup

from microgpt.phrases import joined

from ..languages.language import Language
from .catalogue import Catalogue, Chapter, Slide
from .state import Setting

FORMAT = 1  # of a lecture file
TITLE_SLIDE = "title"  # it bears the lecture's own title


class Picture(NamedTuple):
    content: bytes
    media_type: str

    @property
    def data_url(self) -> str:
        return f"data:{self.media_type};base64,{base64.b64encode(self.content).decode()}"


@dataclass(frozen=True)
class Words:
    """What a Markdown slide says, as HTML."""

    body: Markup
    pictures: Markup  # set beside the body
    takeaway: Markup
    notes: Markup
    size: int  # of the body's type on the stage, in pixels
    figure: Slide | None  # the live one that it borrows


@dataclass(frozen=True, eq=False)
class OwnSlide(Slide):
    """A lecturer's. It holds all that was read from its files, so a bad save cannot spoil it."""

    file: str  # as the lecture names it
    name: str
    python: ModuleType | None
    source: str | None = None  # of a template
    words: Words | None = None  # of Markdown, whose `path` is that of its figure's template

    @property
    def slug(self) -> str:
        return self.name

    @property
    def module(self) -> ModuleType | None:
        return self.python


def where_raised(error: BaseException, folder: Path) -> tuple[Path, int] | None:
    """The last line that ran of a template, or of Python, in this folder."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [(Path(frame.filename), frame.lineno or 1) for frame in frames]
    return next((place for place in reversed(places) if place[0].parent == folder), None)


class Booking(NamedTuple):
    """One line of a lecture file."""

    slide: Slide
    minutes: float | None = None  # by default, the slide's own
    opens: Mapping[str, Setting] = {}


@dataclass(frozen=True, eq=False)
class Entry:
    """A slide in its place in a lecture."""

    slide: Slide
    number: int | None  # from 1; None for a side trip to a slide that the lecture leaves out
    label: str
    title: str
    minutes: float
    opens: Mapping[str, Setting] = field(default_factory=dict)  # fields of the query

    @staticmethod
    def aside(slide: Slide) -> "Entry":
        return Entry(slide, None, slide.chapter.label, slide.facts.title, slide.facts.minutes)

    @property
    def slug(self) -> str:
        return self.slide.slug

    @property
    def as_toml(self) -> str:
        """What a lecture file must say to get it."""
        slide = self.slide
        minutes = {} if self.minutes == slide.facts.minutes else {"minutes": self.minutes}
        name = slide.file if isinstance(slide, OwnSlide) else slide.slug
        fields = {"slide": name, **self.opens, **minutes}
        pairs = ", ".join(f"{key} = {_toml(value)}" for key, value in fields.items())
        return f"{{ {pairs} }}" if len(fields) > 1 else _toml(name)


@dataclass(eq=False)
class Lecture:
    catalogue: Catalogue
    title: str
    choices: Sequence[Booking]
    speaker: str = ""
    lang: str = ""  # the tag of the language that it is given in, if it says
    name: str = ""  # what `?lecture=` calls it
    file: Path | None = None  # unless it ships
    edition: str = ""  # changes with any of the files that it was read from
    pictures: Mapping[str, Picture] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.entries: list[Entry] = []
        so_far: Counter[Chapter] = Counter()
        for number, (slide, minutes, opens) in enumerate(self.choices, 1):
            so_far[slide.chapter] += 1
            label = joined(" ", [slide.chapter.label, str(so_far[slide.chapter])])
            title = self.title if slide.slug == TITLE_SLIDE else slide.facts.title
            minutes = slide.facts.minutes if minutes is None else minutes
            self.entries.append(Entry(slide, number, label, title, minutes, opens))
        self._by_slug = {entry.slug: entry for entry in self.entries}

    def __contains__(self, slug: str) -> bool:
        return slug in self._by_slug

    def __getitem__(self, slug: str) -> Entry:
        return self._by_slug.get(slug) or Entry.aside(self.catalogue[slug])

    @property
    def is_shipped(self) -> bool:
        return self.file is None

    @property
    def minutes(self) -> float:
        return round(sum(entry.minutes for entry in self.entries), 2)

    @property
    def chapters(self) -> list[tuple[Chapter, list[Entry]]]:
        """Each run of slides from one chapter."""
        runs = groupby(self.entries, lambda entry: entry.slide.chapter)
        return [(chapter, list(entries)) for chapter, entries in runs]

    @cached_property
    def outline(self) -> str:
        """Changes with anything that the overview shows."""
        cards = [(entry.title, entry.minutes, entry.as_toml) for entry in self.entries]
        return hashlib.sha256(
            repr((self.title, self.speaker, self.lang, cards)).encode()
        ).hexdigest()[:16]

    def heading_as_toml(self, language: Language) -> str:
        title = language.said(self.title)
        heading = f"format = {FORMAT}\ntitle = {_toml(title)}\nspeaker = {_toml(self.speaker)}"
        return f"{heading}\nlang = {_toml(self.lang)}" if self.lang else heading

    @property
    def own_slides(self) -> list[OwnSlide]:
        return [entry.slide for entry in self.entries if isinstance(entry.slide, OwnSlide)]


def _toml(value: Setting) -> str:
    """JSON spells a plain value as TOML does, but for one character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
