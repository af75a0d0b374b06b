"""Numbers as lengths. A bar glides from the size that the bar with the same key had."""

from collections.abc import Sequence

from markupsafe import Markup

from ..rendering.escaping import as_markup, escaped
from ..rendering.formats import exact, pct
from ..rendering.vec import Vec
from .axes import Axes, Span
from .boxes import Box
from .marks import Choice, axis_top
from .markup import explained, named, rect
from .shapes import letter, number

LETTER_WIDTH, PERCENT_WIDTH = 46, 76


def bar(box: Box, key: object, style: str = "", cell: Vec | None = None) -> Markup:
    """Styles: a tone, soft, dim, rest, ghost, weights."""
    value = f' data-value="{exact(cell.value)}"{explained(cell)}' if cell else ""
    return as_markup(f'<rect class="level {style}" data-bar="{escaped(key)}" {rect(box)}{value}/>')


def filled(box: Box, share: float, *, upright: bool = False) -> Box:
    """The part of a box that a bar fills: from the left, or from the bottom if `upright`."""
    share = min(max(share, 0), 1)
    if upright:
        return box.sized(height=box.height * share, down=1)
    return box.sized(width=box.width * share, across=0)


def from_zero(track: Box, value: float, span: Span) -> Box:
    """The part of a track between 0 and `value`, if its whole width shows `span`."""
    axes = Axes(track, span, (0, 1))
    left, right = sorted(axes.at(x, 0).x for x in (0, value))
    return track._replace(x=left, width=right - left)


def signed_bars(
    box: Box, key: str, vec: Vec, limit: float, *, picked: int | None = None, style: str = ""
) -> Markup:
    """A bar for each number, up or down from the middle. `limit` reaches the edge of the box."""
    zero, unit = box.centre.y, box.height / 2 / (limit or 1)
    bars = [
        f'<rect class="level {style or ("positive" if value > 0 else "negative")}'
        f'{" dim" * (picked not in (None, i))}" data-bar="{key}{i}" data-cell="{vec.first + i}"'
        f' data-value="{exact(value)}" x="{slot.x + slot.width * 0.15:.1f}"'
        f' y="{zero - max(value, 0) * unit:.1f}" width="{slot.width * 0.7:.1f}"'
        f' height="{abs(value) * unit:.1f}"/>'
        for i, (value, slot) in enumerate(zip(vec.values, box.across(len(vec)), strict=True))
    ]
    rule = f'<path class="rule" d="M{box.x:g} {zero:g}h{box.width:g}"/>'
    return as_markup(f"<g{named(vec.address, vec.listing_query)}>{rule}{''.join(bars)}</g>")


def ranking(
    box: Box,
    key: str,
    choices: Sequence[Choice],
    *,
    top: float | None = None,
    lit: int | None = None,
    style: str = "",
) -> Markup:
    """A row for each candidate: letter, bar, probability. When the order changes, rows glide.

    `top` is the probability of a full bar. `lit` is a token's id; by default the first is lit.
    """
    top = top or axis_top(max(choice.value for choice in choices))
    lit = choices[0].id if lit is None else lit
    scale = 1.4 if "large" in style else 1
    rows = []
    for choice, row in zip(choices, box.down(len(choices), most=76, align=0), strict=True):
        label, track, _ = row._replace(y=-row.height / 2).columns(
            LETTER_WIDTH * scale, None, PERCENT_WIDTH * scale, gap=6
        )
        length = filled(track.sized(height=row.height * 0.66), choice.value / top)
        is_lit = choice.id == lit
        printed = f"start {style}{' strong now' * is_lit}"
        rows.append(
            f'<g data-moves="{key}{choice.id}" transform="translate(0 {row.centre.y:.1f})">'
            f"{letter(label, choice.label, style)}"
            f"{bar(length, f'{key}{choice.id}', '' if is_lit else 'soft', choice.cell)}"
            f"{number(length.right.moved(8), choice.cell, pct(choice.value), printed)}</g>"
        )
    return as_markup("".join(rows))
