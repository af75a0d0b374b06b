"""Starts that end in the same letter, and that the model continues in different ways."""

from collections import Counter
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from microgpt.analysis.bigram import pair_table
from microgpt.analysis.examples import Examples
from microgpt.arrays.batches import Corpus
from microgpt.arrays.parameters import Array
from microgpt.phrases import phrase
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt_talk.drawing.marks import Choice, axis_top, choices
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

STARTS_SHOWN, LONGEST_START = 3, 6
NAMES_READ, LETTERS_TRIED, STARTS_TRIED = 10_000, 8, 120


class Answer(NamedTuple):
    start: str
    chances: list[Choice]  # of the same few tokens for every start
    favourite: Choice


class Contrast(NamedTuple):
    letter: str  # the label of the one that all the starts end in
    answers: list[Answer]
    counted: list[Choice]  # by the table of pairs; empty without a list
    top: float

    @property
    def favourites_differ(self) -> bool:
        return len({answer.favourite.id for answer in self.answers}) > 1


def contrast(view: View) -> Contrast:
    starts = _starts(view)
    probs = _next_probs(view.model, starts)
    favourites = probs.argmax(axis=1).tolist()
    by_chance = np.argsort(-probs.max(axis=0))[:STARTS_SHOWN].tolist()
    ids = list(dict.fromkeys([*favourites, *by_chance]))[:STARTS_SHOWN]
    answers = []
    for start, row, favourite in zip(starts, probs.tolist(), favourites, strict=True):
        chances = choices(view, Vec(row, "probs", 0, view.query("probs", start, 1)), ids)
        answers.append(Answer(start, chances, chances[ids.index(favourite)]))
    last = view.model.ids[starts[0][-1]]
    counted = _counted(view, last, ids) if view.examples.is_real else []
    top = axis_top(max([float(probs.max()), *(choice.value for choice in counted)]))
    return Contrast(view.label(last), answers, counted, top)


def _counted(view: View, last: int, ids: list[int]) -> list[Choice]:
    table = pair_table(view.examples)
    counts, row = table.count(np.array(last), np.array(ids)).tolist(), table.row(last).tolist()
    total, counted = int(table.totals[last]), []
    for i, count in zip(ids, counts, strict=True):
        share = view.work.number(
            phrase("%(token)s after %(letter)s", token=view.label(i), letter=view.label(last)),
            row[i],
            *("(", count, "+", 1 / table.size, ") ÷ (", total, "+ 1 )"),
            note=phrase(
                "This pair, out of all that start with the letter. One extra is shared out, "
                "so that no pair is impossible."
            ),
        )
        counted.append(Choice(i, view.label(i), share.value, share))
    return counted


def _starts(view: View) -> tuple[str, ...]:
    """Chosen on the trained model, so that they stay as the training step changes."""
    if view.context and (view.state.prefix, view.state.position) != (None, None):
        return _with_rivals(view.trained, view.examples, view.context[-1], (view.context,))
    return _most_striking(view.trained, view.examples)


@per_model(8)
def _most_striking(model: Model, examples: Examples) -> tuple[str, ...]:
    def contrast_of(starts: tuple[str, ...]) -> tuple[int, float]:
        probs = _next_probs(model, starts)
        return len(set(probs.argmax(axis=1))), float(probs.max(axis=1).min())

    by_letter = _common_starts(examples)
    legible = [letter for letter in by_letter if letter != "l"]  # alone, it looks like a 1
    legible = [letter for letter in legible if len(by_letter[letter]) >= STARTS_SHOWN] or legible
    letters = legible[:LETTERS_TRIED] or model.uchars[:1]
    return max((_with_rivals(model, examples, letter, ()) for letter in letters), key=contrast_of)


def _with_rivals(
    model: Model, examples: Examples, letter: str, given: tuple[str, ...]
) -> tuple[str, ...]:
    """Each start added has a favourite that none before it has, and is the surest of its own."""
    tried = _starts_ending_in(model, examples, letter)
    probs = _next_probs(model, tried)
    favourites, sureness = probs.argmax(axis=1).tolist(), probs.max(axis=1).tolist()
    starts = list(given)
    taken = _next_probs(model, given).argmax(axis=1).tolist() if given else []
    left = [i for i, start in enumerate(tried) if start not in given]
    while left and len(starts) < STARTS_SHOWN:
        best = max(left, key=lambda i: (favourites[i] not in taken, sureness[i]))
        left.remove(best)
        taken.append(favourites[best])
        starts.append(tried[best])
    return tuple(starts)


def _starts_ending_in(model: Model, examples: Examples, letter: str) -> tuple[str, ...]:
    """The commonest real ones. Where there are too few, any letter is put in front."""
    starts = _common_starts(examples).get(letter, [])[: model.most_names(4 * STARTS_TRIED) // 4]
    if len(starts) < STARTS_SHOWN:
        starts = [*starts, *(first + letter for first in model.uchars[:STARTS_TRIED])]
    fitting = [start for start in starts if len(start) <= model.max_letters]
    return tuple(dict.fromkeys(fitting or [letter]))


@lru_cache(maxsize=8)
def _common_starts(examples: Examples) -> dict[str, list[str]]:
    """By their last letter."""
    names = examples.names[:: len(examples.names) // NAMES_READ + 1]
    counts = Counter(
        name[:length] for name in names for length in range(2, min(len(name), LONGEST_START) + 1)
    )
    starts: dict[str, list[str]] = {}
    for start, _ in counts.most_common():
        starts.setdefault(start[-1], []).append(start)
    return {letter: found[:STARTS_TRIED] for letter, found in starts.items()}


@per_model(128)
def _next_probs(model: Model, starts: tuple[str, ...]) -> Array:
    """A row for each start."""
    batch = Corpus(starts, model.uchars, model.config.block_size).batch(0, len(starts))
    last_positions = np.cumsum([len(start) + 1 for start in starts]) - 1
    return model.network(only_reads=True).probs(batch, last_positions)
