"""The simplest language model: a table of how often each token follows each other."""

import math
from functools import lru_cache

import numpy as np

from ..arrays.batches import Batch, Corpus
from ..arrays.parameters import Array
from .examples import Examples

MOST_COUNTED = 50_000


class PairTable:
    """Kept as a sorted list of pairs, since 10,000 tokens would make 100 million cells."""

    def __init__(self, batch: Batch, size: int) -> None:
        self.size = size
        self.pairs = np.sort(batch.tokens * size + batch.targets)
        self.totals = np.bincount(batch.tokens, minlength=size)

    def count(self, tokens: Array, nexts: Array) -> Array:
        asked = tokens * self.size + nexts
        counts: Array = self.pairs.searchsorted(asked, "right") - self.pairs.searchsorted(asked)
        return counts

    def probs(self, tokens: Array, nexts: Array) -> Array:
        counts = self.count(tokens, nexts)
        total = self.totals[tokens]
        extra = 1 / self.size  # one pair, shared out
        probs = (counts + extra) / (total + 1)
        return np.asarray(probs)

    def row(self, token: int) -> Array:
        return self.probs(np.array(token), np.arange(self.size))

    def loss(self, batch: Batch) -> float:
        probs = self.probs(batch.tokens, batch.targets)
        losses = -np.log(probs)
        return float(losses.mean())


def as_one_batch(names: list[str], uchars: str) -> Batch:
    some = names[:: math.ceil(len(names) / MOST_COUNTED)]
    return Corpus(some, uchars, max(map(len, some)) + 1).batch(0, len(some))


@lru_cache(maxsize=16)
def pair_table(examples: Examples) -> PairTable:
    return PairTable(as_one_batch(examples.kept, examples.uchars), len(examples.uchars) + 1)
