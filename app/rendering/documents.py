"""Everything else that is made from the slide files: the article, the listing and handouts."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from microgpt.errors import InputError
from microgpt.phrases import phrase, sentences

from .catalogue import Chapter
from .frames import Frame, listing_frame, questions_frame, slide_frame
from .lecture import Entry, Lecture, OwnSlide, where_raised
from .view import View

if TYPE_CHECKING:
    from .talk import Talk

Fields = Mapping[str, str]

SECTION = "read/section.html"
SLIDE_LINK = re.compile(r'<a href="slides/([\w-]+)" data-slide="\1"')


class ArticleChapter(NamedTuple):
    chapter: Chapter
    sections: list[Frame]
    questions: Frame | None


class Sheet(NamedTuple):
    frame: Frame
    view: View


def draw(
    talk: Talk, entry: Entry, query: Fields, wrapper: str = "frame.html", *, on_paper: bool = False
) -> Sheet:
    """A slide as the lecture opens it, but for what the query says."""
    slide = entry.slide
    view = talk.view(slide, talk.opened(entry, query), on_paper=on_paper)
    try:
        return Sheet(slide_frame(talk.templates, entry, view, wrapper), view)
    except Exception as error:
        if isinstance(error, InputError) or not (isinstance(slide, OwnSlide) and slide.source):
            raise
        # A lecturer's own code, in a state that was not rehearsed.
        message: str = phrase("“%(title)s” cannot be drawn in this state.", title=entry.title)
        if talk.role != "student":
            file, line = where_raised(error, slide.path.parent) or (slide.path, 1)
            message = sentences(message, f"{file.name}:{line}: {type(error).__name__}: {error}")
        raise InputError(message) from error


def section(talk: Talk, entry: Entry, query: Fields) -> Frame:
    return draw(talk, entry, query, SECTION).frame


def bar(talk: Talk, query: Fields) -> Frame:
    """For the article's one bar, which no slide's opening may change."""
    return draw(talk, Entry.aside(talk.lecture.catalogue["tokenizer"]), query).frame


def questions(talk: Talk, chapter: str, query: Fields) -> Frame:
    unit = talk.lecture.catalogue.questions_of(chapter)
    return questions_frame(talk.templates, chapter, unit, talk.view(unit, query))


def chapters(talk: Talk, query: Fields) -> list[ArticleChapter]:
    lecture = talk.lecture
    return [
        ArticleChapter(
            chapter,
            [section(talk, entry, query) for entry in entries],
            questions(talk, chapter.name, query) if _ends_chapter(lecture, entries[-1]) else None,
        )
        for chapter, entries in lecture.chapters
    ]


def _ends_chapter(lecture: Lecture, entry: Entry) -> bool:
    """A chapter's questions follow its last slide, and are only fair after half of its slides."""
    chapter = entry.slide.chapter
    last = [other for other in lecture.entries if other.slide.chapter == chapter][-1]
    slugs = [slug for slug, slide in lecture.catalogue.slides.items() if slide.chapter == chapter]
    return entry is last and 2 * sum(slug in lecture for slug in slugs) >= len(slugs)


def listing(talk: Talk, query: Fields) -> Frame:
    unit = talk.lecture.catalogue.listing
    return listing_frame(talk.templates, unit, talk.view(unit, query))


def sheets(talk: Talk, query: Fields) -> list[Sheet]:
    """They will be passed on, so they draw on no list of the user's."""
    shown = talk.for_others()
    return [draw(shown, entry, query, on_paper=True) for entry in talk.lecture.entries]


def models_on_paper(talk: Talk, query: Fields) -> list[str]:
    return talk.models_in(talk.lecture.entries, query)


def linked_within(page: str, lecture: Lecture) -> str:
    """For a page of sheets: a link leads to its sheet, or is plain words if there is none."""
    return SLIDE_LINK.sub(lambda to: f'<a href="#{to[1]}"' if to[1] in lecture else "<a", page)
