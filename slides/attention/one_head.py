"""One head's scores, shares and values, a row for each position."""

from dataclasses import dataclass
from typing import NamedTuple

from microgpt_talk.rendering.formats import rounded_to_total
from microgpt_talk.rendering.view import Token, Vec, View


class Source(NamedTuple):
    """One position, as a head sees it."""

    token: Token
    key: Vec
    score: Vec
    share: Vec
    shown_share: float  # rounded so that the column adds up
    value: Vec


@dataclass(frozen=True)
class OneHead:
    sources: list[Source]
    favourite: Source
    favourite_dot: float  # its score before the division


def one_head(view: View) -> OneHead:
    scores, shares = view.vec("attn_logits"), view.vec("attn_weights")
    shown = rounded_to_total(shares.values)
    sources = [
        Source(
            token, view.row("k_h", t), scores.part(t), shares.part(t), shown[t], view.row("v_h", t)
        )
        for token in view.tokens
        for t in [token.position]
    ]
    favourite = max(sources, key=lambda source: source.share.value)
    return OneHead(sources, favourite, favourite.score.value * view.head_dim**0.5)
