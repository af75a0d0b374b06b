"""Runs the user's own program in other processes.

A save is tried on every token and position, but not on every prefix. If some prefix hangs it inside
one C call, or makes it end Python, only another process is lost, and the page names the line.
"""

import asyncio
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache, lru_cache, partial
from operator import methodcaller
from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from microgpt.errors import InputError
from microgpt.store.caches import SizedCache
from microgpt.tracing.faults import ProgramError, known_to_fail
from microgpt.tracing.program import Program, shipped_program

from .. import shipped
from ..lectures.folder import Folder
from ..lectures.lecture_file import LectureFile
from ..rendering.catalogue import TEXT_CHAPTER
from ..rendering.lecture import Lecture
from ..rendering.pages import routes
from ..rendering.routing import Reply, Visit
from ..rendering.talk import Talk
from ..rendering.templates import compiled, compiler_edition
from ..store.gpt2_source import Gpt2Source
from ..store.library import Held, Library, Outlook
from ..store.storage import cache_folder
from ..store.template_cache import TemplateCache
from ..trial import Trial, Trials

SECONDS_STUCK = 4.0
AT_ONCE = 2  # for the lecturer, whose keys must not wait while another slide measures a list

Result = TypeVar("Result")

_has_been_sent: WeakKeyDictionary[Trial, Held] = WeakKeyDictionary()


class Edition(NamedTuple):
    """A lecture and a program, as another process can find them."""

    name: str
    file: Path | None
    digest: str
    program: tuple[str, str] = ("gpt.py", "")  # its name and, if it is edited, its text

    @staticmethod
    def of(talk: Talk) -> "Edition":
        program = talk.program_name, talk.program.text if talk.program.is_edited else ""
        return Edition(talk.lecture.name, talk.lecture.file, talk.lecture.edition, program)

    def applied_to(self, talk: Talk) -> Talk | None:
        """None if the lecture has changed since: the server alone has the last good version."""
        if not (lecture := _lecture(self.name, self.file, self.digest)):
            return None
        name, text = self.program
        return replace(talk.giving(lecture), program=_program(text), program_name=name)


class _Asker(NamedTuple):
    """The rest of a talk."""

    edition: Edition
    fields: dict[str, Any]
    tag: str  # of its language
    outlook: Outlook
    gpt2_folder: Path | None


def is_needed(talk: Talk, program: str | None) -> bool:
    """Whether that name chooses the user's own edit. Those that ship are known to end."""
    return talk.program.is_edited and program in (None, "", talk.program_name)


def keep_compiled_templates() -> TemplateCache:
    kept = TemplateCache(cache_folder() / "templates", compiler_edition())
    compiled.elsewhere, compiled.keep = kept.read, kept.write
    return kept


class Apart:
    def __init__(self, at_once: int) -> None:
        self.trials = Trials(__name__)
        self._threads = ThreadPoolExecutor(at_once, "apart")
        self._faults: SizedCache[tuple[str, int]] = SizedCache(100)
        self._has_ended: SizedCache[bool] = SizedCache(100)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self.trials.close()

    async def respond(self, talk: Talk, path: str, query: Mapping[str, str]) -> Reply | None:
        """`None` if the server should answer by itself."""
        if not is_needed(talk, query.get("program")) or _is_of_a_text_model(talk, path, query):
            return None
        return await asyncio.wrap_future(self._threads.submit(self._respond, talk, path, query))

    def try_first(self, talk: Talk, key: Hashable, work: Callable[[Talk], object]) -> None:
        """For what the server must then do by itself. Raises a `ProgramError` if it cannot end."""
        if not self._has_ended.get(key):
            self._run(talk, key, partial(_without_result, work))
            self._has_ended.put(key, True)

    def _respond(self, talk: Talk, path: str, query: Mapping[str, str]) -> Reply | None:
        key = (talk.edition, path, frozenset(query.items()))
        try:
            return self._run(talk, key, methodcaller("respond", path, dict(query)))
        except ProgramError as fault:
            talk.program.module  # noqa: B018 (the page reads its `Config`)
            with known_to_fail(fault):
                return talk.respond(path, query)

    def _run(self, talk: Talk, key: Hashable, work: Callable[[Talk], Result]) -> Result | None:
        """`None` after any exception. A `ProgramError` says where it hung or ended the process."""
        if fault := self._faults.get(key):
            raise ProgramError(*fault)
        library, held = talk.library, talk.library.held
        fields = {name: getattr(talk, name) for name in ("role", "is_watched", "lang")}
        asker = _Asker(
            Edition.of(talk), fields, talk.language.tag, library.outlook, library.gpt2.folder
        )
        try:
            with self.trials.borrowed() as trial:
                news = None if _has_been_sent.get(trial) == held else held
                _has_been_sent[trial] = held
                job = partial(_run_for, asker, news, work)
                return trial.run(job, SECONDS_STUCK, only_if_stuck=True)
        except ProgramError as error:
            if error.line:
                self._faults.put(key, (error.reason, error.line))
            raise


def _is_of_a_text_model(talk: Talk, path: str, query: Mapping[str, str]) -> bool:
    """Such a slide does not run the program, and may follow the server's download of GPT-2."""
    with suppress(InputError):
        route, slug = routes.find(path)
        if route.entry:
            slide = route.entry(Visit(talk.as_asked(query), path, query, slug)).slide
            return slide.chapter.name == TEXT_CHAPTER and "model" not in slide.facts.inputs
    return False


# The rest runs in the other processes.


def get_ready() -> None:
    """Loads what trying a save and drawing a slide need, while nobody waits."""
    from microgpt.edited.vetting import vet
    from microgpt.tracing.edits import shipped_edit

    vet(shipped_edit("no-scale"))
    _talk(None).respond("/parts/slides/one-head", {"program": "no-scale"})


def _run_for(asker: _Asker, held: Held | None, work: Callable[[Talk], Result]) -> Result | None:
    with suppress(Exception):  # it has ended, so the server can safely meet it again
        if held:
            _library().held = held
        if talk := asker.edition.applied_to(_talk(asker.gpt2_folder)):
            library = talk.library.seen_with(asker.outlook)
            language = talk.lecture.catalogue.languages[asker.tag]
            return work(replace(talk, **asker.fields, library=library, language=language))
    return None


def _without_result(work: Callable[[Talk], object], talk: Talk) -> None:
    work(talk)


@cache
def _library() -> Library:
    keep_compiled_templates()
    return Library()


def _talk(gpt2_folder: Path | None) -> Talk:
    if _library().gpt2.folder != gpt2_folder:
        _library().gpt2 = Gpt2Source(gpt2_folder)
    return shipped.talk(_library())


@lru_cache(maxsize=2)
def _lecture(name: str, file: Path | None, digest: str) -> Lecture | None:
    if file is None:
        return shipped.lectures().get(name)
    try:
        lecture = LectureFile(shipped.catalogue(), Folder(file)).read()
    except InputError:
        return None
    return lecture if lecture.edition == digest else None


@lru_cache(maxsize=2)
def _program(text: str) -> Program:
    return Program(text) if text else shipped_program()
