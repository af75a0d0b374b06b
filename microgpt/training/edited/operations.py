"""What a recorded program is made of, each forward beside its backward.

An operation is done n times at once, for B names. Its k operands arrive as x, of shape (k, n, B),
and its outputs leave as y, of shape (outputs, n, B) or just (n, B). `dx` is the gradient of `x`.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...arrays.parameters import Array, Parameters


class Given(NamedTuple):
    """What an operation may read besides its operands."""

    weights: Parameters
    tokens: Array  # (T, B)
    targets: Array  # (T, B)
    details: Array  # (n,) which weight, position or constant each of the n is about


@dataclass(frozen=True)
class Operation:
    """Those that are equal can be done together."""

    def outputs(self) -> int:
        return 1

    def padding(self) -> float:
        """An operand that changes nothing, for those of the n that have fewer than k."""
        return 0.0

    def forward(self, x: Array, given: Given) -> Any:
        raise NotImplementedError

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> Any:
        """Adds to the gradients of the weights that it read. Returns `dx`, if it has operands."""


class Constant(Operation):
    def forward(self, x: Array, given: Given) -> Any:
        return given.details[:, None]


class Cell(Operation):
    """One weight, by its place in the flat array."""

    def forward(self, x: Array, given: Given) -> Any:
        return given.weights.data[given.details, None]

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> None:
        given.weights.grad[given.details] += dy[0].sum(1)


@dataclass(frozen=True)
class OfMatrix(Operation):
    name: str
    shape: tuple[int, ...]


class Lookup(OfMatrix):
    """matrix[token_id]"""

    def outputs(self) -> int:
        return self.shape[1]

    def forward(self, x: Array, given: Given) -> Any:
        return given.weights[self.name].data.T[:, given.tokens[given.details]]

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> None:
        add_to_rows(
            given.weights[self.name].grad, given.tokens[given.details], dy.transpose(1, 2, 0)
        )


class Linear(OfMatrix):
    """dot(x, row), for every row of a matrix"""

    def outputs(self) -> int:
        return self.shape[0]

    def forward(self, x: Array, given: Given) -> Any:
        return (given.weights[self.name].data @ _flat(x)).reshape(-1, *x.shape[1:])

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> Any:
        (w, dw), dy = given.weights[self.name], _flat(dy)
        dw += dy @ _flat(x).T
        return (w.T @ dy).reshape(x.shape)


class Target(Operation):
    """probs[target_id]"""

    def forward(self, x: Array, given: Given) -> Any:
        return np.take_along_axis(x, given.targets[None, given.details], 0)

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> Any:
        return _only_at(given.targets[given.details], dy, len(x))


class Sum(Operation):
    def forward(self, x: Array, given: Given) -> Any:
        return np.add.reduce(x)

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> Any:
        return dy.repeat(len(x), 0)


class Product(Operation):
    def forward(self, x: Array, given: Given) -> Any:
        return x[0] * x[1]

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> Any:
        return x[::-1] * dy


class Dot(Operation):
    """Its operands are a[0], b[0], a[1], b[1], …"""

    def forward(self, x: Array, given: Given) -> Any:
        return np.einsum("knb,knb->nb", x[::2], x[1::2])

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> Any:
        partners = x.reshape(-1, 2, *x.shape[1:])[:, ::-1]
        return (partners * dy).reshape(x.shape)


class Max(Operation):
    def padding(self) -> float:
        return -math.inf

    def forward(self, x: Array, given: Given) -> Any:
        return np.maximum.reduce(x)

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> Any:
        return _only_at(x.argmax(0), dy, len(x))


@dataclass(frozen=True)
class Power(Operation):
    exponent: float

    def forward(self, x: Array, given: Given) -> Any:
        return x**self.exponent

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> Any:
        return self.exponent * x ** (self.exponent - 1) * dy


class Exp(Operation):
    def forward(self, x: Array, given: Given) -> Any:
        return np.exp(x)

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> Any:
        return y * dy


class Log(Operation):
    def forward(self, x: Array, given: Given) -> Any:
        return np.log(x)

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> Any:
        return dy / x


class ReLU(Operation):
    def forward(self, x: Array, given: Given) -> Any:
        return np.maximum(x, 0)

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> Any:
        return (x > 0) * dy


@dataclass(frozen=True)
class Call(Operation):
    """The program's own function, on its own `Value`s. `forward` leaves the slopes in `x`."""

    function: Callable[..., Any]
    arity: int  # no operand would do as padding
    settings: tuple[Any, ...]  # its other arguments
    as_value: Callable[[Any], Any]  # the program's

    def forward(self, x: Array, given: Given) -> Any:
        numbers = x.copy()
        numbers.flags.writeable = False  # `y *= 2` must not change the number that y came from
        try:
            y, slopes = self._with_slopes(numbers)
        except (TypeError, ValueError):  # it looks at its numbers, so it needs them one at a time
            found = [self._with_slopes(cell) for cell in _flat(x).T.tolist()]
            x[:] = np.transpose([slopes for _, slopes in found]).reshape(x.shape)
            return np.reshape([y for y, _ in found], x.shape[1:])
        for i, slope in enumerate(slopes):
            x[i] = slope
        return y

    def backward(self, x: Array, y: Array, dy: Array, given: Given) -> Any:
        return x * dy

    def _with_slopes(self, numbers: Any) -> tuple[Any, list[Any]]:
        cells = list(map(self.as_value, numbers))
        result = self.as_value(self.function(*cells, *self.settings))
        result.backward()
        return result.data, [cell.grad for cell in cells]


def add_to_rows(table: Array, rows: Array, amounts: Array) -> None:
    """table[rows] += amounts, where a row may come more than once. `at` is fast only when flat."""
    width = table.shape[1]
    cells = rows if width == 1 else rows[..., None] * width + np.arange(width)
    np.add.at(table.ravel(), cells.ravel(), amounts.ravel())


def _flat(x: Array) -> Array:
    return x.reshape(len(x), -1)


def _only_at(chosen: Array, dy: Array, k: int) -> Any:
    return (np.arange(k)[:, None, None] == chosen) * dy
