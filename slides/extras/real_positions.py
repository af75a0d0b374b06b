"""What training made of wpe and wte."""

from collections import Counter
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from microgpt.analysis import embeddings
from microgpt.analysis.examples import Examples
from microgpt.analysis.heads import is_vowel
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt_talk.drawing.marks import Heat, heat
from microgpt_talk.rendering.vec import Vec

LETTERS_MAPPED = 40
MAP_SLOTS = 14  # each way


@dataclass(frozen=True)
class PositionMap:
    lengths: Vec
    cosines: Heat
    untrained: list[int]
    order: embeddings.Order | None


@per_model(32)
def position_map(model: Model) -> PositionMap:
    found = embeddings.positions(model)
    return PositionMap(
        Vec(found.lengths.tolist()), heat(found.cosines), found.untrained, found.order
    )


class MappedLetter(NamedTuple):
    token_id: int
    column: int
    row: int
    is_vowel: bool


@per_model(32)
def letter_map(model: Model, examples: Examples) -> tuple[list[MappedLetter], float]:
    """The commonest letters, each in the free slot nearest its place; and the variance shown."""
    counts = Counter("".join(examples.surveyed[:2000]))
    letters = sorted(sorted(model.uchars, key=lambda letter: -counts[letter])[:LETTERS_MAPPED])
    ids = [model.ids[letter] for letter in letters]
    places, shown = embeddings.flattened(model.weights["wte"][ids].astype(float))
    places = (places - places.min(0)) / (np.ptp(places, axis=0) + 1e-9) * (MAP_SLOTS - 1)
    free, mapped = set(product(range(MAP_SLOTS), repeat=2)), []
    for token_id, letter, (x, y) in zip(ids, letters, places.tolist(), strict=True):
        _, slot = min(((column - x) ** 2 + (row - y) ** 2, (column, row)) for column, row in free)
        free.remove(slot)
        mapped.append(MappedLetter(token_id, *slot, is_vowel(letter)))
    return mapped, shown
