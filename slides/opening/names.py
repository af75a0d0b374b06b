"""Names from the model's list, beside names that it writes."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from microgpt.analysis.examples import LAST_CHARACTER
from microgpt_talk.rendering.view import View

from ..common.passes import names_after

LISTED, MOST_LIT, WRITTEN = 26, 9, 7


class Excerpt(NamedTuple):
    """A few names of a list, in order."""

    names: list[str]
    matches: int  # how many of the whole list start with the prefix


class Finished(NamedTuple):
    name: str
    is_listed: bool | None  # None without the list


def excerpt(view: View) -> Excerpt | None:
    """Only ever of the list that the model learned, and only where that is at hand."""
    if not view.examples.is_own:
        return None
    names = view.examples.in_order
    start, stop = (bisect_left(names, view.context + end) for end in ("", LAST_CHARACTER))
    backdrop = _spread(range(len(names)), LISTED)
    if not view.context:
        return Excerpt([names[i] for i in backdrop], len(names))
    others = [i for i in backdrop if not start <= i < stop]
    lit = _spread(range(start, stop), MOST_LIT)
    shown = sorted([*lit, *_spread(others, LISTED - len(lit))])
    return Excerpt([names[i] for i in shown], stop - start)


def written(view: View) -> list[Finished]:
    names = names_after(view.model, (view.context,) * WRITTEN, view.sampler)
    examples = view.examples
    return [Finished(n, "" in examples.next_letters(n) if examples.is_own else None) for n in names]


def _spread(places: Sequence[int], most: int) -> list[int]:
    count = min(most, len(places))
    return [places[i * len(places) // count] for i in range(count)]
