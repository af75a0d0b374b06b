"""All positions at once, with the future masked."""

from dataclasses import dataclass

import numpy as np

from microgpt.arrays.attention import future_mask
from microgpt.arrays.kernels import softmax
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from ..common.prompt import Prompt, prompt_for
from ..common.reading import all_at_once, first_letters, tiny
from .chunks import MASKED


@dataclass(frozen=True)
class Masking:
    prompt: Prompt
    labels: list[str]
    even: list[Vec]  # the shares when every score is 0
    scores: list[Vec]  # before the mask
    shares: list[Vec]
    difference: float  # between all positions at once, and one at a time with the cache
    layer: int
    head: int


def masking(view: View) -> Masking:
    model, reader = view.library.text_model, tiny(view)
    prompt = prompt_for(view, reader)
    ids = prompt.ids[: min(MASKED, reader.room)]
    layer, head = (
        min(view.state.layer, model.config.n_layer - 1),
        min(view.state.head or 0, model.config.n_head - 1),
    )
    network, logits = all_at_once(model, ids)
    attention = network.attentions[layer]
    scores = attention.scaled_dots(*attention.qkv[:2])[0, head]
    even = softmax(future_mask(len(ids), len(ids), scores.dtype).copy())
    one_by_one = [reader.read(ids[:end]).logits for end in range(1, len(ids) + 1)]
    rows = [
        [Vec(row) for row in table.tolist()] for table in (even, scores, attention.shares[0, head])
    ]
    difference = float(np.abs(logits - one_by_one).max())
    return Masking(
        prompt, first_letters(reader, ids), rows[0], rows[1], rows[2], difference, layer, head
    )
