"""Every weight in one flat array, so that an Adam step is a handful of array operations."""

import math
import random
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..recipes import Hyperparameters

Array = NDArray[Any]
Shapes = dict[str, tuple[int, ...]]
WRITES_TO_X = ("attn_wo", "mlp_fc2")


class Weight(NamedTuple):
    data: Array
    grad: Array


def shapes(config: Hyperparameters, vocab_size: int, is_gpt2: bool = False) -> Shapes:
    """Every weight's name and shape. Matrices come first, each as outputs × inputs."""
    return gpt2_shapes(config, vocab_size) if is_gpt2 else microgpt_shapes(config, vocab_size)


def microgpt_shapes(config: Hyperparameters, vocab_size: int) -> Shapes:
    """In the order in which `gpt.init` draws them."""
    n = config.n_embd
    matrices: Shapes = {
        "wte": (vocab_size, n),
        "wpe": (config.block_size, n),
        "lm_head": (vocab_size, n),
    }
    for li in range(config.n_layer):
        for name in ("attn_wq", "attn_wk", "attn_wv", "attn_wo"):
            matrices[f"layer{li}.{name}"] = (n, n)
        matrices[f"layer{li}.mlp_fc1"] = (4 * n, n)
        matrices[f"layer{li}.mlp_fc2"] = (n, 4 * n)
    return matrices


def gpt2_shapes(config: Hyperparameters, vocab_size: int) -> Shapes:
    """There is no lm_head, for wte serves as that too."""
    n = config.n_embd
    tables: Shapes = {"wte": (vocab_size, n), "wpe": (config.block_size, n)}
    matrices: Shapes = {}
    gains: Shapes = {}
    for li in range(config.n_layer):
        matrices[f"layer{li}.attn_wqkv"] = (3 * n, n)
        matrices[f"layer{li}.attn_wo"] = (n, n)
        matrices[f"layer{li}.mlp_fc1"] = (4 * n, n)
        matrices[f"layer{li}.mlp_fc2"] = (n, 4 * n)
        gains[f"layer{li}.attn_norm"] = gains[f"layer{li}.mlp_norm"] = (n,)
    gains["last_norm"] = (n,)
    biases = {f"{name}.bias": shape[:1] for name, shape in (matrices | gains).items()}
    return tables | matrices | gains | biases


def count_parameters(config: Hyperparameters, vocab_size: int, is_gpt2: bool = False) -> int:
    table = shapes(config, vocab_size, is_gpt2)
    return sum(map(math.prod, table.values()))


def initial_weights(
    config: Hyperparameters, vocab_size: int, rng: random.Random
) -> dict[str, Array]:
    """The same draws as `gpt.init`, so that one seed gives both engines one starting point."""
    weights = {}
    for name, shape in microgpt_shapes(config, vocab_size).items():
        std = config.out_std if name.endswith(WRITES_TO_X) else config.init_std
        weights[name] = np.reshape([rng.gauss(0, std) for _ in range(math.prod(shape))], shape)
    return weights


def initial_gpt2(
    config: Hyperparameters, vocab_size: int, seed: int, scaled: bool = True
) -> "Parameters":
    parameters = Parameters.zeros(gpt2_shapes(config, vocab_size), np.float32)
    rng = np.random.default_rng(seed)
    for name in parameters.names:
        w = parameters[name].data
        std = config.init_std
        if scaled and name.endswith(WRITES_TO_X):
            std = std / math.sqrt(2 * config.n_layer)
        if name.endswith("bias"):
            w.fill(0)
        elif name.endswith("norm"):
            w.fill(1)
        else:
            fill_with_noise(w, std, rng)
    return parameters


def fill_with_noise(w: Array, std: float, rng: "np.random.Generator") -> None:
    """Each cell becomes gauss(0, std)."""
    rng.standard_normal(out=w, dtype=w.dtype)
    w *= std


class Parameters:
    """Some weights, with room for their gradients."""

    def __init__(self, table: Shapes, data: Array) -> None:
        # `zeros` takes no memory until it is written to, so a model that only reads pays nothing.
        self.data, self.grad = data, np.zeros(len(data), data.dtype)
        self.names, self._shapes = list(table), table
        self.is_gpt2 = "last_norm" in table
        self._spans: dict[str, slice] = {}
        start = 0
        for name, shape in table.items():
            self._spans[name] = slice(start, start := start + math.prod(shape))

    @classmethod
    def zeros(cls, table: Shapes, dtype: DTypeLike) -> "Parameters":
        return cls(table, np.zeros(sum(map(math.prod, table.values())), dtype))

    @classmethod
    def copy_of(cls, weights: Mapping[str, Array], dtype: DTypeLike = np.float64) -> "Parameters":
        table = {name: w.shape for name, w in weights.items()}
        return cls(table, np.concatenate([w.ravel() for w in weights.values()], dtype=dtype))

    def with_own_grad(self) -> "Parameters":
        """The very same weights, for another pass to run on at the same time."""
        return Parameters(self._shapes, self.data)

    @property
    def matrices(self) -> Array:
        """All of `data` but the gains and biases."""
        last = [name for name, shape in self._shapes.items() if len(shape) == 2][-1]
        return self.data[: self._spans[last].stop]

    def __getitem__(self, name: str) -> Weight:
        return self.stacked(name, name)

    def stacked(self, first: str, last: str) -> Weight:
        """Neighbouring matrices as one tall matrix, so that one product serves them all."""
        span = slice(self._spans[first].start, self._spans[last].stop)
        shape = (-1, *self._shapes[first][1:])
        return Weight(self.data[span].reshape(shape), self.grad[span].reshape(shape))

    def snapshot(self) -> dict[str, Array]:
        return {name: self[name].data.copy() for name in self.names}
