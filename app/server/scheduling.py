"""Where a request's work is done, so that nobody waits for somebody else's model.

A shipped model takes milliseconds, and a thread would add a tenth to that, so it stays on the
event loop, but for a first visit, which may measure a whole list. That and other models get a
thread. Large ones share one thread: side by side, their memory would add up, and each would take
its share of the interpreter from the loop.
"""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

from starlette.concurrency import run_in_threadpool

from microgpt.errors import InputError
from microgpt.store.caches import SizedCache
from microgpt.store.model import Model
from microgpt.store.model_file import SHIPPED
from microgpt.tracing.trace import step_bytes

from ..rendering.routing import Reply
from ..rendering.talk import Talk
from ..store.library import Library

MOST_SMALL_PARAMETERS = 200_000
MOST_SMALL_STEP_BYTES = 100_000
QUICK_TO_CHANGE = ("prefix", "position", "stage", "temperature")  # no list is measured for these

Result = TypeVar("Result")

_large_models = ThreadPoolExecutor(1, "large-models")
_visited: SizedCache[bool] = SizedCache(1000)


def is_large(model: Model) -> bool:
    return (
        model.parameter_count > MOST_SMALL_PARAMETERS
        or step_bytes(model, model.max_letters) > MOST_SMALL_STEP_BYTES
    )


async def any_is_large(library: Library, models: Sequence[str]) -> bool:
    def open_and_measure() -> bool:
        with suppress(InputError):  # whoever needs that model will say what is wrong
            return any(is_large(library.get(name)) for name in models)
        return False

    return not _all_ship(models) and await run_in_threadpool(open_and_measure)


async def in_turn(
    library: Library, models: Sequence[str], work: Callable[[], Result], *, is_slow: bool = False
) -> Result:
    """`is_slow` is for work that takes long with any model."""
    if not is_slow and _all_ship(models):
        return work()
    if await any_is_large(library, models):
        return await asyncio.wrap_future(_large_models.submit(work))
    return await run_in_threadpool(work)


async def respond(talk: Talk, path: str, query: Mapping[str, str]) -> Reply:
    is_slow, models = talk.demands(path, query)
    lasting = frozenset(item for item in query.items() if item[0] not in QUICK_TO_CHANGE)
    visit = hash((path, lasting, talk.language.tag, *models))
    is_slow = is_slow or talk.is_edited(query) or not _visited.get(visit)
    reply = await in_turn(talk.library, models, partial(talk.respond, path, query), is_slow=is_slow)
    if reply.status == 200:
        _visited.put(visit, True)
    return reply


def _all_ship(models: Sequence[str]) -> bool:
    return all(name in SHIPPED for name in models)
