"""The threshold, on the real inputs of the MLP."""

import math
from dataclasses import dataclass

from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

CURVE_POINTS = 12  # on each side of 0


@dataclass(frozen=True)
class Threshold:
    before: Vec
    after: Vec
    firing: int
    reach: int  # of the curve, either side of 0
    curve: list[tuple[float, float]]
    high: float  # the tallest bar
    unit: float


def threshold(view: View) -> Threshold:
    before, after = view.vec("mlp_pre"), view.vec("mlp_act")
    low, high = min(*before.values, 0), max(*before.values, *after.values)
    reach = math.ceil(max(-low, high, 1))
    inputs = [reach * i / CURVE_POINTS for i in range(-CURVE_POINTS, CURVE_POINTS + 1)]
    curve = [(z, view.program.module.relu(z) ** view.config.relu_power) for z in inputs]
    unit = 146 / (high - low or 1)
    firing = sum(value > 0 for value in after.values)
    return Threshold(before, after, firing, reach, curve, high, unit)
