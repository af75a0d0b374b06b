"""The loss on one word as one weight of lm_head varies, and walks down that curve.

Such a weight reaches only one logit, so the whole curve costs less than one call of the model.
"""

import math
from dataclasses import dataclass
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from microgpt.arrays.parameters import Array
from microgpt.phrases import phrase
from microgpt_talk.drawing.axes import Axes
from microgpt_talk.drawing.boxes import Box
from microgpt_talk.rendering.gradients import Gradients
from microgpt_talk.rendering.state import SlideControls, Trait
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

MOST_STEPS = 30
STEPS_AHEAD = 4  # drawn beyond the ball
FARTHEST = 4  # from the model's own weight, in the search for the bottom
CURVE_POINTS = 49
ROUND_RATES = np.array(
    [float(f"{digits}e{power}") for power in range(-4, 4) for digits in (1, 1.5, 2, 3, 4, 5, 7)]
)

Pace = Literal["small", "medium", "large"]


class Controls(SlideControls, frozen=True):
    rate: Pace = "medium"
    steps: Annotated[int, Trait.OF_ONE_MODEL, Trait.OF_ONE_TEXT] = Field(0, ge=0, le=MOST_STEPS)


class Spot(NamedTuple):
    weight: float
    loss: float


class Hill:
    """The weight is one whose curve is steep where it stands, and rises on both sides."""

    def __init__(self, gradients: Gradients) -> None:
        found, lm_head = gradients.found, gradients.view.model.weights["lm_head"]
        x, targets = found.final_x, np.array(found.targets)
        rows = np.unique(targets)
        of_answers = (rows[:, None] == targets) @ x
        far_slopes = np.maximum(x, 0).sum(0) - of_answers, of_answers - np.minimum(x, 0).sum(0)
        steepness = np.abs(found.weights["lm_head"][rows])
        merit = steepness * (np.minimum(*far_slopes) + 1e-6)
        place, self.column = divmod(int(merit.argmax()), x.shape[1])
        self.row = int(rows[place])
        self.start = float(lm_head[self.row, self.column])

        logits = x @ lm_head.T
        self._x, self._is_answer = x[:, self.column], targets == self.row
        self._logit, self._answers = logits[:, self.row], logits[range(len(x)), targets]
        self._others = np.logaddexp.reduce(np.delete(logits, self.row, 1), 1)

    def losses(self, weights: Array) -> Array:
        rise = np.multiply.outer(weights - self.start, self._x)
        totals = np.logaddexp(self._others, self._logit + rise)
        losses: Array = (totals - self._answers - rise * self._is_answer).mean(-1)
        return losses

    def slope(self, weight: float) -> float:
        logit = self._logit + (weight - self.start) * self._x
        chance = np.exp(logit - np.logaddexp(self._others, logit))
        return float((chance - self._is_answer) @ self._x) / len(self._x)

    def walk(self, rate: float, steps: int, span: tuple[float, float]) -> list[Spot]:
        """It stops short where a step would leave the span."""
        weights = [self.start]
        for _ in range(steps):
            if not span[0] <= (weight := weights[-1] - rate * self.slope(weights[-1])) <= span[1]:
                break
            weights.append(weight)
        return self.spots(np.array(weights))

    def spots(self, weights: Array) -> list[Spot]:
        return [*map(Spot, weights.tolist(), self.losses(weights).tolist())]


@dataclass(frozen=True)
class Walk:
    rate: float
    spots: list[Spot]
    curve: list[Spot]

    def axes(self, box: Box) -> Axes:
        losses = [spot.loss for spot in self.curve]
        low, high = min(losses), max(losses)
        span = self.curve[0].weight, self.curve[-1].weight
        return Axes(box, span, (low - 0.14 * (high - low), high))

    @property
    def overshoots(self) -> bool:
        return len(self.spots) > 1 and self.spots[1].loss > self.spots[0].loss


@dataclass(frozen=True)
class Descent:
    word: str
    name: str  # of the weight
    walks: dict[Pace, Walk]  # a few steps at each rate
    chosen: Walk
    taken: int
    weight: Vec
    loss: Vec
    gradient: Vec
    rates: dict[Pace, Vec]
    next_weight: Vec

    @property
    def tangent(self) -> list[Spot]:
        """A stretch of it that stays inside the picture."""
        axes, slope = self.chosen.axes(Box(0, 0, 1, 1)), self.gradient.value
        (left, right), (low, high) = axes.xs, axes.ys
        weight, loss, run = self.weight.value, self.loss.value, (right - left) * 0.17
        ends = []
        for way, room in ((-1, weight - left), (1, right - weight)):
            headroom = high - loss if way * slope > 0 else loss - low
            reach = way * min(run, room, headroom / (abs(slope) or 1e-12))
            ends.append(Spot(weight + reach, loss + reach * slope))
        return ends


def descent(view: View, controls: Controls) -> Descent:
    gradients = Gradients(view)
    hill = Hill(gradients)
    rates, span = _rates_and_span(hill)
    curve = hill.spots(np.linspace(*span, CURVE_POINTS))
    walks = {p: Walk(rate, hill.walk(rate, STEPS_AHEAD, span), curve) for p, rate in rates.items()}
    rate = rates[controls.rate]
    chosen = Walk(rate, hill.walk(rate, controls.steps + STEPS_AHEAD, span), curve)
    taken = min(controls.steps, len(chosen.spots) - 1)

    cell, here = hill.row * view.config.n_embd + hill.column, chosen.spots[taken].weight
    if taken:  # the model itself, with that weight moved, so that each number explains itself
        gradients = Gradients(view.altered(edits=f"lm_head:{cell}:{here!r}"), gradients.word)
    weight = Vec([here], "lm_head", cell, gradients.view.query("lm_head"), is_part=True)
    gradient = gradients.matrix("lm_head").cell(hill.row, hill.column)
    note = phrase("a setting: this slide picks three round ones that suit this curve")
    title = phrase("learning rate")
    named = {p: view.work.number(title, value, note=note) for p, value in rates.items()}
    formula = (weight, "−", named[controls.rate], "×", gradient)
    next_weight = view.work.number(phrase("new weight"), here - rate * gradient.value, *formula)
    name = f"lm_head[{hill.row}][{hill.column}]"
    return Descent(
        gradients.word,
        name,
        walks,
        chosen,
        taken,
        weight,
        gradients.loss,
        gradient,
        named,
        next_weight,
    )


def _rates_and_span(hill: Hill) -> tuple[dict[Pace, float], tuple[float, float]]:
    """The medium rate goes part of the way to the bottom. The large one lands higher up."""
    slope = hill.slope(hill.start)
    downhill = -math.copysign(1, slope)
    distances = np.geomspace(0.01, FARTHEST, 60)
    distance = float(distances[hill.losses(hill.start + downhill * distances).argmin()])
    strides = ROUND_RATES * abs(slope)
    medium = int(np.abs(strides - 0.45 * distance).argmin())
    losses = hill.losses(hill.start + downhill * np.append(0, strides))
    climbs = (losses[1:] > losses[0]) & (strides > distance) & (strides < 4 * distance)
    large = int(climbs.argmax()) if climbs.any() else min(medium + 3, len(strides) - 1)
    rates: dict[Pace, float] = {
        "small": float(ROUND_RATES[medium]) / 10,
        "medium": float(ROUND_RATES[medium]),
        "large": float(ROUND_RATES[large]),
    }
    behind = hill.start - downhill * 0.7 * distance
    beyond = hill.start + downhill * max(2.7 * distance, 1.1 * float(strides[large]))
    return rates, (min(behind, beyond), max(behind, beyond))
