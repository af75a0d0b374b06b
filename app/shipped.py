"""The slides and the lectures that come with the package."""

from functools import cache

from microgpt.tracing.program import shipped_program

from .lectures.faults import LectureError
from .lectures.folder import Folder
from .lectures.lecture_file import SHIPPED, LectureFile
from .rendering.catalogue import Catalogue
from .rendering.lecture import Lecture
from .rendering.talk import Talk
from .store.library import Library


@cache
def catalogue() -> Catalogue:
    return Catalogue("microgpt_talk.slides")


@cache
def lectures() -> dict[str, Lecture]:
    found = {}
    for name in SHIPPED:
        file = LectureFile(catalogue(), Folder(catalogue().folder / "lectures" / f"{name}.toml"))
        found[name] = file.read()
        if file.faults:
            raise LectureError(file.faults)
    return found


def lecture(name: str = "full") -> Lecture:
    return lectures()[name]


def talk(library: Library) -> Talk:
    """The whole talk, on these models."""
    offered = tuple(lectures().values())
    return Talk(lecture(), shipped_program(), library, offered=offered).giving(lecture())
