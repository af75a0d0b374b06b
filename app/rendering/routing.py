"""Which function answers a path, and the form of its answer. No web framework is needed."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pydantic_core import to_json

from microgpt.phrases import phrase

from ..errors import UnknownNameError

if TYPE_CHECKING:
    from .lecture import Entry
    from .talk import Talk

HTML, JSON, TEXT = "text/html", "application/json", "text/plain"

Answer = TypeVar("Answer", bound="Callable[[Visit], object]")


@dataclass(frozen=True)
class Reply:
    body: bytes
    media_type: str = HTML
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)

    @staticmethod
    def of(answer: object, status: int = 200) -> Reply:
        """A string is HTML, and anything else becomes JSON."""
        if isinstance(answer, str):
            return Reply(answer.encode(), HTML, status)
        return answer if isinstance(answer, Reply) else Reply(to_json(answer), JSON, status)

    @property
    def text(self) -> str:
        return self.body.decode()


class Visit(NamedTuple):
    """One request, as a page's function gets it."""

    talk: Talk
    path: str
    query: Mapping[str, str]
    slug: str  # the end of the path, if its route ends in {slug}

    def page(self, template: str, **variables: Any) -> str:
        """A whole page. Its links are relative, so it is told the way back to the root."""
        talk, path = self.talk, self.path
        is_a_folder = bool(talk.runtime) and not path.endswith("/")  # as a site's pages are
        root = "../" * (path.count("/") - 1 + is_a_folder)
        shared = {"role": talk.role, "root": root, "path": path, "runtime": talk.runtime}
        if talk.is_watched and (talk.is_being_edited or talk.role != "student"):
            variables |= {"edition": talk.edition}
        return talk.templates.page(template, **shared, chosen_tag=talk.chosen_tag, **variables)


@dataclass(frozen=True)
class Route:
    pattern: str
    answer: Callable[[Visit], object]
    entry: Callable[[Visit], Entry] | None  # the slide that it draws, whose controls it takes
    is_slow: bool  # with any model


class Routes:
    def __init__(self) -> None:
        self.by_pattern: dict[str, Route] = {}

    def get(
        self, *patterns: str, entry: Callable[[Visit], Entry] | None = None, is_slow: bool = False
    ) -> Callable[[Answer], Answer]:
        def add(answer: Answer) -> Answer:
            self.by_pattern |= {p: Route(p, answer, entry, is_slow) for p in patterns}
            return answer

        return add

    def find(self, path: str) -> tuple[Route, str]:
        """The route, and the slug that the path gives it."""
        folder, _, last = path.rpartition("/")
        if route := self.by_pattern.get(path) if "{" not in path else None:
            return route, ""
        if route := self.by_pattern.get(f"{folder}/{{slug}}"):
            return route, last
        raise UnknownNameError(phrase("There is no page at %(path)s.", path=path))


def is_for_a_script(path: str) -> bool:
    """Whether a refusal will be read by a script, and not shown as a page."""
    return path.startswith(("/api/", "/parts/"))
