"""`Value`, backpropagation and one step of training."""

import math
from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from microgpt.arrays.adam import Adam
from microgpt.arrays.batches import Corpus
from microgpt.gpt import Config, Value

from ..drawing.marks import Heat, best, heat
from ..rendering.code_pane import Binding
from ..rendering.state import TOY_LIMIT
from ..rendering.view import MOST_POSITIONS_DRAWN, Token, Vec, View
from .operations import fullest_cell

NUDGE = 0.001
TOY_RATE = 0.1


def values_made(config: Config, vocab_size: int, positions: int) -> int:
    """The `Value`s that one call of `gpt()` computes. A test counts them in the real graph."""
    n, head_dim = config.n_embd, config.n_embd // config.n_head
    rmsnorm, relu = 4 * n + 3, 2 * 4 * n
    head = positions * (4 * head_dim + 6)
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


def one_value(view: View) -> OneValue:
    """A product from the winning logit, or a sum from the embedding."""
    is_sum = view.state.place == 0
    if is_sum:
        names, a, b = ("tok_emb", "pos_emb"), view.vec("tok_emb"), view.vec("pos_emb")
    else:
        [winner] = best(view, view.vec("logits"), 1)
        names, a, b = ("x", "lm_head"), view.x_final, view.row("lm_head", winner.id)
    cell = fullest_cell(view, a, b)
    left, right = Value(a.values[cell]), Value(b.values[cell])
    per_call = [
        values_made(view.config, view.model.vocab_size, t + 1) for t in range(view.position + 1)
    ]
    return OneValue(
        symbol="+" if is_sum else "×",
        operands=[Operand(names[0], a.part(cell), is_sum), Operand(names[1], b.part(cell), True)],
        made=left + right if is_sum else left * right,
        graph_sizes=list(accumulate(per_call))[-MOST_POSITIONS_DRAWN:],
    )


@dataclass(frozen=True)
class Toy:
    nodes: dict[str, Value]
    nudged_w: float
    nudged_loss: float
    measured_slope: float
    downhill_w: float


def toy(view: View) -> Toy:
    def forward(w: float) -> dict[str, Value]:
        nodes = {"w": Value(w), "x": Value(view.state.x), "c": Value(view.state.c)}
        nodes["y"] = nodes["w"] * nodes["x"]
        nodes["L"] = nodes["y"] + nodes["c"]
        return nodes

    nodes, nudged = forward(view.state.w), forward(view.state.w + NUDGE)
    nodes["L"].backward()
    slope = (nudged["L"].data - nodes["L"].data) / NUDGE
    downhill = min(max(view.state.w - TOY_RATE * nodes["w"].grad, -TOY_LIMIT), TOY_LIMIT)
    return Toy(nodes, nudged["w"].data, nudged["L"].data, round(slope, 6), round(downhill, 2))


class Question(NamedTuple):
    token: Token
    answer: str
    chance: Vec
    surprise: Vec  # the loss, as a number that can explain itself
    loss: float
    chance_after: Vec


@dataclass(frozen=True)
class Lesson:
    questions: list[Question]
    hardest: Question
    count: int
    loss: float
    loss_after: float
    gradients: Heat  # of lm_head, turned
    weight: Vec  # the cell of lm_head with the steepest gradient
    gradient: float
    weight_after: float
    variables: dict[str, Any]


def lesson(view: View) -> Lesson:
    """One step on this word, on a copy of the weights, with an optimiser that starts afresh."""
    model, network = view.model, view.model.network()
    batch = Corpus([view.prefix], model.uchars, view.config.block_size).batch(0, 1)
    loss = network.loss(batch)
    losses = network.cross_entropy.losses.tolist()
    network.backward()
    lm_head = network.parameters["lm_head"]
    steepest = int(np.abs(lm_head.grad).argmax())
    row, column = divmod(steepest, view.config.n_embd)
    weight = view.row("lm_head", row).part(column)
    gradient = float(lm_head.grad.flat[steepest])
    beta1, beta2 = view.config.betas
    Adam(network.parameters, model.recipe).step()
    loss_after = network.loss(batch)
    losses_after = network.cross_entropy.losses.tolist()

    questions = []
    for token, target in zip(view.tokens_in(view.prefix), batch.targets.tolist(), strict=True):
        at = token.position
        chance = view.vec("probs", after=view.prefix[:at], temperature=1).part(target)
        surprise = Vec([losses[at]], "loss", target, view.query("loss", view.prefix[:at]), True)
        after = Vec([math.exp(-losses_after[at])])
        questions.append(Question(token, view.label(target), chance, surprise, losses[at], after))
    hardest = max(questions, key=lambda question: question.loss)
    return Lesson(
        questions=questions[-MOST_POSITIONS_DRAWN:],
        hardest=hardest,
        count=len(questions),
        loss=loss,
        loss_after=loss_after,
        gradients=heat(lm_head.grad.T),
        weight=weight,
        gradient=gradient,
        weight_after=float(lm_head.data.flat[steepest]),
        variables={
            "tokens": model.program.encode(view.prefix),
            "pos_id": hardest.token.position,
            "token_id": hardest.token.id,
            "logits": view.vec("logits", after=view.prefix[: hardest.token.position]),
            "losses.p": hardest.chance,
            "losses": losses,
            "loss": Binding("word-loss", loss),
            "train.p": weight,
            "grad": gradient,
            "lr_t": view.config.learning_rate,
            "beta1": beta1,
            "beta2": beta2,
            # At a first step, Adam's corrected means are the gradient and its square.
            "step": 0,
            "m": (1 - beta1) * gradient,
            "v": (1 - beta2) * gradient**2,
            "mean": gradient,
            "square": gradient**2,
        },
    )
