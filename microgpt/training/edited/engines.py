"""Training from a recording of a program, or else by running it line by line."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle, islice

import numpy as np

from ...arrays.adam import Adam
from ...arrays.parameters import Array, Parameters
from ...errors import InputError
from ...phrases import phrase
from ...recipes import Recipe
from ...store.model import Weights
from ...tracing.faults import ProgramError
from ..engines import MOST_SCORED
from .as_written import AsWritten
from .own_loop import take_losses_from
from .recording import THE_LOOP, KeepsStateError, cannot_be_taken_over, record
from .replay import Replay
from .symbols import NeedsANumberError

TOLERANCE = 1e-10


class UnrecordableError(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = reason


class WrittenEngine:
    def __init__(self, written: AsWritten, batches: list[list[str]]) -> None:
        self._written, self._batches = written, batches
        self.most_scored = 50 if written.has_own_arithmetic else 200  # about half a second

    def steps(self) -> Iterator[float]:
        return self._written.steps(self._batches)

    def weights(self) -> Weights:
        return self._written.weights()

    def mean_loss(self, names: Sequence[str]) -> float:
        return self._written.mean_loss(names)


class RecordedEngine:
    def __init__(
        self, written: AsWritten, recipe: Recipe, batches: list[list[str]], positions: int
    ) -> None:
        """Raises `UnrecordableError` unless a probe finds the recording equal to the program."""
        if edits := cannot_be_taken_over(written.program):
            raise UnrecordableError(phrase("it changes %(names)s", names=", ".join(edits)))
        self._written, self._recipe, self._batches = written, recipe, batches
        self._parameters = Parameters.copy_of(written.weights())
        cells = [cell for matrix in written.cells().values() for cell in matrix.flat]
        first_places: dict[int, int] = {}
        self._owners = np.array([first_places.setdefault(id(z), i) for i, z in enumerate(cells)])
        self._learns = np.array([isinstance(cell, written.module.Value) for cell in cells])

        probe = [max((names[0] for names in batches[:10]), key=len)]
        expected = self._as_written(probe), self._parameters.grad.copy()
        self._replay = self._record(positions)
        if not self._gives(probe, *expected):
            raise UnrecordableError(phrase("a recording of it gave other numbers"))
        self.is_cell_by_cell = self._replay.calls_functions or "dot" in written.program.changed
        self.most_scored = 200 if self.is_cell_by_cell else MOST_SCORED

    def steps(self) -> Iterator[float]:
        adam = Adam(self._parameters, self._recipe)
        for names in islice(cycle(self._batches), self._recipe.config.num_steps):
            try:
                loss = self._loss_and_gradients(names)
            except (
                InputError,
                FloatingPointError,
            ):  # the program's own lines say what is wrong, if anything is
                loss = self._as_written(names)
            adam.step()
            yield loss

    def weights(self) -> Weights:
        return self._parameters.snapshot()

    def mean_loss(self, names: Sequence[str]) -> float:
        with np.errstate(all="ignore"), self._written.running(names):
            return self._replay.loss(names)

    def _loss_and_gradients(self, names: Sequence[str]) -> float:
        with np.errstate(all="raise", under="ignore"), self._written.running(names):
            loss = self._replay.loss(names, with_gradients=True)
        # A `Value` in two places gets the gradients of both, and a float in a matrix gets none.
        grad = self._parameters.grad
        grad[:] = np.bincount(self._owners, grad)[self._owners] * self._learns
        if not np.isfinite(loss + grad.sum()):
            raise FloatingPointError
        return loss

    def _as_written(self, names: Sequence[str]) -> float:
        self._written.set_weights(self.weights())
        loss, grad = self._written.gradients(names)
        if not np.isfinite(loss + grad.sum()):
            self._written.blame_for_nan(names)
        self._parameters.grad[:] = grad
        return loss

    def _record(self, positions: int) -> Replay:
        written = self._written
        try:
            with written.running([" " * positions]):
                recording = record(
                    written.program, written.config, written.uchars, self.weights(), positions
                )
        except ProgramError as error:
            raise UnrecordableError(_reason(error)) from error
        return Replay(recording, self._parameters, written.uchars)

    def _gives(self, names: Sequence[str], loss: float, grad: Array) -> bool:
        try:
            is_same_loss = math.isclose(self._loss_and_gradients(names), loss, rel_tol=TOLERANCE)
        except (InputError, FloatingPointError):
            return False
        return (
            is_same_loss and abs(self._parameters.grad - grad).max() <= TOLERANCE * abs(grad).max()
        )


class OwnLoopEngine(RecordedEngine):
    """For an edited `train`, which keeps the weights in its own `Value`s."""

    def steps(self) -> Iterator[float]:
        take_losses_from(self._replay, self._written)
        return self._written.steps(self._batches)

    def weights(self) -> Weights:
        return self._written.weights()

    def mean_loss(self, names: Sequence[str]) -> float:
        self._parameters.data[:] = Parameters.copy_of(self.weights()).data
        return super().mean_loss(names)


def recorded(
    written: AsWritten, recipe: Recipe, batches: list[list[str]], positions: int
) -> RecordedEngine:
    engine = OwnLoopEngine if written.program.changed & THE_LOOP else RecordedEngine
    return engine(written, recipe, batches, positions)


def _reason(error: ProgramError) -> str:
    if isinstance(error.__cause__, KeepsStateError):
        return phrase("it draws random numbers, or remembers something from call to call")
    if not error.line:
        return phrase("it cannot be recorded")
    if isinstance(error.__cause__, NeedsANumberError):
        return phrase("line %(line)s compares, prints or unwraps a number", line=error.line)
    return phrase("line %(line)s cannot be recorded", line=error.line)
