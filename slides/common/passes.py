"""One call of `gpt()`, and the names that such calls write."""

from dataclasses import dataclass
from typing import Any

from microgpt.phrases import phrase
from microgpt.sampling.sampler import Sampler, write_names
from microgpt.sampling.trimming import likeliest_first
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt.tracing.loops import Variables, trace_sample
from microgpt_talk.drawing.marks import Choice, best, choices
from microgpt_talk.rendering.formats import quoted
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import Token, View


@per_model(256)
def names_after(model: Model, prefixes: tuple[str, ...], sampler: Sampler) -> list[str]:
    return write_names(model, prefixes, sampler)


def present_round(view: View) -> Variables:
    """The round of `sample` that draws the token after the letters read."""
    only = range(view.position, view.position + 1)
    [variables] = trace_sample(view.program, view.model, view.context, view.sampler, only)
    return variables


def sample_variables(
    view: View, variables: Variables | None = None, prefix: str | None = None
) -> dict[str, Any]:
    """One round of `sample`, by default the present one, for a code pane."""
    variables = variables or present_round(view)
    read = variables["name"][: variables["pos_id"]]
    step = view.step_after(read)
    shown = variables | {
        **{at: Vec(variables[at], at, 0, view.query(at, read)) for at in ("logits", "probs")},
        "name": quoted(variables["name"]),
        "prefix": quoted(view.context if prefix is None else prefix),
        "temperature": view.temperature,
        "token_id": phrase(
            "%(read)s in, %(drawn)s next", read=step.tokens[-1], drawn=variables["token_id"]
        ),
        "keys": step.keys[view.layer],
        "values": step.values[view.layer],
    }
    return {f"sample.{name}": value for name, value in shown.items()}


def token_id(view: View) -> Vec:
    note = phrase("Its place in the sorted list of characters, counted from 0. BOS comes last.")
    name = phrase("the id of %(token)s", token=view.token.label)
    return view.work.number(name, view.token.id, note=note)


def next_id(view: View, name: str, position: int) -> int:
    return view.model.ids[name[position]] if position < len(name) else view.model.bos


def rounds_in(view: View, name: str) -> int:
    return min(len(name) + 1, view.config.block_size)


@dataclass(frozen=True)
class Pass:
    """One call of `gpt()`, and the token drawn from it."""

    token: Token
    embedded: Vec
    likeliest: list[Choice]
    drawn: Choice


def one_pass(view: View, name: str | None = None, position: int | None = None) -> Pass:
    """By default, the pass at the present position."""
    name = present_round(view)["name"] if name is None else name
    position = view.position if position is None else position
    read, probs = name[:position], view.vec("probs", after=name[:position])
    return Pass(
        token=view.tokens_in(read)[-1],
        embedded=view.vec("x_embedded", after=read),
        likeliest=best(view, probs, 5),
        drawn=choices(view, probs, [next_id(view, name, position)])[0],
    )


def leading_ids(probs: Vec, room: int) -> list[int]:
    """Every token if all fit; else the likeliest, leaving a column for the rest. In id order."""
    if len(probs) <= room:
        return list(range(len(probs)))
    return sorted(likeliest_first(probs.values)[: room - 1])
