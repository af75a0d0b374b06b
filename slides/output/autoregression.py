"""The rounds that write one name."""

from dataclasses import dataclass
from typing import Annotated, Any, NamedTuple

from microgpt.tracing.loops import trace_sample
from microgpt_talk.drawing.marks import Choice, choices
from microgpt_talk.rendering.state import SlideControls, Trait
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import MOST_POSITIONS_DRAWN, Token, View

from ..common.passes import sample_variables


class Controls(SlideControls, frozen=True):
    from_nothing: Annotated[bool, Trait.OF_ONE_TEXT] = (
        False  # draw every letter, and ignore the prefix
    )


class Round(NamedTuple):
    token: Token
    next: Choice
    is_typed: bool


@dataclass(frozen=True)
class Writing:
    name: str
    rounds: list[Round]  # as many as fit
    total: int
    now: Round
    ran_out: bool  # of positions, before it drew BOS
    typed_chance: float  # that the model would have drawn the typed letters itself
    variables: dict[str, Any]


def writing(view: View) -> Writing:
    traced = trace_sample(view.program, view.model, view.prefix, view.sampler)
    name = traced[-1]["name"]
    rounds, typed_chance = [], 1.0
    for token, variables in zip(view.tokens_in(name), traced, strict=False):
        probs = Vec(variables["probs"], "probs", 0, view.query("probs", name[: token.position]))
        [choice] = choices(view, probs, [variables["token_id"]])
        rounds.append(Round(token, choice, is_typed=token.position < len(view.prefix)))
        typed_chance *= choice.value if rounds[-1].is_typed else 1
    stage = view.stage
    at = view.position if stage is None else min(stage, len(rounds) - 1)
    first = max(0, at + 1 - MOST_POSITIONS_DRAWN)
    read = name[:at]
    step = view.step_after(read)
    return Writing(
        name=name,
        rounds=rounds[first : first + MOST_POSITIONS_DRAWN],
        total=len(rounds),
        now=rounds[at],
        ran_out=rounds[-1].next.id != view.model.bos,
        typed_chance=typed_chance,
        variables={
            **sample_variables(view, traced[at], view.prefix),
            **{label: view.vec(label, after=read) for label in ("k", "v")},
            "keys": step.keys[view.layer],
            "values": step.values[view.layer],
        },
    )
