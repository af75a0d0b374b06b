"""One real `Value`, and how many a call makes."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from microgpt.phrases import phrase
from microgpt.recipes import Hyperparameters
from microgpt.unedited import Value
from microgpt_talk.drawing.marks import best
from microgpt_talk.rendering.state import SlideControls
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from ..common.products import fullest_cell


class Controls(SlideControls, frozen=True):
    operation: Literal["sum", "product"] = "product"


def values_made(config: Hyperparameters, vocab_size: int, positions: int) -> int:
    """The `Value`s that one call of `gpt()` computes. A test counts them in the real graph."""
    n, head_dim = config.n_embd, config.n_embd // config.n_head
    rmsnorm, relu = 4 * n + 3, 4 * n * (1 if config.relu_power == 1 else 2)
    head = positions * (4 * head_dim + 7)
    layer = 2 * rmsnorm + 2 * 12 * n * n + config.n_head * head + relu + 2 * n
    return n + rmsnorm + config.n_layer * layer + 2 * vocab_size * n


class Ingredient(NamedTuple):
    name: str
    cell: Vec
    is_learned: bool
    slope: Vec  # of the result, as this moves


@dataclass(frozen=True)
class OneValue:
    symbol: str
    ingredients: list[Ingredient]
    made: Value
    result: Vec
    count: Vec  # of the `Value`s that it takes to read this far

    def after_moving(self, distance: float) -> float:
        """The result, if the first ingredient were that much larger."""
        return self.made.data + self.made.local_grads[0] * distance


def one_value(view: View, controls: Controls) -> OneValue:
    """A product from the winning logit, or a sum from the embedding."""
    is_sum = controls.operation == "sum"
    if is_sum:
        names, a, b = ("tok_emb", "pos_emb"), view.vec("tok_emb"), view.vec("pos_emb")
    else:
        [winner] = best(view, view.vec("logits"), 1)
        names, a, b = ("x", "lm_head"), view.x_final, view.row("lm_head", winner.id)
    cell = fullest_cell(a, b)
    left, right = (view.program.module.Value(vec.values[cell]) for vec in (a, b))
    symbol, made = ("+", left + right) if is_sum else ("×", left * right)
    cells = a.part(cell), b.part(cell)
    ingredients = [
        Ingredient(
            names[i], cells[i], is_sum or i == 1, _slope(view, made, i, cells[1 - i], is_sum)
        )
        for i in range(2)
    ]
    result = view.work.number(phrase("the new Value"), made.data, cells[0], symbol, cells[1])
    calls = range(1, view.position + 2)
    count = sum(values_made(view.config, view.model.vocab_size, t) for t in calls)
    note = phrase("One for each sum, product and other small step, in every call of gpt() so far.")
    return OneValue(
        symbol,
        ingredients,
        made,
        result,
        view.work.number(phrase("the Values made"), count, note=note),
    )


def _slope(view: View, made: Value, child: int, other: Vec, is_sum: bool) -> Vec:
    slope = float(made.local_grads[child])
    if is_sum:
        return view.work.number(
            phrase("the slope"), slope, note=phrase("A sum moves as far as its parts do.")
        )
    return view.work.number(
        phrase("the slope"), slope, other, note=phrase("A product moves by its other factor.")
    )
