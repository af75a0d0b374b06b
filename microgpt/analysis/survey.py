"""What a model's heads and detectors do over many names."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays.batches import Batch, Corpus, pad
from ..arrays.parameters import Array
from ..store.caches import MEGABYTE, per_model
from ..store.model import Model
from .examples import Examples

MOST_NAMES = 1000
MOST_POSITIONS = 65  # those of the longest name in a list; a model can write longer ones
MOST_OUTPUTS = 8_000_000  # of all detectors at all positions, so a large model reads fewer names
DETECTORS_AT_ONCE = 64
CONTEXT_BYTES = 150
CONTEXT_LETTERS = 2
CONTEXTS_KEPT = 6
MAGNETS_KEPT = 3
LEAST_PULL = 0.05
PREVIOUS = "the previous letter"

Habit = dict[str, float]  # a head's mean share for each kind of place


class Context(NamedTuple):
    tokens: tuple[int, ...]
    strength: float  # the detector's mean output after these tokens


@dataclass(frozen=True)
class Survey:
    name_count: int
    habits: list[list[Habit]]  # [layer][head]
    magnets: list[list[list[int]]]  # [layer][head]: the letters that draw it most
    mean_shares: list[Array]  # [layer][head, position, source]
    even_habit: Habit  # of a head that shares equally
    firing_rates: list[Array]  # [layer][detector]
    contexts: list[list[list[Context]]]  # [layer][detector], strongest first


def _bytes(model: Model, found: Survey) -> int:
    contexts = sum(map(len, found.contexts)) * CONTEXTS_KEPT
    return contexts * CONTEXT_BYTES + sum(shares.nbytes for shares in found.mean_shares)


@per_model(64, 40 * MEGABYTE, _bytes)
def survey(model: Model, examples: Examples) -> Survey:
    network, batch = model.network(), _names_to_read(model, examples.surveyed)
    heads, outputs = _HeadTotals(model, batch.length), []
    for piece in network.pieces(batch):
        network.final_x(piece)
        heads.add(piece, [attention.shares for attention in network.attentions])
        outputs.append([relu.y for relu in network.activations])
    endings = _endings(batch.tokens, batch.positions)
    firing_rates, contexts = [], []
    for output in map(np.concatenate, zip(*outputs, strict=True)):
        firing_rates.append((output > 0).mean(0))
        contexts.append(_strongest_contexts(output, endings))
    return Survey(
        name_count=batch.size,
        habits=[[heads.habit(totals) for totals in layer] for layer in heads.by_place],
        magnets=[[heads.magnets(excess) for excess in layer] for layer in heads.excess],
        mean_shares=list(heads.by_position / heads.reached[:, None]),
        even_habit=heads.habit(heads.even_by_place),
        firing_rates=firing_rates,
        contexts=contexts,
    )


def _names_to_read(model: Model, names: Sequence[str]) -> Batch:
    c = model.config
    names = names[:: max(1, len(names) // MOST_NAMES)][:MOST_NAMES]
    room = min(c.block_size, MOST_POSITIONS)
    outputs = sum(min(len(name) + 1, room) for name in names) * c.n_layer * 4 * c.n_embd
    names = names[:: math.ceil(outputs / MOST_OUTPUTS)]
    return Corpus(names, model.uchars, room).batch(0, len(names))


class _HeadTotals:
    """Every head's shares, summed over names that come a few at a time."""

    def __init__(self, model: Model, length: int) -> None:
        heads = (model.config.n_layer, model.config.n_head)
        self.bos, self.vowels = model.bos, np.array([*map(is_vowel, model.uchars), False])
        self.places = list(_places(self.vowels, np.zeros((0, 0), int), np.zeros(0)))
        self.by_place = np.zeros((*heads, len(self.places)))
        self.even_by_place = np.zeros(len(self.places))
        self.position_count = 0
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


def _places(vowels: Array, tokens: Array, positions: Array) -> dict[str, Array]:
    """Kinds of place, each as a mask with a row for each position and a column for each source."""
    sources, at = np.arange(tokens.shape[1]), positions[:, None]
    places = {
        "the start": sources == 0,
        "the first letter": sources == 1,
        "two letters back": sources == at - 2,
        PREVIOUS: sources == at - 1,
        "its own letter": sources == at,
    }
    if vowels.any():
        places |= {"vowels": vowels[tokens], "consonants": ~vowels[tokens] & (sources > 0)}
    return places


def _endings(tokens: Array, positions: Array) -> Array:
    """The last few tokens at each position, with -1 for any before the name began."""
    back = np.arange(CONTEXT_LETTERS)[::-1]
    earlier = tokens.take(np.arange(len(tokens))[:, None] - back, mode="clip")
    return np.where(back <= positions[:, None], earlier, -1)


def _strongest_contexts(output: Array, endings: Array) -> list[list[Context]]:
    distinct, groups, counts = np.unique(endings, axis=0, return_inverse=True, return_counts=True)
    tokens = [tuple(t for t in ending if t >= 0) for ending in distinct.tolist()]
    found = []
    for first in range(0, output.shape[1], DETECTORS_AT_ONCE):
        some = output[:, first : first + DETECTORS_AT_ONCE]
        totals = np.zeros((len(distinct), some.shape[1]))
        np.add.at(totals, groups.ravel(), some)
        means = totals / counts[:, None]
        # The added count keeps a context seen once from outranking a common one.
        ranked = np.argsort(-totals / (counts[:, None] + 3), axis=0)[:CONTEXTS_KEPT]
        found += [
            [Context(tokens[i], float(means[i, d])) for i in ranked[:, d] if means[i, d] > 0]
            for d in range(some.shape[1])
        ]
    return found
