"""A program's own `init`, `train` and `Value`, run line by line."""

import gc
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from operator import mul
from types import ModuleType
from typing import Any

import numpy as np

from ...arrays.parameters import Array
from ...edited.vetting import fault_in
from ...errors import InputError
from ...phrases import phrase
from ...recipes import MAX_PARAMETERS, Hyperparameters
from ...store.model import Weights
from ...tracing.faults import ProgramError, guarded, reason_for
from ...tracing.program import Program

SECONDS_FOR_INIT = 10  # the largest model takes about two
LEAST_SECONDS = 2  # before a loop is called endless
SECONDS_A_WEIGHT = 50e-6  # more for each position: over ten times what gpt.py needs
ARITHMETIC = ("Value", "as_value", "children_first")


@contextmanager
def watched(program: Program, seconds: float) -> Iterator[None]:
    """It also covers what has no line, such as a call of a function that is gone."""
    try:
        with guarded(seconds, program.edited_lines):
            yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise ProgramError(reason_for(error)) from error


class AsWritten:
    """The program's `GPT`, on weights that are its `Value`s. Faults are told with their line."""

    def __init__(
        self,
        program: Program,
        settings: Hyperparameters,
        uchars: list[str],
        rng: random.Random,
        with_shortcut: bool = True,
    ) -> None:
        self.program, self.uchars = program, uchars
        self.has_own_arithmetic = any(name.startswith(ARITHMETIC) for name in program.changed)
        with watched(program, SECONDS_FOR_INIT):
            self.module = module = program.copy(reports=False)
            self.config = program.config_from(settings)
            state_dict = module.init(self.config, len(uchars) + 1, rng)
            self.model = module.GPT(self.config, uchars, state_dict)
            self.size = sum(matrix.size for matrix in self.cells().values())
        if self.size > MAX_PARAMETERS:
            raise InputError(
                phrase(
                    "init makes %(size)s parameters, and the limit is %(most)s.",
                    size=format(self.size, ","),
                    most=format(MAX_PARAMETERS, ","),
                )
            )
        if (
            with_shortcut
            and not self.has_own_arithmetic
            and program.changed.isdisjoint({"dot", "sum", "zip"})
        ):
            _make_dot_one_value(module)

    def cells(self) -> dict[str, Array]:
        """The very objects in each matrix: `Value`s, or floats, which never learn."""
        found = {}
        for name, matrix in self.model.state_dict.items():
            cells = np.array(matrix, dtype=object)
            is_numbers = all(isinstance(z, self.module.Value | float | int) for z in cells.flat)
            if not isinstance(name, str) or name == "losses" or not cells.ndim or not is_numbers:
                raise InputError(
                    phrase(
                        "init makes %(name)s, which a model file cannot hold. It needs a name "
                        "other than “losses”, and rows of numbers, all of one length.",
                        name=repr(name),
                    )
                )
            found[name] = cells
        return found

    def weights(self) -> Weights:
        return {
            name: np.array([getattr(z, "data", z) for z in cells.flat], float).reshape(cells.shape)
            for name, cells in self.cells().items()
        }

    def set_weights(self, weights: Mapping[str, Array]) -> None:
        """A `Value` that is in two matrices, as tied weights are, follows the first."""
        for name, cells in reversed(self.cells().items()):
            for cell, number in zip(cells.flat, weights[name].ravel().tolist(), strict=True):
                if isinstance(cell, self.module.Value):
                    cell.data, cell.grad = number, 0.0

    def gradients(self, names: Sequence[str]) -> tuple[float, Array]:
        """The loss of one batch, and every cell's gradient, which is then cleared."""
        with self.running(names):
            losses = [loss for name in names for loss in self.model.losses_of(name)]
            loss = self.module.as_value(sum(losses) / len(losses))
            loss.backward()
        cells = [cell for matrix in self.cells().values() for cell in matrix.flat]
        grads = np.array([getattr(cell, "grad", 0.0) for cell in cells], float)
        self.set_weights(self.weights())
        return loss.data, grads

    def steps(self, batches: list[list[str]]) -> Iterator[float]:
        longest, done = max(batches, key=lambda names: len("".join(names))), object()
        with self.running(longest):
            losses = iter(self.model.train(batches))
        before = self.weights()
        for step in count():
            with self.running(longest):
                if (loss := next(losses, done)) is done:
                    return
            if not isinstance(loss := getattr(loss, "data", loss), float | int):
                raise self.fault_in_train(phrase("train must yield each step’s loss, as a number."))
            after = self.weights()
            if not math.isfinite(loss + sum(float(matrix.sum()) for matrix in after.values())):
                self.set_weights(before)
                self.blame_for_nan(batches[step % len(batches)])
            before = after
            yield float(loss)

    def mean_loss(self, names: Sequence[str]) -> float:
        """On floats, which are ten times faster, unless only its `Value`s are true to it."""
        if not self.has_own_arithmetic:
            floats = {name: matrix.tolist() for name, matrix in self.weights().items()}
            with suppress(InputError):
                return self._mean_loss(self.module.GPT(self.config, self.uchars, floats), names)
        return self._mean_loss(self.model, names)

    def sample(self, temperature: float, rng: random.Random) -> str:
        with self.running([" " * self.config.block_size]):
            return str(self.model.sample("", temperature, rng))

    def blame_for_nan(self, names: Sequence[str]) -> None:
        """Runs a batch again, and stops at the first `Value` that is no number. Always raises."""
        vars(self.model).pop("losses_of", None)  # a recording has no lines to blame
        value_class = self.module.Value
        own_init = value_class.__init__
        # Minus infinity may be meant, as a mask, so it is blamed only if no NaN is found.
        for is_wrong in (math.isnan, math.isinf):

            def checked(value: Any, *given: Any, is_wrong: Any = is_wrong, **named: Any) -> None:
                own_init(value, *given, **named)
                for number in (value.data, *getattr(value, "local_grads", ())):
                    if is_wrong(number):
                        raise FloatingPointError(
                            phrase("a number, or its slope, became %(number)s", number=number)
                        )

            value_class.__init__ = checked
            try:
                self.gradients(names)
            finally:
                value_class.__init__ = own_init
        raise self.fault_in_train(phrase("After this step, a weight is not a number."))

    def fault_in_train(self, reason: str) -> ProgramError:
        in_backward = (
            "Value.backward" in self.program.changed and "GPT.train" not in self.program.changed
        )
        return fault_in(self.program, "backward" if in_backward else "train", reason)

    @contextmanager
    def running(self, names: Sequence[str]) -> Iterator[None]:
        positions = sum(len(name) + 1 for name in names)
        was_collecting = gc.isenabled()
        gc.disable()  # it would only walk the growing graph again and again
        try:
            with watched(self.program, LEAST_SECONDS + SECONDS_A_WEIGHT * self.size * positions):
                yield
        finally:
            if was_collecting:
                gc.enable()

    def _mean_loss(self, model: Any, names: Sequence[str]) -> float:
        losses = []
        for name in names:
            with self.running([name]):
                losses += [float(getattr(loss, "data", loss)) for loss in model.losses_of(name)]
        return math.fsum(losses) / len(losses)


def _make_dot_one_value(module: ModuleType) -> None:
    """And not two for each cell. The slope of a·b for a[i] is b[i], and the other way round."""
    own_dot, value = module.dot, module.Value

    def dot(a: Any, b: Any) -> Any:
        a, b = [*a], [*b]
        try:
            of_a, of_b = [z.data for z in a], [z.data for z in b]
        except AttributeError:
            return own_dot(a, b)
        if len(a) != len(b):
            return own_dot(a, b)
        return value(sum(map(mul, of_a, of_b)), a + b, of_b + of_a)

    vars(module)["dot"] = dot
