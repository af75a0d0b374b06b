"""One training run, on either engine."""

import gc
import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from typing import Protocol

import numpy as np

from . import gpt
from .arrays import loop
from .arrays.batches import Corpus
from .arrays.network import Network
from .arrays.parameters import Parameters, count_parameters, initial_weights
from .errors import InputError
from .model import ListInfo, Model, Snapshot, Weights
from .names import fingerprint, split_held_out
from .recipes import MAX_BATCH_CELLS, MAX_PARAMETERS, Recipe
from .sampling import Sampler
from .text.reader import reader_of

# Most of the change comes early, so most snapshots do too.
SNAPSHOT_SHARES = (0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1)
SAMPLE_COUNT, SAMPLE_TEMPERATURE = 20, 0.5
SAMPLE_LENGTH = 60  # in characters, for a text model
MOST_HELD_OUT_SCORED = 5000


class Engine(Protocol):
    def steps(self) -> Iterator[float]:
        """Trains, yielding each step's loss."""

    def weights(self) -> Weights: ...


class NumPyEngine:
    def __init__(
        self, recipe: Recipe, uchars: list[str], names: list[str], rng: random.Random
    ) -> None:
        self.recipe, config = recipe, recipe.config
        weights = initial_weights(config, len(uchars) + 1, rng)
        self.parameters = Parameters.copy_of(weights, recipe.dtype)
        self.batches = Corpus(names, uchars, config.block_size).batches(recipe.batch_size)

    def steps(self) -> Iterator[float]:
        return loop.steps(self.recipe, self.parameters, cycle(self.batches))

    def weights(self) -> Weights:
        return self.parameters.snapshot()


class PythonEngine:
    def __init__(
        self, recipe: Recipe, uchars: list[str], names: list[str], rng: random.Random
    ) -> None:
        config, size = recipe.config, recipe.batch_size
        self.program = gpt.GPT(config, uchars, gpt.init(config, len(uchars) + 1, rng))
        self.batches = [names[first : first + size] for first in range(0, len(names), size)]

    def steps(self) -> Iterator[float]:
        # Values form no cycles, so the collector would only walk each graph again and again.
        gc.disable()
        try:
            yield from self.program.train(self.batches)
        finally:
            gc.enable()

    def weights(self) -> Weights:
        return {
            name: np.array([[gpt.lift(cell).data for cell in row] for row in matrix])
            for name, matrix in self.program.state_dict.items()
        }


ENGINES: dict[str, Callable[[Recipe, list[str], list[str], random.Random], Engine]] = {
    "numpy": NumPyEngine,
    "python": PythonEngine,
}


@dataclass(frozen=True)
class Result:
    model: Model
    seconds: float  # in the training loop
    rng: random.Random  # as the run left it

    @cached_property
    def samples(self) -> list[str]:
        if self.model.recipe.is_gpt2:
            reader, sampler = reader_of(self.model), Sampler(SAMPLE_TEMPERATURE)
            start, words = reader.vocabulary.encode(""), reader.vocabulary
            passages = (
                reader.write(start, SAMPLE_LENGTH, sampler, self.rng) for _ in range(SAMPLE_COUNT)
            )
            return list(map(words.decode, passages))
        write = self.model.program.sample
        return ["".join(write("", SAMPLE_TEMPERATURE, self.rng)) for _ in range(SAMPLE_COUNT)]


def fit_to_list(recipe: Recipe, names: Sequence[str], vocab_size: int) -> Recipe:
    if recipe.fits_longest_name:
        recipe = recipe.changed(block_size=max(map(len, names)) + 1)
    check_size(recipe, vocab_size, min(recipe.batch_size, len(names)))
    return recipe


def check_size(recipe: Recipe, vocab_size: int, batch_size: int) -> None:
    size = count_parameters(recipe.config, vocab_size, recipe.is_gpt2)
    if size > MAX_PARAMETERS:
        raise InputError(
            f"These settings make a model of {size:,} parameters, and the limit is "
            f"{MAX_PARAMETERS:,}. Choose fewer layers or a smaller width."
        )
    config = recipe.config
    a_layer = config.n_head * config.block_size + 16 * config.n_embd
    a_name = config.block_size * (vocab_size + config.n_layer * a_layer)
    if batch_size * a_name > MAX_BATCH_CELLS:
        raise InputError(
            f"A batch of {recipe.batch_size:,} needs too much memory for this model and list. "
            f"The most is {MAX_BATCH_CELLS // a_name:,}."
        )


def train(
    names: Sequence[str],
    recipe: Recipe,
    list_name: str,
    *,
    engine: str = "numpy",
    on_step: Callable[[float], object] = lambda loss: None,
    on_snapshot: Callable[[Snapshot], object] = lambda snapshot: None,
) -> Result:
    """One generator shuffles, draws the weights and samples, in that order, as the gist's does."""
    uchars = sorted(set("".join(names)))
    recipe = fit_to_list(recipe, names, len(uchars) + 1)
    config, rng = recipe.config, random.Random(recipe.seed)
    shuffled = list(names)
    rng.shuffle(shuffled)
    kept, held_out = split_held_out(shuffled) if recipe.holds_out else (shuffled, [])
    reached = kept[: config.num_steps * recipe.batch_size]
    trainer = ENGINES[engine](recipe, uchars, reached, rng)
    test = Corpus(held_out[:MOST_HELD_OUT_SCORED], uchars, config.block_size).test_batches()

    def snapshot(step: int) -> Snapshot:
        weights = trainer.weights()
        network = Network(config, Parameters.copy_of(weights, recipe.dtype))
        loss = network.mean_loss(test) if test else None
        on_snapshot(taken := Snapshot(step, weights, loss))
        return taken

    snapshot_steps = {math.ceil(share * config.num_steps) for share in SNAPSHOT_SHARES}
    snapshots, losses, start = [snapshot(0)], [], time.perf_counter()
    for step, loss in enumerate(loop.watched(trainer.steps(), recipe), 1):
        losses.append(loss)
        on_step(loss)
        if step in snapshot_steps:
            snapshots.append(snapshot(step))
    seconds = time.perf_counter() - start

    trained_on = ListInfo(list_name, fingerprint(names), len(names))
    model = Model(recipe, uchars, trained_on, np.array(losses), snapshots)
    return Result(model, seconds, rng)
