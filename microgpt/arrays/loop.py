"""The training loop, whatever the model and wherever its batches come from."""

import math
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from ..errors import InputError
from ..phrases import phrase
from ..recipes import Recipe
from .adam import Adam
from .batches import Batch
from .network import Network
from .parameters import Parameters

DIVERGED = 4  # times the first loss


def steps(recipe: Recipe, parameters: Parameters, batches: Iterable[Batch]) -> Iterator[float]:
    """Trains `parameters` in place, yielding each step's loss."""
    batches = islice(batches, recipe.config.num_steps)
    if recipe.is_gpt2:
        from . import shards  # only here are there threads

        yield from shards.steps(recipe, parameters, batches)
        return
    network, adam = Network(recipe.config, parameters), Adam(parameters, recipe)
    for batch in batches:
        loss = network.loss(batch)
        network.backward()
        adam.step()
        yield loss


def watched(losses: Iterable[float], recipe: Recipe) -> Iterator[float]:
    """Passes the losses on, and stops a run that diverges."""
    first, recent = math.nan, 0.0
    with np.errstate(all="ignore"):  # an overflow is reported below, in words
        for step, loss in enumerate(losses, 1):
            first = loss if step == 1 else first
            recent += (loss - recent) / 10
            if not recent < DIVERGED * max(first, 2):  # so written, it catches NaN too
                raise InputError(
                    phrase(
                        "Training diverged at step %(step)s: the loss rose from %(first)s to "
                        "%(loss)s. Try a learning rate below %(learning_rate)s.",
                        step=format(step, ","),
                        first=format(first, ".2f"),
                        loss=format(loss, ".3g"),
                        learning_rate=recipe.config.learning_rate,
                    )
                )
            yield loss
