"""Names written letter by letter."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from microgpt.sampling.sampler import Sampler, write_names
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt.tracing.trace import step_after, tokens_of

from ..drawing.marks import Choice, best, choices
from ..rendering.source import source
from ..rendering.view import MOST_POSITIONS_DRAWN, Token, Vec, View

NAMES_ON_COVER = 6


@per_model(256)
def _names(model: Model, prefixes: tuple[str, ...], sampler: Sampler) -> list[str]:
    return write_names(model, prefixes, sampler)


def _next_id(view: View, name: str, position: int) -> int:
    return view.model.ids[name[position]] if position < len(name) else view.model.bos


def _rounds_in(view: View, name: str) -> int:
    return min(len(name) + 1, view.config.block_size)


@dataclass(frozen=True)
class Pass:
    """One call of `gpt()`, and the token drawn from it."""

    token: Token
    embedded: Vec
    shares: list[Vec]
    detectors: Vec
    likeliest: list[Choice]
    drawn: Choice


def one_pass(view: View, name: str | None = None, position: int | None = None) -> Pass:
    """By default, the pass at the present position."""
    name = _names(view.model, (view.context,), view.sampler)[0] if name is None else name
    position = view.position if position is None else position
    read, probs = name[:position], view.vec("probs", after=name[:position])
    return Pass(
        token=view.tokens_in(read)[-1],
        embedded=view.vec("x_embedded", after=read),
        shares=[view.vec("attn_weights", head=h, after=read) for h in range(view.config.n_head)],
        detectors=view.vec("mlp_act", after=read),
        likeliest=best(view, probs, 5),
        drawn=choices(view, probs, [_next_id(view, name, position)])[0],
    )


@dataclass(frozen=True)
class Cover:
    now: Pass
    stages: int
    so_far: str
    finished: list[str]  # newest first
    lines_of_code: int


def cover(view: View) -> Cover:
    """Finishes the prefix, then writes names of its own. A stage is one letter."""
    starts = (view.context, *[""] * (NAMES_ON_COVER - 1))
    names = [
        *_names(view.model, starts[:1], view.sampler),
        *_names(view.model, ("",) * NAMES_ON_COVER, view.sampler)[1:],
    ]
    letters = [
        (i, position)
        for i, name in enumerate(names)
        for position in range(len(starts[i]), _rounds_in(view, name))
    ]
    stage = view.state.stage
    i, position = letters[0 if stage is None else (stage + 1) % len(letters)]
    finished = [names[(i - back) % len(names)] for back in range(1, len(names))]
    now = one_pass(view, names[i], position)
    return Cover(
        now, len(letters) - 1, names[i][: position + 1], finished, source().code_line_count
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
    [name] = _names(view.model, (view.prefix,), view.sampler)
    rounds, typed_chance = [], 1.0
    for token in view.tokens_in(name)[: _rounds_in(view, name)]:
        probs = view.vec("probs", after=name[: token.position])
        [choice] = choices(view, probs, [_next_id(view, name, token.position)])
        rounds.append(Round(token, choice, is_typed=token.position < len(view.prefix)))
        typed_chance *= choice.value if rounds[-1].is_typed else 1
    stage = view.state.stage
    at = view.position if stage is None else min(stage, len(rounds) - 1)
    first = max(0, at + 1 - MOST_POSITIONS_DRAWN)
    read = name[:at]
    step = step_after(view.model, tokens_of(view.model, read))
    return Writing(
        name=name,
        rounds=rounds[first : first + MOST_POSITIONS_DRAWN],
        total=len(rounds),
        now=rounds[at],
        ran_out=rounds[-1].next.id != view.model.bos,
        typed_chance=typed_chance,
        variables={
            **{label: view.vec(label, after=read) for label in ("k", "v", "logits", "probs")},
            "keys": step.keys[view.layer],
            "values": step.values[view.layer],
            "pos_id": at,
            "token_id": f"{rounds[at].token.id} in, {rounds[at].next.id} next",
            "typed": [view.model.ids[letter] for letter in view.prefix],
            "temperature": view.temperature,
            "BOS": view.model.bos,
        },
    )
