"""Two vectors, added cell by cell."""

from typing import Annotated, NamedTuple

from microgpt_talk.drawing.boxes import Box, Point
from microgpt_talk.rendering.state import Index, SlideControls, Trait
from microgpt_talk.rendering.vec import Vec


class Controls(SlideControls, frozen=True):
    # By default, the one to which both vectors bring most.
    cell: Annotated[Index | None, Trait.OF_ONE_MODEL] = None


class TipToTail(NamedTuple):
    origin: Point
    joint: Point
    tip: Point


def second_cell(a: Vec, b: Vec, cell: int) -> int:
    """The one that, drawn against `cell`, opens the triangle of a, b and their sum widest."""
    p, q = a.values, b.values
    others = [i for i in range(len(p)) if i != cell]
    return max(others, key=lambda i: abs(p[cell] * q[i] - p[i] * q[cell]), default=cell)


def tip_to_tail(box: Box, a: Vec, b: Vec, cell: int, upward: int) -> TipToTail:
    """a, then b, in the plane of two of their cells."""
    p, q = a.values, b.values
    xs, ys = ([0, p[i], p[i] + q[i]] for i in (cell, upward))
    unit = min(box.width, box.height) / (max(max(xs) - min(xs), max(ys) - min(ys)) or 1)
    origin = box.centre.moved(-unit * (min(xs) + max(xs)) / 2, unit * (min(ys) + max(ys)) / 2)
    corners = [origin.moved(x * unit, -y * unit) for x, y in zip(xs, ys, strict=True)]
    return TipToTail(*corners)


def is_drawable(start: Point, end: Point) -> bool:
    """An arrow needs a direction."""
    return abs(complex(*start) - complex(*end)) > 1
