"""Escaping, with no copies and no work done twice. A frame does it about a thousand times."""

from collections.abc import Callable
from functools import lru_cache, partial
from urllib.parse import quote

from markupsafe import Markup, escape

LONGEST_KEPT = 200

as_markup: Callable[[str], Markup] = partial(str.__new__, Markup)
in_a_query = lru_cache(maxsize=256)(quote)
_kept = lru_cache(maxsize=4096)(escape)


def escaped(value: object) -> str:
    """As text in HTML, unless it is markup already."""
    if type(value) is str:
        return _kept(value) if len(value) < LONGEST_KEPT else escape(value)
    if type(value) is Markup:
        return value
    return str(value) if type(value) in (int, float) else escape(value)
