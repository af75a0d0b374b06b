"""Renders students' keystrokes in other processes, so that a full hall never slows the lecturer."""

import asyncio
import gzip
import os
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from weakref import ref

from microgpt.errors import InputError
from microgpt.store.caches import MEGABYTE, SizedCache
from microgpt.store.model_file import SHIPPED

from .. import shipped
from ..rendering.routing import Reply
from ..rendering.talk import Talk
from ..store.library import Library
from . import scheduling, worker
from .apart import Apart, Edition
from .scheduling import is_large

MOST_HELPERS = 4
FRAMES_KEPT = 3000  # a class that follows one lecturer asks for the same ones many times over

Fields = dict[str, str]


class RenderPool:
    def __init__(self, library: Library) -> None:
        # A large model stays in this process: a copy in every helper would take gigabytes.
        stays_here = is_large(library.get(None)) or not library.shares_text_model
        self._opened = SHIPPED[0] if stays_here else library.opened
        self._replies: SizedCache[Reply] = SizedCache(FRAMES_KEPT, 50 * MEGABYTE)
        self._drawing_here = asyncio.Lock()  # so the lecturer waits for one student at most
        self._drawing: dict[object, asyncio.Task[Reply]] = {}
        self._warming: list[Future[None]] = []
        self._count = min(os.cpu_count() or 1, MOST_HELPERS)
        self._context = worker.OwnProcesses()
        self._helpers = ProcessPoolExecutor(self._count, self._context, worker.settle_in)
        self.apart = Apart(self._count)  # for the lecturer's own program

    @property
    def is_busy(self) -> bool:
        """Whether a student's key is waiting for a helper."""
        return len(self._drawing) > self._count

    def open(self) -> None:
        self._warming = [self._helpers.submit(_warm_up, self._opened) for _ in range(self._count)]

    def close(self) -> None:
        self._helpers.shutdown(wait=False, cancel_futures=True)
        self._context.kill_all()
        self.apart.close()

    async def respond(self, talk: Talk, path: str, query: Fields, presented: str) -> Reply:
        """As `talk.respond`, but gzipped."""
        is_slow, [name, *_] = talk.demands(path, query)
        if is_slow or name not in talk.library.names:
            reply = await self.apart.respond(talk, path, query)
            return reply or await scheduling.respond(talk, path, query)
        query = query | {"model": name, "lang": query.get("lang") or talk.language.tag}
        model, edition = ref(talk.library.get(name)), talk.edition
        key = (path, frozenset(query.items()), model, edition, presented)
        if reply := self._replies.get(key):
            return reply
        # When the lecturer turns a page, the whole class asks for it before it has been drawn.
        if key not in self._drawing:
            self._drawing[key] = asyncio.create_task(self._draw(key, talk, path, query, presented))
        return await asyncio.shield(self._drawing[key])

    async def _draw(self, key: object, talk: Talk, path: str, query: Fields, shown: str) -> Reply:
        try:
            if reply := await self.apart.respond(talk, path, query):
                reply = _gzipped(reply)
            else:
                reply = await self._from_a_helper(talk, path, query, shown)
            if reply is None:
                async with self._drawing_here:
                    reply = _gzipped(await scheduling.respond(talk, path, query))
        finally:
            del self._drawing[key]
        self._replies.put(key, reply, len(reply.body))
        return reply

    async def _from_a_helper(
        self, talk: Talk, path: str, query: Fields, presented: str
    ) -> Reply | None:
        if is_large(talk.library.get(query["model"])) or not all(x.done() for x in self._warming):
            return None
        try:
            lecture = Edition.of(talk)
            job = self._helpers.submit(_respond, self._opened, lecture, presented, path, query)
            reply = await asyncio.wrap_future(job)
        except (InputError, BrokenExecutor):
            return None
        # A model may be in our memory alone.
        return reply if reply and reply.status == 200 else None


def _gzipped(reply: Reply) -> Reply:
    body = gzip.compress(reply.body, compresslevel=1)
    return replace(reply, body=body, headers={"Content-Encoding": "gzip"})


@cache
def _talk(opened: str) -> Talk:
    return replace(shipped.talk(Library(opened)), role="student")


def _respond(
    opened: str, wanted: Edition, presented: str, path: str, query: Fields
) -> Reply | None:
    if not (talk := wanted.applied_to(_talk(opened))):
        return None
    return _gzipped(
        replace(talk, library=talk.library.showing_only(presented)).respond(path, query)
    )


def _warm_up(opened: str) -> None:
    talk = _talk(opened).for_others()
    for entry in talk.lecture.entries:
        if not entry.slide.facts.is_slow:
            talk.respond(f"/parts/slides/{entry.slug}")
    worker.calm_the_collector()
