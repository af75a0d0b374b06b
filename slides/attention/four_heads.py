"""Where each head looks now, and what sets it apart from the others."""

from typing import NamedTuple

from microgpt.analysis.heads import Distinction, telling_prefix
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import Token, View

from ..common.heads import drawn_shares, heads_in_sight


class Gaze(NamedTuple):
    head: int
    shares: Vec
    peak: Token
    habit: Distinction | None
    magnets: list[str]  # the letters that draw it most


def on_a_telling_word(view: View) -> View:
    """It is chosen once training has ended, so the step does not change it."""
    return view.with_state(prefix=telling_prefix(view.trained, view.layer))


def gazes(view: View) -> list[Gaze]:
    found = []
    for head in heads_in_sight(view):
        shares = drawn_shares(view, head)
        peak = view.tokens[shares.values.index(max(shares.values))]
        magnets = [view.label(i) for i in view.head_survey.magnets[view.layer][head]]
        habit = view.head_survey.distinction(view.layer, head)
        found.append(Gaze(head, shares, peak, habit, magnets))
    return found
