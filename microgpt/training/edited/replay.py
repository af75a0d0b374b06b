"""A recording, run forward and backward on arrays."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...arrays.batches import Corpus, pad
from ...arrays.parameters import Array, Parameters
from .operations import Call, Given, Operation, add_to_rows
from .recording import Recording
from .symbols import Note, Symbol

MOST_CELLS = 250_000  # in a pass. More would fall out of the processor's cache


class Group(NamedTuple):
    """The n notes of one operation at one depth. None needs another, so they go together."""

    operation: Operation
    operands: Array  # (k, n) rows of the table
    details: Array  # (n,)
    outputs: Array  # (outputs, n) rows of the table


Passed = tuple[Group, Array, Array, Given]  # with what went in and what came out


class Replay:
    """Every symbol has a row of one table, and every name a column."""

    def __init__(self, recording: Recording, weights: Parameters, uchars: list[str]) -> None:
        self.weights, self._uchars, self._block_size = weights, uchars, len(recording.losses)
        alike: dict[tuple[int, Operation], list[Note]] = {}
        for note in _needed(recording):
            alike.setdefault((note.depth, note.operation), []).append(note)
        self.calls_functions = any(isinstance(operation, Call) for _, operation in alike)
        self._paddings = sorted({operation.padding() for _, operation in alike})
        self._rows: dict[Symbol, int] = {}
        self._groups = [
            (self._grouped(notes), [note.position for note in notes], _arities(notes))
            for _, notes in sorted(alike.items(), key=lambda item: item[0][0])
        ]
        self._loss_rows = np.array([self._rows[loss] for loss in recording.losses])
        self._height = len(self._paddings) + len(self._rows)
        self._by_length: dict[int, list[Group]] = {}

    def loss(self, names: Sequence[str], *, with_gradients: bool = False) -> float:
        """The mean over all their positions. Its gradients replace `weights.grad`."""
        names = sorted(names, key=len)  # a pass is as long as its longest name
        count = sum(min(len(name) + 1, self._block_size) for name in names)
        corpus, total = Corpus(names, self._uchars, self._block_size), 0.0
        if with_gradients:
            self.weights.grad.fill(0)
        for batch in corpus.batches(max(MOST_CELLS // self._height, 1)):
            columns = np.stack([batch.tokens, batch.targets, np.ones_like(batch.tokens)], axis=1)
            tokens, targets, is_real = pad(columns, batch).reshape(batch.size, batch.length, 3).T
            table = np.empty((self._height, batch.size))
            passed = list(self._forward(table, tokens, targets))
            loss_rows = self._loss_rows[: batch.length]
            total += float(np.vdot(table[loss_rows], is_real))
            if with_gradients:
                self._backward(passed, is_real / count)
        return total / count

    def losses_of(self, name: str) -> tuple[list[float], Callable[[list[float]], Array]]:
        """One a position, and a function from their gradients to those of the weights."""
        [batch] = Corpus([name], self._uchars, self._block_size).batches(1)
        table, weights = np.empty((self._height, 1)), self.weights.data.copy()
        passed = list(self._forward(table, batch.tokens[:, None], batch.targets[:, None]))

        def gradients_for(of_losses: list[float]) -> Array:
            self.weights.data[:] = weights
            self.weights.grad.fill(0)
            self._backward(passed, np.array(of_losses)[:, None])
            return self.weights.grad

        return table[self._loss_rows[: batch.length], 0].tolist(), gradients_for

    def _backward(self, passed: list[Passed], of_losses: Array) -> None:
        length, size = of_losses.shape
        grads = np.zeros((self._height, size))
        grads[self._loss_rows[:length]] = of_losses
        for group, x, y, given in reversed(passed):
            dx = group.operation.backward(x, y, grads.take(group.outputs, 0), given)
            if dx is not None:
                add_to_rows(grads, group.operands, dx)

    def _forward(self, table: Array, tokens: Array, targets: Array) -> Iterator[Passed]:
        table[: len(self._paddings)].T[:] = self._paddings
        for group in self._groups_for(len(tokens)):
            x = table.take(group.operands, 0)
            given = Given(self.weights, tokens, targets, group.details)
            y = table[group.outputs] = group.operation.forward(x, given)
            yield group, x, y, given

    def _grouped(self, notes: list[Note]) -> Group:
        operation, rows, k = notes[0].operation, self._rows, _arities(notes)[-1]
        padding = [self._paddings.index(operation.padding())]
        operands = [[rows[z] for z in n.operands] + padding * (k - len(n.operands)) for n in notes]
        outputs = [
            [rows.setdefault(z, len(self._paddings) + len(rows)) for z in note.outputs]
            for note in notes
        ]
        details = np.array([note.detail for note in notes])
        return Group(operation, np.array(operands, int).T, details, np.array(outputs).T)

    def _groups_for(self, length: int) -> list[Group]:
        """Notes are in the order of their positions, so short names need only the first few."""
        if length not in self._by_length:
            self._by_length[length] = [
                Group(
                    group.operation,
                    group.operands[: arities[n - 1], :n].copy(),
                    group.details[:n],
                    group.outputs[:, :n].copy(),
                )
                for group, positions, arities in self._groups
                if (n := bisect_left(positions, length))
            ]
        return self._by_length[length]


def _needed(recording: Recording) -> list[Note]:
    """Those that some loss depends on."""
    needed = {loss.note for loss in recording.losses}
    for note in reversed(recording.notes):
        if note in needed:
            needed.update([z.note for z in note.operands])
    return [note for note in recording.notes if note in needed]


def _arities(notes: list[Note]) -> list[int]:
    """For each note, the most operands that it or an earlier one has."""
    most: list[int] = np.maximum.accumulate([len(note.operands) for note in notes]).tolist()
    return most
