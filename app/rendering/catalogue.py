"""Every slide that there is. Which of them are given, and in what order, is a lecture's to say."""

import tomllib
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from types import ModuleType
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field, ValidationError

from microgpt.errors import InputError
from microgpt.phrases import from_data, phrase

from ..errors import UnknownNameError
from ..languages.locales import Locales
from .front_matter import split_front_matter
from .state import SlideControls
from .validation import describe

Input = Literal["prefix", "position", "temperature", "model", "step"]
TEXT_CHAPTER = "gpt2"  # its slides run other models, which have other sizes


class Facts(BaseModel, frozen=True, extra="forbid"):
    """A slide's front matter."""

    title: str
    minutes: float = Field(default=0, ge=0)
    stations: tuple[str, ...] = ()  # lit in the pipeline
    layout: Literal["split", "wide", "cover"] = "split"  # wide has no code pane
    inputs: tuple[Input, ...] = get_args(Input)  # those of the bar that act on it
    is_slow: bool = False  # it can take longer than a keystroke should wait
    tab: str = ""  # in the lab, the word that leads to it
    # For an edited program, as excerpts: see `edited.py`.
    assumes: tuple[str, ...] = ()  # lines that the figure redoes, and does not light
    follows: tuple[str, ...] = ()  # lines that the figure is true of, whatever they say
    runs_shipped_edits: bool = False  # and never the file that the command line gave


@dataclass(frozen=True)
class Chapter:
    """A folder's `chapter.toml`."""

    name: str
    title: str
    label: str  # starts the label of each of its slides


@dataclass(frozen=True, eq=False)
class Unit:
    """A template, and the Python beside it: `one-head.html` has `one_head.py`, or none."""

    path: Path
    package: str

    @property
    def slug(self) -> str:
        return self.path.stem

    @cached_property
    def module(self) -> ModuleType | None:
        name = self.slug.replace("-", "_")
        has_python = self.path.with_name(f"{name}.py").is_file()
        return import_module(f"{self.package}.{name}") if has_python else None

    @cached_property
    def controls(self) -> type[SlideControls]:
        declared: type[SlideControls] = getattr(self.module, "Controls", SlideControls)
        return declared


@dataclass(frozen=True, eq=False)
class Slide(Unit):
    chapter: Chapter
    facts: Facts


class Catalogue:
    """Read from a package with a folder for each chapter, as `microgpt_talk.slides` is."""

    def __init__(self, package: str) -> None:
        self.package, self.folder = package, Path(str(files(package)))
        self.stations: dict[str, str] = read_toml(self.folder / "stations.toml")
        definitions = read_toml(self.folder / "glossary.toml")
        self.glossary = {term: from_data(text) for term, text in definitions.items()}
        self.languages = Locales(self.folder / "locales")
        self.slides: dict[str, Slide] = {}
        self.questions: dict[str, Unit] = {}  # by the name of their chapter
        for listing in sorted(self.folder.glob("*/chapter.toml")):
            self._add_chapter(listing.parent.name, read_toml(listing))
        lab = Chapter("lab", phrase("Lab"), phrase("Lab"))
        order = read_toml(self.folder / "lab" / "benches.toml")["benches"]
        self.benches = {slug: self._slide("lab", slug, lab) for slug in order}
        self.listing = self._unit("code", "listing")  # all of the program, annotated

    def __getitem__(self, slug: str) -> Slide:
        return _named(self.slides, slug)

    def bench(self, slug: str) -> Slide:
        return _named(self.benches, slug)

    def questions_of(self, chapter: str) -> Unit:
        if chapter not in self.questions:
            raise UnknownNameError(phrase("There is no chapter called “%(name)s”.", name=chapter))
        return self.questions[chapter]

    @cached_property
    def toolkit(self) -> dict[str, object]:
        """What every template can draw with."""
        names: dict[str, object] = import_module(f"{self.package}.toolkit").NAMES
        return names

    def _add_chapter(self, folder: str, listing: dict[str, Any]) -> None:
        words = {key: from_data(text, "chapter") for key, text in listing.items()}
        chapter = Chapter(folder.replace("_", "-"), **words)
        for path in sorted((self.folder / folder).glob("*.html")):
            if path.stem == "questions":
                self.questions[chapter.name] = self._unit(folder, path.stem)
            else:
                self.slides[path.stem] = self._slide(folder, path.stem, chapter)

    def _unit(self, folder: str, slug: str) -> Unit:
        return Unit(self.folder / folder / f"{slug}.html", f"{self.package}.{folder}")

    def _slide(self, folder: str, slug: str, chapter: Chapter) -> Slide:
        unit = self._unit(folder, slug)
        facts = read_facts(unit.path)
        facts = facts.model_copy(update={"title": from_data(facts.title)})
        return Slide(unit.path, unit.package, chapter, facts)


def _named(among: dict[str, Slide], name: str) -> Slide:
    if name not in among:
        raise UnknownNameError(phrase("There is no slide called “%(name)s”.", name=name))
    return among[name]


def read_toml(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text("utf-8"))


def read_facts(path: Path) -> Facts:
    try:
        front_matter, _ = split_front_matter(path.read_text("utf-8"))
        return Facts.model_validate(tomllib.loads(front_matter))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path.name}: {error}") from error
    except ValidationError as error:
        raise InputError(f"{path.name}: {describe(error.errors())}") from error
