"""x on its way from the embedding to the logits."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from ..drawing.marks import Choice, best, choices, length
from ..rendering.view import Vec, View
from .operations import chosen_or_largest
from .prediction import leading_ids

CANDIDATES_SHOWN = 27


class Moment(NamedTuple):
    x: Vec
    likeliest: list[Choice]


def moments(view: View) -> list[Moment]:
    """x after the lookup and after each addition, with what `lm_head` would make of it."""
    labels = ("tok_emb", "x_embedded", "x_after_attention", "x_after_mlp")
    return [Moment(x, best(view, view.prediction_from(x), 3)) for x in map(view.vec, labels)]


class Part(NamedTuple):
    title: str
    x: Vec
    logits: list[Vec]  # its part of each of the top logits

    @property
    def in_a_sentence(self) -> str:
        return f"the {self.title}" if self.title in ("embedding", "MLP") else self.title


@dataclass(frozen=True)
class Breakdown:
    parts: list[Part]
    top: list[Choice]
    biggest: Part  # of the winner's logit


def breakdown(view: View) -> Breakdown:
    top = best(view, view.vec("logits"), 3)
    vectors = [("embedding", view.vec("x_embedded"))]
    for li in range(view.config.n_layer):
        number = f" {li}" if view.config.n_layer > 1 else ""
        vectors.append((f"attention{number}", view.vec("attn_out", layer=li)))
        vectors.append((f"MLP{number}", view.vec("mlp_out", layer=li)))
    parts = [
        Part(title, x, [logits.part(choice.id) for choice in top])
        for title, x in vectors
        for logits in [view.vec(f"logits@{x.address}")]
    ]
    return Breakdown(parts, top, max(parts, key=lambda part: part.logits[0].value))


@dataclass(frozen=True)
class Readout:
    candidates: list[Choice]
    span: tuple[float, float]  # of their logits, and 0
    chosen: Choice
    is_winner: bool
    x_length: float
    row_length: float
    cosine: float
    degrees: float
    tip: tuple[float, float]  # of the row's arrow, with x along (1, 0), at length 1


def readout(view: View) -> Readout:
    logits = view.vec("logits")
    [chosen] = choices(view, logits, [chosen_or_largest(view, logits.values)])
    ids = leading_ids(logits, CANDIDATES_SHOWN)
    candidates = choices(view, logits, ids)
    shown = [candidate.value for candidate in candidates]
    x_length, row_length = length(view.x_final), length(view.row("lm_head", chosen.id))
    cosine = min(max(chosen.value / (x_length * row_length or 1), -1), 1)
    angle = math.acos(cosine)
    return Readout(
        candidates=candidates,
        span=(min(0, *shown), max(0, *shown)),
        chosen=chosen,
        is_winner=chosen.value == max(logits.values),
        x_length=x_length,
        row_length=row_length,
        cosine=cosine,
        degrees=math.degrees(angle),
        tip=(cosine, math.sin(angle)),
    )
