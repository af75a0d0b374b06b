"""x at each stage of one call."""

from typing import NamedTuple

from microgpt_talk.drawing.marks import Choice, best
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View


class Moment(NamedTuple):
    x: Vec
    likeliest: list[Choice]


def moments(view: View) -> list[Moment]:
    """x after the lookup and after each addition, with what `lm_head` would make of it."""
    labels = ("tok_emb", "x_embedded", "x_after_attention", "x_after_mlp")
    return [Moment(x, best(view, view.prediction_from(x), 3)) for x in map(view.vec, labels)]
