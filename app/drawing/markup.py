"""The attributes that the parts share."""

from markupsafe import Markup

from ..rendering.escaping import as_markup, escaped
from ..rendering.vec import Vec
from .boxes import Box, Place, remembered


@remembered
def rect(box: Box) -> str:
    return f'x="{box.x:.1f}" y="{box.y:.1f}" width="{box.width:.1f}" height="{box.height:.1f}"'


@remembered
def spot(place: Place) -> str:
    x, y = place.centre
    return f'x="{x:.1f}" y="{y:.1f}"'


def translate(place: Place) -> str:
    x, y = place.centre
    return f'transform="translate({x:.1f} {y:.1f})"'


def explained(vec: Vec) -> Markup:
    """With these, any element lights up with `vec`'s variable, and explains it on a click."""
    if not vec.address:
        return as_markup("")
    if len(vec) == 1:
        return as_markup(f' data-cell="{vec.first}"{named(vec.address, vec.query)}')
    return as_markup(named(vec.address, vec.listing_query))


def named(address: str, query: str) -> str:
    return f' data-var="{address}" data-explain="{escaped(query)}"' if address else ""


def as_control(address: str, query: str, pick: str, label: str = "") -> str:
    """Named, and reached by the keyboard too."""
    if not address:
        return ""
    picks = f' data-pick="{pick}"' if pick else ""
    spoken = escaped(label) if label else address
    return f'{named(address, query)} tabindex="0" role="button" aria-label="{spoken}"{picks}'
