"""One call of `gpt()`, and the names that such calls write."""

from dataclasses import dataclass

from microgpt.sampling.sampler import Sampler, write_names
from microgpt.sampling.trimming import likeliest_first
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt_talk.drawing.marks import Choice, best, choices
from microgpt_talk.rendering.view import Token, Vec, View


@per_model(256)
def names_after(model: Model, prefixes: tuple[str, ...], sampler: Sampler) -> list[str]:
    return write_names(model, prefixes, sampler)


def next_id(view: View, name: str, position: int) -> int:
    return view.model.ids[name[position]] if position < len(name) else view.model.bos


def rounds_in(view: View, name: str) -> int:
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
    name = names_after(view.model, (view.context,), view.sampler)[0] if name is None else name
    position = view.position if position is None else position
    read, probs = name[:position], view.vec("probs", after=name[:position])
    return Pass(
        token=view.tokens_in(read)[-1],
        embedded=view.vec("x_embedded", after=read),
        shares=[view.vec("attn_weights", head=h, after=read) for h in range(view.config.n_head)],
        detectors=view.vec("mlp_act", after=read),
        likeliest=best(view, probs, 5),
        drawn=choices(view, probs, [next_id(view, name, position)])[0],
    )


def leading_ids(probs: Vec, room: int) -> list[int]:
    """Every token if all fit; else the likeliest, leaving a column for the rest. In id order."""
    if len(probs) <= room:
        return list(range(len(probs)))
    return sorted(likeliest_first(probs.values)[: room - 1])
