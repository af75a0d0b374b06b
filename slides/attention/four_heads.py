"""Where each head looks now, and what sets it apart from the others."""

from typing import NamedTuple

from microgpt.analysis.heads import telling_prefix
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import Token, View

from ..common.heads import drawn_shares, heads_in_sight


class Habit(NamedTuple):
    place: str
    own: Vec  # this head's mean share for it
    others: Vec  # the next highest head's, or if there is no other, that of an even split


class Gaze(NamedTuple):
    head: int
    shares: Vec
    peak: Token
    habit: Habit | None
    magnets: list[str]  # the letters that draw it most


def is_left_to_us(view: View) -> bool:
    return view.state.prefix is None and view.state.position is None


def on_a_telling_word(view: View) -> View:
    """It is chosen once training has ended, so the step does not change it."""
    return view.with_state(prefix=telling_prefix(view.trained, view.layer))


def gazes(view: View) -> list[Gaze]:
    found = []
    for head in heads_in_sight(view):
        shares = drawn_shares(view, head)
        peak = view.tokens[shares.values.index(max(shares.values))]
        magnets = [view.label(i) for i in view.head_survey.magnets[view.layer][head]]
        found.append(Gaze(head, shares, peak, _habit(view, head), magnets))
    return found


def _habit(view: View, head: int) -> Habit | None:
    survey = view.head_survey
    if not (found := survey.distinction(view.layer, head)):
        return None
    note = f"The mean over {survey.name_count:,} names, from the second letter of each."
    whose = "the next highest" if view.config.n_head > 1 else "an even"
    return Habit(
        found.place,
        view.work.number(f"head {head}’s weight for {found.place}", found.own, note=note),
        view.work.number(f"{whose} weight for {found.place}", found.rival, note=note),
    )
