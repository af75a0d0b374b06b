"""Answers for the questions on the warm-up."""

from typing import NamedTuple

from microgpt import gpt
from microgpt.tracing.trace import watch
from microgpt_talk.rendering.view import Vec


class Doubled(NamedTuple):
    dot: float
    rms: float  # after rmsnorm


def doubled(x: Vec, row: Vec) -> Doubled:
    twice = gpt.add(x.values, x.values)
    return Doubled(float(gpt.dot(twice, row.values)), watch("rmsnorm", gpt.rmsnorm(twice))["rms"])
