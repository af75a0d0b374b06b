"""The slides and the lectures that come with the package."""

from functools import cache

from microgpt.tracing.program import shipped_program

from .rendering.catalogue import Catalogue
from .rendering.lecture import Lecture, shipped_lecture
from .rendering.talk import Talk
from .store.library import Library


@cache
def catalogue() -> Catalogue:
    return Catalogue("microgpt_talk.slides")


@cache
def lecture(name: str = "full") -> Lecture:
    return shipped_lecture(catalogue(), name)


def talk(library: Library) -> Talk:
    """The whole talk, on these models."""
    return Talk(lecture(), shipped_program(), library)
