"""Jinja, set up for one lecture in one language."""

import re
from collections.abc import Callable
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import jinja2
from jinja2 import (
    BaseLoader,
    BytecodeCache,
    ChoiceLoader,
    Environment,
    PackageLoader,
    StrictUndefined,
    TemplateNotFound,
)
from jinja2.bccache import Bucket
from markupsafe import Markup

from ..languages.language import Language
from ..languages.typesetting import closed_up, with_its_numbers
from . import formats, translating
from .catalogue import Unit
from .code_pane import CodePane
from .front_matter import split_front_matter
from .lecture import Lecture
from .plain_jinja import PlainEnvironment
from .view import View

MACRO_FILES = ("tool", "say", "pipeline", "learning", "page", "quiz", "text", "lectures")
INDENT = re.compile(r"\n\s+")  # a tenth of the overview, which every page holds


class Templates:
    def __init__(self, lecture: Lecture, language: Language, offered: tuple[Lecture, ...]) -> None:
        catalogue, self.language = lecture.catalogue, language
        self._environment = environment = PlainEnvironment(
            loader=ChoiceLoader(
                [_UnitLoader(lecture), PackageLoader("microgpt_talk.templates", ".")]
            ),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
            bytecode_cache=compiled,
        )
        environment.filters.update(formats.FILTERS, numbered=lambda items: list(enumerate(items)))
        translating.install(environment, language, catalogue.glossary)
        environment.globals.update(
            catalogue.toolkit,
            catalogue=catalogue,
            lecture=lecture,
            usual=offered[0],
            offered=sorted(offered, key=lambda other: (other.is_shipped, other.minutes)),
            longest=max(offered, key=lambda other: (other.is_shipped, len(other.entries))),
            language=language,
            python_of=lambda slug: catalogue[slug].module,
            CodePane=partial(CodePane, language=language),
        )
        for name in MACRO_FILES:
            environment.globals[name] = environment.get_template(f"macros/{name}.html").module
        # These are the same in every state.
        page: Any = environment.globals["page"]
        page.styles, page.helpers = cache(page.styles), cache(page.helpers)
        environment.globals["where_we_are"] = cache(self.exports("macros/say.html").where_we_are)
        environment.globals["dialogs"] = cache(
            lambda role: Markup(INDENT.sub("\n", self.page("dialogs.html", role=role)))
        )

    def render(self, name: str, **variables: Any) -> str:
        return with_its_numbers(self.page(name, **variables), self.language)

    def page(self, name: str, **variables: Any) -> str:
        """One that holds frames, whose numbers already have the language's symbols."""
        return closed_up(self._environment.get_template(name).render(variables), self.language)

    def exports(self, name: str, **variables: Any) -> Any:
        """What a template sets, as attributes. As a string, it is the template's own output."""
        try:
            return self._environment.get_template(name).make_module(variables)
        except Exception:
            self._environment.handle_exception()  # raises it again, with the template's own lines

    def run(self, unit: Unit, view: View) -> Any:
        return self.exports(
            unit.path.as_posix(), view=view, controls=view.controls, own=unit.module
        )


@lru_cache(maxsize=16)
def templates_for(
    lecture: Lecture, language: Language, offered: tuple[Lecture, ...] = ()
) -> Templates:
    return Templates(lecture, language, offered or (lecture,))


class _UnitLoader(BaseLoader):
    """A unit's template goes by its whole path, which only a lecture can supply."""

    def __init__(self, lecture: Lecture) -> None:
        self._own = {slide.path.as_posix(): slide.source for slide in lecture.own_slides}

    def get_source(
        self, environment: Environment, template: str
    ) -> tuple[str, str, Callable[[], bool] | None]:
        if not Path(template).is_absolute():
            raise TemplateNotFound(template)
        if (body := self._own.get(template)) is None:
            _, body = split_front_matter(Path(template).read_text("utf-8"))
        return body, template, None


class _InMemory(BytecodeCache):
    """So that a second lecture compiles nothing again. Jinja checks the source's hash."""

    def __init__(self) -> None:
        self.code: dict[str, bytes] = {}
        # A site brings its own, and the server keeps them from one start to the next.
        self.elsewhere: Callable[[str], bytes] = lambda key: b""
        self.keep: Callable[[str, bytes], None] = lambda key, code: None

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.bytecode_from_string(self.code.get(bucket.key) or self.elsewhere(bucket.key))

    def dump_bytecode(self, bucket: Bucket) -> None:
        self.code[bucket.key] = bucket.bytecode_to_string()
        self.keep(bucket.key, self.code[bucket.key])


def compiler_edition() -> str:
    """What compiled code depends on, besides its source: Jinja, and how this folder sets it up."""
    saved = sorted(path.stat().st_mtime_ns for path in Path(__file__).parent.glob("*.py"))
    return f"{jinja2.__version__} {saved}"


compiled = _InMemory()
