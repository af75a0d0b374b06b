"""The rounds that write one name."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from microgpt.phrases import phrase
from microgpt.tracing.loops import trace_sample
from microgpt_talk.drawing.marks import Choice, best, choices
from microgpt_talk.rendering.state import SlideControls, Trait
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import Token, View

from ..common.passes import sample_variables

ROUNDS_SHOWN = 10
LIKELIEST_SHOWN = 4


class Controls(SlideControls, frozen=True):
    from_nothing: Annotated[bool, Trait.OF_ONE_TEXT] = False  # ignore the prefix


class Round(NamedTuple):
    token: Token
    probs: Vec
    next: Choice
    is_typed: bool


@dataclass(frozen=True)
class Writing:
    name: str
    rounds: list[Round]  # as many as fit
    total: int
    now: Round
    likeliest: list[Choice]  # in that round, with the one that was taken
    ran_out: bool  # of positions, before it drew BOS
    typed_chance: Vec  # that the model would have drawn the typed letters itself
    variables: dict[str, Any]


def writing(view: View) -> Writing:
    traced = trace_sample(view.program, view.model, view.prefix, view.sampler)
    name = traced[-1]["name"]
    rounds = []
    for token, variables in zip(view.tokens_in(name), traced, strict=False):
        probs = Vec(variables["probs"], "probs", 0, view.query("probs", name[: token.position]))
        [choice] = choices(view, probs, [variables["token_id"]])
        rounds.append(Round(token, probs, choice, is_typed=token.position < len(view.prefix)))
    stage = view.stage
    at = view.position if stage is None else min(stage, len(rounds) - 1)
    first = max(0, at + 1 - ROUNDS_SHOWN)
    now, typed = rounds[at], [round.next.cell for round in rounds if round.is_typed]
    likeliest = best(view, now.probs, LIKELIEST_SHOWN)
    if now.next not in likeliest:
        likeliest[-1] = now.next
    return Writing(
        name=name,
        rounds=rounds[first : first + ROUNDS_SHOWN],
        total=len(rounds),
        now=now,
        likeliest=likeliest,
        ran_out=rounds[-1].next.id != view.model.bos,
        typed_chance=view.work.number(
            phrase("the chance of the typed letters"),
            math.prod(cell.value for cell in typed),
            *[item for cell in typed for item in ("×", cell)][1:],
        ),
        variables=sample_variables(view, traced[at], view.prefix),
    )
