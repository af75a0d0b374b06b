"""A frame is a slide in one state, as the parts of the page that a script swaps in."""

from dataclasses import dataclass, replace
from typing import Any

from .catalogue import Facts, Unit
from .lecture import Entry, OwnSlide
from .state import fields_by_trait
from .templates import Templates
from .view import View

NO_FACTS = Facts(title="")
SLIDE_WRAPPER = "frame.html"
REGIONS = (
    *("heading", "figure", "tools", "code", "takeaway", "notes"),
    *("chips", "problem", "prose", "listing"),
)


@dataclass(frozen=True)
class Bar:
    """What the inputs should show. They are never swapped, so that typing is never disturbed."""

    typed: str
    prefix: str
    temperature: float
    model: str
    step: int
    steps: list[int]
    models: list[str]
    likely: str  # the letters that may be typed next, likeliest first
    inputs: tuple[str, ...]  # those that act on the slide


@dataclass(frozen=True)
class Frame:
    slug: str
    title: str
    layout: str
    regions: dict[str, str]  # HTML
    bar: Bar
    fields: dict[str, list[str]]  # of the query: see `fields_by_trait`


def slide_frame(
    templates: Templates, entry: Entry, view: View, wrapper: str = SLIDE_WRAPPER
) -> Frame:
    slide = entry.slide
    parts = templates.run(slide, view)
    if wrapper == SLIDE_WRAPPER:  # an article's one bar serves all of its slides
        view = getattr(parts, "bar_view", view)
    regions = _regions(templates.exports(wrapper, entry=entry, slide=slide, parts=parts, view=view))
    if isinstance(slide, OwnSlide) and slide.words:
        variables = {"entry": entry, "words": slide.words, "parts": parts, "drawn": regions}
        regions |= _regions(templates.exports("own/words.html", **variables))
    frame = _frame(entry.slug, regions, view, slide.facts)
    frame = replace(frame, title=templates.language.said(frame.title))
    return replace(frame, fields=frame.fields | {"opens": [*entry.opens]}) if entry.opens else frame


def questions_frame(templates: Templates, chapter: str, unit: Unit, view: View) -> Frame:
    return _frame(chapter, {"questions": str(templates.run(unit, view))}, view)


def listing_frame(templates: Templates, unit: Unit, view: View) -> Frame:
    return _frame(unit.slug, _regions(templates.run(unit, view)), view)


def _regions(exports: Any) -> dict[str, str]:
    exported = vars(exports)
    return {region: exported[region] for region in REGIONS if region in exported}


def _frame(slug: str, regions: dict[str, str], view: View, facts: Facts = NO_FACTS) -> Frame:
    bar = Bar(
        typed=view.typed,
        prefix=view.prefix,
        temperature=view.temperature,
        model=view.model_name,
        step=view.model.step,
        steps=list(view.trained.history),
        models=view.library.names,
        likely=view.likely_letters if "prefix" in facts.inputs else "",
        inputs=facts.inputs,
    )
    return Frame(
        slug, facts.title, facts.layout, regions, bar, fields_by_trait(type(view.controls))
    )
