"""Vectors as a line of cells, and matrices as grids. A cell's colour is its value."""

from collections.abc import Callable, Collection
from functools import lru_cache

from markupsafe import Markup

from ..rendering.escaping import as_markup, escaped
from ..rendering.formats import exact, num, pct, percent
from ..rendering.gradients import GradientMatrix
from ..rendering.vec import Vec
from ..rendering.view import View
from .boxes import Box, Place
from .marks import Heat, gradient_heat, gradient_shade, shade, share_shade, weight_heat
from .markup import as_control, explained, rect, spot
from .shapes import outline

SMALLEST_FONT, LARGEST_FONT = 18, 26
Format = Callable[[float], str]
# Colour, printed text, text when pointed at, and the width of the widest printed text in ems.
KINDS: dict[str, tuple[Format, Format, Format, float]] = {
    "signed": (shade, num, exact, 2.75),
    "gradient": (gradient_shade, num, exact, 2.75),
    "share": (share_shade, percent, pct, 2.15),
}


def vector(
    box: Box,
    vec: Vec,
    *,
    printed: bool | Collection[int] = False,
    upright: bool = False,
    tone: str = "",
    kind: str = "signed",
    pick: str = "",
    picked: int | None = None,
) -> Markup:
    """One row of cells, or one column if `upright`.

    `printed` cells (all, or those at these places) show their number where it fits. `tone`
    outlines the vector: learned, now, q, k or v. With `pick`, a click sets that field to the cell.
    """
    colour, printed_as, pointed_as, ems = KINDS[kind]
    font, places = _cell_layout(box, len(vec), upright, ems)
    shown = () if not font or printed is False else range(len(vec)) if printed is True else printed
    cells = []
    # The browser pays for each element, so a cell has as few as it can.
    for at, (value, (square, centre)) in enumerate(zip(vec.values, places, strict=True)):
        index = vec.first + at
        cell = (
            f'class="{colour(value)}{" picked" * (index == picked)}" data-cell="{index}"'
            f' data-value="{pointed_as(value)}"'
        )
        cells.append(
            f"<g {cell}><rect {square}/><text {centre}>{printed_as(value)}</text></g>"
            if at in shown
            else f"<rect {cell} {square}/>"
        )
    return as_markup(
        f'<g class="cells" font-size="{font}" data-scale="{kind}"'
        f"{as_control(vec.address, vec.listing_query, pick, vec.label)}>"
        f"{outline(box, tone) if tone else ''}{''.join(cells)}</g>"
    )


@lru_cache(maxsize=1024)
def _cell_layout(
    box: Box, count: int, upright: bool, ems: float
) -> tuple[int, list[tuple[str, str]]]:
    """The font size, or 0 if no number fits, and each cell's square and centre as attributes."""
    cells = box.down(count) if upright else box.across(count)
    width, height = cells[0].width, cells[0].height
    gap = 2 if min(width, height) > 12 else 1 if min(width, height) > 4 else 0
    tightest = min((width - gap) / ems, height * 0.75)
    font = min(max(int(tightest * 0.9), SMALLEST_FONT), LARGEST_FONT)
    places = [(rect(cell.inset(gap / 2)), spot(cell)) for cell in cells]
    return font if tightest >= SMALLEST_FONT else 0, places


def neuron(place: Place, cell: Vec, radius: float, style: str = "") -> Markup:
    """One number as a circle, coloured like a cell."""
    x, y = place.centre
    return as_markup(
        f'<circle class="neuron {shade(cell.value)} {style}" cx="{x:.1f}" cy="{y:.1f}"'
        f' r="{radius:.1f}" data-scale="signed" data-value="{exact(cell.value)}"{explained(cell)}/>'
    )


def weights(box: Box, view: View, name: str, *, turned: bool = False, pick: str = "") -> Markup:
    """A learned matrix. `turned` swaps its rows and columns."""
    address = view.matrix_name(name)
    heat = weight_heat(view.model, address, turned)
    return matrix(box, heat, address, view.query(address), turned=turned, tone="learned", pick=pick)


def gradients(box: Box, of: GradientMatrix, *, turned: bool = False) -> Markup:
    """The gradient of each weight in a matrix."""
    heat = gradient_heat(of.values.T if turned else of.values)
    return matrix(box, heat, of.address, of.query, turned=turned, tone="gradient")


def matrix(
    box: Box,
    heat: Heat,
    address: str,
    query: str,
    *,
    turned: bool = False,
    tone: str = "",
    pick: str = "",
) -> Markup:
    """A matrix that the inspector knows. The page asks it for the value of a cell."""
    return as_markup(
        f'<g data-rows="{heat.rows}" data-columns="{heat.columns}"{" data-turned" * turned}'
        f"{as_control(address, query, pick)}>{outline(box, tone)}{_paths(box, heat)}</g>"
    )


def grid(box: Box, heat: Heat) -> Markup:
    """Any other table of numbers. It takes its values along, for whoever points at a cell."""
    values = " ".join(map(KINDS[heat.kind][2], heat.values.ravel().tolist()))
    return as_markup(
        f'<g data-rows="{heat.rows}" data-columns="{heat.columns}" data-values="{escaped(values)}">'
        f"{_paths(box, heat)}</g>"
    )


def _paths(box: Box, heat: Heat) -> str:
    paths = "".join([f'<path class="{colour}" d="{path}"/>' for colour, path in heat.paths])
    ground = "blank" if heat.kind == "share" else "z"
    return (
        f'<g class="grid" data-scale="{heat.kind}" transform="translate({box.x:g} {box.y:g})'
        f' scale({box.width / heat.columns:g} {box.height / heat.rows:g})">'
        f'<rect class="{ground}" width="{heat.columns}" height="{heat.rows}"/>{paths}</g>'
    )
