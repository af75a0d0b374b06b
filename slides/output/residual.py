"""The favourite's lead over the runner-up, split among the parts that added to x."""

from dataclasses import dataclass
from typing import NamedTuple

from microgpt_talk.drawing.boxes import Box
from microgpt_talk.drawing.marks import Choice, best
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View


class Part(NamedTuple):
    title: str
    x: Vec
    logits: list[Vec]  # its part of each of the two top logits
    lead: Vec  # their difference: softmax reads nothing but gaps

    @property
    def in_a_sentence(self) -> str:
        return f"the {self.title}" if self.title in ("embedding", "MLP") else self.title


@dataclass(frozen=True)
class Breakdown:
    parts: list[Part]
    top: list[Choice]
    lead: Vec
    biggest: Part  # of that lead

    def bar(self, track: Box, lead: Vec) -> Box:
        """From the middle of a track: to the right for the favourite, to the left for its rival."""
        longest = max(abs(self.lead.value), *(abs(part.lead.value) for part in self.parts)) or 1
        half = track.across(2)[lead.value >= 0]
        return half.sized(width=half.width * abs(lead.value) / longest, across=lead.value < 0)


def breakdown(view: View) -> Breakdown:
    top = best(view, view.vec("logits"), 2)
    vectors = [("embedding", view.vec("x_embedded"))]
    for li in range(view.config.n_layer):
        number = f" {li}" if view.config.n_layer > 1 else ""
        vectors.append((f"attention{number}", view.vec("attn_out", layer=li)))
        vectors.append((f"MLP{number}", view.vec("mlp_out", layer=li)))
    parts = []
    for title, x in vectors:
        ours, theirs = (view.vec(f"logits@{x.address}").part(choice.id) for choice in top)
        lead = view.work.difference(f"the lead from {title}", ours, theirs)
        parts.append(Part(title, x, [ours, theirs], lead))
    lead = view.work.total("the favourite’s lead", [part.lead for part in parts])
    return Breakdown(parts, top, lead, max(parts, key=lambda part: part.lead.value))
