"""Gradients, as numbers that a figure can draw and the inspector can explain."""

from typing import NamedTuple

from microgpt.analysis.examples import example_word
from microgpt.arrays.parameters import Array
from microgpt.phrases import phrase
from microgpt.store.caches import cached_property
from microgpt.tracing.gradients import backward_pass

from .vec import Vec
from .view import View

MARK = "grad:"  # the gradient of `q.0` has the address `grad:q.0`


class GradientMatrix(NamedTuple):
    values: Array
    address: str
    query: str

    def cell(self, row: int, column: int) -> Vec:
        index = row * self.values.shape[1] + column
        return Vec([float(self.values[row, column])], self.address, index, self.query, is_part=True)


class Gradients:
    """Of the mean loss on one word, which ends with BOS. By default, on the prefix."""

    def __init__(self, view: View, word: str | None = None) -> None:
        self.word = (view.prefix or example_word(view.trained)) if word is None else word
        # The same view, reading that word.
        self.view = view if self.word == view.prefix else view.with_state(prefix=self.word)
        self.found = backward_pass(view.model, self.word)

    @cached_property
    def losses(self) -> list[Vec]:
        """One for each position."""
        view, found = self.view, self.found
        return [
            Vec([loss], "loss", target, view.query("loss", self.word[:position]), is_part=True)
            for position, (loss, target) in enumerate(zip(found.losses, found.targets, strict=True))
        ]

    @cached_property
    def loss(self) -> Vec:
        note = phrase("the mean over “%(word)s” and its end", word=self.word)
        return self.view.work.mean("loss", self.losses, note)

    def vec(
        self,
        label: str,
        *,
        position: int | None = None,
        layer: int | None = None,
        head: int | None = None,
    ) -> Vec:
        """For a vector of `gpt()`, or for `probs`, `loss_t` or `loss`. By default, where we are."""
        at = self.view.address(label, layer, head)
        position = self.view.position if position is None else position
        return Vec(self.found.of(at, position).tolist(), MARK + at, 0, self.query(position))

    def matrix(self, name: str) -> GradientMatrix:
        at = self.view.matrix_name(name)
        return GradientMatrix(self.found.weights[at], MARK + at, self.query(0))

    def query(self, position: int) -> str:
        return f"{self.view.query('loss', self.word)}&position={position}"
