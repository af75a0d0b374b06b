"""What routes ask FastAPI to hand them."""

import json
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool

from microgpt.errors import InputError

from ...rendering.state import State
from ...rendering.view import View
from ...store.library import Library, UnknownNameError
from ..classroom import Classroom
from ..guard import is_lecturer
from ..pace import may_be_slow
from ..trainer import Trainer


async def lecturer_only(request: Request) -> None:
    if not is_lecturer(request.scope):
        raise HTTPException(403, "Only the lecturer can do that, on the lecturer's own machine.")


async def only_whole_characters(request: Request) -> None:
    """JSON can spell half a surrogate pair, which could then be neither saved nor sent."""
    if request.scope["route"].body_field:
        try:
            json.dumps(await request.json(), ensure_ascii=False).encode()
        except UnicodeEncodeError as error:
            raise InputError("That text holds half a character (a lone surrogate).") from error
        except (ValueError, RecursionError):
            pass  # not JSON at all, as FastAPI is about to say


async def _library(request: Request) -> Library:
    library: Library = request.app.state.library
    if is_lecturer(request.scope):
        return library
    return (await _classroom(request)).for_students(library)


async def _trainer(request: Request) -> Trainer:
    trainer: Trainer = request.app.state.trainer
    return trainer


async def _classroom(request: Request) -> Classroom:
    classroom: Classroom | None = request.app.state.classroom
    if classroom is None:
        raise UnknownNameError("The talk is not being shared. Start it with --share.")
    return classroom


Models = Annotated[Library, Depends(_library)]
Training = Annotated[Trainer, Depends(_trainer)]
Class = Annotated[Classroom, Depends(_classroom)]


async def _view(request: Request) -> View:
    """Left to FastAPI, this query would take a quarter of a keystroke's time."""
    try:
        state = State.model_validate(dict(request.query_params))
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from error
    library = await _library(request)
    if may_be_slow(library, state):  # it may open a file, and write a word to open on
        return await run_in_threadpool(View, library, state)
    return View(library, state)


# So it has to be told what to put in /openapi.json.
TAKES_STATE = {
    "parameters": [
        {"name": name, "in": "query", "schema": schema}
        for name, schema in State.model_json_schema()["properties"].items()
    ]
}
Viewing = Annotated[View, Depends(_view)]


async def _role(request: Request) -> str:
    if not is_lecturer(request.scope):
        return "student"
    return "lecturer" if request.app.state.classroom else "alone"


Role = Annotated[str, Depends(_role)]
