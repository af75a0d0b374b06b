"""Renders students' keystrokes in other processes, so that a full hall never slows the lecturer."""

import asyncio
import gzip
import os
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from functools import cache
from weakref import ref

from microgpt.errors import InputError
from microgpt.store.caches import MEGABYTE, SizedCache
from microgpt.store.model_file import SHIPPED

from ..rendering.deck import Slide
from ..rendering.render import renderer
from ..rendering.state import State
from ..rendering.view import View
from ..store.library import Library
from . import worker
from .pace import is_large
from .routes.turns import drawn

MOST_HELPERS = 4
FRAMES_KEPT = 3000  # a class that follows one lecturer asks for the same ones many times over


class Hall:
    def __init__(self, library: Library) -> None:
        # A large model stays in this process: a copy in every helper would take gigabytes.
        self._opened = SHIPPED[0] if is_large(library.get(None)) else library.opened
        self._frames: SizedCache[bytes] = SizedCache(FRAMES_KEPT, 50 * MEGABYTE)
        self._drawing_here = asyncio.Lock()  # so the lecturer waits for one student at most
        self._drawing: dict[object, asyncio.Task[bytes]] = {}
        self._warming: list[Future[None]] = []
        self._count = min(os.cpu_count() or 1, MOST_HELPERS)
        self._helpers = ProcessPoolExecutor(self._count, worker.CONTEXT, worker.settle_in)

    @property
    def is_busy(self) -> bool:
        """Whether a student's key is waiting for a helper."""
        return len(self._drawing) > self._count

    def open(self) -> None:
        self._warming = [self._helpers.submit(_warm_up, self._opened) for _ in range(self._count)]

    def close(self) -> None:
        self._helpers.shutdown(wait=False, cancel_futures=True)
        for process in worker.CONTEXT.active_children():
            process.kill()

    async def frame(self, slide: Slide, view: View, presented: str) -> bytes:
        """As gzipped JSON."""
        key = (slide, view.state, ref(view.trained), presented)
        if frame := self._frames.get(key):
            return frame
        # When the lecturer turns a page, the whole class asks for it before it has been drawn.
        if key not in self._drawing:
            self._drawing[key] = asyncio.create_task(self._draw(key, slide, view, presented))
        return await asyncio.shield(self._drawing[key])

    async def _draw(self, key: object, slide: Slide, view: View, presented: str) -> bytes:
        try:
            frame = await self._from_a_helper(slide, view, presented)
            if frame is None:
                async with self._drawing_here:
                    frame = await drawn(_packed, slide, view)
        finally:
            del self._drawing[key]
        self._frames.put(key, frame, len(frame))
        return frame

    async def _from_a_helper(self, slide: Slide, view: View, presented: str) -> bytes | None:
        if is_large(view.trained) or not all(job.done() for job in self._warming):
            return None
        state = view.state.model_copy(update={"model": view.model_name})
        try:
            job = self._helpers.submit(_render, self._opened, presented, slide.slug, state)
            return await asyncio.wrap_future(job)
        except (InputError, BrokenExecutor):  # such as a model that is only in our memory
            return None


def _packed(slide: Slide, view: View) -> bytes:
    return gzip.compress(renderer().frame_json(slide, view), compresslevel=1)


@cache
def _library(opened: str) -> Library:
    return Library(opened)


def _render(opened: str, presented: str, slug: str, state: State) -> bytes:
    return _packed(renderer().deck[slug], View(_library(opened).showing_only(presented), state))


def _warm_up(opened: str) -> None:
    for slide in renderer().deck.slides:
        if not slide.is_slow:
            _packed(slide, View(_library(opened), State()))
    worker.calm_the_collector()
