"""The two halves of a block, and how much each adds to x."""

from typing import NamedTuple

from microgpt.phrases import phrase
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

NEURONS_SHOWN = 12


class Half(NamedTuple):
    x: Vec  # as it comes in
    correction: Vec
    lengths: list[Vec]  # of those two
    longest: float  # in either half, so that their bars have one scale


def halves(view: View) -> list[Half]:
    pairs = [
        (view.x_before_layer, view.vec("attn_out")),
        (view.vec("x_after_attention"), view.vec("mlp_out")),
    ]
    lengths = [
        [
            view.work.length(phrase("the length of x"), x),
            view.work.length(phrase("the length added"), added),
        ]
        for x, added in pairs
    ]
    longest = max(length.value for pair in lengths for length in pair) or 1
    return [Half(*pair, sizes, longest) for pair, sizes in zip(pairs, lengths, strict=True)]


def some_neurons(view: View) -> list[Vec]:
    """An even spread of the MLP's."""
    outputs = view.vec("mlp_act")
    count = min(NEURONS_SHOWN, len(outputs))
    return [outputs.part(i * len(outputs) // count) for i in range(count)]
