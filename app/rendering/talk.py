"""The core: a talk answers a path and a query. The server, the exports and the tests call it."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, TypeVar

from microgpt.errors import InputError
from microgpt.phrases import phrase
from microgpt.tracing.program import Program, shipped_program

from ..errors import UnknownNameError, status_of
from ..languages.language import ENGLISH, Language
from ..store.library import Library
from ..store.storage import printable
from .catalogue import Unit
from .lecture import Entry, Lecture
from .pages import routes
from .routing import Reply, Visit, is_for_a_script
from .state import Question, State, Trait, as_query, fields_by_trait, model_fields
from .templates import Templates, templates_for
from .view import View

Role = Literal["alone", "lecturer", "student"]  # a lecturer has a class, which follows
ORIGINAL = "original"  # as `?program=` names gpt.py as it ships
OWN_NAME = "gpt.py"
AQuestion = TypeVar("AQuestion", bound=Question)


@dataclass(frozen=True)
class Talk:
    lecture: Lecture
    program: Program
    library: Library  # the models
    language: Language = ENGLISH
    role: Role = "alone"  # of whoever asks
    offered: tuple[Lecture, ...] = ()  # what `?lecture=` may name. Without it, the first is given
    runtime: str = ""  # on an exported site, the folder that holds its Python
    program_name: str = OWN_NAME  # of the file that `program` was read from
    is_watched: bool = False  # open pages follow the saves of its files
    lang: str = ""  # the tag that the command line gave

    def respond(self, path: str, query: Mapping[str, str] | None = None) -> Reply:
        query = query or {}
        try:
            route, slug = routes.find(path)
            return Reply.of(route.answer(Visit(self.as_asked(query), path, query, slug)))
        except InputError as error:
            return self.speaking(query).refusal(path, error)

    def giving(self, lecture: Lecture) -> "Talk":
        """With this lecture, unless a query names another."""
        others = [other for other in self.offered if other.name != lecture.name]
        return replace(self, lecture=lecture, offered=(lecture, *others)).speaking({})

    @property
    def chosen_tag(self) -> str:
        """The lecturer's choice of language. With none, each viewer's browser chooses."""
        return self.lang or (self.offered or [self.lecture])[0].lang

    def as_asked(self, query: Mapping[str, str]) -> "Talk":
        """With the lecture and the language that the query names."""
        talk = self._with_lecture(query.get("lecture"))
        tag = query.get("lang")
        return replace(talk, language=self.lecture.catalogue.languages[tag]) if tag else talk

    def speaking(self, query: Mapping[str, str], accept_language: str = "") -> "Talk":
        """In the query's language, or else the lecturer's, or else the browser's."""
        languages = self.lecture.catalogue.languages
        language = (
            languages.find(query.get("lang", ""))
            or languages.find(self.chosen_tag)
            or languages.preferred(accept_language)
        )
        if not language or language is self.language:
            return self
        return replace(self, language=language)

    def _with_lecture(self, name: str | None) -> "Talk":
        if not name or name == self.lecture.name:
            return self
        lectures = {lecture.name: lecture for lecture in self.offered}
        if name not in lectures:
            choices = phrase(
                "The lectures are %(choices)s.", choices=", ".join(lectures or [self.lecture.name])
            )
            raise UnknownNameError(
                phrase(
                    "There is no lecture called “%(name)s”. %(choices)s", name=name, choices=choices
                )
            )
        return replace(self, lecture=lectures[name])

    def program_named(self, name: str | None) -> Program:
        """A name can only choose among what ships and what the command line gave."""
        if not name or name == self.program_name:
            return self.program
        if name == ORIGINAL:
            return shipped_program()
        from microgpt.tracing.edits import EDITS, shipped_edit

        if name not in EDITS:
            choices = ", ".join([self.program_name, ORIGINAL, *EDITS])
            raise UnknownNameError(
                phrase(
                    "There is no program called “%(name)s”. The programs are %(choices)s.",
                    name=name,
                    choices=choices,
                )
            )
        return shipped_edit(name)

    def with_its_program(self, question: AQuestion) -> AQuestion:
        """Unless the user names a program, a model opens with the edit that trained it."""
        if question.program or self.has_own_program:
            return question
        if not (model := self.library.get(question.model)).trained_with:
            return question
        from microgpt.edited.choosing import needed_by

        needed = needed_by(model)
        return question.model_copy(update={"program": needed and needed.name})

    def is_edited(self, query: Mapping[str, str]) -> bool:
        """For a host that schedules: an edited program may take any time."""
        name = query.get("program")
        return name != ORIGINAL if name else self.program.is_edited

    @property
    def has_own_program(self) -> bool:
        return self.program.is_edited or self.program_name != OWN_NAME

    @property
    def is_being_edited(self) -> bool:
        """Whether the next save may come soon."""
        return self.has_own_program or not self.lecture.is_shipped

    @property
    def edition(self) -> str:
        """Changes with any of the files that the command line gave."""
        return self.lecture.edition + (self.program.digest[:16] if self.program.is_edited else "")

    def opened(self, entry: Entry, query: Mapping[str, str]) -> Mapping[str, str]:
        """The query, over the fields with which the lecture opens this slide."""
        if not entry.opens:
            return query
        opens, traits = as_query(entry.opens), fields_by_trait(entry.slide.controls)
        # A model may have been deleted, or be kept from the students.
        named = [name for name in model_fields(entry.slide.controls) if name in opens]
        dropped = [name for name in named if opens[name] not in self.library.names]
        if "model" in dropped:  # and its letters may be a name from its list
            return query
        if "model" in opens and _changes(query, opens, "model"):
            dropped += traits[Trait.OF_ONE_MODEL.value]
        if _changes(query, opens, "prefix") or _changes(query, opens, "prompt"):
            dropped += traits[Trait.OF_ONE_TEXT.value]
        return {name: value for name, value in opens.items() if name not in dropped} | dict(query)

    def models_in(self, entries: Iterable[Entry], query: Mapping[str, str]) -> list[str]:
        """Those that these slides would be drawn with, the main one first."""
        named: list[str] = []
        for entry in entries:
            fields = self.opened(entry, query)
            named.append(fields.get("model") or self.library.default)
            named += filter(None, map(fields.get, model_fields(entry.slide.controls)))
        return list(dict.fromkeys(named))

    def refusal(self, path: str, error: InputError) -> Reply:
        reason = printable(self.language.said(str(error)))
        if is_for_a_script(path):
            return Reply.of({"detail": reason, **error.details}, status_of(error))
        page = Visit(self, path, {}, "").page("refusal.html", reason=reason)
        return Reply.of(page, status_of(error))

    def demands(self, path: str, query: Mapping[str, str]) -> tuple[bool, list[str]]:
        """For a host that schedules: whether this is slow with any model, and the models named."""
        with suppress(InputError):  # `respond` will say what is wrong, and quickly
            (route, slug), talk = routes.find(path), self.as_asked(query)
            if not route.entry:
                openings = [entry for entry in talk.lecture.entries if "model" in entry.opens]
                named = [
                    query.get("model") or self.library.default,
                    *talk.models_in(openings, query),
                ]
                return route.is_slow, named
            entry = route.entry(Visit(talk, path, query, slug))
            return route.is_slow or entry.slide.facts.is_slow, talk.models_in([entry], query)
        return False, [query.get("model") or self.library.default]

    @property
    def templates(self) -> Templates:
        return templates_for(self.lecture, self.language, self.offered)

    def view(self, unit: Unit, query: Mapping[str, str], *, on_paper: bool = False) -> View:
        state, controls = self.with_its_program(State.parse(query)), unit.controls.parse(query)
        return View(
            self.library,
            self.program_named(state.program),
            state,
            controls,
            on_paper=on_paper,
            slug=unit.slug,
            own_program=self.program_name if self.program.is_edited else "",
            file_name=self.program_name if state.program in (None, self.program_name) else OWN_NAME,
            language=self.language,
        )

    def for_others(self) -> "Talk":
        """For what leaves this machine: it draws on no list of the user's."""
        return replace(self, library=self.library.without_lists())


def _changes(query: Mapping[str, str], opens: Mapping[str, str], name: str) -> bool:
    return name in query and query[name] != opens.get(name)
