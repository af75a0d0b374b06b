"""Words, letters and named boxes. Text is centred unless its style is `start` or `end`."""

from collections.abc import Callable

from markupsafe import Markup

from ..rendering.escaping import as_markup, escaped
from ..rendering.formats import num, width_in_letters
from ..rendering.vec import Vec
from .boxes import Box, Place, Point, remembered
from .markup import explained, rect, spot, translate

BOS_WIDTH = 40
TEXT_SIZE, TEXT_SIZES = 22, {"heading": 24, "large": 30, "huge": 56}  # as in figure.css
LETTER_WIDTH, MONO_WIDTH = 0.47, 0.6  # of the text's size


def text(place: Place, words: object, style: str = "", most: float = 0) -> Markup:
    """A label of a few words. In a box, `start` and `end` set it against that side.

    Styles: a tone, strong, large, huge, mono; `index` for a number that only counts or marks
    a scale, and so needs no explaining. A translation that is wider than `most` is squeezed.
    """
    squeeze = _squeezed(most) if most and _width_of(str(words), style) > most else ""
    return as_markup(
        f'<text {spot(_anchor(place, style))} class="{style}"{squeeze}>{escaped(words)}</text>'
    )


def number(place: Place, cell: Vec, words: str | None = None, style: str = "") -> Markup:
    """One cell of a variable, as text that explains itself on a click."""
    printed = escaped(num(cell.value) if words is None else words)
    return as_markup(
        f'<text {spot(_anchor(place, style))} class="{style}"{explained(cell)}>{printed}</text>'
    )


@remembered
def letter(place: Place, label: str, style: str = "") -> Markup:
    """A token's label. BOS is squeezed into a box that is too narrow for it."""
    squeeze = ""
    if label == "BOS":
        style += " bos"
        if isinstance(place, Box) and place.width < BOS_WIDTH:
            squeeze = _squeezed(place.width - 1)
    return as_markup(f'<text {spot(place)} class="letter {style}"{squeeze}>{escaped(label)}</text>')


@remembered
def chip(box: Box, label: str, style: str = "") -> Markup:
    """A token. Styles: now, drawn, faint, or a tone."""
    side = min(box.width, box.height)
    size = "huge" if side >= 80 else "large" if side >= 54 else ""
    inside = letter(box.inset(2), label, size)
    return as_markup(f'<g class="chip {style}"><rect {rect(box)}/>{inside}</g>')


@remembered
def pill(box: Box, words: str, style: str = "", var: str = "") -> Markup:
    """A named step. `var` lights it together with that variable. Styles: learned, now."""
    lit_with = f' data-var="{var}"' if var else ""
    label = text(box, words, "mono", most=box.width - 4)
    return as_markup(f'<g class="pill {style}"{lit_with}><rect {rect(box)}/>{label}</g>')


@remembered
def operator(box: Box, symbol: str, style: str = "") -> Markup:
    """A sign such as + or ×, in a circle that fills the box."""
    return as_markup(
        f'<g class="operator {style}" {translate(box)}><circle r="{box.height / 2:.1f}"/>'
        f'<text y="-1">{escaped(symbol)}</text></g>'
    )


@remembered
def card(box: Box, style: str = "") -> Markup:
    """A ground for other parts. Styles: learned, now, empty."""
    return as_markup(f'<rect class="card {style}" {rect(box.inset(1))}/>')


@remembered
def outline(box: Box, tone: str = "") -> Markup:
    return as_markup(f'<rect class="outline {tone}" {rect(box.inset(-2))}/>')


@remembered
def dot(place: Place, radius: float = 7, style: str = "") -> Markup:
    x, y = place.centre
    return as_markup(f'<circle class="point {style}" cx="{x:.1f}" cy="{y:.1f}" r="{radius:g}"/>')


def moving(key: object, place: Place, *, caller: Callable[[Point], str]) -> Markup:
    """Draws its body around the point that it is handed, and glides from where `key` last was."""
    return as_markup(f'<g data-moves="{escaped(key)}" {translate(place)}>{caller(Point(0, 0))}</g>')


def arriving(source: Place, target: Place, phase: str, *, caller: Callable[[], str]) -> Markup:
    """A part at `target` that flies in from `source` when its stage comes: see `View.phase`."""
    (x, y), (to_x, to_y) = source.centre, target.centre
    return as_markup(f'<g class="{phase}" data-from="{x - to_x:.0f} {y - to_y:.0f}">{caller()}</g>')


@remembered
def _width_of(words: str, style: str) -> float:
    size = next((size for name, size in TEXT_SIZES.items() if name in style), TEXT_SIZE)
    widths = map(width_in_letters, words)
    return size * sum(
        MONO_WIDTH if "mono" in style and w == 1 else LETTER_WIDTH * w for w in widths
    )


def _squeezed(width: float) -> str:
    return f' textLength="{width:.0f}" lengthAdjust="spacingAndGlyphs"'


@remembered
def _anchor(place: Place, style: str) -> Place:
    if isinstance(place, Box):
        styles = style.split()
        return place.left if "start" in styles else place.right if "end" in styles else place
    return place
