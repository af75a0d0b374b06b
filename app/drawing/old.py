"""The small parts that figures are built from, as SVG. docs/slides.md shows how to use them.

A slide draws hundreds of these for each keystroke, and as Jinja macros they took most of its time.
Text is centred on its x and y, unless its style is `start` or `end`.
"""

import math
from collections.abc import Callable
from functools import lru_cache

from markupsafe import Markup, escape

from ..rendering.formats import num, percent
from ..rendering.vec import Vec
from ..rendering.view import View
from .geometry import wire
from .marks import Heat, shade, share_shade, weight_heat

SMALLEST_FONT, LARGEST_FONT = 14, 22
# Colour, text, and the width of the widest text in ems.
KINDS: dict[str, tuple[Callable[[float], str], Callable[[float], str], float]] = {
    "signed": (shade, num, 2.75),
    "share": (share_shade, percent, 2.15),
}
BOS_WIDTH = 38


def vector(
    vec: Vec,
    x: float,
    y: float,
    width: float,
    height: float,
    columns: int | None = None,
    *,
    tone: str = "",
    kind: str = "signed",
    pick: str = "",
    picked: int | None = None,
) -> Markup:
    """Numbers as cells, in one row or `columns` to a row. They print their values if they fit.

    `tone` outlines them: learned, now, q, k or v. With `pick`, a click sets that field to the cell.
    """
    colour, text, ems = KINDS[kind]
    font, places = _cell_layout(len(vec), columns or len(vec), width, height, ems)
    cells = []
    # The browser pays for each element and each transform, so a cell has as few as it can.
    for index, (value, (square, centre)) in enumerate(
        zip(vec.values, places, strict=True), vec.first
    ):
        cell = f'class="{colour(value)}{" picked" * (index == picked)}" data-cell="{index}"'
        cells.append(
            f"<g {cell}><rect {square}/><text {centre}>{text(value)}</text></g>"
            if font
            else f"<rect {cell} {square}/>"
        )
    return Markup(
        f'<g class="cells" transform="translate({x:g} {y:g})" font-size="{font}"'
        f' data-scale="{kind}"{_control(vec.address, vec.listing_query, pick)}>'
        f"{outline(0, 0, width, height, tone) if tone else ''}{''.join(cells)}</g>"
    )


@lru_cache(maxsize=512)
def _cell_layout(
    count: int, columns: int, width: float, height: float, ems: float
) -> tuple[int, list[tuple[str, str]]]:
    """The font size, or 0 if no number fits, and each cell's square and centre as attributes."""
    across, down = width / columns, height / math.ceil(count / columns)
    gap = 2 if min(across, down) > 12 else 1 if min(across, down) > 4 else 0
    tightest = min((across - gap) / ems, down * 0.75)
    font = min(max(int(tightest * 0.88), SMALLEST_FONT), LARGEST_FONT)
    size = f'width="{across - gap:.1f}" height="{down - gap:.1f}"'
    places = [
        (
            f'x="{column * across + gap / 2:.1f}" y="{row * down + gap / 2:.1f}" {size}',
            f'x="{(column + 0.5) * across:.1f}" y="{(row + 0.5) * down:.1f}"',
        )
        for row, column in (divmod(i, columns) for i in range(count))
    ]
    return font if tightest >= SMALLEST_FONT else 0, places


def weights(
    view: View,
    name: str,
    x: float,
    y: float,
    width: float,
    height: float,
    *,
    turned: bool = False,
    pick: str = "",
) -> Markup:
    """A learned matrix, in colour alone. `turned` swaps its rows and columns."""
    address = view.matrix_name(name)
    heat = weight_heat(view.model, address, turned)
    return Markup(
        f'<g data-rows="{heat.rows}" data-columns="{heat.columns}"'
        f"{' data-turned' * turned}{_control(address, view.query(address), pick)}>"
        f"{outline(x, y, width, height, 'learned')}{grid(heat, x, y, width, height)}</g>"
    )


def grid(heat: Heat, x: float, y: float, width: float, height: float) -> Markup:
    paths = "".join([f'<path class="{colour}" d="{path}"/>' for colour, path in heat.paths])
    if heat.kind == "signed":
        paths = f'<rect class="z" width="{heat.columns}" height="{heat.rows}"/>{paths}'
    return Markup(
        f'<g class="grid" data-scale="{heat.kind}" transform="translate({x:g} {y:g})'
        f' scale({width / heat.columns:g} {height / heat.rows:g})">'
        f"{paths}</g>"
    )


def number(cell: Vec, text: str, x: float, y: float, style: str = "") -> Markup:
    """One cell of a variable, as plain text that can be clicked."""
    return Markup(f'<text x="{x:g}" y="{y:g}" class="{style}"{_cell(cell)}>{escape(text)}</text>')


def bar(
    key: object,
    x: float,
    y: float,
    width: float,
    height: float,
    style: str = "",
    cell: Vec | None = None,
) -> Markup:
    """It glides from the size that the bar with the same `key` had. Styles: soft, rest, ghost."""
    return Markup(
        f'<rect class="level {style}" data-bar="{escape(key)}" x="{x:.1f}" y="{y:.1f}"'
        f' width="{width:.1f}" height="{height:.1f}"{_cell(cell) if cell else ""}/>'
    )


