"""Options for the article's questions. Each maps a text to a number, and the largest is right.

Numbers are compared as the answer prints them, so that it never contradicts the marking.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from microgpt import gpt
from microgpt.analysis.ablation import altered
from microgpt.analysis.scores import tested_loss
from microgpt.tracing.trace import watch

from ..drawing.marks import Choice
from ..rendering.formats import num, pct, trend
from ..rendering.view import Vec, View
from .attention import Source

Options = dict[str, float]


def nearest(answer: float, guesses: Iterable[float], decimals: int = 2) -> Options:
    shown = round(answer, decimals)
    return {num(guess, decimals): -abs(round(guess, decimals) - shown) for guess in guesses}


def direction(
    before: float, after: float, texts: tuple[str, str, str], shown: Callable[[float], str] = num
) -> Options:
    """`texts` are for a fall, no change and a rise."""
    return {text: trend(before, after, shown) == way for way, text in enumerate(texts, -1)}


def chance_direction(before: float, after: float) -> Options:
    return direction(before, after, ("less", "about the same", "more"), pct)


def by_label(choices: list[Choice]) -> Options:
    return {choice.label: round(choice.value, 3) for choice in choices}


def by_position(sources: list[Source]) -> Options:
    return {f"{s.token.position}: {s.token.label}": round(s.share.value, 3) for s in sources}


class Doubled(NamedTuple):
    dot: float
    rms: float  # after rmsnorm


def doubled(x: Vec, row: Vec) -> Doubled:
    twice = gpt.add(x.values, x.values)
    return Doubled(float(gpt.dot(twice, row.values)), watch("rmsnorm", gpt.rmsnorm(twice))["rms"])


def costs(view: View) -> Options:
    """What switching each kind of part off adds to the loss."""
    layers, heads = range(view.config.n_layer), range(view.config.n_head)
    parts = {
        "wpe": ("wpe",),
        "attention": tuple(f"head{li}.{h}" for li in layers for h in heads),
        "the MLP": tuple(f"mlp{li}" for li in layers),
    }
    whole = tested_loss(view.model, view.examples).value
    return {
        name: round(tested_loss(altered(view.model, off), view.examples).value - whole, 2)
        for name, off in parts.items()
    }
