"""The favourite's lead over the runner-up, split among the parts that added to x."""

from dataclasses import dataclass
from typing import NamedTuple

from microgpt.phrases import phrase
from microgpt_talk.drawing.boxes import Box
from microgpt_talk.drawing.marks import Choice, best
from microgpt_talk.rendering.formats import num
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

ADDITIONS = ("gpt.x_after_attention", "gpt.x_after_mlp")


class Part(NamedTuple):
    title: str
    in_a_sentence: str
    x: Vec
    logits: list[Vec]  # its part of each of the two top logits
    lead: Vec  # their difference: softmax reads nothing but gaps

    @property
    def contribution(self) -> str:
        lead = num(self.lead.value)
        return phrase("%(lead)s from %(part)s", lead=lead, part=self.in_a_sentence)


@dataclass(frozen=True)
class Breakdown:
    parts: list[Part]
    top: list[Choice]
    lead: Vec
    biggest: Part  # of that lead
    is_a_sum: bool  # after some edits it is not, and each part is then the whole x after a step

    def bar(self, track: Box, lead: Vec) -> Box:
        """From the middle of a track: to the right for the favourite, to the left for its rival."""
        longest = max(abs(self.lead.value), *(abs(part.lead.value) for part in self.parts)) or 1
        half = track.across(2)[lead.value >= 0]
        return half.sized(width=half.width * abs(lead.value) / longest, across=lead.value < 0)


def breakdown(view: View) -> Breakdown:
    top = best(view, view.vec("logits"), 2)
    is_a_sum = len(view.program.x_sites) == 4 and not view.has_changed(*ADDITIONS)
    parts = []
    for title, in_a_sentence, x in _addends(view, is_a_sum):
        ours, theirs = (view.vec(f"logits@{x.address}").part(choice.id) for choice in top)
        lead = view.work.difference(
            phrase("the lead from %(part)s", part=in_a_sentence), ours, theirs
        )
        parts.append(Part(title, in_a_sentence, x, [ours, theirs], lead))
    name = phrase("the favourite’s lead")
    if is_a_sum:
        lead = view.work.total(name, [part.lead for part in parts])
    else:
        lead = view.work.difference(name, top[0].cell, top[1].cell)
    return Breakdown(parts, top, lead, max(parts, key=lambda part: part.lead.value), is_a_sum)


def _addends(view: View, is_a_sum: bool) -> list[tuple[str, str, Vec]]:
    """What is added to x, each with its title and its name in a sentence."""
    found: list[tuple[str, str, Vec]] = [
        (phrase("embedding"), phrase("the embedding"), view.vec("x_embedded"))
    ]
    attended, worked = ("attn_out", "mlp_out") if is_a_sum else ("x_after_attention", "x_after_mlp")
    if view.config.n_layer == 1:
        attention = phrase("attention")
        found.append((attention, attention, view.vec(attended)))
        return [*found, ("MLP", phrase("the MLP"), view.vec(worked))]
    for li in range(view.config.n_layer):
        attention, mlp = phrase("attention %(layer)s", layer=li), phrase("MLP %(layer)s", layer=li)
        found.append((attention, attention, view.vec(attended, layer=li)))
        found.append((mlp, mlp, view.vec(worked, layer=li)))
    return found
