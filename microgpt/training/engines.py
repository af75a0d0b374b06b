"""The two ways to train gpt.py as it ships. Those for an edited copy are in `edited`."""

import gc
import random
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle
from typing import Protocol

import numpy as np

from ..arrays import loop
from ..arrays.batches import Corpus
from ..arrays.network import Network
from ..arrays.parameters import Parameters, initial_weights
from ..recipes import Recipe
from ..store.model import Weights
from ..tracing.program import shipped_program
from .fine_tuning import Start

MOST_SCORED = 5000


class Engine(Protocol):
    most_scored: int  # held-out names, at each snapshot

    def steps(self) -> Iterator[float]:
        """Trains, yielding each step's loss."""

    def weights(self) -> Weights: ...

    def mean_loss(self, names: Sequence[str]) -> float: ...


class NumPyEngine:
    most_scored = MOST_SCORED

    def __init__(
        self, recipe: Recipe, uchars: list[str], names: list[str], weights: Weights
    ) -> None:
        self.recipe, self.uchars, self.names = recipe, uchars, names
        self.parameters = Parameters.copy_of(weights, recipe.dtype)

    def steps(self) -> Iterator[float]:
        batches = self._corpus(self.names).batches(self.recipe.batch_size)
        return loop.steps(self.recipe, self.parameters, cycle(batches))

    def weights(self) -> Weights:
        return self.parameters.snapshot()

    def mean_loss(self, names: Sequence[str]) -> float:
        network = Network(self.recipe.config, Parameters.copy_of(self.weights(), self.recipe.dtype))
        return network.mean_loss(self._corpus(names).test_batches())

    def _corpus(self, names: Sequence[str]) -> Corpus:
        return Corpus(names, self.uchars, self.recipe.config.block_size)


class PythonEngine(NumPyEngine):
    """gpt.py itself takes the steps. NumPy still scores the held-out names."""

    def __init__(
        self, recipe: Recipe, uchars: list[str], names: list[str], weights: Weights
    ) -> None:
        super().__init__(recipe, uchars, names, weights)
        gpt = shipped_program().for_config(recipe.config).module
        state_dict = {
            name: [list(map(gpt.Value, row)) for row in w.tolist()] for name, w in weights.items()
        }
        self.readable = gpt.GPT(recipe.config, uchars, state_dict)

    def steps(self) -> Iterator[float]:
        # Values form no cycles, so the collector would only walk each graph again and again.
        gc.disable()
        try:
            yield from self.readable.train(in_batches(self.names, self.recipe.batch_size))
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


def first_weights(
    recipe: Recipe, uchars: list[str], start: Start | None, rng: random.Random
) -> Weights:
    weights = initial_weights(recipe.config, len(uchars) + 1, rng)
    if start:
        start.copy_into(weights, uchars)
    return weights


def in_batches(names: list[str], size: int) -> list[list[str]]:
    return [names[first : first + size] for first in range(0, len(names), size)]
