"""The core: a talk answers a path and a query. The server, the exports and the tests call it."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

from microgpt.errors import InputError
from microgpt.tracing.program import Program

from ..errors import status_of
from ..store.library import Library
from ..store.storage import printable
from .catalogue import Slide, Unit
from .lecture import Lecture
from .pages import routes
from .routing import Reply, Visit, is_for_a_script
from .state import State, Trait
from .templates import Templates, templates_for
from .view import View

Role = Literal["alone", "lecturer", "student"]  # a lecturer has a class, which follows


@dataclass(frozen=True)
class Talk:
    lecture: Lecture
    program: Program
    library: Library  # the models
    language: str = "en"
    role: Role = "alone"  # of whoever asks

    def respond(self, path: str, query: Mapping[str, str] | None = None) -> Reply:
        try:
            route, slug = routes.find(path)
            return Reply.of(route.answer(Visit(self, path, query or {}, slug)))
        except InputError as error:
            return self.refusal(path, error)

    def refusal(self, path: str, error: InputError) -> Reply:
        reason = printable(str(error))
        if is_for_a_script(path):
            return Reply.of({"detail": reason, **error.details}, status_of(error))
        page = Visit(self, path, {}, "").page("refusal.html", reason=reason)
        return Reply.of(page, status_of(error))

    def demands(self, path: str, query: Mapping[str, str]) -> tuple[bool, list[str]]:
        """For a host that schedules: whether this is slow with any model, and the models named."""
        is_slow, fields = False, State.fields_with(Trait.NAMES_A_MODEL)
        with suppress(InputError):  # `respond` will say what is wrong, and quickly
            route, slug = routes.find(path)
            is_slow = route.is_slow
            if route.unit:
                unit = route.unit(Visit(self, path, query, slug))
                is_slow |= isinstance(unit, Slide) and unit.facts.is_slow
                fields += unit.controls.fields_with(Trait.NAMES_A_MODEL)
        named = {"model": self.library.default} | {f: query[f] for f in fields if query.get(f)}
        return is_slow, list(named.values())

    @property
    def templates(self) -> Templates:
        return templates_for(self.lecture, self.language)

    def view(self, unit: Unit, query: Mapping[str, str], *, on_paper: bool = False) -> View:
        state, controls = State.parse(query), unit.controls.parse(query)
        return View(self.library, self.program, state, controls, on_paper=on_paper)

    def for_others(self) -> "Talk":
        """For what leaves this machine: it draws on no list of the user's."""
        return replace(self, library=self.library.without_lists())
