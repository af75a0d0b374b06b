"""A logit, split among the parts that added to x."""

from dataclasses import dataclass
from typing import NamedTuple

from microgpt_talk.drawing.marks import Choice, best
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View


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
