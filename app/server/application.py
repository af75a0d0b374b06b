"""Puts the routes, the static files and the error replies together."""

import mimetypes
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles

from microgpt.errors import InputError
from microgpt.store.model_file import SHIPPED

from ..rendering.render import renderer
from ..rendering.state import State
from ..rendering.view import View
from ..store.library import Library, UnknownModelError, UnknownNameError
from ..store.storage import SAVE_SECONDS, printable
from .classroom import Classroom
from .compression import Compression
from .door import Door
from .guard import LOOPBACK_HOSTS, Guard, wants_json
from .pace import is_large
from .render_pool import Hall
from .routes import api, gpt2, guesses, lists, models, pages, reading, training
from .routes import classroom as classroom_routes
from .routes.dependencies import only_whole_characters
from .trainer import BusyError, Trainer

MAX_JSON_BYTES = 100_000  # a body is parsed before its route asks who sent it
STATUSES: dict[type[Exception], int] = {
    UnknownNameError: 404,
    UnknownModelError: 404,
    BusyError: 409,
}
STATIC_FOLDERS = {
    "/static": ("microgpt_talk.static", ""),
    "/fonts/sans": ("fontpkg_ibm_plex_sans", "files"),
    "/fonts/mono": ("fontpkg_ibm_plex_mono", "files"),
}


def create_app(library: Library, classroom: Classroom | None = None) -> FastAPI:
    renderer()  # a broken slide file stops us here
    mimetypes.add_type("text/javascript", ".js")  # the Windows registry can say text/plain
    app = FastAPI(
        title="microgpt-talk",
        version=version("microgpt-talk"),
        lifespan=_warm_up,
        dependencies=[Depends(only_whole_characters)],
        max_body_size=MAX_JSON_BYTES,
        docs_url=None,  # these two pages load scripts from the internet
        redoc_url=None,
    )
    app.state.library, app.state.lists = library, {}
    app.state.trainer = Trainer(library, beside_a_class=classroom is not None)
    app.state.classroom, app.state.hall = classroom, classroom and Hall(library)
    for group in (pages, guesses, api, gpt2, reading, lists, models, training, classroom_routes):
        app.include_router(group.router)
    for path, folder in STATIC_FOLDERS.items():
        app.mount(path, StaticFiles(packages=[folder]))
    app.add_exception_handler(InputError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.add_middleware(Compression)
    if classroom:
        app.add_middleware(Door, classroom=classroom)
    app.add_middleware(Guard, hosts=[*LOOPBACK_HOSTS, *(classroom.addresses if classroom else ())])
    return app


@asynccontextmanager
async def _warm_up(app: FastAPI) -> AsyncIterator[None]:
    """Compiles each slide and measures the model before the first key asks for either."""
    stopping = threading.Event()

    def render_all() -> None:
        stopping.wait(0.3)
        library = app.state.library
        # A large model would take minutes, beside the requests that take turns with it.
        state = State(model=SHIPPED[0] if is_large(library.get(None)) else None)
        for slide in renderer().deck.slides:
            if not slide.is_slow and not stopping.wait(0.02):  # pauses let pages through
                renderer().frame(slide, View(library, state))

    def sweep() -> None:
        app.state.library.storage.sweep()
        if not stopping.wait(SAVE_SECONDS):  # what was too young to judge is now old enough
            app.state.library.storage.sweep()

    workers = [threading.Thread(target=job, daemon=True) for job in (render_all, sweep)]
    for worker in workers:
        worker.start()
    if app.state.hall:
        app.state.hall.open()
    yield
    stopping.set()
    app.state.trainer.stop_worker()
    if app.state.hall:
        app.state.hall.close()
    for worker in workers:
        worker.join()


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        reason = " ".join(f"Bad {fault['loc'][-1]}: {fault['msg']}." for fault in error.errors())
    else:
        reason = str(error)
    reason, status = printable(reason), STATUSES.get(type(error), 422)
    if not wants_json(request.scope):
        return HTMLResponse(renderer().template("refusal.html", reason=reason), status)
    details = error.details if isinstance(error, InputError) else {}
    return JSONResponse({"detail": reason, **details}, status)
