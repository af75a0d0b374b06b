"""Where each attention head tends to look, over many names."""

import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays.batches import Batch, Corpus, pad
from ..arrays.parameters import Array
from ..phrases import phrase
from ..sampling.sampler import Sampler, write_names
from ..store.caches import MEGABYTE, per_model
from ..store.model import Model
from .examples import Examples, example_word, examples_for
from .survey import survey_batch

MAGNETS_KEPT = 3
LEAST_PULL = 0.05
LEAST_MARGIN = 0.05  # over every other head, for a habit to set one apart
WORDS_TRIED = 400
TELLING_LETTERS = range(3, 7)  # enough for heads to differ, and few enough to take in
PREVIOUS = phrase("the previous letter")
Habit = dict[str, float]  # a head's mean share for each kind of place


class Distinction(NamedTuple):
    place: str
    own: float  # one head's mean share for it
    rival: float  # the next highest head's, or if there is no other, that of an even split


@dataclass(frozen=True)
class HeadSurvey:
    name_count: int
    habits: list[list[Habit]]  # [layer][head]
    magnets: list[list[list[int]]]  # [layer][head]: the letters that draw it most
    mean_shares: list[Array]  # [layer][head, position, source]
    even_habit: Habit  # of a head that shares equally
    distinct_peaks: list[float]  # [layer]: at how many places its heads peak, on average

    def distinction(self, layer: int, head: int) -> Distinction | None:
        """The kind of place at which a head most exceeds all the others."""
        habits = self.habits[layer]
        rivals = habits[:head] + habits[head + 1 :] or [self.even_habit]
        found = max(
            (
                Distinction(place, share, max(rival[place] for rival in rivals))
                for place, share in habits[head].items()
            ),
            key=lambda one: one.own - one.rival,
        )
        return found if found.own - found.rival >= LEAST_MARGIN else None


@per_model(64, 20 * MEGABYTE, lambda _, found: sum(s.nbytes for s in found.mean_shares))
def survey_heads(model: Model, examples: Examples) -> HeadSurvey:
    network, batch = model.network(), survey_batch(model, examples)
    heads = _HeadTotals(model, batch.length)
    for piece in network.pieces(batch):
        heads.add(piece, network.attention_weights(piece))
    return HeadSurvey(
        name_count=batch.size,
        habits=[[heads.habit(totals) for totals in layer] for layer in heads.by_place],
        magnets=[[heads.magnets(excess) for excess in layer] for layer in heads.excess],
        mean_shares=list(heads.by_position / heads.reached[:, None]),
        even_habit=heads.habit(heads.even_by_place),
        distinct_peaks=(heads.peaks / max(heads.position_count, 1)).tolist(),
    )


@per_model(32)
def telling_prefix(model: Model, layer: int) -> str:
    """The start of a name after which the heads differ most, each in its usual way.

    The model writes the names, so that no list is needed and every viewer gets the same one.
    """
    written = write_names(model, [""] * model.most_names(WORDS_TRIED), Sampler(temperature=0.7))
    longest = min(TELLING_LETTERS[-1], model.max_letters)
    words = sorted({name[:longest] for name in written if len(name[:longest]) in TELLING_LETTERS})
    if not words:
        return example_word(model)
    network, shares = model.network(), list[Array]()
    for piece in network.pieces(Corpus(words, model.uchars, longest + 1).batch(0, len(words))):
        shares += list(network.attention_weights(piece)[layer].copy())
    after = {
        word[:end]: heads[:, end, : end + 1]
        for word, heads in zip(words, shares, strict=True)
        for end in range(TELLING_LETTERS[0], len(word) + 1)
    }
    survey, vowels = survey_heads(model, examples_for(model)), _vowels(model)
    habits = [survey.distinction(layer, head) for head in range(model.config.n_head)]

    def merits(prefix: str) -> tuple[float, ...]:
        """The weightiest first. BOS is where a head rests, so a peak there shows little."""
        peaks, tokens = after[prefix].argmax(-1), [model.bos, *map(model.ids.__getitem__, prefix)]
        places = _places(vowels, np.array([tokens]), np.array([len(prefix)]))
        true_to_habit = sum(
            bool(places[habit.place].ravel()[peak])
            for habit, peak in zip(habits, peaks, strict=True)
            if habit
        )
        count, lowest = int(_distinct_peaks(after[prefix])), after[prefix].max(-1).min()
        has_no_letter_twice = len(set(prefix)) == len(prefix)  # so a letter names its place
        return count, true_to_habit, has_no_letter_twice, peaks.all(), -len(prefix), lowest

    return max(after, key=merits)


