"""`microgpt_talk.figure`: a slide's figure as the output of a notebook's cell."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from numbers import Real
from typing import Literal

from markupsafe import Markup

from microgpt.api import LanguageModel, arguments, load
from microgpt.errors import InputError
from microgpt.store.model_file import SHIPPED

from . import shipped
from .lectures.faults import suggestion
from .lectures.settings import unknown_field
from .rendering import documents
from .rendering.catalogue import Slide
from .rendering.lecture import Entry
from .rendering.state import State, model_fields
from .store.gpt2_source import Gpt2Source
from .store.library import Library

STYLES = ("theme", "stage", "figure", "code", "panels", "lecture", "notebook")
# In the stage's pixels, as static/css/notebook.css lays them out.
NARROW, WIDE = (960, 1000), (1600, 870)
LARGEST_SCALE = 0.75
# Each figure is a page of its own, so its styles and the notebook's never meet.
IFRAME = Markup(
    '<iframe sandbox title="{title}" srcdoc="{page}" style="display: block; width: 100%; '
    "max-width: {most}px; aspect-ratio: {width} / {height}; border: 0; border-radius: 8px"
    '"></iframe>'
)
UNWANTED_CSS = re.compile(r"/\*.*?\*/|@font-face {.*?}|^ +", re.DOTALL | re.MULTILINE)
LINK = re.compile(r'<a\b[^>]*\bhref="[^>]*>')

_gpt2 = Gpt2Source()  # loaded once, by the first figure that needs it


@dataclass(frozen=True, repr=False)
class NotebookFigure:
    title: str
    description: str
    page: str  # a whole HTML document, which asks for nothing else
    size: tuple[int, int]

    def __repr__(self) -> str:
        return f"{self.title}: {self.description}"

    def _repr_html_(self) -> str:
        width, height = self.size
        most = round(width * LARGEST_SCALE)
        return str(
            IFRAME.format(title=self.title, page=self.page, most=most, width=width, height=height)
        )


def figure(
    slug: str,
    *,
    with_code: bool = False,
    theme: Literal["light", "dark"] | None = None,
    **state: str | float | os.PathLike[str] | LanguageModel | None,
) -> NotebookFigure:
    """A slide's figure, in the state that its URL would give: `figure("one-head", prefix="emm")`.

    `model` is a name, a file, or what `microgpt.load` or `microgpt.train` returned.
    """
    slide, library = _slide(arguments.text("slug", slug)), Library()
    library.gpt2 = _gpt2
    if theme not in (None, "light", "dark"):
        raise arguments.wrong("theme", "'light' or 'dark'", theme)
    query = _query(slide, state, library)
    talk = shipped.talk(library).as_asked(query)
    if not any(isinstance(given, LanguageModel) and given.names for given in state.values()):
        talk = talk.for_others()  # a notebook is passed on, so it shows no list but its own
    frame, view = documents.draw(talk, Entry.aside(slide), query, on_paper=True)
    if view.problem and not view.extra:  # letters past the last position are a slide's subject
        raise InputError(f"The prefix cannot be used. {view.problem}")
    with_code = with_code and frame.layout == "split"
    size = NARROW if frame.layout == "split" and not with_code else WIDE
    page = talk.templates.render(
        "notebook.html", frame=frame, css=_css(), theme=theme, size=size, with_code=with_code
    )
    description = Markup(frame.regions["figure"].rpartition("<figcaption")[2].partition(">")[2])
    return NotebookFigure(frame.title, description.striptags(), str(LINK.sub("<a>", page)), size)


def _slide(slug: str) -> Slide:
    slides = shipped.catalogue().slides | shipped.catalogue().benches
    if slug not in slides:
        hint = suggestion(slug, slides, f"The slides are {', '.join(slides)}.")
        raise InputError(f"There is no slide called “{slug}”. {hint}")
    return slides[slug]


def _query(slide: Slide, state: Mapping[str, object], library: Library) -> dict[str, str]:
    """A URL may hold fields that a slide ignores. Here that would hide a slip."""
    known = dict.fromkeys([*State.model_fields, "lang", *slide.controls.model_fields])
    query = {}
    for name, value in state.items():
        if name not in known:
            raise InputError(unknown_field(name, [*known, "with_code", "theme"]))
        if value is None:
            continue
        if name in model_fields(slide.controls):
            query[name] = _offer(library, value)
        elif isinstance(value, str | Real):
            query[name] = str(value)
        else:
            raise arguments.wrong(name, "a string or a number", value)
    return query


def _offer(library: Library, given: object) -> str:
    """Returns the name by which a query asks for it."""
    if isinstance(given, str) and given in library.names:
        return given
    if not isinstance(given, LanguageModel | str | os.PathLike):
        raise arguments.wrong("model", "a name, a file or a trained model", given)
    model = given if isinstance(given, LanguageModel) else load(given)
    if model.stored.recipe.is_gpt2:  # for the last chapter, as with `--model`
        library.own_text_model = model.stored
        return library.default
    if model.name in SHIPPED and library.get(model.name) is model.stored:
        return model.name
    return library.hold(model.stored, model.name, model.names)


@cache
def _css() -> Markup:
    """Without the fonts, which would add a megabyte to each figure."""
    folder = files("microgpt_talk.static") / "css"
    css = "\n".join((folder / f"{name}.css").read_text("utf-8") for name in STYLES)
    # A small figure is only scaled down: it does not take a phone's layout.
    css = css.replace("@media screen and", "@media (width < 0) and")
    return Markup(UNWANTED_CSS.sub("", css))
