"""Trains GPT-2's architecture on the characters of a text."""

import random
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from ..arrays import loop
from ..arrays.batches import SEPARATOR, Batch, chunks, encode
from ..arrays.network import Network
from ..arrays.parameters import Array, initial_gpt2
from ..errors import InputError
from ..lists.bundled import fingerprint
from ..lists.encoding import decode
from ..lists.limits import MAX_ALPHABET
from ..lists.reader import read_bytes
from ..recipes import Recipe
from ..store.model import ListInfo, Snapshot
from .fine_tuning import Start
from .planning import checked_plan
from .run import Result

SHORTEST_TEXT = 40
MOST_HELD_OUT_SCORED = 200_000


def read_text(path: Path, encoding: str | None = None) -> str:
    text = decode(read_bytes(path), encoding).replace("\r\n", "\n").replace(SEPARATOR, "")
    if len(text) < SHORTEST_TEXT:
        raise InputError(f"{path.name} has {len(text)} characters, and needs {SHORTEST_TEXT}.")
    if (distinct := len(set(text))) > MAX_ALPHABET:
        raise InputError(f"It uses {distinct:,} characters, and the limit is {MAX_ALPHABET:,}.")
    return text


def random_chunks(text: Array, recipe: Recipe) -> Iterator[Batch]:
    rng, length = np.random.default_rng(abs(recipe.seed)), recipe.config.block_size
    room, count = len(text) - length, recipe.batch_size
    while True:
        starts = rng.integers(room, size=count)
        batch = chunks(text, starts, length)
        yield batch


def every_chunk(ids: Array, recipe: Recipe) -> list[Batch]:
    length, size = min(recipe.config.block_size, len(ids) - 1), recipe.batch_size
    starts = np.arange(0, min(len(ids), MOST_HELD_OUT_SCORED) - length, length)
    return [chunks(ids, starts[i : i + size], length) for i in range(0, len(starts), size)]


def train_on_text(
    text: str,
    recipe: Recipe,
    text_name: str,
    start: Start | None = None,
    *,
    on_step: Callable[[float], object] = lambda loss: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Result:
    """The last tenth is held out."""
    cut = len(text) * 9 // 10
    recipe = recipe.changed(block_size=min(recipe.config.block_size, cut - 1))
    plan = checked_plan(recipe, [text], ListInfo(text_name, fingerprint([text]), len(text)), start)
    kept, held_out = np.split(encode(text, plan.uchars), [cut])
    parameters = initial_gpt2(recipe.config, len(plan.uchars), abs(recipe.seed))
    seed = abs(recipe.seed)
    if start:
        start.copy_into({name: parameters[name].data for name in parameters.names}, plan.uchars)
        seed += start.steps_on([text])  # or it would read the same chunks again
    batches = random_chunks(kept, recipe.changed(seed=seed))

    losses, began = [], time.perf_counter()
    for loss in loop.watched(loop.steps(recipe, parameters, batches), recipe):
        losses.append(loss)
        on_step(loss)
        if should_stop():
            break
    seconds = time.perf_counter() - began

    held_out_loss = Network(recipe.config, parameters).mean_loss(every_chunk(held_out, recipe))
    last = Snapshot(len(losses), parameters.snapshot(), held_out_loss)
    return Result(plan.model(losses, [last]), seconds, random.Random(recipe.seed))
