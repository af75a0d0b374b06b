"""The list of slides, read from their files."""

import ast
import re
import tomllib
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

from ..store.library import UnknownNameError
from .source import ExcerptError, source

CANVASES = {"split": "870 568", "wide": "1528 568", "cover": "1528 512"}
# Slide files are scanned, not parsed: Jinja would take a third of the start-up time over that.
FACT = re.compile(r"^{% set (title|label|minutes|station|layout|is_slow) = (.+?) %}", re.MULTILINE)
STRING = r"""(?:"(?:[^"\\]|\\.)*"|'[^']*')"""
EXCERPT = re.compile(
    rf"pane\.(?:show|lit)\((?P<first>{STRING})(?:, (?P<last>{STRING}))?"
    r'(?:, module="(?P<module>.+?)")?'
)


@dataclass(frozen=True, eq=False)
class Slide:
    slug: str
    base: str  # of its URL
    chapter: str
    number: int  # from 1
    template: str
    title: str
    minutes: float = 0
    label: str = ""
    is_slow: bool = False  # it can take longer than the event loop should wait
    station: str = ""  # its place in the pipeline
    layout: str = "split"  # or "wide", with no code pane, or "cover", for the title

    @property
    def canvas(self) -> str:
        return CANVASES[self.layout]


@dataclass(frozen=True)
class Chapter:
    title: str
    folder: str
    slides: list[Slide]


class Deck:
    def __init__(self, listing: str, base: str) -> None:
        self.base = base
        folder = files("microgpt_talk.slides")
        contents = tomllib.loads((folder / listing).read_text("utf-8"))
        self.stations: dict[str, str] = contents.get("stations", {})
        self.slides: list[Slide] = []
        self.chapters: list[Chapter] = []
        for chapter in contents["chapter"]:
            for slug in chapter["slides"]:
                path = f"{chapter['folder']}/{slug}.html"
                text = (folder / path).read_text("utf-8")
                check_excerpts(text, path)
                facts = {name: _constant(value) for name, value in FACT.findall(text)}
                number = len(self.slides) + 1
                self.slides.append(
                    Slide(slug, base, chapter["title"], number, f"slides/{path}", **facts)
                )
            its_slides = self.slides[-len(chapter["slides"]) :]
            self.chapters.append(Chapter(chapter["title"], chapter["folder"], its_slides))
        self._by_slug = {slide.slug: slide for slide in self.slides}

    def __getitem__(self, slug: str) -> Slide:
        if slug not in self._by_slug:
            raise UnknownNameError(f"There is no slide called “{slug}”.")
        return self._by_slug[slug]

    def chapter(self, folder: str) -> Chapter:
        for chapter in self.chapters:
            if chapter.folder == folder:
                return chapter
        raise UnknownNameError(f"There is no chapter called “{folder}”.")


def check_excerpts(text: str, path: str) -> None:
    """So that an edit to the code stops the server now, and not the talk halfway through."""
    for call in EXCERPT.finditer(text):
        snippets = [_constant(snippet) for snippet in (call["first"], call["last"]) if snippet]
        try:
            source(call["module"] or "microgpt.gpt").excerpt(*snippets)
        except ExcerptError as error:
            line = text.count("\n", 0, call.start()) + 1
            raise ExcerptError(f"{path}, line {line}: {error}") from None


def _constant(text: str) -> Any:
    return True if text == "true" else ast.literal_eval(text)
