"""Hands each of the talk's own paths to `Talk.respond`."""

from fastapi import APIRouter, Request, Response

from ...rendering.pages import routes
from ...rendering.routing import Reply
from ...rendering.state import State
from .. import scheduling
from .dependencies import VARY, apart_for, viewer

# Left to FastAPI, the query would take a quarter of a keystroke's time. So /openapi.json is told.
STATE = [
    {"name": name, "in": "query", "schema": schema}
    for name, schema in State.model_json_schema()["properties"].items()
] + [{"name": "lang", "in": "query", "schema": {"type": "string"}}]
SLUG = {"name": "slug", "in": "path", "required": True, "schema": {"type": "string"}}

router = APIRouter()


def as_response(reply: Reply) -> Response:
    return Response(reply.body, reply.status, {**reply.headers, **VARY}, reply.media_type)


async def page(request: Request) -> Response:
    talk = await viewer(request)
    path, query = request.scope["path"], dict(request.query_params)
    is_keystroke = talk.role == "student" and path.startswith("/parts/slides/")
    shared = request.app.state
    if is_keystroke and "gzip" in request.headers.get("accept-encoding", ""):
        return as_response(await shared.pool.respond(talk, path, query, shared.classroom.model))
    reply = await apart_for(talk, request).respond(talk, path, query)
    return as_response(reply or await scheduling.respond(talk, path, query))


for pattern, route in routes.by_pattern.items():
    router.add_api_route(
        pattern,
        page,
        name=route.answer.__name__,
        description=route.answer.__doc__,
        response_class=Response,
        openapi_extra={"parameters": [SLUG, *STATE] if "{slug}" in pattern else STATE},
    )