def _distinct_peaks(shares: Array) -> Array:
    """From (…, head, source): how many sources are some head's favourite."""
    peaks = np.sort(shares.argmax(-1))
    return np.asarray(1 + np.count_nonzero(np.diff(peaks), axis=-1))


class _HeadTotals:
    """Every head's shares, summed over names that come a few at a time."""

    def __init__(self, model: Model, length: int) -> None:
        heads = (model.config.n_layer, model.config.n_head)
        self.bos, self.vowels = model.bos, _vowels(model)
        self.places = list(_places(self.vowels, np.zeros((0, 0), int), np.zeros(0)))
        self.by_place = np.zeros((*heads, len(self.places)))
        self.even_by_place = np.zeros(len(self.places))
        self.position_count = 0
        self.peaks = np.zeros(model.config.n_layer)
        self.by_position = np.zeros((*heads, length, length))
        self.reached = np.zeros(length)  # how many names have each position
        self.excess = np.zeros((*heads, model.bos))  # over an even share, for each letter
        self.sightings = np.zeros(model.bos)

    def add(self, batch: Batch, layers: list[Array]) -> None:
        """Each layer's shares are (B, H, T, T)."""
        length = batch.length
        reached = pad(np.ones((len(batch.tokens), 1)), batch).reshape(batch.size, 1, -1, 1)
        self.reached[:length] += reached.sum(0).ravel()
        owners = np.cumsum(batch.positions == 0) - 1
        counted = batch.positions >= 2  # before that, the start is also the previous position
        owners, positions = owners[counted], batch.positions[counted]
        self.position_count += len(positions)
        tokens = pad(batch.tokens[:, None], batch).reshape(batch.size, -1)[owners]
        masks = np.array(np.broadcast_arrays(*_places(self.vowels, tokens, positions).values()))
        even = (np.arange(length) <= positions[:, None]) / (positions[:, None] + 1)
        self.even_by_place += np.tensordot(masks, even)
        seen = (even > 0) & (tokens != self.bos)
        letters = tokens[seen]
        self.sightings += np.bincount(letters, minlength=self.bos)
        for li, shares in enumerate(layers):
            self.by_position[li, :, :length, :length] += (shares * reached).sum(0)
            self.peaks[li] += _distinct_peaks(shares[owners, :, positions]).sum()
            for h, rows in enumerate(shares[owners, :, positions].swapaxes(0, 1)):
                self.by_place[li, h] += np.tensordot(masks, rows)
                self.excess[li, h] += np.bincount(letters, (rows - even)[seen], self.bos)

    def habit(self, totals: Array) -> Habit:
        return dict(zip(self.places, (totals / max(self.position_count, 1)).tolist(), strict=True))

    def magnets(self, excess: Array) -> list[int]:
        # The added count keeps a rare letter from outranking a common one by luck.
        pull = excess / (self.sightings + 20)
        return [int(i) for i in np.argsort(-pull)[:MAGNETS_KEPT] if pull[i] > LEAST_PULL]


def is_vowel(letter: str) -> bool:
    return unicodedata.normalize("NFD", letter)[0].lower() in "aeiouy"


def _vowels(model: Model) -> Array:
    """For each token, BOS too."""
    return np.array([*map(is_vowel, model.uchars), False])


def _places(vowels: Array, tokens: Array, positions: Array) -> dict[str, Array]:
    """Kinds of place, each as a mask with a row for each position and a column for each source."""
    sources, at = np.arange(tokens.shape[1]), positions[:, None]
    places: dict[str, Array] = {
        phrase("the start"): sources == 0,
        phrase("the first letter"): sources == 1,
        phrase("two letters back"): sources == at - 2,
        PREVIOUS: sources == at - 1,
        phrase("its own letter"): sources == at,
    }
    if vowels.any():
        places[phrase("vowels")] = vowels[tokens]
        places[phrase("consonants")] = ~vowels[tokens] & (sources > 0)
    return places
