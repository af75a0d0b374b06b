"""One row against x, a product at a time."""

import math
from itertools import pairwise
from typing import Annotated, Literal, NamedTuple

from microgpt.phrases import phrase
from microgpt_talk.drawing.axes import Axes
from microgpt_talk.drawing.boxes import Box, Point
from microgpt_talk.drawing.marks import length
from microgpt_talk.rendering.state import Index, SlideControls, Trait
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from ..common.products import Product, row_label

THINNEST_STAIR = 2
VECTOR_NAMES = ("x", "w")


class Controls(SlideControls, frozen=True):
    matrix: Literal["attn_wq", "mlp_fc1", "lm_head"] = "lm_head"
    row: Annotated[Index | None, Trait.OF_ONE_MODEL] = None  # by default, the best match


def worked_pairs(fig: Product) -> set[int]:
    """The cells to print: the strongest pair of positives, of negatives, and of one of each."""
    strongest = {}
    for i in sorted(range(len(fig.x)), key=lambda i: abs(fig.terms.values[i])):
        strongest[(fig.x.values[i] > 0) + (fig.row.values[i] > 0)] = i
    return set(strongest.values())


class Staircase(NamedTuple):
    stairs: list[Box]  # one for each product, from where the sum stood to where it then stands
    total: Box
    zero: Point
    end: Point


def staircase(fig: Product, steps: Box, total: Box) -> Staircase:
    axes = Axes(steps, (0, 1), (min(fig.running), max(fig.running)))

    def between(column: Box, start: float, end: float) -> Box:
        top, bottom = sorted(axes.at(0, value).y for value in (start, end))
        box = column._replace(y=top, height=max(bottom - top, THINNEST_STAIR))
        return box.sized(width=box.width * 0.86)

    columns = zip(steps.across(len(fig.terms)), pairwise(fig.running), strict=True)
    stairs = [between(column, *span) for column, span in columns]
    end = fig.running[-1]
    return Staircase(stairs, between(total, 0, end), axes.at(0, 0), axes.at(1, end))


class Agreement(NamedTuple):
    row: int
    result: Vec
    cosine: float  # of the true angle between that row and x
    verdict: str

    def tip(self, origin: Point, reach: float) -> Point:
        """Where the row's arrow ends, if x points to the right."""
        return origin.moved(reach * self.cosine, -reach * math.sqrt(max(1 - self.cosine**2, 0)))


def agreements(view: View, fig: Product) -> list[Agreement]:
    """The rows with the highest result, the one nearest to 0, and the lowest.

    The last two are never of a letter that would be taken for one of the vectors.
    """
    results = fig.outputs.values
    rows = range(len(results))
    others = [i for i in rows if row_label(view, fig.matrix, i) not in VECTOR_NAMES]
    highest, lowest = max(rows, key=results.__getitem__), min(others, key=results.__getitem__)
    found = []
    for row in dict.fromkeys([highest, min(others, key=lambda i: abs(results[i])), lowest]):
        lengths = length(fig.x) * length(view.row(view.matrix_name(fig.matrix), row))
        cosine = results[row] / (lengths or 1)
        found.append(Agreement(row, fig.outputs.part(row), cosine, _verdict(cosine)))
    return found


def _verdict(cosine: float) -> str:
    if abs(cosine) < 0.1:
        return phrase("unrelated")
    return phrase("agree") if cosine > 0 else phrase("clash")
