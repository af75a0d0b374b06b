"""All positions at once, with the future masked."""

from dataclasses import dataclass

import numpy as np

from microgpt.arrays.attention import future_mask
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from ..common.prompt import Prompt, prompt_for
from ..common.reading import all_at_once, first_letters, layer_and_head, tiny

POSITIONS = 6


@dataclass(frozen=True)
class Masking:
    prompt: Prompt
    labels: list[str]
    scores: list[Vec]  # before the mask
    shares: list[Vec]
    difference: float  # between all positions at once, and one at a time with the cache
    layer: int
    head: int
    variables: dict[str, object]


def masking(view: View) -> Masking:
    model, reader = view.library.text_model, tiny(view)
    prompt = prompt_for(view, reader)
    ids = prompt.ids[: min(POSITIONS, reader.room)]
    layer, head = layer_and_head(view, reader)
    network, logits = all_at_once(model, ids)
    attention = network.attentions[layer]
    scores = attention.scaled_dots(*attention.qkv[:2])[0, head].tolist()
    shares = attention.shares[0, head].tolist()
    one_by_one = [reader.read(ids[:end]).logits for end in range(1, len(ids) + 1)]
    mask = future_mask(len(ids), len(ids), logits.dtype).tolist()
    return Masking(
        prompt=prompt,
        labels=first_letters(reader, ids),
        scores=[Vec(row) for row in scores],
        shares=[Vec(row) for row in shares],
        difference=float(np.abs(logits - one_by_one).max()),
        layer=layer,
        head=head,
        variables={"scores": scores, "shares": shares, "mask": mask},
    )
