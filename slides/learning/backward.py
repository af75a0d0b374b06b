"""The real model's gradients, from the logits back to the embeddings."""

import math
from typing import NamedTuple

import numpy as np

from microgpt.arrays.batches import Corpus
from microgpt.phrases import phrase
from microgpt.sampling.trimming import likeliest_first
from microgpt_talk.rendering.gradients import GradientMatrix, Gradients
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

RIVALS = 3
MOST_LOGITS = 32  # of more, only those around the right answer are drawn
NUDGE_DECIMALS = (3, 4, 5, 6)


class Blame(NamedTuple):
    label: str
    chance: Vec
    gradient: Vec  # of its logit


class Station(NamedTuple):
    name: str
    stage: int
    arriving: Vec  # the gradient of its result
    matrices: dict[str, GradientMatrix]
    has_bypass: bool = False


class Check(NamedTuple):
    gradient: Vec
    nudge: Vec
    rise: Vec
    decimals: int  # of the nudge


class Backward(NamedTuple):
    gradients: Gradients
    blames: list[Blame]  # the right answer first
    stations: list[Station]
    check: Check
    met: float  # the largest cell of the x that lm_head read


def backward(view: View) -> Backward:
    gradients = Gradients(view)
    view, vec = gradients.view, gradients.vec
    probs, logits = view.vec("probs", temperature=1), vec("logits")
    answer = gradients.found.targets[view.position]
    rivals = [i for i in likeliest_first(probs.values)[: RIVALS + 1] if i != answer][:RIVALS]
    blames = [Blame(view.label(i), probs.part(i), logits.part(i)) for i in (answer, *rivals)]

    def matrices(**labels: str) -> dict[str, GradientMatrix]:
        return {label: gradients.matrix(name) for name, label in labels.items()}

    of_attention = matrices(
        # Translators: at most 6 letters fit.
        attn_wq=phrase("query"),
        attn_wk=phrase("key"),
        attn_wv=phrase("value"),
        attn_wo=phrase("mix"),
    )
    first = max(min(answer - MOST_LOGITS // 2, len(logits) - MOST_LOGITS), 0)
    shown = logits.part(first, MOST_LOGITS)
    stations = [
        Station(phrase("scoring"), 1, shown, matrices(lm_head=phrase("letters out"))),
        Station(
            "MLP",
            2,
            vec("x_after_mlp"),
            matrices(mlp_fc1=phrase("widen"), mlp_fc2=phrase("narrow")),
            not view.has_changed("gpt.x_after_mlp"),
        ),
        Station(
            # Translators: at most 10 letters fit.
            phrase("attention"),
            2,
            vec("x_after_attention"),
            of_attention,
            not view.has_changed("gpt.x_after_attention"),
        ),
        Station(
            phrase("embedding"),
            3,
            vec("x_sum"),
            matrices(wte=phrase("letters in"), wpe=phrase("places")),
        ),
    ]
    met = max(gradients.found.final_x[view.position].tolist(), key=abs)
    return Backward(gradients, blames, stations, _check(gradients), met)


def _check(gradients: Gradients) -> Check:
    """Nudges the steepest weight of wte, which is as far from the loss as any."""
    view, of_wte = gradients.view, gradients.matrix("wte")
    row, column = divmod(int(np.abs(of_wte.values).argmax()), view.config.n_embd)
    gradient, network = of_wte.cell(row, column), view.model.network()
    batch = Corpus([gradients.word], view.model.uchars, view.config.block_size).batch(0, 1)
    wte, before = network.parameters["wte"].data, gradients.loss.value
    weight = float(wte[row, column])
    # A slope holds only as far as relu's next bend, which a smaller nudge stays short of.
    for decimals in NUDGE_DECIMALS:
        nudge = 10.0**-decimals
        wte[row, column] = weight + nudge
        rise = network.loss(batch) - before
        if math.isclose(rise, gradient.value * nudge, rel_tol=0.02):
            break
    cell, by = f"wte[{row}][{column}]", f"{nudge:.{decimals}f}"
    note = phrase(
        "the whole model, run again with %(weight)s raised by %(nudge)s", weight=cell, nudge=by
    )
    after = f"{before + rise:.{decimals + 3}f} − {before:.{decimals + 3}f}"
    return Check(
        gradient,
        view.work.number(
            phrase("nudge"), nudge, note=phrase("any number that is small enough would do")
        ),
        view.work.number(phrase("change in the loss"), rise, after, note=note),
        decimals,
    )
