"""Puts the routes, the static files and the error replies together."""

import mimetypes
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from importlib.metadata import version

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import Response
from fastapi.staticfiles import StaticFiles

from microgpt.errors import InputError
from microgpt.phrases import phrase
from microgpt.store.model_file import SHIPPED

from ..errors import UnknownNameError
from ..lectures.folder import Folder
from ..program_file import ProgramFile
from ..rendering.talk import Talk
from ..rendering.validation import describe
from ..store.storage import SAVE_SECONDS
from ..training.lists import Lists
from .apart import AT_ONCE, Apart
from .classroom import Classroom
from .compression import Compression
from .door import Door
from .gpt2_download import BackgroundGpt2
from .guard import LOOPBACK_HOSTS, Guard
from .render_pool import RenderPool
from .routes import api, gpt2, guesses, lecture, lists, models, pages, training
from .routes import classroom as classroom_routes
from .routes.dependencies import in_its_language, only_whole_characters
from .scheduling import is_large
from .trainer import Trainer
from .watcher import Watcher

MAX_JSON_BYTES = 100_000  # a body is parsed before its route asks who sent it
# Python would ask the Windows registry, which can call any of these text/plain.
MEDIA_TYPES = {
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
    ".ttf": "font/ttf",
}
STATIC_FOLDERS = {
    "/static": ("microgpt_talk.static", ""),
    "/fonts/sans": ("fontpkg_ibm_plex_sans", "files"),
    "/fonts/mono": ("fontpkg_ibm_plex_mono", "files"),
}


def create_app(
    talk: Talk,
    classroom: Classroom | None = None,
    watched: Folder | None = None,
    program: ProgramFile | None = None,
) -> FastAPI:
    """`watched` is the folder that the talk's lecture was read from. `program` is read here."""
    library = talk.library
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    app = FastAPI(
        title="microgpt-talk",
        version=version("microgpt-talk"),
        lifespan=_warm_up,
        max_body_size=MAX_JSON_BYTES,
        docs_url=None,  # these two pages load scripts from the internet
        redoc_url=None,
    )
    is_watched = bool(watched or program)
    app.state.talk = replace(talk, role="lecturer" if classroom else "alone", is_watched=is_watched)
    app.state.program, app.state.apart = program, Apart(AT_ONCE)
    app.state.lists, app.state.is_warm = Lists(), False
    app.state.gpt2 = library.gpt2 = BackgroundGpt2(library.gpt2.folder)
    app.state.trainer = Trainer(library, beside_a_class=classroom is not None)
    app.state.classroom, app.state.pool = classroom, classroom and RenderPool(library)
    app.state.watcher = Watcher(
        watched, program, app.state.talk, partial(setattr, app.state, "talk")
    )
    if program:  # a mistake in it is shown on the page, which then waits for the next save
        program.trials = app.state.apart.trials
        app.state.watcher.read(program)
    for group in (pages, api):  # these take no body
        app.include_router(group.router)
    for group in (guesses, gpt2, lecture, lists, models, training, classroom_routes):
        app.include_router(group.router, dependencies=[Depends(only_whole_characters)])
    for path, folder in STATIC_FOLDERS.items():
        app.mount(path, StaticFiles(packages=[folder]))
    app.add_exception_handler(InputError, _refuse)
    app.add_exception_handler(RequestValidationError, _refuse)
    app.add_exception_handler(404, _refuse_unknown_page)
    app.add_middleware(Compression)
    if classroom:
        app.add_middleware(Door, classroom=classroom)
    app.add_middleware(Guard, hosts=[*LOOPBACK_HOSTS, *(classroom.addresses if classroom else ())])
    return app


@asynccontextmanager
async def _warm_up(app: FastAPI) -> AsyncIterator[None]:
    """Compiles each slide and measures the model before the first key asks for either."""
    talk: Talk = app.state.talk
    program: ProgramFile | None = app.state.program
    stopping = threading.Event()

    def render_all() -> None:
        if talk.program.is_edited:  # it is slower, and the next save would waste the work
            return
        stopping.wait(0.3)
        # A large model would take minutes, beside the requests that take turns with it.
        query = {"model": SHIPPED[0]} if is_large(talk.library.get(None)) else {}
        for entry in talk.lecture.entries:
            if not entry.slide.facts.is_slow and not stopping.wait(
                0.02
            ):  # pauses let pages through
                talk.respond(f"/parts/slides/{entry.slug}", query)
        app.state.is_warm = True

    def sweep() -> None:
        talk.library.storage.sweep()
        if not stopping.wait(SAVE_SECONDS):  # what was too young to judge is now old enough
            talk.library.storage.sweep()

    def watch() -> None:
        if program and talk.has_own_program:
            app.state.apart.trials.get_ready(AT_ONCE)
        app.state.watcher.run(stopping)

    workers = [threading.Thread(target=job, daemon=True) for job in (render_all, sweep, watch)]
    for worker in workers:
        worker.start()
    if app.state.pool:
        app.state.pool.open()
    yield
    stopping.set()
    app.state.trainer.stop_worker()
    if app.state.pool:
        app.state.pool.close()
    for worker in workers:
        worker.join()
    app.state.apart.close()


def _refuse_unknown_page(request: Request, error: Exception) -> Response:
    return _refuse(
        request,
        UnknownNameError(phrase("There is no page at %(path)s.", path=request.scope["path"])),
    )


def _refuse(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        error = InputError(describe(error.errors()))
    assert isinstance(error, InputError)
    return pages.as_response(in_its_language(request).refusal(request.scope["path"], error))
