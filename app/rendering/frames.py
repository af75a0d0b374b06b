"""A frame is a slide in one state, as the parts of the page that a script swaps in."""

from dataclasses import dataclass, replace
from typing import Any

from markupsafe import Markup

from ..languages.typesetting import typeset
from .catalogue import TEXT_CHAPTER, Facts, Slide, Unit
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
    if view.program.is_edited:
        from .edited import run_slide, sizes_overruled

        slide, parts = run_slide(templates, slide, view)
        view.problem = view.problem or sizes_overruled(view)
    else:
        parts = templates.run(slide, view)
    mark = _mark(templates, view, slide)
    if wrapper == SLIDE_WRAPPER:  # an article's one bar serves all of its slides
        view = getattr(parts, "bar_view", view)
    outdated = Markup(templates.render("edited/outdated.html") if view.usage.has_given_way else "")
    marks = {"program": mark, "outdated": outdated}
    given = {"entry": entry, "slide": slide, "parts": parts, "view": view}
    exports = templates.exports(wrapper, **given, mark=mark, outdated=outdated)
    regions = _typeset(_regions(exports), templates) | marks
    if isinstance(slide, OwnSlide) and slide.words:
        variables = {"entry": entry, "words": slide.words, "parts": parts, "drawn": regions}
        regions |= _regions(templates.exports("own/words.html", **variables))
    frame = _frame(entry.slug, regions, view, slide.facts)
    frame = replace(frame, title=templates.language.said(frame.title))
    return replace(frame, fields=frame.fields | {"opens": [*entry.opens]}) if entry.opens else frame


def questions_frame(templates: Templates, chapter: str, unit: Unit, view: View) -> Frame:
    if view.program.is_edited:
        return _frame(chapter, {"questions": templates.render("edited/questions.html")}, view)
    return _frame(chapter, _typeset({"questions": str(templates.run(unit, view))}, templates), view)


def listing_frame(templates: Templates, unit: Unit, view: View) -> Frame:
    if view.program.is_edited:
        listing = templates.exports("edited/listing.html", view=view)
    else:
        listing = templates.run(unit, view)
    regions = _typeset(_regions(listing), templates)
    return _frame(unit.slug, regions | {"program": _mark(templates, view)}, view)


def _mark(templates: Templates, view: View, slide: Slide | None = None) -> Markup:
    if not (view.program.is_edited or view.own_program or view.trained.trained_with):
        return Markup()
    is_bystander = slide and _runs_other_code(slide, view)
    return Markup(templates.render("edited/mark.html", view=view, is_bystander=is_bystander))


def _runs_other_code(slide: Slide, view: View) -> bool:
    """The last chapter's text models are not gpt.py, and the shipped edits are not the user's."""
    if slide.facts.runs_shipped_edits:
        return view.program_name == view.own_program
    return slide.chapter.name == TEXT_CHAPTER and "model" not in slide.facts.inputs


def _regions(exports: Any) -> dict[str, str]:
    exported = vars(exports)
    return {region: exported[region] for region in REGIONS if region in exported}


def _typeset(regions: dict[str, str], templates: Templates) -> dict[str, str]:
    if not templates.language.messages:
        return regions
    return {name: Markup(typeset(str(html), templates.language)) for name, html in regions.items()}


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
