"""Answers for the questions on the warm-up."""

from typing import NamedTuple

from microgpt.tracing.trace import watch
from microgpt_talk.drawing.marks import best
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View


class Doubled(NamedTuple):
    dot: float
    rms: float  # after rmsnorm


def doubled(view: View, x: Vec, row: Vec) -> Doubled:
    gpt = view.program.module
    twice = gpt.add(x.values, x.values)
    normalised = watch(view.program, "rmsnorm", gpt.rmsnorm(twice))
    return Doubled(gpt.dot(twice, row.values), normalised["rms"])


class Shifted(NamedTuple):
    label: str
    before: float
    after: float


def shifted(view: View, amount: float) -> Shifted:
    """The favourite's share, before and after `amount` is added to every score."""
    softmax, logits = view.program.module.softmax, view.vec("logits")
    [favourite] = best(view, logits, 1)
    before, after = (softmax([z + more for z in logits.values]) for more in (0, amount))
    return Shifted(favourite.label, before[favourite.id], after[favourite.id])
