"""Training from a recording of a program, or else by running it line by line."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import compress, cycle, islice

import numpy as np

from ...arrays.adam import Adam
from ...arrays.parameters import Array, Parameters
from ...errors import InputError
from ...phrases import phrase
from ...recipes import Recipe
from ...store.model import Weights
from ...tracing.faults import ProgramError
from ..engines import MOST_SCORED
from .arithmetic import arithmetic_of, use_usual_backward
from .as_written import AsWritten
from .own_loop import take_losses_from
from .recording import KeepsStateError, cannot_be_taken_over, has_own_loop, has_own_mean, record
from .replay import Replay
from .state import randomness_kept
from .symbols import NeedsANumberError

TOLERANCE = 1e-10


class UnrecordableError(Exception):
    def __init__(self, reason: str) -> None:
        self.reason = reason


class WrittenEngine:
    """Its own `train`, line by line."""

    def __init__(self, written: AsWritten, batches: list[list[str]]) -> None:
        self._written, self._batches = written, batches
        is_slow = written.has_own_values and not written.is_hurried
        self.most_scored = 50 if is_slow else 200  # about half a second

    def steps(self) -> Iterator[float]:
        return self._written.steps(self._batches)

    def weights(self) -> Weights:
        return self._written.weights()

    def mean_loss(self, names: Sequence[str]) -> float:
        return self._written.mean_loss(self.weights(), names)


class AdamEngine(WrittenEngine):
    """Where `train` is as it was, Adam moves all the weights at once."""

    def __init__(self, written: AsWritten, recipe: Recipe, batches: list[list[str]]) -> None:
        super().__init__(written, batches)
        self._recipe, self._parameters = recipe, Parameters.copy_of(written.weights())
        self._cells = [cell for matrix in written.cells().values() for cell in matrix.flat]
        self._learns = np.array([isinstance(cell, written.module.Value) for cell in self._cells])
        self._values = [*compress(self._cells, self._learns)]

    def steps(self) -> Iterator[float]:
        adam = Adam(self._parameters, self._recipe)
        for names in islice(cycle(self._batches), self._recipe.config.num_steps):
            loss, _ = self.loss_and_gradients(names)
            adam.step()
            yield loss

    def weights(self) -> Weights:
        return self._parameters.snapshot()

    def loss_and_gradients(self, names: Sequence[str]) -> tuple[float, Array]:
        """The gradients are the very array that Adam reads."""
        data, grad = self._parameters.data, self._parameters.grad
        for cell, number in zip(self._values, data[self._learns].tolist(), strict=True):
            cell.data, cell.grad = number, 0.0
        loss = self._written.backward(names)
        data[self._learns] = [cell.data for cell in self._values]  # an edit may have moved them
        grad[:] = 0
        grad[self._learns] = [cell.grad for cell in self._values]
        for cell in self._values:
            cell.grad = 0.0
        if not np.isfinite(loss + grad.sum()):
            self._written.blame_for_nan(names)
        return loss, grad


class RecordedEngine(AdamEngine):
    def __init__(
        self, written: AsWritten, recipe: Recipe, batches: list[list[str]], positions: int
    ) -> None:
        """Raises `UnrecordableError` unless a probe finds the recording equal to the program."""
        if edits := cannot_be_taken_over(written.program):
            raise UnrecordableError(phrase("it changes %(names)s", names=", ".join(edits)))
        super().__init__(written, recipe, batches)
        first_places: dict[int, int] = {}
        owners = [first_places.setdefault(id(z), i) for i, z in enumerate(self._cells)]
        self._owners = np.array(owners)

        probe = [max((names[0] for names in batches[:10]), key=len)]
        loss, grad = super().loss_and_gradients(probe)
        expected = loss, grad.copy()
        self._replay = self._record(positions)
        # The mean of the losses is then no plain mean either, so its own operators work that out.
        self.is_name_by_name = has_own_mean(written.program)
        if self.is_name_by_name or isinstance(self, OwnLoopEngine):
            use_usual_backward(written.module)
            take_losses_from(self._replay, written)
        if not self._gives(probe, expected):
            raise UnrecordableError(phrase("a recording of it gave other numbers"))
        self.is_cell_by_cell = (
            self._replay.calls_functions or not arithmetic_of(written.program).has_usual_dot
        )
        self.most_scored = 200 if self.is_cell_by_cell else MOST_SCORED

    def mean_loss(self, names: Sequence[str]) -> float:
        with self._written.running(names):
            return self._replay.loss(names)

    def loss_and_gradients(self, names: Sequence[str]) -> tuple[float, Array]:
        # After an error, the program's own lines say what is wrong, if anything is.
        with suppress(InputError, FloatingPointError):
            if not self.is_name_by_name:
                return self._replayed(names)
        return super().loss_and_gradients(names)

    def _replayed(self, names: Sequence[str]) -> tuple[float, Array]:
        with self._written.running(names), np.errstate(all="raise", under="ignore"):
            loss = self._replay.loss(names, with_gradients=True)
        # A `Value` in two places gets the gradients of both, and a float in a matrix gets none.
        grad = self._parameters.grad
        grad[:] = np.bincount(self._owners, grad)[self._owners] * self._learns
        if not np.isfinite(loss + grad.sum()):
            raise FloatingPointError
        return loss, grad

    def _record(self, positions: int) -> Replay:
        written = self._written
        try:
            with written.running([" " * positions]), randomness_kept():
                recording = record(
                    written.program, written.config, written.uchars, self.weights(), positions
                )
        except ProgramError as error:
            raise UnrecordableError(_reason(error)) from error
        return Replay(recording, self._parameters, written.uchars)

    def _gives(self, names: Sequence[str], expected: tuple[float, Array]) -> bool:
        try:
            found = self._replayed(names)
            if self.is_name_by_name:
                found = self.loss_and_gradients(names)
        except (InputError, FloatingPointError):
            return False
        return are_alike(found, expected)


class OwnLoopEngine(RecordedEngine):
    """For an edited `train`, which keeps the weights in its own `Value`s."""

    def steps(self) -> Iterator[float]:
        return self._written.steps(self._batches)

    def weights(self) -> Weights:
        return self._written.weights()

    def mean_loss(self, names: Sequence[str]) -> float:
        self._parameters.data[:] = Parameters.copy_of(self.weights()).data
        return super().mean_loss(names)


def recorded(
    written: AsWritten, recipe: Recipe, batches: list[list[str]], positions: int
) -> RecordedEngine:
    engine = OwnLoopEngine if has_own_loop(written.program) else RecordedEngine
    return engine(written, recipe, batches, positions)


def line_by_line(written: AsWritten, recipe: Recipe, batches: list[list[str]]) -> WrittenEngine:
    if has_own_loop(written.program):
        return WrittenEngine(written, batches)
    return AdamEngine(written, recipe, batches)


def are_alike(one: tuple[float, Array], other: tuple[float, Array]) -> bool:
    """Two losses, each with its gradients."""
    (loss, grad), (other_loss, other_grad) = one, other
    is_same_loss = math.isclose(loss, other_loss, rel_tol=TOLERANCE)
    return is_same_loss and abs(grad - other_grad).max() <= TOLERANCE * abs(other_grad).max()


def _reason(error: ProgramError) -> str:
    if isinstance(error.__cause__, KeepsStateError):
        return phrase("it draws random numbers, or remembers something from call to call")
    if not error.line:
        return phrase("it cannot be recorded")
    if isinstance(error.__cause__, NeedsANumberError):
        return phrase("line %(line)s compares, prints or unwraps a number", line=error.line)
    return phrase("line %(line)s cannot be recorded", line=error.line)
