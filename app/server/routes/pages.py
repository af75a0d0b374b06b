"""The deck, the lab and the speaker view: whole pages, and the parts that a page swaps in."""

from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import HTMLResponse

from ...rendering.inspector import Inquiry, Listing, inspect
from ...rendering.render import Frame, renderer
from ...rendering.view import View
from ..guard import is_lecturer
from .dependencies import TAKES_STATE, Models, Role, Viewing, lecturer_only
from .turns import drawn, in_turn

router = APIRouter()


@router.get("/parts/slides/{slug}", response_model=Frame, openapi_extra=TAKES_STATE)
async def slide_parts(slug: str, view: Viewing, request: Request) -> Response:
    slide, state = renderer().deck[slug], request.app.state
    takes_gzip = "gzip" in request.headers.get("accept-encoding", "")
    if slide.is_slow or is_lecturer(request.scope) or not takes_gzip:
        content, headers = await drawn(renderer().frame_json, slide, view), {}
    else:
        content = await state.hall.frame(slide, view, state.classroom.model)
        headers = {"Content-Encoding": "gzip"}
    return Response(content, headers=headers, media_type="application/json")


@router.get("/slides/{slug}", response_class=HTMLResponse, openapi_extra=TAKES_STATE)
async def slide_page(slug: str, view: Viewing, role: Role) -> str:
    slide = renderer().deck[slug]
    return await drawn(renderer().page, slide, view, role)


@router.get("/", response_class=HTMLResponse)
async def first_slide(view: Viewing, role: Role) -> str:
    return await drawn(renderer().page, renderer().deck.slides[0], view, role)


@router.get("/parts/lab/{slug}", openapi_extra=TAKES_STATE)
async def bench_parts(slug: str, view: Viewing) -> Frame:
    return await drawn(renderer().frame, renderer().lab[slug], view)


@router.get("/lab/{slug}", response_class=HTMLResponse)
async def bench_page(slug: str, view: Viewing, role: Role) -> str:
    return await drawn(renderer().page, renderer().lab[slug], view, role)


@router.get("/lab", response_class=HTMLResponse)
async def first_bench(view: Viewing, role: Role) -> str:
    return await drawn(renderer().page, renderer().lab.slides[0], view, role)


@router.get("/presenter/{slug}", response_class=HTMLResponse, dependencies=[Depends(lecturer_only)])
async def speaker_view(slug: str, view: Viewing, role: Role) -> str:
    slide = renderer().deck[slug]
    return await drawn(renderer().page, slide, view, role, "presenter.html")


@router.get("/presenter", response_class=HTMLResponse, dependencies=[Depends(lecturer_only)])
async def first_speaker_view(view: Viewing, role: Role) -> str:
    return await drawn(renderer().page, renderer().deck.slides[0], view, role, "presenter.html")


@router.get("/parts/inspector", response_class=HTMLResponse)
async def inspector_part(library: Models, inquiry: Annotated[Inquiry, Query()]) -> str:
    def explain() -> str:
        view = View(library, inquiry)
        found = inspect(view, inquiry)
        template = "listing" if isinstance(found, Listing) else "explanation"
        return renderer().template(f"inspector/{template}.html", found=found, view=view)

    return await in_turn(library, inquiry, explain, is_slow=True)
