"""How x grows through many untrained layers."""

from dataclasses import dataclass

from pydantic import Field

from microgpt.analysis import initialisation
from microgpt_talk.rendering.state import Index, SlideControls
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

DEPTHS = (4, 12, 24)


class Controls(SlideControls, frozen=True):
    layers: Index = 12  # the nearest of DEPTHS is drawn
    dropout: float = Field(default=0, ge=0, le=0.9)


@dataclass(frozen=True)
class Depth:
    n_layer: int
    plain: list[float]  # variance of x, as a multiple of the embedding's
    scaled: list[float]
    correction: Vec
    dropped: int


def depth(view: View, controls: Controls) -> Depth:
    n_layer = min(DEPTHS, key=lambda depth: abs(depth - controls.layers))
    rate = round(controls.dropout, 1)
    plain, scaled = (
        initialisation.growth(view.library.text_model, n_layer, s, rate) for s in (False, True)
    )
    ratios = [[v / run.variances[0] for v in run.variances] for run in (plain, scaled)]
    cells = plain.last_correction[:64]
    return Depth(n_layer, ratios[0], ratios[1], Vec(cells), cells.count(0))
