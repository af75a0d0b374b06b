"""Frames that the lecturer's page may want next, many to a request.

A request costs the browser and the server about twice as much as a frame costs to draw.
"""

import asyncio
import time
from typing import Annotated, Literal

from fastapi import APIRouter, Body, Depends, Request, Response
from starlette.datastructures import QueryParams

from ...rendering.frames import Frame
from ...rendering.talk import Talk
from .. import scheduling
from .dependencies import Viewer, lecturer_only

MOST_GUESSES = 32
SECONDS_A_REQUEST = 0.07  # any longer, and the next key may find the machine still busy
NO_FRAME = b"null"

router = APIRouter(dependencies=[Depends(lecturer_only)])


@router.post("/parts/{deck}/{slug}", response_model=list[Frame | None])
async def guessed_frames(
    deck: Literal["slides", "lab"],
    slug: str,
    queries: Annotated[list[str], Body(max_length=MOST_GUESSES)],
    talk: Viewer,
    request: Request,
) -> Response:
    """A frame for as many of the query strings as there is time for. A refused one gives null."""
    pool = request.app.state.pool
    frames, deadline = [], time.monotonic() + SECONDS_A_REQUEST
    for query in queries:
        frames.append(await _frame_if_any(talk, f"/parts/{deck}/{slug}", dict(QueryParams(query))))
        if time.monotonic() > deadline or (pool and pool.is_busy):
            break
        await asyncio.sleep(0)  # a key that was really pressed goes first
    return Response(b"[%s]" % b",".join(frames), media_type="application/json")


async def _frame_if_any(talk: Talk, path: str, query: dict[str, str]) -> bytes:
    _, models = talk.demands(path, query)
    # One guess at a large model, or an edited program, could keep a real key waiting for seconds.
    if talk.is_edited(query) or await scheduling.any_is_large(talk.library, models):
        return NO_FRAME
    reply = await scheduling.respond(talk, path, query)
    return reply.body if reply.status == 200 else NO_FRAME
