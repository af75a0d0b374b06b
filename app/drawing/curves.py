"""A training run as curves, samples and weights."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from microgpt.analysis.examples import Examples
from microgpt.analysis.scores import (
    Baselines,
    Written,
    baselines,
    marked_names,
)
from microgpt.arrays.adam import learning_rate
from microgpt.arrays.parameters import Array, shapes
from microgpt.phrases import phrase
from microgpt.sampling.sampler import Sampler
from microgpt.store.model import Model

from ..rendering.formats import count
from .axes import Span, StepAxes
from .marks import Heat, weight_heat

CURVE_POINTS = 80
SAMPLES_SHOWN = 8
MATRICES_SHOWN = {"wte": "wte", "wpe": "wpe", "attn_wq": "layer0.attn_wq", "lm_head": "lm_head"}
Points = list[tuple[float, float]]


def smoothed(losses: Sequence[float] | Array, steps: int, points: int = CURVE_POINTS) -> Points:
    """(step, mean loss since the point before). Early points are closer together."""
    ends = np.ceil(np.linspace(0, 1, points + 1) ** 1.5 * steps).astype(int)
    ends = np.unique([1, *np.minimum(ends, len(losses))])  # starts with 0
    means = np.add.reduceat(losses, ends[:-1]) / np.diff(ends)
    return list(zip(ends[1:].tolist(), means.tolist(), strict=True))


def round_span(values: list[float]) -> tuple[Span, list[float]]:
    """Round numbers that enclose the values, and a few between them for ticks."""
    least = max(max(values) - min(values), 2) / 4
    sizes = (digit * 10.0**power for power in range(-1, 300) for digit in (1, 2, 5))
    size = next(size for size in sizes if size >= least)
    low, high = math.floor(min(values) / size), math.floor(max(values) / size) + 1
    return (low * size, high * size), [i * size for i in range(low, high + 1)]


def steps_along(axes: StepAxes) -> Markup:
    steps = int(axes.xs[1])
    between = [steps // 20, steps // 4] if steps >= 100 else []
    return axes.x_ticks([0, *between, steps], lambda step: count(int(step)))


@dataclass(frozen=True)
class Progress:
    model: Model
    steps: int
    examples: Examples
    training: Points
    held_out: Points
    unedited: Points  # held-out, of gpt.py beside an edited program
    baselines: Baselines
    span: Span
    ticks: list[float]
    samples: list[Written]
    matrices: dict[str, Heat]

    @property
    def rate(self) -> float:
        return learning_rate(self.model.recipe, self.model.step)

    @property
    def passes(self) -> float:
        """Through the list, which must be at hand. The last batch of a pass may be a short one."""
        return self.model.step / math.ceil(len(self.examples.kept) / self.model.recipe.batch_size)

    @property
    def in_a_step(self) -> str:
        size, is_known = self.model.recipe.batch_size, self.examples.is_own
        most = len(self.examples.kept) if is_known else self.model.trained_on.count
        if min(size, most) == 1:
            return count(1, "name")
        if most > size:
            return phrase("up to %(names)s", names=count(size, "name"))
        if is_known:
            return phrase("all %(names)s", names=count(most, "training name"))
        return phrase("all its training names")


def progress(
    model: Model,
    examples: Examples,
    losses: Sequence[float] | Array,
    sampler: Sampler | None = None,
) -> Progress:
    """`model` is the run's latest snapshot, and `losses` may reach past it."""
    steps, examples = model.config.num_steps, examples.as_learned_by(model)
    training = smoothed(losses, steps)
    held_out = _held_out(model)
    unedited: Points = [
        (s.step, s.unedited_loss) for s in model.snapshots if s.unedited_loss is not None
    ]
    to_beat = baselines(examples.in_full)
    # The axis suits the whole run, so that it holds still while one drags through it.
    whole = smoothed(model.losses, steps) if len(model.losses) > len(losses) else training
    span, ticks = round_span([*(y for _, y in whole + held_out + unedited), *filter(None, to_beat)])
    samples = marked_names(model, examples, sampler or Sampler(), SAMPLES_SHOWN)
    matrices = {title: weight_heat(model, name, True) for title, name in _matrices_shown(model)}
    return Progress(
        model,
        steps,
        examples,
        training,
        held_out,
        unedited,
        to_beat,
        span,
        ticks,
        samples,
        matrices,
    )


def _matrices_shown(model: Model) -> list[tuple[str, str]]:
    """(title, name). One that an edited program adds comes first."""
    usual = shapes(model.config, model.vocab_size)
    added = [(name.rpartition(".")[2][:12], name) for name in model.weights if name not in usual]
    offered = [*added[:1], *MATRICES_SHOWN.items()]
    drawable = [
        (title, name) for title, name in offered if np.ndim(model.weights.get(name, 0)) == 2
    ]
    return drawable[: len(MATRICES_SHOWN)]


def _held_out(model: Model) -> Points:
    return [(s.step, s.held_out_loss) for s in model.snapshots if s.held_out_loss is not None]
