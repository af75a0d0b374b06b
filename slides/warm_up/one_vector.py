"""x at each stage of one call."""

from typing import NamedTuple

from microgpt_talk.drawing.marks import Choice, axis_top, best
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View


class Draft(NamedTuple):
    """x part of the way through, and what `lm_head` would make of it."""

    x: Vec
    likeliest: list[Choice]


def drafts(view: View) -> list[Draft]:
    """After the lookup, and after each addition."""
    later = map(view.vec, ("x_after_attention", "x_after_mlp"))
    xs = [view.vec("tok_emb"), view.x_before_layer, *later]
    return [Draft(x, best(view, view.prediction_from(x), 3)) for x in xs]


def full_bar(drafts: list[Draft]) -> float:
    return axis_top(max(draft.likeliest[0].value for draft in drafts))
