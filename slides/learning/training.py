"""The first step of a run, taken on one word, and the run that followed."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from microgpt.arrays.adam import Adam
from microgpt.arrays.batches import Corpus
from microgpt.phrases import phrase
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt.tracing.loops import trace_training
from microgpt_talk.drawing.curves import round_span, smoothed
from microgpt_talk.rendering.formats import count
from microgpt_talk.rendering.gradients import GradientMatrix, Gradients
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from .loss import Guess, questions_of

MOST_COLUMNS = 5


@dataclass(frozen=True)
class Lesson:
    word: str
    questions: list[Guess]  # the last few
    chances_after: list[Vec]
    loss: Vec
    loss_after: Vec
    gradients: GradientMatrix  # of lm_head
    row: int  # and column, of the steepest of those
    column: int
    weight: Vec
    weight_after: Vec
    rate: Vec
    variables: dict[str, Any]

    @property
    def tallest(self) -> float:
        before = [question.chance for question in self.questions]
        return max(chance.value for chance in (*before, *self.chances_after)) or 1


def lesson(view: View) -> Lesson:
    """The run's first step, had this word been its batch. Only there is Adam's state known.

    The program's own lines move one weight. NumPy chooses that one, and moves all the others.
    """
    gradients = Gradients(view.with_state(step=0))
    view, word, model = gradients.view, gradients.word, gradients.view.model
    network = model.network()
    for name, of_matrix in gradients.found.weights.items():
        network.parameters[name].grad[:] = of_matrix
    Adam(network.parameters, model.recipe).step()
    batch = Corpus([word], model.uchars, view.config.block_size).batch(0, 1)
    losses, note = network.losses(batch).tolist(), phrase("the same word, after the step")
    surprises = view.work.cells(
        phrase("surprise"), losses, lambda i: ["−ln", math.exp(-losses[i])], note
    )
    chances = [math.exp(-loss) for loss in losses]
    after = view.work.cells("p", chances, lambda i: ["exp( −", surprises.part(i), ")"], note)

    of_lm_head = gradients.matrix("lm_head")
    steepest = int(np.abs(of_lm_head.values).argmax())
    row, column = divmod(steepest, view.config.n_embd)
    weight = view.row("lm_head", row).part(column)
    [step] = trace_training(view.program, [(model, [word])], "lm_head", steepest)
    adam, (beta1, beta2) = step.variables, view.config.betas
    move = ("−", adam["lr_t"], "×", adam["m_hat"], "÷ √", adam["v_hat"])
    return Lesson(
        word=word,
        questions=questions_of(gradients)[-MOST_COLUMNS:],
        chances_after=[after.part(i) for i in range(len(after))[-MOST_COLUMNS:]],
        loss=gradients.loss,
        loss_after=view.work.mean(phrase("loss"), surprises, note),
        gradients=of_lm_head,
        row=row,
        column=column,
        weight=weight,
        weight_after=view.work.number(
            phrase("new weight"), adam["p.data"], weight, *move, note=phrase("by Adam")
        ),
        rate=view.work.number(
            phrase("learning rate"), adam["lr_t"], note=phrase("a setting of this run")
        ),
        variables={
            **{f"train.{name}": value for name, value in adam.items()},
            "train.loss": gradients.loss,
            "train.params": count(model.parameter_count, "weight"),
            "train.p": weight,
            "grad": of_lm_head.cell(row, column),
            "beta1": beta1,
            "beta2": beta2,
        },
    )


class LossCurve(NamedTuple):
    points: list[tuple[float, float]]  # step, loss
    span: tuple[float, float]
    ticks: list[float]


@per_model(16)
def run_of(trained: Model) -> LossCurve:
    points = smoothed(trained.losses, len(trained.losses))
    return LossCurve(points, *round_span([loss for _, loss in points]))
