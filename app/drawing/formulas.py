"""A textbook's formula, as MathML."""

from functools import lru_cache

from markupsafe import Markup

from ..rendering.escaping import as_markup


@lru_cache(maxsize=256)
def formula(tex: str) -> Markup:
    r"""`\textcolor{q}{…}` takes a tone, so that a part is coloured as it is in the figure."""
    from latex2mathml.converter import convert  # few slides need it, and it is slow to load

    return as_markup(convert(tex, display="block").replace(" mathcolor=", " class="))
