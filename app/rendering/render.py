"""(slide, view) -> HTML. Routes and tests all come through here."""

import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup
from pydantic_core import to_json

from .. import figures
from ..drawing import draw, geometry, marks
from . import formats
from .code_pane import CodePane
from .deck import Deck, Slide
from .view import View

REGIONS = (
    "heading",
    "figure",
    "tools",
    "code",
    "takeaway",
    "notes",
    "chips",
    "problem",
    "prose",
    "listing",
)
MACRO_FILES = ("compose", "tool", "say", "pipeline", "learning", "page", "quiz", "text")


@dataclass(frozen=True)
class Controls:
    """What the inputs should show. They are never swapped, so that typing is never disturbed."""

    typed: str
    prefix: str
    temperature: float
    model: str
    step: int
    steps: list[int]
    models: list[str]
    likely: str  # the letters that may be typed next, likeliest first


@dataclass(frozen=True)
class Frame:
    """A slide in one state, as the parts of the page that change."""

    slug: str
    title: str
    layout: str
    regions: dict[str, str]  # HTML
    controls: Controls

    @staticmethod
    def of(
        slug: str, regions: dict[str, str], view: View, title: str = "", layout: str = ""
    ) -> "Frame":
        controls = Controls(
            view.typed,
            view.prefix,
            view.temperature,
            view.model_name,
            view.model.step,
            list(view.trained.history),
            view.library.names,
            view.likely_letters,
        )
        return Frame(slug, title, layout, regions, controls)


class Renderer:
    def __init__(self) -> None:
        self.environment = environment = Environment(
            loader=ChoiceLoader(
                [
                    PrefixLoader({"slides": PackageLoader("microgpt_talk.slides", ".")}),
                    PackageLoader("microgpt_talk.templates", "."),
                ]
            ),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self.deck = Deck("deck.toml", "/slides")
        self.lab = Deck("lab.toml", "/lab")
        glossary = (files("microgpt_talk.slides") / "glossary.toml").read_text("utf-8")
        environment.filters.update(formats.FILTERS, numbered=lambda items: list(enumerate(items)))
        environment.globals.update(
            deck=self.deck,
            lab=self.lab,
            glossary=tomllib.loads(glossary),
            figures=figures,
            draw=draw,
            geometry=geometry,
            marks=marks,
            Track=geometry.Track,
            CodePane=CodePane,
        )
        for name in MACRO_FILES:
            environment.globals[name] = environment.get_template(f"macros/{name}.html").module
        environment.globals["where_we_are"] = cache(self._module("macros/say.html").where_we_are)
        environment.globals["dialogs"] = Markup(self.template("dialogs.html"))

    def frame(self, slide: Slide, view: View, wrapper: str = "frame.html") -> Frame:
        parts = self._module(slide.template, view=view)
        regions = self.regions(wrapper, slide=slide, parts=parts, view=view)
        return Frame.of(slide.slug, regions, view, slide.title, slide.layout)

    def frame_json(self, slide: Slide, view: View) -> bytes:
        return to_json(self.frame(slide, view))

    def page(
        self, slide: Slide, view: View, role: str = "alone", template: str = "deck.html"
    ) -> str:
        return self.template(template, slide=slide, frame=self.frame(slide, view), role=role)

    def regions(self, name: str, **variables: Any) -> dict[str, str]:
        exported = vars(self._module(name, **variables))
        return {region: exported[region] for region in REGIONS if region in exported}

    def template(self, name: str, **variables: Any) -> str:
        return self.environment.get_template(name).render(variables)

    def _module(self, name: str, **variables: Any) -> Any:
        return self.environment.get_template(name).make_module(variables)


@cache
def renderer() -> Renderer:
    return Renderer()
