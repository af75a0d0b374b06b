"""Frames that the lecturer's page may want next, many to a request.

A request costs the browser and the server about twice as much as a frame costs to draw.
"""

import asyncio
import time
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Request, Response
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams

from microgpt.errors import InputError

from ...rendering.deck import Slide
from ...rendering.render import Frame, renderer
from ...rendering.state import State
from ...rendering.view import View
from ...store.library import Library
from ..pace import may_be_slow, names_a_large_model
from .dependencies import Models, lecturer_only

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
        frames.append(await _frame_if_any(slide, library, query))
        if time.monotonic() > deadline or (hall and hall.is_busy):
            break
        await asyncio.sleep(0)  # a key that was really pressed goes first
    return Response(to_json(frames), media_type="application/json")


async def _frame_if_any(slide: Slide, library: Library, query: str) -> Frame | None:
    def draw() -> Frame | None:
        # One guess at a large model could keep a real key waiting for seconds.
        if may_be_slow(library, state) and names_a_large_model(library, state):
            return None
        return renderer().frame(slide, View(library, state))

    try:
        state = State.model_validate(dict(QueryParams(query)))
        is_slow = slide.is_slow or may_be_slow(library, state)
        return await run_in_threadpool(draw) if is_slow else draw()
    except (InputError, ValidationError):
        return None
