"""One head's scores, attention weights and values, a row for each position."""

from typing import NamedTuple

from microgpt_talk.drawing.marks import Choice, best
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


class Effect(NamedTuple):
    """The likeliest next token, and its chance if this head took nothing."""

    favourite: Choice
    without: Vec


class OneHead(NamedTuple):
    rows: list[Attended]
    favourite: Attended

    @property
    def has_room(self) -> bool:
        return len(self.rows) <= MOST_ROWS_NUMBERED

    def is_numbered(self, row: Attended) -> bool:
        return row is self.favourite or self.has_room


def one_head(view: View) -> OneHead:
    scores, shares = view.vec("attn_logits"), view.vec("attn_weights")
    rows = [
        Attended(token, view.row("k_h", t), scores.part(t), shares.part(t), view.row("v_h", t))
        for token in view.tokens
        for t in [token.position]
    ]
    return OneHead(rows, max(rows, key=lambda row: row.share.value))


def effect(view: View) -> Effect:
    [favourite] = best(view, view.vec("probs", temperature=1), 1)
    silenced = view.altered(off=f"head{view.layer}.{view.head}")
    return Effect(favourite, silenced.vec("probs", temperature=1).part(favourite.id))
