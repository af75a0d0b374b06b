"""Lines that lead from one thing to another."""

from itertools import pairwise

from markupsafe import Markup

from ..rendering.escaping import as_markup
from .boxes import Box, Point, remembered

ARROW_HEAD = 11
CORNER = 14
CLEARANCE = 3  # between a head and what it points at


@remembered
def arrow(*points: Point, style: str = "") -> Markup:
    """Through these points, with rounded corners. Styles: a tone, thick, dashed.

    Its head is a path, because a marker would need an id that is unique on the page.
    """
    *corners, end = _distinct(points)
    heading = _unit(end - corners[-1])
    tip = end - heading * CLEARANCE
    neck, wing = tip - heading * ARROW_HEAD, heading * 0.55j * ARROW_HEAD
    head = f"M{_xy(tip)}L{_xy(neck + wing)}L{_xy(neck - wing)}Z"
    return as_markup(
        f'<g class="arrow {style}"><path d="{_rounded([*corners, neck])}"/>'
        f'<path class="head" d="{head}"/></g>'
    )


@remembered
def line(*points: Point, style: str = "", width: float | None = None) -> Markup:
    """The same without a head. The style `rule` is faint. A `width` says how much it carries."""
    kind = (
        f'"line-of {style}"'
        if width is None
        else f'"flow {style}" stroke-width="{max(width, 0.6):.1f}"'
    )
    return as_markup(f'<path class={kind} d="{_rounded(_distinct(points))}"/>')


def flow(
    start: Point, end: Point, width: float, style: str = "", *, downward: bool = False
) -> Markup:
    """An S-curve whose thickness says how much it carries."""
    path = f"M{start.x:.1f} {start.y:.1f}{_swoop(start, end, downward)}"
    return as_markup(
        f'<path class="flow {style}" stroke-width="{max(width, 0.6):.1f}" d="{path}"/>'
    )


def band(source: Box, target: Box, style: str = "", *, downward: bool = True) -> Markup:
    """A ribbon from one box's whole edge to the facing edge of another. Styles: a tone, strong."""
    a, b = (source.at(0, 1), source.at(1, 1)) if downward else (source.at(1, 0), source.at(1, 1))
    c, d = (target.at(0, 0), target.at(1, 0)) if downward else (target.at(0, 0), target.at(0, 1))
    there, back = _swoop(a, c, downward), _swoop(d, b, downward)
    path = f"M{a.x:.1f} {a.y:.1f}{there}L{d.x:.1f} {d.y:.1f}{back}Z"
    return as_markup(f'<path class="band {style}" d="{path}"/>')


def _swoop(start: Point, end: Point, downward: bool) -> str:
    middle = start.towards(end)
    first = (start.x, middle.y) if downward else (middle.x, start.y)
    second = (end.x, middle.y) if downward else (middle.x, end.y)
    return "C" + " ".join([f"{x:.1f} {y:.1f}" for x, y in (first, second, end)])


def _distinct(points: tuple[Point, ...]) -> list[complex]:
    spots = [complex(*point) for point in points]
    return [spots[0], *(b for a, b in pairwise(spots) if abs(b - a) > 0.01)]


def _rounded(spots: list[complex]) -> str:
    path = f"M{_xy(spots[0])}"
    for before, corner, beyond in zip(spots, spots[1:], spots[2:], strict=False):
        radius = min(CORNER, abs(corner - before) / 2, abs(beyond - corner) / 2)
        enter, leave = (corner + _unit(end - corner) * radius for end in (before, beyond))
        path += f"L{_xy(enter)}Q{_xy(corner)} {_xy(leave)}"
    return f"{path}L{_xy(spots[-1])}"


def _unit(direction: complex) -> complex:
    return direction / (abs(direction) or 1)


def _xy(spot: complex) -> str:
    return f"{spot.real:.1f} {spot.imag:.1f}"
