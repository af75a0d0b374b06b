"""Each layer's forward pass beside its backward pass. `dx` is the gradient of `x`.

Some of these lines go on slides, so whatever is written for speed belongs in `kernels`.
"""

from functools import cached_property
from typing import Protocol

import numpy as np

from .batches import Batch
from .kernels import (
    column_sums,
    constant,
    gelu_derivative,
    gelu_gate,
    log_sum_exp,
    row_averager,
    row_starts,
)
from .parameters import Array, Weight


class Layer(Protocol):
    """One step from (N, in) to (N, out). It remembers its last pass, by reference.

    What is overwritten:
    - `ReLU` and `GELU` write over their arguments, `x` and `dy`. Copy those first to keep them.
      So the result of the `Linear` before one does not last. No other layer changes an argument.
    - `backward` replaces the gradients of the layer's weights, and does not add to them.
    - `backward` may use up what `forward` kept: call it at most once for each `forward`.
    """

    def forward(self, x: Array, batch: Batch) -> Array:
        """Returns the output, and keeps what `backward` will need."""

    def backward(self, dy: Array) -> Array:
        """Takes the gradient of the output, and returns that of the input."""


class Residual:
    """x + layers(x). The first and last layers must leave their arguments as they are."""

    def __init__(self, *layers: Layer) -> None:
        self.layers = layers

    def forward(self, x: Array, batch: Batch) -> Array:
        correction = x
        for layer in self.layers:
            correction = layer.forward(correction, batch)
        x = x + correction
        self.y = x
        return x

    def backward(self, dy: Array) -> Array:
        dx = dy
        for layer in reversed(self.layers):
            dx = layer.backward(dx)
        dx += dy
        return dx


class Embedding:
    """(N,) ids -> (N, C) rows of a table"""

    def __init__(self, table: Weight) -> None:
        self.table, self.dtable = table.data, table.grad.ravel()

    @cached_property
    def cells(self) -> Array:
        return np.arange(self.table.size).reshape(self.table.shape)

    def forward(self, ids: Array) -> Array:
        self.ids = ids
        return self.table.take(ids, 0)

    def backward(self, dy: Array) -> None:
        """dtable[ids] += dy. It adds, since a row can be used twice: the caller clears `dtable`."""
        np.add.at(self.dtable, self.cells.take(self.ids, 0).ravel(), dy.ravel())  # fast when flat


class Linear:
    """(N, in) -> (N, out): x @ w.T + bias"""

    def __init__(self, weight: Weight, bias: Weight | None = None) -> None:
        self.w, self.dw = weight
        self.bias = bias

    def forward(self, x: Array, batch: Batch) -> Array:
        self.x = x
        y: Array = x.dot(self.w.T)
        if self.bias:
            y += self.bias.data
        return y

    def backward(self, dy: Array) -> Array:
        dy.T.dot(self.x, self.dw)  # into dw
        if self.bias:
            self.bias.grad[:] = column_sums(dy)
        dx: Array = dy.dot(self.w)
        return dx


class RMSNorm:
    """(N, C) -> (N, C), each row at a root mean square of 1"""

    def __init__(self, width: int, dtype: np.dtype[np.floating]) -> None:
        self.row_means = row_averager(width, dtype)
        self.epsilon = constant(1e-5, dtype)

    def forward(self, x: Array, batch: Batch) -> Array:
        self.rms = np.sqrt(self.row_means(x * x) + self.epsilon)
        y: Array = x / self.rms
        self.y = y
        return y

    def backward(self, dy: Array) -> Array:
        """(dy − y × mean(dy × y)) / rms"""
        dx: Array = self.y * self.row_means(dy * self.y)
        np.subtract(dy, dx, out=dx)
        dx /= self.rms
        return dx


class LayerNorm:
    """RMSNorm of each row less its mean, then a learned gain and bias for each column"""

    def __init__(self, gain: Weight, bias: Weight) -> None:
        self.gain, self.bias = gain, bias
        self.rmsnorm = RMSNorm(len(gain.data), gain.data.dtype)
        self.row_means = self.rmsnorm.row_means

    def forward(self, x: Array, batch: Batch) -> Array:
        gain, bias = self.gain.data, self.bias.data
        x = x - self.row_means(x)
        x = self.rmsnorm.forward(x, batch)
        y: Array = x * gain + bias
        return y

    def backward(self, dy: Array) -> Array:
        self.gain.grad[:] = column_sums(dy * self.rmsnorm.y)
        self.bias.grad[:] = column_sums(dy)
        dx: Array = self.rmsnorm.backward(dy * self.gain.data)
        dx -= self.row_means(dx)
        return dx


class ReLU:
    """max(x, 0) to the power 1 or 2"""

    def __init__(self, power: int) -> None:
        self.squared = power == 2

    def forward(self, x: Array, batch: Batch) -> Array:
        self.kept = np.maximum(x, 0, out=x)
        self.y: Array = self.kept * self.kept if self.squared else self.kept
        return self.y

    def backward(self, dy: Array) -> Array:
        dy *= 2 * self.kept if self.squared else np.sign(self.kept)
        return dy


class GELU:
    """x × gate, where the gate opens smoothly from 0 to 1 as x passes 0"""

    def forward(self, x: Array, batch: Batch) -> Array:
        self.squares = x * x
        self.gate = gelu_gate(x, self.squares)
        x *= self.gate
        self.y = x
        return x

    def backward(self, dy: Array) -> Array:
        dy *= gelu_derivative(self.squares, self.gate, self.y)
        return dy


class Dropout:
    """Zeroes cells at random, and enlarges the others to keep the mean. Rate 0 does nothing."""

    def __init__(self, rate: float, rng: "np.random.Generator") -> None:
        self.rate, self.rng = rate, rng

    def forward(self, x: Array, batch: Batch) -> Array:
        if self.rate > 0:
            kept = self.random_ones_and_zeros(x)
            self.mask = kept / (1 - self.rate)
            x = x * self.mask
        return x

    def backward(self, dy: Array) -> Array:
        return dy * self.mask if self.rate > 0 else dy

    def random_ones_and_zeros(self, x: Array) -> Array:
        """For each cell of x: 0 with a chance of `rate`, and otherwise 1"""
        return (self.rng.random(x.shape, np.float32) >= self.rate).astype(x.dtype)


class CrossEntropy:
    """(N, V) logits -> the mean of −ln p(target)"""

    def forward(self, logits: Array, targets: Array) -> float:
        self.answers = row_starts(logits.shape) + targets
        # −ln p = ln sum(exp(logits − the answer's logit)), which takes no log of a tiny p.
        leads = logits - logits.take(self.answers)[:, None]
        self.losses, self.exps, self.totals = log_sum_exp(leads)
        return float(sum(self.losses.tolist())) / len(targets)

    def backward(self, positions: int = 0) -> Array:
        """(p, less 1 at the target) / N, or over all the `positions` that the mean is of"""
        dlogits: Array = self.exps / self.totals
        dlogits.ravel()[self.answers] -= 1
        dlogits /= positions or len(dlogits)
        return dlogits
