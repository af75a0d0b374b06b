"""Plots: a box that shows one span of values across, and another upward."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup

from ..rendering.escaping import as_markup
from ..rendering.formats import short
from .boxes import Box, Point
from .shapes import text

Span = tuple[float, float]
Label = Callable[[float], str]


@dataclass(frozen=True)
class Axes:
    box: Box
    xs: Span
    ys: Span

    def at(self, x: float, y: float) -> Point:
        """A value outside its span lands on the edge."""
        return self.box.at(self._across(x), 1 - _share(y, self.ys))

    def curve(self, points: Iterable[tuple[float, float]], style: str = "now thick") -> Markup:
        path = _path_through(self, *points)
        return as_markup(f'<path class="line-of {style}" d="M{path}"/>' if path else "")

    def y_ticks(self, values: Iterable[float], label: Label = short) -> Markup:
        """A faint rule at each, with its number to the left of the box."""
        starts = [(self.at(self.xs[0], value), label(value)) for value in values]
        rules = "".join([f"M{x:.1f} {y:.1f}h{self.box.width:.1f}" for (x, y), _ in starts])
        labels = [text(start.moved(-10), words, "end muted index") for start, words in starts]
        return as_markup(f'<path class="rule" d="{rules}"/>{"".join(labels)}')

    def x_ticks(self, values: Iterable[float], label: Label = short) -> Markup:
        """Numbers under the box. One at either end stays inside it."""
        sides = {self.xs[0]: "start", self.xs[1]: "end"}
        return as_markup("").join(
            text(self.at(x, self.ys[0]).moved(0, 20), label(x), f"muted index {sides.get(x, '')}")
            for x in values
        )

    def _across(self, x: float) -> float:
        return _share(x, self.xs)


class StepAxes(Axes):
    """Training steps on a square-root scale, since most happens in the first few."""

    def _across(self, x: float) -> float:
        return math.sqrt(_share(x, self.xs))


@lru_cache(maxsize=64)
def _path_through(axes: Axes, *points: tuple[float, float]) -> str:
    return "L".join(["{:.1f} {:.1f}".format(*axes.at(x, y)) for x, y in points])


def _share(value: float, span: Span) -> float:
    least, most = span
    return min(max((value - least) / (most - least or 1), 0), 1)
