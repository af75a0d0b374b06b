"""A graph with the same gradients as the program's own, in a tenth of the `Value`s."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from operator import mul
from types import ModuleType
from typing import Any

import numpy as np

from ... import unedited
from ...arrays.parameters import Array
from ...errors import InputError
from ...phrases import phrase

DIVIDING = {"Value.__truediv__", "Value.__pow__"}
SUBTRACTING = {"Value.__sub__", "Value.__neg__"}
# Besides `dot`: what each stands in for, and so must be as it was.
STANDS_FOR = {
    "linear": {"linear"},
    "rmsnorm": {"rmsnorm", *DIVIDING},
    "softmax": {"softmax", "sum", "exp", "Value.exp", *SUBTRACTING, *DIVIDING},
}


class BackwardTwiceError(InputError):
    pass


@dataclass(slots=True)
class _Slopes:
    """Worked out when `backward` asks: they depend on gradients that it has only then found."""

    work_out: Callable[[], Sequence[float]]

    def __iter__(self) -> Iterator[float]:
        return iter(self.work_out())


def joined(
    value: Any,
    inputs: Sequence[Any],
    outputs: Sequence[Any],
    backward: Callable[[list[float]], Sequence[float]],
) -> list[Any]:
    """Each output needs every input, through one `Value`. `backward` maps their gradients."""

    def slopes() -> Sequence[float]:
        if not waiting:  # gpt.py would add to what the first pass left inside the graph
            reason = phrase("To go backward through one name twice, train with --engine python.")
            raise BackwardTwiceError(reason)
        return backward([z.grad for z in waiting.pop()])

    joint = value(0.0, inputs, _Slopes(slopes))
    joint.grad = 1.0  # it is reached after all the outputs, which add nothing to this
    children, none = (joint,), (0.0,)
    waiting = [[value(number, children, none) for number in outputs]]
    return waiting[0].copy()


class _Matrix:
    """Weights as they were when read, in an array."""

    def __init__(self, rows: Sequence[list[Any]], module: ModuleType) -> None:
        self._module = module
        self.rows = [row.copy() for row in rows]
        self.numbers = _numbers_in(rows)
        self._array = np.array(self.numbers, float)
        self._passed: list[tuple[list[float], Array]] = []  # the dy and x of each product
        hand_out = partial(_hand_out_gradients, self.rows, self._passed)
        self._as_one_value = module.Value(0.0, (), _Slopes(hand_out))
        self._x: list[Any] = []
        self._unclaimed: dict[int, Any] = {}  # products with `_x`, by row

    def times(self, cells: list[Any]) -> list[Any]:
        inputs = [*map(self._module.as_value, cells)]
        x, array, passed = np.array([z.data for z in inputs], float), self._array, self._passed

        def backward(dy: list[float]) -> Any:
            passed.append((dy, x))
            return np.dot(dy, array).tolist()

        inputs.append(self._as_one_value)
        return joined(self._module.Value, inputs, array.dot(x).tolist(), backward)

    def row_times(self, i: int, x: list[Any]) -> Any:
        """The first row to be asked does the work of all."""
        if i not in self._unclaimed or x != self._x:
            self._x, self._unclaimed = x.copy(), dict(enumerate(self.times(x)))
        return self._unclaimed.pop(i)


def _hand_out_gradients(rows: list[list[Any]], passed: list[Any]) -> Sequence[float]:
    dy, x = map(np.array, zip(*passed, strict=True))
    passed.clear()
    for cell, grad in zip(chain(*rows), (dy.T @ x).ravel().tolist(), strict=True):
        cell.grad += grad
    return ()


class Shortcuts:
    """Stand-ins for a program's functions. Each hands back whatever it was not made for."""

    def __init__(self, module: ModuleType, state_dict: Mapping[str, Any]) -> None:
        self._module, self._value, self._own = module, module.Value, vars(module).copy()
        # These keep each list alive, so no other can take its id.
        self._matrices = {id(rows): rows for rows in state_dict.values()}
        self._places = {
            id(row): (row, rows, i) for rows in state_dict.values() for i, row in enumerate(rows)
        }
        self._as_read: dict[int, _Matrix] = {}

    def linear(self, x: Any, w: Any) -> Any:
        if id(w) in self._matrices and type(x) is list and len(x) == len(w[0]):
            matrix = self._as_read.get(id(w))
            if not (matrix and w == matrix.rows and _numbers_in(w) == matrix.numbers):
                matrix = self._read(w)
            if matrix:
                return matrix.times(x)
        return self._own["linear"](x, w)

    def dot(self, a: Any, b: Any) -> Any:
        place = self._places.get(id(b)) or self._places.get(id(a))
        if place and type(a) is type(b) is list and len(a) == len(b):  # as in an edited `linear`
            row, w, i = place
            matrix = self._as_read.get(id(w))
            if not (
                matrix and row == matrix.rows[i] and [z.data for z in row] == matrix.numbers[i]
            ):
                matrix = self._read(w) if w[i] is row else None
            if matrix:
                return matrix.row_times(i, a if row is b else b)
        a, b = [*a], [*b]
        try:
            of_a, of_b = [z.data for z in a], [z.data for z in b]
        except AttributeError:
            return self._own["dot"](a, b)
        if len(a) != len(b):
            return self._own["dot"](a, b)
        # The slope of a·b for a[i] is b[i], and the other way round.
        return self._value(sum(map(mul, of_a, of_b)), a + b, of_b + of_a)

    def softmax(self, scores: Any) -> Any:
        def backward(dy: list[float]) -> list[float]:
            mean = sum(map(mul, y, dy))
            return [share * (grad - mean) for share, grad in zip(y, dy, strict=True)]

        if not self._are_values(scores):
            return self._own["softmax"](scores)
        y: Any = unedited.softmax([z.data for z in scores])
        return joined(self._value, scores.copy(), y, backward)

    def rmsnorm(self, x: Any) -> Any:
        def backward(dy: list[float]) -> list[float]:
            along = sum(map(mul, y, dy)) / len(y)
            return [(grad - yi * along) / rms for yi, grad in zip(y, dy, strict=True)]

        if not self._are_values(x):
            return self._own["rmsnorm"](x)
        numbers = [z.data for z in x]
        rms = (sum(map(mul, numbers, numbers)) / len(x) + 1e-5) ** 0.5
        y = [number / rms for number in numbers]
        return joined(self._value, x.copy(), y, backward)

    def _are_values(self, vector: Any) -> bool:
        return type(vector) is list and {*map(type, vector)} == {self._value}

    def _read(self, w: Any) -> _Matrix | None:
        """`None` unless it is all weights: `Value`s that were not made from others."""
        if all(map(self._are_values, w)) and not any(z.children for row in w for z in row):
            self._as_read[id(w)] = _Matrix(w, self._module)
            return self._as_read[id(w)]
        for row in w:
            self._places.pop(id(row), None)
        return None


def _numbers_in(rows: Sequence[list[Any]]) -> list[list[float]]:
    return [[z.data for z in row] for row in rows]
