"""The next-letter probabilities, and one draw from them."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from microgpt.sampling.sampler import write_names
from microgpt.sampling.trimming import likeliest_first
from microgpt.tracing.trace import watch

from ..drawing.marks import Choice, axis_top, best, choices
from ..rendering.view import Vec, View

MOST_COLUMNS = 27
SAMPLING_COLUMNS = 11
SAMPLE_NAMES = 5


def leading_ids(probs: Vec, room: int) -> list[int]:
    """Every token if all fit; else the likeliest, leaving a column for the rest. In id order."""
    if len(probs) <= room:
        return list(range(len(probs)))
    return sorted(likeliest_first(probs.values)[: room - 1])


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


class Candidate(NamedTuple):
    label: str
    logit: Vec
    scaled: Vec
    prob: Vec
    plain: float  # its probability at temperature 1, untrimmed
    start: float  # of its stretch of the 0 to 1 strip
    is_drawn: bool


@dataclass(frozen=True)
class Draw:
    candidates: list[Candidate]
    rest: float | None
    top: float
    point: float  # the random number
    drawn: Choice
    favourite: Choice
    favourite_plain: float
    kept: int
    is_trimmed: bool
    names: list[str]
    variables: dict[str, Any]


def draw(view: View) -> Draw:
    state = view.state
    sampler = view.trimming_sampler
    logits, scaled, probs = view.vec("logits"), view.vec("scaled"), view.vec("probs")
    if sampler.trims:
        probs = view.vec("trimmed")
    plain = view.vec("probs", temperature=1)
    [drawn] = sampler.rng(0).choices(range(len(probs)), probs.values)
    ids = leading_ids(plain, SAMPLING_COLUMNS)
    if drawn not in ids:
        ids = sorted([*likeliest_first(plain.values)[: len(ids) - 1], drawn])
    starts = [0.0, *accumulate(probs.values)]
    candidates = [
        Candidate(
            view.label(i),
            logits.part(i),
            scaled.part(i),
            probs.part(i),
            plain.values[i],
            starts[i],
            i == drawn,
        )
        for i in ids
    ]
    rest = max(1 - sum(probs.values[i] for i in ids), 0) if len(ids) < len(probs) else None
    [favourite] = best(view, probs, 1)
    return Draw(
        candidates=candidates,
        rest=rest,
        top=axis_top(max(favourite.value, *plain.values, rest or 0)),
        point=sampler.rng(0).random(),  # `choices` takes exactly this one number
        drawn=choices(view, probs, [drawn])[0],
        favourite=favourite,
        favourite_plain=plain.values[favourite.id],
        kept=sum(p > 0 for p in probs.values),
        is_trimmed=sampler.trims,
        names=write_names(view.model, [view.context] * SAMPLE_NAMES, sampler),
        variables={
            **watch("softmax", scaled.values),
            "logits": logits,
            "typed": [],
            "scaled": scaled,
            "scores": scaled,
            "probs": probs,
            "temperature": view.temperature,
            "token_id": drawn,
            "top_k": state.top_k,
            "top_p": state.top_p,
            "pos_id": view.position,
            "BOS": view.model.bos,
        },
    )
