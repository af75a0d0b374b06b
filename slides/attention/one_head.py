"""One head's scores, attention weights and values, a row for each position."""

from typing import NamedTuple

from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import Token, View

MOST_ROWS_NUMBERED = 8  # with more, only the largest weight is printed


class Attended(NamedTuple):
    """One position, as a head sees it."""

    token: Token
    key: Vec
    score: Vec
    share: Vec
    value: Vec


class OneHead(NamedTuple):
    rows: list[Attended]
    favourite: Attended

    def is_numbered(self, row: Attended) -> bool:
        return row is self.favourite or len(self.rows) <= MOST_ROWS_NUMBERED


def one_head(view: View) -> OneHead:
    scores, shares = view.vec("attn_logits"), view.vec("attn_weights")
    rows = [
        Attended(token, view.row("k_h", t), scores.part(t), shares.part(t), view.row("v_h", t))
        for token in view.tokens
        for t in [token.position]
    ]
    return OneHead(rows, max(rows, key=lambda row: row.share.value))
