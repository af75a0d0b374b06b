"""The steps of GPT-2, their shapes, and where they differ from microgpt's."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from microgpt.arrays.batches import one_text
from microgpt.arrays.layers import GELU
from microgpt.phrases import phrase
from microgpt_talk.rendering.view import View

from ..common.prompt import Prompt, prompt_for
from ..common.reading import all_at_once, tiny

LAYER_NORM, BIAS, DROPOUT, SOFT_BEND, LAST_NORM, TIED = range(1, 7)  # as the slide numbers them
DETOURS = ((1, 4), (5, 8))  # the first and last step of attention, and of the MLP


class Operation(NamedTuple):
    name: str
    changes: tuple[int, ...]
    shape: tuple[int, ...] = ()  # of its result, if that is worth printing
    is_learned: bool = True


@dataclass(frozen=True)
class Shapes:
    prompt: Prompt
    x: tuple[int, ...]
    steps: list[Operation]
    gelu: list[tuple[float, float]]


def shapes(view: View) -> Shapes:
    """Read off a real pass. The engine lays a batch's positions end to end, so B is left out."""
    prompt = prompt_for(view, tiny(view))
    network, logits = all_at_once(view.library.text_model, prompt.ids[-tiny(view).room :])
    attention, x = network.attentions[0], network.embedded.shape
    steps = [
        Operation("wte + wpe", (DROPOUT,), x),
        Operation("LayerNorm", (LAYER_NORM,)),
        Operation("q, k, v", (BIAS,), attention.qkv[0].shape[1:]),
        Operation(phrase("attention"), (DROPOUT,), attention.shares.shape[1:], is_learned=False),
        Operation("Wo", (BIAS, DROPOUT), x),
        Operation("LayerNorm", (LAYER_NORM,)),
        Operation("fc1", (BIAS,), network.activations[0].y.shape),
        Operation("GELU", (SOFT_BEND,), is_learned=False),
        Operation("fc2", (BIAS, DROPOUT), x),
        Operation("LayerNorm", (LAST_NORM,)),
        Operation(phrase("wte again"), (TIED,), logits.shape),
    ]
    return Shapes(prompt, x, steps, _gelu())


@cache
def _gelu() -> list[tuple[float, float]]:
    inputs = np.linspace(-3, 2, 41)
    curve = GELU().forward(inputs.copy(), one_text([0], 0))
    return list(zip(inputs.tolist(), curve.tolist(), strict=True))
