"""A whole matrix against x, a row at a time."""

from typing import Annotated, Literal, NamedTuple

import numpy as np

from microgpt.sampling.trimming import likeliest_first
from microgpt_talk.drawing.bars import from_zero
from microgpt_talk.drawing.boxes import Box
from microgpt_talk.drawing.marks import Heat, heat
from microgpt_talk.rendering.state import Index, SlideControls, Trait
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from ..common.products import Product, product

ROWS_STEPPED = 2  # after these, all the others come at once
HIGHEST_LISTED, LOWEST_LISTED = 5, 2


class Controls(SlideControls, frozen=True):
    matrix: Literal["attn_wq", "attn_wk", "attn_wv", "attn_wo", "mlp_fc1", "mlp_fc2", "lm_head"] = (
        "lm_head"
    )
    row: Annotated[Index | None, Trait.OF_ONE_MODEL] = None  # by default, the best match


class Multiplication(NamedTuple):
    product: Product  # of the row in hand
    answered: Vec  # the outputs so far
    listed: list[int]  # the rows with the highest outputs, then the lowest
    span: tuple[float, float]  # of the outputs, and of 0

    def bar(self, track: Box, value: float) -> Box:
        return from_zero(track, value, self.span)


def multiplication(view: View, controls: Controls) -> Multiplication:
    is_stepping = controls.row is None and not view.has_reached(ROWS_STEPPED)
    fig = product(view, controls.matrix, view.stage if is_stepping else controls.row)
    values = fig.outputs.values
    order = list(likeliest_first(values))
    listed = list(dict.fromkeys(order[:HIGHEST_LISTED] + order[-LOWEST_LISTED:]))
    answered = fig.outputs.part(0, fig.index + 1) if is_stepping else fig.outputs
    return Multiplication(fig, answered, listed, (min(0, *values), max(0, *values)))


def as_column(vec: Vec) -> Heat:
    """For a vector with too many cells to draw one by one."""
    return heat(np.array(vec.values)[:, None])
