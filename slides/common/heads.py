"""What the heads do now, and what each tends to do."""

from typing import NamedTuple

from microgpt.phrases import phrase
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import Token, View

HEADS_AT_ONCE = 4
LEAST_LEANING = 0.08  # above an even share, to count as a habit


def mean_shares(view: View) -> list[float]:
    """Each drawn position's share, averaged over the heads."""
    heads = [view.vec("attn_weights", head=h).values for h in range(view.config.n_head)]
    return [sum(shares[t.position] for shares in heads) / len(heads) for t in view.tokens]


def drawn_shares(view: View, head: int) -> Vec:
    return view.vec("attn_weights", head=head).part(view.tokens[0].position, len(view.tokens))


class Cached(NamedTuple):
    token: Token
    key: Vec
    value: Vec


def cache(view: View, most: int) -> list[Cached]:
    """The latest positions, ending with the present one."""
    return [
        Cached(token, view.vec("k", after=read), view.vec("v", after=read))
        for token in view.tokens[-most:]
        for read in [view.context[: token.position]]
    ]


def heads_in_sight(view: View) -> range:
    """Up to four heads, among them the chosen one."""
    first = min(view.head // HEADS_AT_ONCE * HEADS_AT_ONCE, view.config.n_head - HEADS_AT_ONCE)
    return range(view.config.n_head)[max(first, 0) :][:HEADS_AT_ONCE]


class Tendency(NamedTuple):
    head: int
    shares: Vec  # now
    habit: str
    usual: float | None  # its mean share for what the habit names; None if it has no habit
    even: float  # the same, for a head that shares equally
    magnets: list[str]


def tendencies(view: View) -> list[Tendency]:
    survey, found = view.head_survey, []
    for head in heads_in_sight(view):
        usual_shares = survey.habits[view.layer][head]
        habit = max(usual_shares, key=lambda place: usual_shares[place] - survey.even_habit[place])
        usual, even = usual_shares[habit], survey.even_habit[habit]
        shares = drawn_shares(view, head)
        magnets = [view.label(token_id) for token_id in survey.magnets[view.layer][head]]
        if usual - even < LEAST_LEANING:
            found.append(Tendency(head, shares, phrase("no fixed place"), None, even, magnets))
        else:
            found.append(Tendency(head, shares, habit, usual, even, magnets))
    return found
