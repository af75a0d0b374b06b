"""One step of training, on one word."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from microgpt.arrays.adam import Adam
from microgpt.arrays.batches import Corpus
from microgpt.tracing.loops import trace_training
from microgpt_talk.drawing.marks import Heat, heat
from microgpt_talk.rendering.code_pane import Binding
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import MOST_POSITIONS_DRAWN, Token, View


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
    """One step on this word, on a copy of the weights, with an optimiser that starts afresh.

    The program's own lines move one weight. NumPy chooses that one, and moves all the others.
    """
    model, network = view.model, view.model.network()
    batch = Corpus([view.prefix], model.uchars, view.config.block_size).batch(0, 1)
    network.loss(batch)
    network.backward()
    gradients = network.parameters["lm_head"].grad.copy()
    Adam(network.parameters, model.recipe).step()
    loss_after = network.loss(batch)
    losses_after = network.cross_entropy.losses.tolist()

    steepest = int(np.abs(gradients).argmax())
    row, column = divmod(steepest, view.config.n_embd)
    weight = view.row("lm_head", row).part(column)
    [step] = trace_training(view.program, [(model, [view.prefix])], "lm_head", steepest)

    questions = []
    for token, letter in zip(view.tokens_in(view.prefix), step.letters, strict=True):
        read, target, loss = view.prefix[: token.position], letter["target_id"], letter["loss_t"]
        chance = Vec(letter["probs"], "probs", 0, view.query("probs", read, 1)).part(target)
        surprise = Vec([loss], "loss", target, view.query("loss", read), is_part=True)
        after = Vec([math.exp(-losses_after[token.position])])
        questions.append(Question(token, view.label(target), chance, surprise, loss, after))
    hardest = max(questions, key=lambda question: question.loss)
    letter, read = step.letters[hardest.token.position], view.prefix[: hardest.token.position]
    beta1, beta2 = view.config.betas
    return Lesson(
        questions=questions[-MOST_POSITIONS_DRAWN:],
        hardest=hardest,
        count=len(questions),
        loss=step.variables["loss"],
        loss_after=loss_after,
        gradients=heat(gradients.T),
        weight=weight,
        gradient=step.grad,
        weight_after=step.variables["p.data"],
        variables={
            **{f"train.{name}": value for name, value in step.variables.items()},
            **{f"losses_of.{name}": value for name, value in letter.items()},
            "losses_of.logits": Vec(letter["logits"], "logits", 0, view.query("logits", read)),
            "losses_of.probs": Vec(letter["probs"], "probs", 0, view.query("probs", read, 1)),
            "losses_of.loss_t": hardest.surprise,
            "surprise.p": hardest.chance,
            "train.loss": Binding("word-loss", step.variables["loss"]),
            "train.params": f"{model.parameter_count:,} weights",
            "train.p": weight,
            "grad": step.grad,
            "beta1": beta1,
            "beta2": beta2,
        },
    )
