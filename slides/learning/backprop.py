"""A small graph of `Value`s, run backward."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from microgpt.gpt import Value
from microgpt_talk.rendering.state import SlideControls
from microgpt_talk.rendering.view import View

NUDGE = 0.001
TOY_RATE = 0.1
TOY_LIMIT = 9

ToyNumber = Annotated[float, Field(ge=-TOY_LIMIT, le=TOY_LIMIT)]


class Controls(SlideControls, frozen=True):
    w: ToyNumber = 2
    x: ToyNumber = 3
    c: ToyNumber = 1


@dataclass(frozen=True)
class Toy:
    nodes: dict[str, Value]
    nudged_w: float
    nudged_loss: float
    measured_slope: float
    downhill_w: float


def toy(view: View, controls: Controls) -> Toy:
    value = view.program.module.Value

    def forward(w: float) -> dict[str, Value]:
        nodes = {"w": value(w), "x": value(controls.x), "c": value(controls.c)}
        nodes["y"] = nodes["w"] * nodes["x"]
        nodes["L"] = nodes["y"] + nodes["c"]
        return nodes

    nodes, nudged = forward(controls.w), forward(controls.w + NUDGE)
    nodes["L"].backward()
    slope = (nudged["L"].data - nodes["L"].data) / NUDGE
    downhill = min(max(controls.w - TOY_RATE * nodes["w"].grad, -TOY_LIMIT), TOY_LIMIT)
    return Toy(nodes, nudged["w"].data, nudged["L"].data, round(slope, 6), round(downhill, 2))
