"""The lecture file: a saved format, which docs/lectures.md describes."""

import re
import unicodedata
import zlib
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from pydantic import BaseModel, Field

from microgpt.errors import InputError
from microgpt.phrases import from_data, phrase

from ..rendering.catalogue import Catalogue, Slide
from ..rendering.lecture import FORMAT, TITLE_SLIDE, Booking, Lecture, OwnSlide
from ..rendering.state import State, as_query
from .faults import MOST_FAULTS, Fault, LectureError, suggestion
from .folder import Folder
from .settings import Settings, unknown_field

SHIPPED = ("short", "lecture", "original", "full")
MOST_SLIDES = 300
MOST_MINUTES = 600  # of one slide
OWN_KINDS = (".md", ".html")
NOT_FOR_OPENING = ("lecture", "stage")  # the deck decides these
# In /read a slug is an element's id, beside these.
PAGE_IDS = ("prefix", "temperature", "model", "step", "problem", "connection")


class LectureContents(BaseModel, extra="forbid", strict=True):
    format: int = FORMAT
    title: str | None = Field(default=None, min_length=1, max_length=120)
    speaker: str = Field(default="", max_length=120)
    lang: str = ""
    slides: list[Any] = Field(min_length=1, max_length=MOST_SLIDES)


class EntryLine(BaseModel, extra="allow", strict=True, allow_inf_nan=False):
    slide: str = Field(max_length=255)
    minutes: float | None = Field(default=None, ge=0, le=MOST_MINUTES)


class LectureFile:
    """Reads on after a fault, so that one run names them all."""

    def __init__(self, catalogue: Catalogue, folder: Folder) -> None:
        self.catalogue, self.folder = catalogue, folder
        self.settings = Settings(folder.lecture_file, folder.text(folder.lecture_file))
        self.faults: list[Fault] = []
        self.places: dict[str, int] = {}  # each slug's index in `slides`

    def read(self) -> Lecture:
        """The slides that have no fault. `faults` has the rest."""
        settings, file = self.settings, self.folder.lecture_file
        if (given := settings.values.get("format", FORMAT)) != FORMAT:
            message = phrase(
                "This is format %(given)s, and this microgpt-talk reads format %(known)s.",
                given=repr(given),
                known=FORMAT,
            )
            raise LectureError([settings.fault(["format"], message)])
        contents = settings.validate(LectureContents, settings.values)
        lines = [item if isinstance(item, dict) else {"slide": item} for item in contents.slides]
        names = [str(line.get("slide")) for line in lines]
        slugs = {name: self._slug(name) for name in names if _is_own(name)}
        choices: list[Booking] = []
        for index, line in enumerate(lines):
            try:
                choices.append(self._choice(index, line, slugs))
            except LectureError as error:
                self.faults += error.faults
            except InputError as error:
                self.faults.append(settings.fault(["slides", index], str(error)))
            if len(self.faults) >= MOST_FAULTS:
                break
        is_shipped = file.parent == self.catalogue.folder / "lectures"
        title = from_data(contents.title) if is_shipped and contents.title else contents.title
        return Lecture(
            self.catalogue,
            title or self.catalogue[TITLE_SLIDE].facts.title,
            _in_chapters(choices),
            speaker=contents.speaker,
            lang=self._tag(contents.lang),
            name=file.stem if is_shipped else slug_for(file.stem, SHIPPED),
            file=None if is_shipped else file,
            edition=self.folder.edition,
            pictures=self.folder.pictures,
        )

    def fault(self, slug: str, field: str, message: str) -> Fault:
        return self.settings.fault(["slides", self.places[slug], field], message)

    def _tag(self, asked: str) -> str:
        try:
            return asked and self.catalogue.languages[asked].tag
        except InputError as error:
            self.faults.append(self.settings.fault(["lang"], str(error)))
            return ""

    def _slug(self, name: str) -> str:
        taken = [*self.catalogue.slides, *PAGE_IDS]
        return slug_for(PurePath(name).stem, taken) if _is_own(name) else name

    def _choice(self, index: int, written: dict[str, Any], slugs: dict[str, str]) -> Booking:
        line = self.settings.validate(EntryLine, written, "slides", index)
        slug = self._slug(line.slide)
        if (first := self.places.setdefault(slug, index)) != index:
            where = self.settings.fault(["slides", first], "").line
            raise InputError(
                phrase(
                    "There is already a slide “%(slug)s”, on line %(where)s.",
                    slug=slug,
                    where=where,
                )
            )
        slide, opens = self._slide(line.slide, slugs), line.model_extra or {}
        if opens:
            self._check_opening(index, slide, opens)
        return Booking(slide, line.minutes, opens)

    def _slide(self, name: str, slugs: dict[str, str]) -> Slide:
        if _is_own(name):
            from .own_slides import read_slide  # few lectures need what it imports

            return read_slide(self.catalogue, self.folder, name, slugs)
        if name not in self.catalogue.slides:
            hint = suggestion(name, self.catalogue.slides, phrase("Your own end in .md or .html."))
            raise InputError(
                phrase("There is no slide called “%(name)s”. %(hint)s", name=name, hint=hint)
            )
        return self.catalogue[name]

    def _check_opening(self, index: int, slide: Slide, opens: dict[str, Any]) -> None:
        forms = (State, slide.controls)
        known = [name for form in forms for name in form.model_fields]
        known = [name for name in known if name not in NOT_FOR_OPENING]
        faults = []
        for name, value in list(opens.items())[:MOST_FAULTS]:
            at = ("slides", index, name)
            if name not in known:
                faults.append(self.settings.fault(at, unknown_field(name, ["minutes", *known])))
            elif not isinstance(value, str | int | float):
                message = phrase(
                    "Bad %(name)s: it should be text in quotes, a number, true or false.", name=name
                )
                faults.append(self.settings.fault(at, message))
        if faults:
            raise LectureError(faults)
        for form in forms:
            self.settings.validate(form, as_query(opens), "slides", index)


def slug_for(stem: str, taken: Collection[str]) -> str:
    """Fit for a URL and for an id, whatever the file is called."""
    letters = unicodedata.normalize("NFKD", stem.lower())
    letters = "".join(letter for letter in letters if not unicodedata.combining(letter))
    words = re.findall(r"[a-z0-9]+", letters)
    if not words or not letters.isascii():  # or two names in another script would come to one
        words.append(f"{zlib.crc32(stem.encode(errors='replace')):08x}")
    slug = "-".join(words)
    return f"my-{slug}" if slug in taken else slug


def _is_own(name: str) -> bool:
    return Path(name).suffix.lower() in OWN_KINDS


def _in_chapters(choices: list[Booking]) -> list[Booking]:
    """A lecturer's own slide joins the chapter of the one before it."""
    placed: list[Booking] = []
    for choice in choices:
        if placed and isinstance(choice.slide, OwnSlide):
            choice = choice._replace(slide=replace(choice.slide, chapter=placed[-1].slide.chapter))
        placed.append(choice)
    return placed
