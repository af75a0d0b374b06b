"""Where each head looks now, and what sets it apart from the others."""

from statistics import fmean
from typing import NamedTuple

from microgpt.analysis.heads import telling_prefix
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import Token, View

from ..common.heads import LEAST_LEANING, drawn_shares, heads_in_sight


class Habit(NamedTuple):
    place: str
    own: Vec  # this head's mean share for it
    others: Vec  # that of the other heads, or if there are none, of an even split


class Gaze(NamedTuple):
    head: int
    shares: Vec
    peak: Token
    habit: Habit | None


def is_left_to_us(view: View) -> bool:
    return view.state.prefix is None and view.state.position is None


def on_a_telling_word(view: View) -> View:
    """It is chosen once training has ended, so the step does not change it."""
    return view.with_state(prefix=telling_prefix(view.trained, view.layer))


def gazes(view: View) -> list[Gaze]:
    return [
        Gaze(head, shares, view.tokens[shares.values.index(max(shares.values))], _habit(view, head))
        for head in heads_in_sight(view)
        for shares in [drawn_shares(view, head)]
    ]


def _habit(view: View, head: int) -> Habit | None:
    """The kind of place at which this head most exceeds the others."""
    survey = view.head_survey
    habits = survey.habits[view.layer]
    own, rest = habits[head], habits[:head] + habits[head + 1 :] or [survey.even_habit]
    others = {place: fmean(habit[place] for habit in rest) for place in own}
    place = max(own, key=lambda place: own[place] - others[place])
    if own[place] - others[place] < LEAST_LEANING:
        return None
    note = f"The mean over {survey.name_count:,} names, from the second letter of each."
    whose = "the other heads’" if len(habits) > 1 else "an even"
    return Habit(
        place,
        view.work.number(f"head {head}’s weight for {place}", own[place], note=note),
        view.work.number(f"{whose} weight for {place}", others[place], note=note),
    )
