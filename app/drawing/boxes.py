"""Where things go on a canvas: boxes, split into rows and columns, and their anchors."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., object])


def remembered(function: Function) -> Function:
    """A slide lays out and draws much the same on every keystroke."""
    return cast(Function, lru_cache(maxsize=4096, typed=True)(function))


class Point(NamedTuple):
    x: float
    y: float

    def moved(self, across: float = 0, down: float = 0) -> "Point":
        return Point(self.x + across, self.y + down)

    def level_with(self, other: "Point | Box") -> "Point":
        """At the height of `other`: with it, an arrow runs straight across."""
        return Point(self.x, other.centre.y)

    def in_line_with(self, other: "Point | Box") -> "Point":
        """Straight above or below `other`."""
        return Point(other.centre.x, self.y)

    def towards(self, other: "Point", share: float = 0.5) -> "Point":
        return Point(self.x + (other.x - self.x) * share, self.y + (other.y - self.y) * share)

    def box(self, width: float, height: float | None = None) -> "Box":
        """Centred here. With no height, a square."""
        height = width if height is None else height
        return Box(self.x - width / 2, self.y - height / 2, width, height)

    @property
    def centre(self) -> "Point":
        return self


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @remembered
    def at(self, across: float, down: float) -> Point:
        """In shares of the box: (0, 0) is its top left corner, and (1, 1) the opposite one."""
        return Point(self.x + self.width * across, self.y + self.height * down)

    @property
    def centre(self) -> Point:
        return self.at(0.5, 0.5)

    @property
    def left(self) -> Point:
        return self.at(0, 0.5)

    @property
    def right(self) -> Point:
        return self.at(1, 0.5)

    @property
    def top(self) -> Point:
        return self.at(0.5, 0)

    @property
    def bottom(self) -> Point:
        return self.at(0.5, 1)

    @remembered
    def rows(self, *heights: float | None, gap: float = 0) -> tuple["Box", ...]:
        """Rows of these heights. Each `None` takes an equal part of what is left."""
        spans = _spans(self.y, self.height, heights, gap)
        return tuple(Box(self.x, y, self.width, height) for y, height in spans)

    @remembered
    def columns(self, *widths: float | None, gap: float = 0) -> tuple["Box", ...]:
        spans = _spans(self.x, self.width, widths, gap)
        return tuple(Box(x, self.y, width, self.height) for x, width in spans)

    @remembered
    def down(
        self, count: int, gap: float = 0, most: float = math.inf, align: float = 0.5
    ) -> tuple["Box", ...]:
        """`count` equal rows, each at most `most` tall. `align` is 0 for the top, 1 the bottom."""
        height = min((self.height - gap * (count - 1)) / max(count, 1), most)
        used = self.sized(height=count * height + gap * (count - 1), down=align)
        return used.rows(*[height] * count, gap=gap)

    @remembered
    def across(
        self, count: int, gap: float = 0, most: float = math.inf, align: float = 0.5
    ) -> tuple["Box", ...]:
        width = min((self.width - gap * (count - 1)) / max(count, 1), most)
        used = self.sized(width=count * width + gap * (count - 1), across=align)
        return used.columns(*[width] * count, gap=gap)

    @remembered
    def sized(
        self,
        width: float | None = None,
        height: float | None = None,
        across: float = 0.5,
        down: float = 0.5,
    ) -> "Box":
        """Another size, in the middle of this box unless `across` or `down` says otherwise."""
        width = self.width if width is None else width
        height = self.height if height is None else height
        x, y = self.x + (self.width - width) * across, self.y + (self.height - height) * down
        return Box(x, y, width, height)

    def within(self, width: float, height: float) -> "Box":
        """This box, or its middle if it is larger than that."""
        return self.sized(min(width, self.width), min(height, self.height))

    @remembered
    def inset(self, across: float, down: float | None = None) -> "Box":
        down = across if down is None else down
        return self.sized(self.width - 2 * across, self.height - 2 * down)

    def moved(self, across: float = 0, down: float = 0) -> "Box":
        return Box(self.x + across, self.y + down, self.width, self.height)

    def through(self, other: "Box") -> "Box":
        """The smallest box around both."""
        x, y = min(self.x, other.x), min(self.y, other.y)
        right, bottom = max(self.right.x, other.right.x), max(self.bottom.y, other.bottom.y)
        return Box(x, y, right - x, bottom - y)

    def crossing(self, row: "Box") -> "Box":
        """Where this column meets that row."""
        return Box(self.x, row.y, self.width, row.height)


Place = Point | Box  # for a box, its centre


def _spans(
    start: float, length: float, sizes: tuple[float | None, ...], gap: float
) -> list[tuple[float, float]]:
    rest = length - sum(size or 0 for size in sizes) - gap * (len(sizes) - 1)
    spans = []
    for size in sizes:
        spans.append((start, rest / sizes.count(None) if size is None else size))
        start += spans[-1][1] + gap
    return spans
