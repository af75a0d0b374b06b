"""Answers for the questions on the warm-up."""

from typing import NamedTuple

from microgpt.tracing.trace import watch
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View


class Doubled(NamedTuple):
    dot: float
    rms: float  # after rmsnorm


def doubled(view: View, x: Vec, row: Vec) -> Doubled:
    gpt = view.program.module
    twice = gpt.add(x.values, x.values)
    levelled = watch(view.program, "rmsnorm", gpt.rmsnorm(twice))
    return Doubled(gpt.dot(twice, row.values), levelled["rms"])
