"""The threshold, on the real inputs of the MLP."""

import math
from dataclasses import dataclass

from microgpt.sampling.trimming import likeliest_first
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

CURVE_POINTS = 12  # on each side of 0
MOST_WIRES = 16


@dataclass(frozen=True)
class Threshold:
    before: Vec
    after: Vec
    firing: int
    reach: int  # of the curve, either side of 0
    curve: list[tuple[float, float]]
    is_relu: bool

    @property
    def heights(self) -> tuple[float, float]:
        outputs = [0, *(output for _, output in self.curve)]
        return min(outputs), max(outputs) or 1

    @property
    def extremes(self) -> list[int]:
        """The neurons with the highest and the lowest sum."""
        sums = self.before.values
        return [sums.index(max(sums)), sums.index(min(sums))]


def threshold(view: View) -> Threshold:
    before, after = view.vec("mlp_pre"), view.vec("mlp_act")
    reach = math.ceil(max(*map(abs, before.values), 1))
    firing = sum(value > 0 for value in before.values)
    if view.has_changed("main.relu", "gpt.mlp_act"):  # all that is known of it is what it did here
        met = sorted(zip(before.values, after.values, strict=True))
        return Threshold(before, after, firing, reach, met, is_relu=False)
    inputs = [reach * i / CURVE_POINTS for i in range(-CURVE_POINTS, CURVE_POINTS + 1)]
    curve = [(z, view.program.module.relu(z) ** view.config.relu_power) for z in inputs]
    return Threshold(before, after, firing, reach, curve, is_relu=True)


def wires(view: View, neuron: int) -> list[tuple[float, float]]:
    """For a neuron's heaviest weights: how far along the input each starts, and its strength."""
    sizes = [abs(weight) for weight in view.row(view.matrix_name("mlp_fc1"), neuron).values]
    heaviest = likeliest_first(sizes)[:MOST_WIRES]
    return [((i + 0.5) / len(sizes), sizes[i] / (max(sizes) or 1)) for i in heaviest]
