"""The three uses of rmsnorm, at any loudness."""

from dataclasses import dataclass
from typing import NamedTuple

from pydantic import Field

from microgpt.tracing.trace import watch
from microgpt_talk.drawing.marks import unit_for
from microgpt_talk.rendering.state import Index, SlideControls
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

LOUDEST = 2


class Controls(SlideControls, frozen=True):
    use: Index | None = None  # which of the three; by default the last
    loudness: float = Field(default=LOUDEST, ge=0.1, le=LOUDEST)


class Place(NamedTuple):
    title: str
    before: Vec
    after: Vec
    rms: float


@dataclass(frozen=True)
class Levelling:
    places: list[Place]
    chosen: int
    before: Vec
    after: Vec
    rms: float
    rms_after: float
    mean_square: float
    drift: float  # the most that the loudness moved any output
    unit: float


def uses(view: View) -> list[Place]:
    return [
        Place(title, before, view.vec(label), watch(view.program, "rmsnorm", before.values)["rms"])
        for title, before, label in (
            ("after the lookups", view.vec("x_sum"), "x_embedded"),
            ("before attention", view.x_before_layer, "attn_in"),
            ("before the MLP", view.vec("x_after_attention"), "mlp_in"),
        )
    ]


def levelling(view: View, controls: Controls) -> Levelling:
    places = uses(view)
    chosen = len(places) - 1 if controls.use is None else min(controls.use, len(places) - 1)
    place, loudness = places[chosen], controls.loudness
    before = place.before if loudness == 1 else Vec([v * loudness for v in place.before.values])
    run = watch(view.program, "rmsnorm", before.values)
    drift = max(abs(a - b) for a, b in zip(run["return"], place.after.values, strict=True))
    # Where it agrees to every digit that the inspector prints, the model's own result explains it.
    after = place.after if drift < 5e-5 else Vec(run["return"])
    return Levelling(
        places=places,
        chosen=chosen,
        before=before,
        after=after,
        rms=run["rms"],
        mean_square=run["mean_square"],
        rms_after=watch(view.program, "rmsnorm", after.values)["rms"],
        drift=drift,
        unit=min(unit_for(100 / LOUDEST, place.before), unit_for(56, place.after)),
    )
