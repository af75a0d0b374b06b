"""A batch of text in shards, with a core for each.

BLAS can share one product among cores, but the work between products would then wait for one of
them. A shard has a whole pass to itself instead: NumPy lets other threads run while it computes.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import partial

import numpy as np

from ..recipes import Recipe
from .adam import Adam
from .batches import Batch, split
from .network import Network
from .parameters import Parameters

POSITIONS_A_SHARD = 384  # with fewer, a product is too small to be fast
MOST_SHARDS = 8

Map = Callable[..., Iterable[float]]


def steps(recipe: Recipe, parameters: Parameters, batches: Iterable[Batch]) -> Iterator[float]:
    """As `loop.steps`. The recipe alone decides the shards, so any cores give the same numbers."""
    size = shard_size(recipe)
    count = -(-recipe.batch_size // size)
    owners = [parameters, *(parameters.with_own_grad() for _ in range(count - 1))]
    networks = [
        Network(recipe.config, owner, recipe.dropout, seed)
        for seed, owner in enumerate(owners, abs(recipe.seed) * count)
    ]
    adam, one_blas_thread = Adam(parameters, recipe), _blas_limiter()
    with _side_by_side(min(count, _cores())) as each:
        for batch in batches:
            shards = list(split(batch, size))
            with one_blas_thread():
                loss = sum(each(partial(_learn, len(batch.tokens)), networks, shards))
                for other in owners[1 : len(shards)]:
                    parameters.grad += other.grad
                adam.step()
            yield loss


def shard_size(recipe: Recipe) -> int:
    """In texts."""
    wanted = recipe.batch_size * recipe.config.block_size // POSITIONS_A_SHARD
    return -(-recipe.batch_size // min(max(wanted, 1), MOST_SHARDS))


def _learn(positions: int, network: Network, shard: Batch) -> float:
    """This shard's part of the mean loss over `positions`, and of its gradient."""
    loss = network.loss(shard)
    network.backward(positions)
    return loss * len(shard.tokens) / positions


def _cores() -> int:
    if sys.platform == "emscripten":  # a browser's Python has no threads
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def _side_by_side(threads: int) -> Iterator[Map]:
    """Gives a `map` that runs on this many threads."""
    if threads == 1:
        yield map
        return
    # A new thread would warn of an overflow that its caller has chosen to report in words.
    with ThreadPoolExecutor(threads, initializer=partial(np.seterr, **np.geterr())) as pool:
        yield pool.map


def _blas_limiter() -> Callable[[], AbstractContextManager[object]]:
    """BLAS's own threads would compete with ours, and their number can change how it rounds."""
    if sys.platform == "emscripten":
        return nullcontext
    from threadpoolctl import ThreadpoolController

    return partial(ThreadpoolController().limit, limits=1, user_api="blas")
