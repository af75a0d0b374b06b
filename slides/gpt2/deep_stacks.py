"""How x grows through many untrained layers, and what dropout does to one correction."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from microgpt.analysis import initialisation
from microgpt.arrays.batches import one_text
from microgpt.arrays.layers import Dropout
from microgpt_talk.rendering.state import Index, SlideControls
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

DEPTHS = (4, 12, 24)
CELLS_DRAWN = 12


class Controls(SlideControls, frozen=True):
    layers: Index = 12  # the nearest of DEPTHS is drawn
    dropout: float = Field(default=0.5, ge=0, le=0.9)


@dataclass(frozen=True)
class Depth:
    n_layer: int
    plain: Vec  # the variance of x after each addition, as a multiple of the embedding's
    scaled: Vec
    rate: float
    correction: Vec  # the start of one, at a root mean square of 1: as it is, it has no colour
    mask: list[float]
    dropped_out: Vec

    @property
    def widest(self) -> float:
        return max(*self.plain.values, *self.scaled.values)

    @property
    def kept(self) -> list[int]:
        return [int(factor > 0) for factor in self.mask]

    @property
    def dropped(self) -> list[int]:
        return [at for at, factor in enumerate(self.mask) if not factor]


def depth(view: View, controls: Controls) -> Depth:
    n_layer = min(DEPTHS, key=lambda depth: abs(depth - controls.layers))
    runs = [initialisation.growth(view.library.text_model, n_layer, s) for s in (False, True)]
    plain, scaled = (Vec([v / run.variances[0] for v in run.variances]) for run in runs)
    cells = np.array(runs[0].last_correction[:CELLS_DRAWN])
    cells /= np.sqrt(np.mean(cells**2)) or 1
    dropout = Dropout(controls.dropout, np.random.default_rng(1))
    mask = dropout.forward(np.ones_like(cells), one_text([0], 0))
    correction, dropped_out = Vec(cells.tolist()), Vec((cells * mask).tolist())
    return Depth(n_layer, plain, scaled, controls.dropout, correction, mask.tolist(), dropped_out)
