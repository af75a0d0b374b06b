"""What routes ask FastAPI to hand them."""

import json
from dataclasses import replace
from typing import Annotated

from fastapi import Depends, Request

from microgpt.errors import InputError
from microgpt.phrases import phrase

from ...errors import ForbiddenError, UnknownNameError
from ...languages.language import ENGLISH
from ...rendering.talk import Talk
from ...store.library import Library
from ..apart import Apart
from ..classroom import Classroom
from ..guard import is_lecturer
from ..trainer import Trainer

VARY = {"Vary": "Accept-Language"}


async def lecturer_only(request: Request) -> None:
    if not is_lecturer(request.scope):
        raise ForbiddenError


async def only_whole_characters(request: Request) -> None:
    """JSON can spell half a surrogate pair, which could then be neither saved nor sent."""
    if request.scope["route"].body_field:
        try:
            json.dumps(await request.json(), ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise InputError(
                phrase("That text holds half a character (a lone surrogate).")
            ) from error
        except (ValueError, RecursionError):
            pass  # not JSON at all, as FastAPI is about to say


async def _library(request: Request) -> Library:
    library: Library = request.app.state.talk.library
    if is_lecturer(request.scope):
        return library
    return (await _classroom(request)).for_students(library)


async def _trainer(request: Request) -> Trainer:
    trainer: Trainer = request.app.state.trainer
    return trainer


async def _classroom(request: Request) -> Classroom:
    classroom: Classroom | None = request.app.state.classroom
    if classroom is None:
        raise UnknownNameError(phrase("The talk is not being shared. Start it with --share."))
    return classroom


Models = Annotated[Library, Depends(_library)]
Training = Annotated[Trainer, Depends(_trainer)]
Class = Annotated[Classroom, Depends(_classroom)]


def in_its_language(request: Request) -> Talk:
    """The API speaks English, but to a page's script, which names its language."""
    talk: Talk = request.app.state.talk
    if request.scope["path"].startswith("/api/"):
        asked = talk.lecture.catalogue.languages.find(request.query_params.get("lang", ""))
        return talk.speaking({"lang": (asked or ENGLISH).tag})
    return talk.speaking(request.query_params, request.headers.get("accept-language", ""))


def apart_for(talk: Talk, request: Request) -> Apart:
    """The lecturer never waits for a student."""
    shared = request.app.state
    apart: Apart = shared.pool.apart if talk.role == "student" else shared.apart
    return apart


async def viewer(request: Request) -> Talk:
    """The talk, as whoever asks may have it."""
    talk = in_its_language(request)
    if is_lecturer(request.scope):
        return talk
    return replace(talk, library=await _library(request), role="student")


Viewer = Annotated[Talk, Depends(viewer)]
