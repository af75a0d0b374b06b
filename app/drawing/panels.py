"""A figure is a few panels, which CSS sets side by side on the stage and stacks on a phone.

Each of these wraps the body of a `{% call %}`.
"""

from collections.abc import Callable

from markupsafe import Markup

from ..rendering.escaping import as_markup, escaped
from .boxes import Box

WIDEST_CANVAS = 500  # any wider, and its text would be too small on a phone
WIDTH_PER_TEXT_SIZE = 32  # a phone has 362 px for a canvas, and text there needs 11
NARROW_CANVAS = 284  # two of these share a row on a phone


def panel(
    title: str = "",
    *,
    number: int | None = None,
    phase: str = "",
    follows: bool = False,
    style: str = "",
    caller: Callable[[], str],
) -> Markup:
    """Canvases and sentences under a heading. `follows` draws an arrow from the panel before."""
    digit = "" if number is None else f'<span class="digit index">{number}</span>'
    heading = f"<h2>{digit}<span>{escaped(title)}</span></h2>" if title else ""
    classes = f"panel {phase} {style}{' follows' * follows}"
    return as_markup(
        f'<div class="{classes}"{" inert" * (phase == "ahead")}>{heading}{caller()}</div>'
    )


def canvas(
    width: float,
    height: float,
    *,
    smallest_text: float | None = None,
    caller: Callable[[Box], str],
) -> Markup:
    """A drawing with coordinates of its own. The body is handed its box.

    A phone shrinks it to fit, so a wider one must say how large its `smallest_text` is, in pixels.
    """
    widest = smallest_text * WIDTH_PER_TEXT_SIZE if smallest_text else WIDEST_CANVAS
    if width > widest:
        raise ValueError(f"This canvas may be {widest:g} wide, not {width}. Use two panels.")
    return as_markup(
        f'<svg class="{"narrow" * (width <= NARROW_CANVAS)}" width="{width:g}" height="{height:g}"'
        f' viewBox="0 0 {width:g} {height:g}">'
        f"{caller(Box(0, 0, width, height))}</svg>"
    )


def stacked(*, caller: Callable[[], str]) -> Markup:
    """Panels one above another."""
    return as_markup(f'<div class="stacked">{caller()}</div>')


def side_by_side(*, caller: Callable[[], str]) -> Markup:
    """Panels in a row, inside `stacked`. The figure itself is such a row."""
    return as_markup(f'<div class="side-by-side">{caller()}</div>')
