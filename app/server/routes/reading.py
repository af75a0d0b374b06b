"""The talk as an article, the annotated listing, and pages to print."""

from functools import partial

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, PlainTextResponse

from ...rendering import documents
from ...rendering.render import Frame, renderer
from ...rendering.source import source
from ...rendering.view import View
from ...store.recital import reason_not_to_export
from ..guard import is_lecturer
from .dependencies import Role, Viewing
from .turns import drawn, in_turn

router = APIRouter()


@router.get("/read", response_class=HTMLResponse)
async def article(view: Viewing, role: Role) -> str:
    work = partial(documents.article, view, role)
    return await in_turn(view.library, view.state, work, is_slow=True)


@router.get("/parts/read/{slug}")
async def article_part(slug: str, view: Viewing) -> Frame:
    return await drawn(documents.section, renderer().deck[slug], view)


@router.get("/parts/questions/{folder}")
async def questions_part(folder: str, view: Viewing) -> Frame:
    work = partial(documents.questions, renderer().deck.chapter(folder), view)
    return await in_turn(view.library, view.state, work, is_slow=True)


@router.get("/code", response_class=HTMLResponse)
async def listing(view: Viewing, role: Role) -> str:
    return renderer().template("code/page.html", frame=await listing_part(view), role=role)


@router.get("/parts/code/listing")
async def listing_part(view: Viewing) -> Frame:
    return await in_turn(view.library, view.state, partial(documents.listing, view))


@router.get("/code/gpt.py", response_class=PlainTextResponse)
async def download_program() -> PlainTextResponse:
    headers = {"Content-Disposition": 'attachment; filename="gpt.py"'}
    return PlainTextResponse(source().text, headers=headers)


@router.get("/print", response_class=HTMLResponse)
async def slides_to_print(request: Request, view: Viewing, allow: str = "") -> str:
    """Every slide, a page each. A model that recites its list must be named in `allow`."""
    return await _on_paper(request, view, allow, with_notes=False)


@router.get("/handout", response_class=HTMLResponse)
async def handout(request: Request, view: Viewing, allow: str = "") -> str:
    """The same, with the notes."""
    return await _on_paper(request, view, allow, with_notes=True)


async def _on_paper(request: Request, view: View, allow: str, *, with_notes: bool) -> str:
    def work() -> str:
        return _question(request, view, allow) or documents.handout(view, with_notes=with_notes)

    return await in_turn(view.library, view.state, work, is_slow=True)


def _question(request: Request, view: View, allow: str) -> str | None:
    # A student has no model but those that the lecturer has let them have.
    if allow == view.model_name or not is_lecturer(request.scope):
        return None
    if not (reason := reason_not_to_export(view.library, view.model_name)):
        return None
    query = request.url.include_query_params(allow=view.model_name).query
    return renderer().template("recital.html", reason=reason, query=query)
