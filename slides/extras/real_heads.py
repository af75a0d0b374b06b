"""Each head's shares over a whole word, and over many names."""

from typing import NamedTuple

from microgpt.analysis.examples import Examples
from microgpt.analysis.heads import survey_heads
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt_talk.drawing.marks import Heat, share_heat
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import MOST_POSITIONS_DRAWN, View


class HeadMap(NamedTuple):
    head: int
    rows: list[Vec]  # this word's shares, a row for each position
    usual: Heat


def head_maps(view: View, heads: list[int]) -> list[HeadMap]:
    word = view.prefix[: MOST_POSITIONS_DRAWN - 1]
    return [
        HeadMap(
            head,
            [view.vec("attn_weights", head=head, after=word[:at]) for at in range(len(word) + 1)],
            _usual(view.model, view.examples, view.layer, head),
        )
        for head in heads
    ]


@per_model(128)
def _usual(model: Model, examples: Examples, layer: int, head: int) -> Heat:
    return share_heat(survey_heads(model, examples).mean_shares[layer][head])
