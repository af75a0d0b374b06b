"""One guess, and what training would make of it."""

import math
from typing import NamedTuple

from microgpt.phrases import phrase
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt_talk.drawing.curves import Points, smoothed
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

NEURONS_DRAWN = 9
HIGHEST_LOSS = 5
SURPRISE_CURVE = [(math.exp(-tenths / 10), tenths / 10) for tenths in range(10 * HIGHEST_LOSS + 1)]


class Miss(NamedTuple):
    label: str  # of the token that really comes next in the typed word
    chance: Vec
    loss: Vec


def miss(view: View, probs: Vec) -> Miss:
    following = view.prefix[view.position : view.position + 1]
    target = view.model.ids[following] if following else view.model.bos
    chance = probs.part(target)
    loss = view.work.number(
        phrase("the surprise"),
        float(view.program.module.surprise(chance.value)),
        "−ln(",
        chance,
        ")",
    )
    return Miss(view.label(target), chance, loss)


def favourite(view: View, shares: Vec) -> int:
    """Of the positions that are drawn, the one with the largest attention weight."""
    return max((token.position for token in view.tokens), key=lambda at: shares.values[at])


@per_model(16)
def run_of(trained: Model) -> Points:
    return smoothed(trained.losses, len(trained.losses), points=40)
