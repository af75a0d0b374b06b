"""Draws next tokens, and writes several names at once on the NumPy engine."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import singledispatch

import numpy as np

from ..arrays.attention import KeyValueCache
from ..arrays.batches import in_step
from ..arrays.kernels import softmax
from ..arrays.network import MOST_CELLS, Network
from ..arrays.parameters import Array
from ..store.model import Model
from .trimming import trim

NAMES_AT_ONCE = 256


@dataclass(frozen=True)
class Sampler:
    temperature: float = 1.0
    seed: int = 0
    top_k: int = 0  # 0 keeps every token
    top_p: float = 1.0

    @property
    def trims(self) -> bool:
        return self.top_k > 0 or self.top_p < 1

    def probs(self, logits: Array) -> Array:
        """(N, V) -> (N, V), as `gpt.chances` and then `trim` would make each row."""
        probs = softmax(logits.astype(float) / max(self.temperature, 1e-12))
        if self.trims:
            return np.array([trim(row, self.top_k, self.top_p) for row in probs.tolist()])
        return probs

    def draw(self, logits: Array, rngs: Sequence[random.Random]) -> list[int]:
        """One token for each row, as `random.choices` would draw it."""
        edges = self.probs(logits).cumsum(1)
        points = edges[:, -1:] * [[rng.random()] for rng in rngs]
        token_ids: list[int] = (edges[:, :-1] <= points).sum(1).tolist()
        return token_ids

    def draw_one(self, logits: Array, rng: random.Random) -> int:
        return self.draw(logits[None], [rng])[0]

    def rng(self, index: int) -> random.Random:
        """Each name has its own generator, so asking for more names changes none of the first."""
        return random.Random(f"{self.seed}/{index}")


@singledispatch
def write_names(model: Model, prefixes: Sequence[str], sampler: Sampler) -> list[str]:
    """Name i is what `GPT.sample` writes after `prefixes[i]` with `sampler.rng(i)`."""
    model.require_gpt_py()
    c = model.config
    longest = max(map(len, prefixes), default=0) + 1
    first_pass = longest * c.n_layer * (c.n_head * longest + 16 * c.n_embd)
    a_name = 2 * c.n_layer * c.block_size * c.n_embd + first_pass + model.vocab_size
    at_once = min(max(MOST_CELLS // a_name, 1), NAMES_AT_ONCE)
    return [
        name
        for first in range(0, len(prefixes), at_once)
        for name in _write_in_step(model, prefixes[first : first + at_once], sampler, first)
    ]


def _write_in_step(
    model: Model, prefixes: Sequence[str], sampler: Sampler, first: int
) -> list[str]:
    """All move on a position together, with a KV cache, so that a letter costs one position."""
    c, parameters = model.config, model.shared_parameters
    network, caches = Network(c, parameters), []
    for attention in network.attentions:
        shape = (c.n_head, c.block_size, attention.head_dim)
        attention.cache = KeyValueCache(*shape, parameters.data.dtype, len(prefixes))
        caches.append(attention.cache)
    texts = [[model.bos, *(model.ids[letter] for letter in prefix)] for prefix in prefixes]
    unfinished = [(text, sampler.rng(first + i)) for i, text in enumerate(texts)]
    start, stop = 0, min(map(len, texts))
    while unfinished and stop <= c.block_size:
        batch = in_step([text[start:stop] for text, _ in unfinished], start)
        logits = network.logits(batch, rows=slice(batch.length - 1, None, batch.length))
        # The others are still reading their prefixes.
        if rows := [row for row, (text, _) in enumerate(unfinished) if len(text) == stop]:
            drawn = sampler.draw(logits[rows], [unfinished[row][1] for row in rows])
            for row, token_id in zip(rows, drawn, strict=True):
                unfinished[row][0].append(token_id)
        going_on = [row for row, (text, _) in enumerate(unfinished) if text[stop] != model.bos]
        if len(going_on) < len(unfinished):
            unfinished = [unfinished[row] for row in going_on]
            for cache in caches:
                cache.keep(going_on, stop)
        start, stop = stop, stop + 1
    return ["".join(model.uchars[t] for t in text if t != model.bos) for text in texts]
