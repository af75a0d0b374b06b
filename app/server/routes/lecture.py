"""What an open deck asks, to learn that the lecturer has saved a file."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from ..apart import AT_ONCE
from .dependencies import Viewer

router = APIRouter()


class News(BaseModel):
    edition: str = Field(description="Changes with any of the lecture's files, or the program")
    outline: str = Field(description="Changes with the running order")
    slugs: list[str]
    is_being_edited: bool = Field(description="Whether the next save may come soon")
    faults: list[str] = Field(description="Why the latest save is not shown. Not for students")


@router.get("/parts/lecture")
async def lecture_news(talk: Viewer, request: Request) -> News:
    """About the lecture and the program that the command line gave."""
    shared = request.app.state
    lecture, watcher = talk.lecture, shared.watcher
    if shared.program and shared.is_warm:  # a page is open, so a first save must not wait
        shared.apart.trials.get_ready(AT_ONCE if talk.has_own_program else 1)
    faults = watcher.faults if talk.role != "student" else []
    return News(
        edition=talk.edition,
        outline=lecture.outline,
        slugs=[entry.slug for entry in lecture.entries],
        is_being_edited=talk.is_being_edited or bool(watcher.faults),
        faults=[talk.language.said(fault) for fault in faults],
    )
