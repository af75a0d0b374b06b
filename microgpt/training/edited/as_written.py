"""A program's own `init`, `train` and `Value`, run line by line."""

import gc
import math
import random
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from typing import Any

import numpy as np

from ...arrays.parameters import Array
from ...edited.vetting import fault_in
from ...errors import InputError
from ...phrases import phrase
from ...recipes import MAX_PARAMETERS, Hyperparameters
from ...store.caches import cached_property
from ...store.model import Weights
from ...tracing.faults import ProgramError, guarded, reason_for
from ...tracing.program import Program
from .arithmetic import OF_VALUES, arithmetic_of, use_usual_backward
from .shortcuts import STANDS_FOR, Shortcuts
from .state import patches_in, randomness_kept

SECONDS_FOR_INIT = 10  # the largest model takes about two
LEAST_SECONDS = 2  # before a loop is called endless
SECONDS_A_WEIGHT = 50e-6  # more for each position: over ten times what gpt.py needs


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
    ) -> None:
        self.program, self.uchars, self._settings = program, uchars, settings
        self.is_hurried = False
        self.has_own_values = any(name.startswith(OF_VALUES) for name in program.changed)
        with watched(program, SECONDS_FOR_INIT):
            self.module = module = program.copy(reports=False)
            self._own = {name: vars(module).get(name) for name in ("dot", *STANDS_FOR)}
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

    def hurry(self) -> None:
        """Takes each shortcut that leaves this program's numbers as they are."""
        arithmetic = arithmetic_of(self.program)
        if arithmetic.is_chain_rule:
            use_usual_backward(self.module)
        if arithmetic.has_usual_dot:
            changed = self.program.changed
            untouched = [name for name, parts in STANDS_FOR.items() if changed.isdisjoint(parts)]
            shortcuts = Shortcuts(self.module, self.model.state_dict)
            for name in ["dot"] if patches_in(self.program) else ["dot", *untouched]:
                vars(self.module)[name] = getattr(shortcuts, name)
            self.is_hurried = True

    def silenced(self) -> "AsWritten":
        """For work that the file alone would not do."""
        vars(self.module)["print"] = lambda *_, **__: None
        return self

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
        with suppress(AttributeError, TypeError, ValueError):  # this is done at every step
            return {
                name: np.array([[z.data for z in row] for row in matrix], float)
                for name, matrix in self.model.state_dict.items()
            }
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

    def backward(self, names: Sequence[str]) -> float:
        """The loss of one batch. Its gradients are left in the weights."""
        with self.running(names):
            losses = [loss for name in names for loss in self.model.losses_of(name)]
            loss = self.module.as_value(sum(losses) / len(losses))
            loss.backward()
            return float(loss.data)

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

    def mean_loss(self, weights: Weights, names: Sequence[str]) -> float:
        """On floats, which are faster, unless only its `Value`s are true to it."""
        with randomness_kept():
            twin = self._twin
            if not self.has_own_values:
                floats = {name: matrix.tolist() for name, matrix in weights.items()}
                with suppress(InputError):
                    return twin._mean_loss(twin.module.GPT(self.config, self.uchars, floats), names)
            if self.is_hurried and not twin.is_hurried:
                twin.hurry()
            twin.set_weights(weights)
            return twin._mean_loss(twin.model, names)

    def sample(self, temperature: float, rng: random.Random) -> str:
        with self.running([" " * self.config.block_size]):
            return str(self.model.sample("", temperature, rng))

    def blame_for_nan(self, names: Sequence[str]) -> None:
        """Runs a batch again, and stops at the first `Value` that is no number. Always raises."""
        vars(self.model).pop("losses_of", None)  # a recording has no lines to blame
        vars(self.module).update(self._own)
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
                self.backward(names)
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
            seconds = LEAST_SECONDS + SECONDS_A_WEIGHT * self.size * positions
            with watched(self.program, seconds), np.errstate(all="ignore"):
                yield
        finally:
            if was_collecting:
                gc.enable()

    @cached_property
    def _twin(self) -> "AsWritten":
        """It scores the held-out names, which must not change what the program remembers."""
        return AsWritten(self.program, self._settings, self.uchars, random.Random(0)).silenced()

    def _mean_loss(self, model: Any, names: Sequence[str]) -> float:
        losses = []
        for name in names:
            with self.running([name]):
                losses += [float(getattr(loss, "data", loss)) for loss in model.losses_of(name)]
        return math.fsum(losses) / len(losses)