def signed_bars(
    key: str,
    vec: Vec,
    x: float,
    zero: float,
    width: float,
    unit: float,
    picked: int | None = None,
    style: str = "",
) -> Markup:
    """A bar for each number, up or down from the line at `zero`. The value 1 is `unit` tall."""
    pitch = width / len(vec)
    size = pitch * 0.7
    bars = [
        f'<rect class="level {style or ("positive" if value > 0 else "negative")}'
        f'{" dim" * (picked not in (None, i))}" data-bar="{key}{i}" data-cell="{vec.first + i}"'
        f' x="{x + (i + 0.15) * pitch:.1f}" y="{zero - max(value, 0) * unit:.1f}"'
        f' width="{size:.1f}" height="{abs(value) * unit:.1f}"/>'
        for i, value in enumerate(vec.values)
    ]
    return Markup(
        f'<g{explained(vec)}><path class="rule" d="M{x:g} {zero:g}h{width:g}"/>{"".join(bars)}</g>'
    )


@lru_cache(maxsize=4096)
def chip(
    label: str, x: float, y: float, width: float = 44, height: float = 40, style: str = ""
) -> Markup:
    """A token, centred on x and y. Styles: now, drawn, faint."""
    size = "huge" if height >= 80 else "large" if height >= 48 and width >= 56 else ""
    return _centred(
        f"chip {style}",
        x,
        y,
        _centred_rect(width, height) + str(letter(label, 0, 0, width - 4, size)),
    )


@lru_cache(maxsize=4096)
def letter(label: str, x: float, y: float, room: float = BOS_WIDTH, style: str = "") -> Markup:
    """A token's label, squeezed if it is BOS and has too little room."""
    squeeze = ""
    if label == "BOS":
        style += " bos"
        if room < BOS_WIDTH:
            squeeze = f' textLength="{room - 1:g}" lengthAdjust="spacingAndGlyphs"'
    return Markup(
        f'<text x="{x:g}" y="{y:g}" class="letter {style}"{squeeze}>{escape(label)}</text>'
    )


@lru_cache(maxsize=4096)
def arrow(*coordinates: float, style: str = "") -> Markup:
    """Through x, y, x, y, ... Styles: a tone, thick, dashed."""
    line, head = wire(*coordinates)
    return Markup(f'<g class="arrow {style}"><path d="{line}"/><path class="head" d="{head}"/></g>')


def operator(symbol: str, x: float, y: float, style: str = "") -> Markup:
    return _centred(
        f"operator {style}", x, y, f'<circle r="18"/><text y="-1">{escape(symbol)}</text>'
    )


@lru_cache(maxsize=1024)
def pill(
    text: str, x: float, y: float, width: float, style: str = "", var: str = "", height: float = 36
) -> Markup:
    """A named step, centred on x and y. `var` lights it together with that variable."""
    shape = _centred(
        f"pill {style}", x, y, f"{_centred_rect(width, height)}<text>{escape(text)}</text>"
    )
    return Markup(f'<g data-var="{var}">{shape}</g>') if var else shape


def card(x: float, y: float, width: float, height: float, style: str = "") -> Markup:
    """Styles: learned, now, empty."""
    return _rect(f"card {style}", x + 1, y + 1, width - 2, height - 2)


def outline(x: float, y: float, width: float, height: float, tone: str = "") -> Markup:
    return _rect(f"outline {tone}", x - 2, y - 2, width + 4, height + 4)


def numbered(digit: int, title: str, x: float, y: float) -> Markup:
    """The heading of one step of a sequence, starting at x."""
    return _centred(
        "numbered",
        x + 15,
        y,
        f'<circle r="15"/><text class="digit">{digit}</text>'
        f'<text x="23" class="start heading">{escape(title)}</text>',
    )


def explained(vec: Vec) -> Markup:
    """The attributes with which an element of a slide's own making explains `vec` on a click."""
    return Markup(_named(vec.address, vec.listing_query))


def _centred(style: str, x: float, y: float, content: str) -> Markup:
    return Markup(f'<g class="{style}" transform="translate({x:g} {y:g})">{content}</g>')


def _centred_rect(width: float, height: float) -> str:
    return f'<rect x="{width / -2:g}" y="{height / -2:g}" width="{width:g}" height="{height:g}"/>'


def _rect(style: str, x: float, y: float, width: float, height: float) -> Markup:
    return Markup(
        f'<rect class="{style}" x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}"/>'
    )


def _named(address: str, query: str) -> str:
    return f' data-var="{address}" data-explain="{escape(query)}"' if address else ""


def _cell(cell: Vec) -> str:
    return f' data-cell="{cell.first}"{_named(cell.address, cell.query)}'


def _control(address: str, query: str, pick: str) -> str:
    if not address:
        return ""
    picks = f' data-pick="{pick}"' if pick else ""
    return f'{_named(address, query)} tabindex="0" role="button" aria-label="{address}"{picks}'
