"""Two runs, side by side."""

from dataclasses import dataclass

from microgpt.store.model import Model
from microgpt_talk.drawing.axes import Span
from microgpt_talk.drawing.curves import Points, round_span, smoothed


@dataclass(frozen=True)
class Compared:
    each: list[Points]
    steps: int
    span: Span
    ticks: list[float]


def compared(*models: Model) -> Compared:
    """Several runs' training losses, on one pair of axes."""
    steps = max(model.config.num_steps for model in models)
    each = [smoothed(model.losses, model.step, points=24) for model in models]
    return Compared(each, steps, *round_span([loss for points in each for _, loss in points]))
