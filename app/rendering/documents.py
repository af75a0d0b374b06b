"""Everything else that is made from the slide files: the article, the listing and handouts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

from .catalogue import Chapter
from .frames import Frame, listing_frame, questions_frame, slide_frame
from .lecture import Entry
from .view import View

if TYPE_CHECKING:
    from .talk import Talk

Fields = Mapping[str, str]


class ArticleChapter(NamedTuple):
    chapter: Chapter
    sections: list[Frame]
    questions: Frame


class Sheet(NamedTuple):
    frame: Frame
    view: View


def section(talk: Talk, entry: Entry, query: Fields) -> Frame:
    return slide_frame(talk.templates, entry, talk.view(entry.slide, query), "read/section.html")


def questions(talk: Talk, chapter: str, query: Fields) -> Frame:
    unit = talk.lecture.catalogue.questions_of(chapter)
    return questions_frame(talk.templates, chapter, unit, talk.view(unit, query))


def chapters(talk: Talk, query: Fields) -> list[ArticleChapter]:
    return [
        ArticleChapter(
            chapter,
            [section(talk, entry, query) for entry in entries],
            questions(talk, chapter.name, query),
        )
        for chapter, entries in talk.lecture.chapters
    ]


def listing(talk: Talk, query: Fields) -> Frame:
    unit = talk.lecture.catalogue.listing
    return listing_frame(talk.templates, unit, talk.view(unit, query))


def sheets(talk: Talk, query: Fields) -> list[Sheet]:
    """They will be passed on, so they draw on no list of the user's."""
    talk.library.gpt2.settle()
    shown, found = talk.for_others(), []
    for entry in talk.lecture.entries:
        view = shown.view(entry.slide, query, on_paper=True)
        found.append(Sheet(slide_frame(talk.templates, entry, view), view))
    return found
