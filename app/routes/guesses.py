"""Frames that the lecturer's page may want next, many to a request.

A request costs the browser and the server about twice as much as a frame costs to draw.
"""

import asyncio
import time
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Request, Response
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.datastructures import QueryParams

from microgpt.errors import InputError

from ..deck import Slide
from ..library import Library
from ..render import Frame, renderer
from ..state import State
from ..view import View
from .dependencies import Models, lecturer_only
from .pages import in_time

MOST_GUESSES = 32
SECONDS_A_REQUEST = 0.07  # any longer, and the next key may find the machine still busy

router = APIRouter(dependencies=[Depends(lecturer_only)])


@router.post("/parts/{deck}/{slug}", response_model=list[Frame | None])
async def guessed_frames(
    deck: Literal["slides", "lab"],
    slug: str,
    queries: Annotated[list[str], Body(max_length=MOST_GUESSES)],
    library: Models,
    request: Request,
) -> Response:
    """A frame for as many of the query strings as there is time for. A refused one gives null."""
    slide = (renderer().lab if deck == "lab" else renderer().deck)[slug]
    hall = request.app.state.hall
    frames, deadline = [], time.monotonic() + SECONDS_A_REQUEST
    for query in queries:
        frames.append(await in_time(slide, _frame_if_any, slide, library, query))
        if time.monotonic() > deadline or (hall and hall.is_busy):
            break
        await asyncio.sleep(0)  # a key that was really pressed goes first
    return Response(to_json(frames), media_type="application/json")


def _frame_if_any(slide: Slide, library: Library, query: str) -> Frame | None:
    try:
        state = State.model_validate(dict(QueryParams(query)))
        return renderer().frame(slide, View(library, state))
    except (InputError, ValidationError):
        return None
