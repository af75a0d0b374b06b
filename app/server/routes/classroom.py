"""Leading a class, and following one."""

import asyncio
from collections.abc import AsyncIterator
from urllib.parse import parse_qsl, urlencode

from fastapi import APIRouter, Depends
from fastapi.responses import HTMLResponse
from fastapi.sse import EventSourceResponse
from pydantic import BaseModel, Field

from ...store.recital import recital, with_name
from ..classroom import STAND_IN, Place
from .dependencies import Class, Viewer, lecturer_only

router = APIRouter()


class Sharing(BaseModel):
    presented: str
    shared: str = Field(description="The model that students get")
    reason: str = Field(default="", description="Why they do not get the one presented")


@router.put("/api/class", dependencies=[Depends(lecturer_only)])
async def lead(classroom: Class, talk: Viewer, place: Place, allow: str = "") -> Sharing:
    """Moves the class. A model that recites its list is withheld until `allow` has named it."""
    library, query = talk.library, dict(parse_qsl(place.query, keep_blank_values=True))
    entry = talk.as_asked(query).lecture[place.slug]
    slug, [name, *_] = entry.slug, talk.models_in([entry], query)
    model = library.get(name)
    is_cleared = allow == name or classroom.is_cleared(model)
    if not is_cleared and (reason := await asyncio.to_thread(recital, model, library)):
        # The rest of the query stays here too: a click can put a recited name in the prefix.
        kept = {name: query[name] for name in ("lecture", "program") if name in query}
        classroom.lead(Place(slug, urlencode(kept | {"model": STAND_IN}), talk.edition), STAND_IN)
        reason = talk.language.said(with_name(name, reason))
        return Sharing(presented=name, shared=STAND_IN, reason=reason)
    classroom.clear(model)
    classroom.lead(Place(slug, place.query, talk.edition), name)
    return Sharing(presented=name, shared=name)


@router.get("/api/class/events", response_class=EventSourceResponse)
async def follow(classroom: Class) -> AsyncIterator[Place]:
    """Where the lecturer is, now and after each move. A slow reader skips to the latest."""
    while True:
        moved = classroom.moved
        if classroom.place:
            yield classroom.place
        await moved.wait()


@router.get("/parts/join", response_class=HTMLResponse, dependencies=[Depends(lecturer_only)])
async def join_part(classroom: Class, talk: Viewer) -> str:
    import segno

    picture = segno.make_qr(classroom.invitation).svg_data_uri(light="white", omitsize=True)
    return talk.templates.render("join.html", classroom=classroom, picture=picture)
