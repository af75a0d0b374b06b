"""The next token's probabilities, beside the list's own counts."""

from dataclasses import dataclass

from microgpt_talk.drawing.marks import Choice, best, choices
from microgpt_talk.rendering.view import View

from ..common.passes import leading_ids

RANKED, MOST_TILES = 5, 30


@dataclass(frozen=True)
class ListFrequencies:
    """What really follows the letters so far, in the example names."""

    matches: int
    shares: dict[int, float]  # by token id


def list_frequencies(view: View) -> ListFrequencies:
    counts = view.examples.next_letters(view.context) if view.examples.is_real else {}
    matches, model = sum(counts.values()), view.model
    shares = {model.ids.get(letter, model.bos): n / matches for letter, n in counts.items()}
    return ListFrequencies(matches, shares)


@dataclass(frozen=True)
class NextLetter:
    likeliest: list[Choice]
    tiles: list[Choice]  # every token, or as many of the likeliest as fit
    in_list: ListFrequencies


def next_letter(view: View) -> NextLetter:
    probs = view.vec("probs")
    tiles = choices(view, probs, leading_ids(probs, MOST_TILES))
    return NextLetter(best(view, probs, RANKED), tiles, list_frequencies(view))
