"""The shapes inside GPT-2's block."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from microgpt.arrays.batches import one_text
from microgpt.arrays.layers import GELU
from microgpt_talk.rendering.view import View

from ..common.prompt import Prompt, prompt_for
from ..common.reading import all_at_once, tiny


@dataclass(frozen=True)
class Shapes:
    prompt: Prompt
    x: tuple[int, ...]
    qkv: tuple[int, ...]
    shares: tuple[int, ...]
    hidden: tuple[int, ...]
    logits: tuple[int, ...]
    gelu: list[tuple[float, float]]
    variables: dict[str, Any]


def shapes(view: View) -> Shapes:
    """Read off a real pass. The engine lays a batch's positions end to end, so B is left out."""
    prompt = prompt_for(view, tiny(view))
    network, logits = all_at_once(view.library.text_model, prompt.ids[-tiny(view).room :])
    attention, activation, x = network.attentions[0], network.activations[0], network.embedded
    found = (x.shape, attention.qkv[0].shape[1:], attention.shares.shape[1:], activation.y.shape)
    inputs = np.linspace(-3, 3, 49)
    curve = GELU().forward(inputs.copy(), one_text([0], 0))
    gelu = list(zip(inputs.tolist(), curve.tolist(), strict=True))
    return Shapes(prompt, *found, logits.shape, gelu, {"x": f"an array of shape {x.shape}"})
