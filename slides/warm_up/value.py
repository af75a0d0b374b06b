"""One real `Value`, and how many a call makes."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Literal, NamedTuple

from microgpt.gpt import Value
from microgpt.recipes import Hyperparameters
from microgpt_talk.drawing.marks import best
from microgpt_talk.rendering.state import SlideControls
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import MOST_POSITIONS_DRAWN, View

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


class Operand(NamedTuple):
    name: str
    cell: Vec
    is_learned: bool


@dataclass(frozen=True)
class OneValue:
    symbol: str
    operands: list[Operand]
    made: Value
    graph_sizes: list[int]  # after each position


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
    per_call = [
        values_made(view.config, view.model.vocab_size, t + 1) for t in range(view.position + 1)
    ]
    return OneValue(
        symbol="+" if is_sum else "×",
        operands=[Operand(names[0], a.part(cell), is_sum), Operand(names[1], b.part(cell), True)],
        made=left + right if is_sum else left * right,
        graph_sizes=list(accumulate(per_call))[-MOST_POSITIONS_DRAWN:],
    )
