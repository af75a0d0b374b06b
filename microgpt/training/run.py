"""One training run, on either engine."""

import gc
import math
import random
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import cycle
from typing import Protocol

import numpy as np

from ..arrays import loop
from ..arrays.batches import Corpus
from ..arrays.network import Network
from ..arrays.parameters import Parameters, initial_weights
from ..recipes import Recipe
from ..sampling.reader import reader_of
from ..sampling.sampler import Sampler
from ..store.caches import cached_property
from ..store.model import Model, Snapshot, Weights
from ..tracing.program import shipped_program
from .fine_tuning import Start
from .held_out import split_held_out
from .planning import plan_for_names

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
        self, recipe: Recipe, uchars: list[str], names: list[str], weights: Weights
    ) -> None:
        self.recipe, config = recipe, recipe.config
        self.parameters = Parameters.copy_of(weights, recipe.dtype)
        self.batches = Corpus(names, uchars, config.block_size).batches(recipe.batch_size)

    def steps(self) -> Iterator[float]:
        return loop.steps(self.recipe, self.parameters, cycle(self.batches))

    def weights(self) -> Weights:
        return self.parameters.snapshot()


class PythonEngine:
    def __init__(
        self, recipe: Recipe, uchars: list[str], names: list[str], weights: Weights
    ) -> None:
        config, size = recipe.config, recipe.batch_size
        gpt = shipped_program().for_config(config).module
        state_dict = {
            name: [list(map(gpt.Value, row)) for row in w.tolist()] for name, w in weights.items()
        }
        self.readable = gpt.GPT(config, uchars, state_dict)
        self.batches = [names[first : first + size] for first in range(0, len(names), size)]

    def steps(self) -> Iterator[float]:
        # Values form no cycles, so the collector would only walk each graph again and again.
        gc.disable()
        try:
            yield from self.readable.train(self.batches)
        finally:
            gc.enable()

    def weights(self) -> Weights:
        return {
            name: np.array([[cell.data for cell in row] for row in matrix])
            for name, matrix in self.readable.state_dict.items()
        }


ENGINES: dict[str, Callable[[Recipe, list[str], list[str], Weights], Engine]] = {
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
        write = shipped_program().for_config(self.model.config).on(self.model).sample
        return [write("", SAMPLE_TEMPERATURE, self.rng) for _ in range(SAMPLE_COUNT)]


def train(
    names: Sequence[str],
    recipe: Recipe,
    list_name: str,
    start: Start | None = None,
    *,
    engine: str = "numpy",
    on_step: Callable[[float], object] = lambda loss: None,
    on_snapshot: Callable[[Snapshot], object] = lambda snapshot: None,
    should_stop: Callable[[], bool] = lambda: False,
) -> Result:
    run = stepwise(names, recipe, list_name, start, engine=engine, should_stop=should_stop)
    with closing(run):
        while not isinstance(event := next(run), Result):
            if isinstance(event, Snapshot):
                on_snapshot(event)
            else:
                on_step(event)
    return event


def stepwise(
    names: Sequence[str],
    recipe: Recipe,
    list_name: str,
    start: Start | None = None,
    *,
    engine: str = "numpy",
    should_stop: Callable[[], bool] = lambda: False,
) -> Generator[float | Snapshot | Result]:
    """Yields each step's loss and each snapshot, and then the result.

    One `Random` shuffles, draws the weights and samples, in that order, as the gist's does.
    """
    plan = plan_for_names(names, recipe, list_name, start)
    recipe, uchars = plan.recipe, plan.uchars
    config, rng = recipe.config, random.Random(recipe.seed)
    shuffled = list(names)
    rng.shuffle(shuffled)
    kept, held_out = split_held_out(shuffled) if recipe.holds_out else (shuffled, [])
    first_weights = initial_weights(config, len(uchars) + 1, rng)
    if start:
        start.copy_into(first_weights, uchars)
        next_name = start.steps_on(names) * recipe.batch_size % len(kept)
        kept = kept[next_name:] + kept[:next_name]
    reached = kept[: config.num_steps * recipe.batch_size]
    trainer = ENGINES[engine](recipe, uchars, reached, first_weights)
    test = Corpus(held_out[:MOST_HELD_OUT_SCORED], uchars, config.block_size).test_batches()

    def snapshot(step: int) -> Snapshot:
        weights = trainer.weights()
        if not test:
            return Snapshot(step, weights, None)
        network = Network(config, Parameters.copy_of(weights, recipe.dtype))
        return Snapshot(step, weights, network.mean_loss(test))

    snapshot_steps = {math.ceil(share * config.num_steps) for share in SNAPSHOT_SHARES}
    snapshots, losses, began = [snapshot(0)], [], time.perf_counter()
    yield snapshots[0]
    for step, loss in enumerate(loop.watched(trainer.steps(), recipe), 1):
        losses.append(loss)
        yield loss
        if (is_stopping := should_stop()) or step in snapshot_steps:
            snapshots.append(snapshot(step))
            yield snapshots[-1]
        if is_stopping:
            break
    yield Result(plan.model(losses, snapshots), time.perf_counter() - began, rng)
