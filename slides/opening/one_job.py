"""The next letter's probabilities, beside the list's own counts."""

from dataclasses import dataclass

from microgpt_talk.drawing.marks import Choice, axis_top, best, choices
from microgpt_talk.rendering.view import View

from ..common.passes import leading_ids

MOST_COLUMNS = 27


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
    columns: list[Choice]
    rest: float | None  # the total of the tokens that have no column
    likeliest: list[Choice]
    labelled: set[int]  # tall bars, far enough apart for a label each
    in_list: ListFrequencies
    top: float
    best_logit: float


def next_letter(view: View) -> NextLetter:
    probs, in_list = view.vec("probs"), list_frequencies(view)
    ids = leading_ids(probs, MOST_COLUMNS if len(probs) <= MOST_COLUMNS else MOST_COLUMNS - 6)
    columns, likeliest = choices(view, probs, ids), best(view, probs, 3)
    rest = max(1 - sum(c.value for c in columns), 0) if len(ids) < len(probs) else None
    labelled: set[int] = set()
    for choice in likeliest:
        if choice.id in ids and all(abs(ids.index(choice.id) - ids.index(i)) > 2 for i in labelled):
            labelled.add(choice.id)
    top = axis_top(max(likeliest[0].value, rest or 0, *in_list.shares.values()))
    return NextLetter(columns, rest, likeliest, labelled, in_list, top, max(view.read("logits")))
