"""One step of training, on one word."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from microgpt.arrays.adam import Adam
from microgpt.arrays.batches import Corpus
from microgpt_talk.drawing.marks import Heat, heat
from microgpt_talk.rendering.code_pane import Binding
from microgpt_talk.rendering.view import MOST_POSITIONS_DRAWN, Token, Vec, View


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
