"""A lecturer's own slide: Markdown, or a template with its Python, as ours are."""

import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

from jinja2 import TemplateSyntaxError
from pydantic import BaseModel, Field

from microgpt.errors import InputError
from microgpt.phrases import phrase, sentences

from ..rendering.catalogue import Catalogue, Facts
from ..rendering.front_matter import FENCE, split_front_matter
from ..rendering.lecture import TITLE_SLIDE, OwnSlide, where_raised
from ..rendering.state import SlideControls
from .faults import Fault, LectureError, suggestion
from .fitting import MOST_TITLE_LETTERS
from .folder import Folder
from .settings import Settings

USUAL_MINUTES = 1
NO_FIGURE = Path("own/no-figure.html")


class MarkdownFacts(BaseModel, extra="forbid", strict=True, allow_inf_nan=False):
    title: str = ""  # by default, its first heading
    minutes: float = Field(default=USUAL_MINUTES, ge=0)
    figure: str = ""  # the slug of one of ours


def read_slide(
    catalogue: Catalogue, folder: Folder, name: str, slugs: Mapping[str, str]
) -> OwnSlide:
    """`slugs` has the slug of each of the lecture's own files, by name."""
    path = folder.path / name
    text = folder.text(path)
    front_matter, body = split_front_matter(text)
    if not front_matter and text.startswith((FENCE, "---")):
        message = phrase("Front matter is TOML, between two lines of %(fence)s.", fence=FENCE)
        raise LectureError([Fault(path, 1, message)])
    read = _markdown if path.suffix.lower() == ".md" else _template
    try:
        slide = read(catalogue, folder, name, slugs, Settings(path, front_matter), body)
    except RecursionError as error:
        raise InputError(phrase("%(path)s is nested too deeply.", path=path)) from error
    if len(slide.facts.title) > MOST_TITLE_LETTERS:
        message = phrase(
            "The title will not fit: there is room for %(most)s letters.", most=MOST_TITLE_LETTERS
        )
        folder.remarks.append(Fault(path, None, message))
    return slide


def _markdown(
    catalogue: Catalogue,
    folder: Folder,
    name: str,
    slugs: Mapping[str, str],
    settings: Settings,
    body: str,
) -> OwnSlide:
    from .markdown import Document

    given = settings.validate(MarkdownFacts, settings.values)
    figure = catalogue.slides.get(given.figure)
    if given.figure and not figure:
        hint = suggestion(given.figure, catalogue.slides)
        message = sentences(
            phrase("There is no figure called “%(name)s”.", name=given.figure), hint
        )
        raise LectureError([settings.fault(["figure"], message)])
    targets = {slug: slug for slug in [*catalogue.slides, *slugs.values()]} | dict(slugs)
    document = Document(folder, settings.file, body, targets)
    title = given.title or document.take_title() or (figure and figure.facts.title)
    facts = figure.facts if figure else Facts(title="", layout="wide")
    return OwnSlide(
        figure.path if figure else NO_FIGURE,
        catalogue.package,
        catalogue[TITLE_SLIDE].chapter,
        facts.model_copy(update={"title": title or settings.file.stem, "minutes": given.minutes}),
        file=name,
        name=slugs[name],
        python=figure.module if figure else None,
        words=document.words(figure),
    )


def _template(
    catalogue: Catalogue,
    folder: Folder,
    name: str,
    slugs: Mapping[str, str],
    settings: Settings,
    body: str,
) -> OwnSlide:
    path = settings.file
    facts = settings.validate(Facts, settings.values)
    if facts.tab:
        raise LectureError([settings.fault(["tab"], phrase("Only a bench of the lab has a tab."))])
    beside = path.with_name(path.stem.replace("-", "_") + ".py")
    python = _run(beside, folder.text(beside), catalogue) if folder.has(beside) else None
    return OwnSlide(
        path.absolute(),
        catalogue.package,
        catalogue[TITLE_SLIDE].chapter,
        facts,
        file=name,
        name=slugs[name],
        python=python,
        source=body,
    )


def _run(path: Path, source: str, catalogue: Catalogue) -> ModuleType:
    """As if it were in a chapter of ours, so that a copy of one of our slides works as it is."""
    module = ModuleType(f"{catalogue.package}.own.{path.stem}")
    module.__package__, module.__file__ = f"{catalogue.package}.own", str(path.absolute())
    sys.modules[module.__name__] = module  # dataclasses and pydantic look it up
    try:
        exec(compile(source, module.__file__, "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise LectureError([fault_in_code(error, path)]) from error
    controls = getattr(module, "Controls", SlideControls)
    if not (isinstance(controls, type) and issubclass(controls, SlideControls)):
        raise InputError(phrase("In %(path)s, Controls must extend SlideControls.", path=path))
    return module


def fault_in_code(error: BaseException, path: Path) -> Fault:
    """For an error from this template or Python, or from another beside it."""
    if isinstance(error, TemplateSyntaxError):
        return Fault(path, error.lineno, str(error.message))
    if isinstance(error, SyntaxError):
        return Fault(path, error.lineno, f"SyntaxError: {error.msg}")
    file, line = where_raised(error, path.absolute().parent) or (path, None)
    return Fault(path.with_name(file.name), line, f"{type(error).__name__}: {error}")
