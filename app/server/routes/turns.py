"""Where a request's work is done, so that nobody waits for somebody else's model.

A shipped model takes milliseconds, and a thread would add a tenth to that, so it stays on the
event loop. Other models get a thread. Large ones share one thread: side by side, their memory
would add up, and each would take its share of the interpreter from the loop.
"""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from starlette.concurrency import run_in_threadpool

from ...rendering.deck import Slide
from ...rendering.state import Question
from ...rendering.view import View
from ...store.library import Library
from ..pace import may_be_slow, names_a_large_model

Result = TypeVar("Result")

_large_models = ThreadPoolExecutor(1, "large-models")


async def in_turn(
    library: Library, question: Question, work: Callable[[], Result], *, is_slow: bool = False
) -> Result:
    """`is_slow` is for work that takes long with any model."""
    if not is_slow and not may_be_slow(library, question):
        return work()
    if await run_in_threadpool(names_a_large_model, library, question):
        return await asyncio.wrap_future(_large_models.submit(work))
    return await run_in_threadpool(work)


async def drawn(render: Callable[..., Result], slide: Slide, view: View, *more: object) -> Result:
    work = partial(render, slide, view, *more)
    return await in_turn(view.library, view.state, work, is_slow=slide.is_slow)
