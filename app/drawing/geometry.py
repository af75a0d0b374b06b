"""Where things go on a figure's canvas."""

import math
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

ARROW_HEAD = 10
CORNER = 14

Span = tuple[float, float]


class Track:
    """`count` equal slots along a line. If they are capped at `most`, they sit in its middle."""

    def __init__(
        self, start: float, length: float, count: int, most: float = math.inf, gap: float = 0
    ) -> None:
        self.count = count
        self.pitch = min((length + gap) / max(count, 1), most)
        self.size = round(self.pitch - gap, 1)
        self.length = round(self.pitch * count - gap, 1)
        self.start = round(start + (length - self.length) / 2, 1)
        self.end = round(self.start + self.length, 1)
        self.at = [round(self.start + i * self.pitch, 1) for i in range(count)]
        self.mid = [round(at + self.size / 2, 1) for at in self.at]


class Axes:
    """A box on the canvas that shows a span of values in x and another in y."""

    def __init__(self, box: tuple[float, float, float, float], xs: Span, ys: Span) -> None:
        self.left, self.top, self.width, self.height = box
        self.right, self.bottom = self.left + self.width, self.top + self.height
        self.xs, self.ys = xs, ys

    def x(self, value: float) -> float:
        return round(self.left + _share(value, self.xs) * self.width, 1)

    def y(self, value: float) -> float:
        return round(self.bottom - _share(value, self.ys) * self.height, 1)

    def path(self, points: Iterable[tuple[float, float]]) -> str:
        return "M" + "L".join([f"{self.x(x)} {self.y(y)}" for x, y in points])


class StepAxes(Axes):
    """Training steps on a square-root scale, since most happens in the first few."""

    def x(self, value: float) -> float:
        return round(self.left + math.sqrt(_share(value, self.xs)) * self.width, 1)


class Wire(NamedTuple):
    line: str
    head: str


def wire(*coordinates: float) -> Wire:
    """An arrow through x, y, x, y, ... with rounded corners.

    Its head is a path, because a marker would need an id that is unique on the page.
    """
    points = [complex(*pair) for pair in zip(coordinates[::2], coordinates[1::2], strict=True)]
    points = [points[0], *(b for a, b in pairwise(points) if b != a)]
    tip, heading = points[-1], _unit(points[-1] - points[-2])
    neck, wing = tip - heading * ARROW_HEAD, heading * 0.55j * ARROW_HEAD
    line = f"M{_xy(points[0])}"
    for before, corner, beyond in zip(points, points[1:], points[2:], strict=False):
        radius = min(CORNER, abs(corner - before) / 2, abs(beyond - corner) / 2)
        enter, leave = (corner + _unit(end - corner) * radius for end in (before, beyond))
        line += f"L{_xy(enter)}Q{_xy(corner)} {_xy(leave)}"
    return Wire(f"{line}L{_xy(neck)}", f"M{_xy(tip)}L{_xy(neck + wing)}L{_xy(neck - wing)}Z")


def swoop_down(x1: float, y1: float, x2: float, y2: float) -> str:
    """An S-curve that leaves and arrives vertically."""
    middle = (y1 + y2) / 2
    return f"M{x1:.1f} {y1:.1f}C{x1:.1f} {middle:.1f} {x2:.1f} {middle:.1f} {x2:.1f} {y2:.1f}"


def swoop_across(x1: float, y1: float, x2: float, y2: float) -> str:
    middle = (x1 + x2) / 2
    return f"M{x1:.1f} {y1:.1f}C{middle:.1f} {y1:.1f} {middle:.1f} {y2:.1f} {x2:.1f} {y2:.1f}"


def detour(x1: float, y1: float, x2: float, y2: float, via: float) -> str:
    """Across, bowing out to the height `via` to pass whatever lies between."""
    return f"{swoop_across(x1, y1, x1 + 90, via)}L{swoop_across(x2 - 90, via, x2, y2)[1:]}"


def band(x1: float, width1: float, y1: float, x2: float, width2: float, y2: float) -> str:
    """A ribbon from one horizontal stretch down to another."""
    back = swoop_down(x2 + width2, y2, x1 + width1, y1)
    return f"{swoop_down(x1, y1, x2, y2)}L{back[1:]}Z"


def stack(x: float, width: float, slots: Track, count: int) -> str:
    """The first few slots of a vertical track, as one path."""
    return "".join(
        [f"M{x:g} {slots.at[i]}h{width:g}v{slots.size}h{-width:g}z" for i in range(count)]
    )


def stroke(share: float, widest: float) -> float:
    """The thickness of a line that carries this share."""
    return round(max(share * widest, 0.6), 1)


def scaled(value: float, limit: float, length: float) -> float:
    """The length of a bar, on an axis where `limit` is `length` long."""
    return round(abs(value) / limit * length, 1) if limit else 0


def _share(value: float, span: Span) -> float:
    least, most = span
    return min(max((value - least) / (most - least or 1), 0), 1)


def _unit(direction: complex) -> complex:
    return direction / abs(direction)


def _xy(point: complex) -> str:
    return f"{point.real:.1f} {point.imag:.1f}"
