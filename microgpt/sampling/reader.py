"""Runs a text model forward, with a KV cache, so that one more token costs one position."""

import random
import threading
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..arrays.attention import KeyValueCache
from ..arrays.batches import one_text
from ..arrays.network import Network
from ..arrays.parameters import Array, Parameters
from ..recipes import Hyperparameters
from ..store.model import Model
from ..vocabulary import Characters, Ids, Vocabulary
from .sampler import Sampler


@dataclass(frozen=True, eq=False)
class Reading:
    """What the last position of a text computed."""

    logits: Array  # (V,)
    shares: Array  # (layer, head, position)
    stream: Array  # (layer + 1, C): x after the embedding, and after each layer


class Reader:
    def __init__(
        self, config: Hyperparameters, parameters: Parameters, vocabulary: Vocabulary, room: int
    ) -> None:
        self.config, self.parameters, self.vocabulary = config, parameters, vocabulary
        self.room = room  # the most positions that it reads
        self._network = Network(config, parameters)
        for attention in self._network.attentions:
            shape = (config.n_head, room, attention.head_dim)
            attention.cache = KeyValueCache(*shape, parameters.data.dtype)
        self._cached: Ids = ()
        self._lock = threading.Lock()
        self.read = lru_cache(maxsize=128)(self._read)

    def _read(self, ids: Ids) -> Reading:
        with self._lock:
            start = count_reusable(self._cached, ids)
            new_ids = ids[start:]
            batch = one_text(new_ids, start)
            network, self._cached = self._network, ids
            [logits] = network.logits(batch, slice(-1, None))
            shares = [attention.shares[0, :, -1] for attention in network.attentions]
            stream = [network.embedded[-1], *(half.y[-1] for half in network.blocks[1::2])]
            return Reading(logits, np.array(shares), np.array(stream))

    def logits_by_layer(self, reading: Reading) -> Array:
        """(layer + 1, V): what the exit would make of x, had the model stopped there."""
        network, batch = Network(self.config, self.parameters), one_text([0], 0)
        x = reading.stream
        for layer in network.last:
            x = layer.forward(x, batch)
        return network.lm_head.forward(x, batch)

    def write(self, ids: Ids, count: int, sampler: Sampler, rng: random.Random) -> list[int]:
        """When the positions run out, it starts again from the later half of them."""
        context, half, written = list(ids[-self.room :]), (self.room + 1) // 2, []
        for _ in range(count):
            logits = self.read(tuple(context)).logits
            token_id = sampler.draw_one(logits, rng)
            written.append(token_id)
            context.append(token_id)
            if len(context) > self.room:
                context = context[-half:]
        return written


def count_reusable(cached: Ids, ids: Ids) -> int:
    """How many tokens both start with. The last of `ids` never counts: its logits are wanted."""
    pairs = enumerate(zip(cached, ids[:-1], strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(cached), len(ids) - 1))


@lru_cache(maxsize=4)
def reader_of(model: Model) -> Reader:
    parameters = Parameters.copy_of(model.weights, model.recipe.dtype)
    return Reader(model.config, parameters, Characters(model.uchars), model.config.block_size)


def likeliest(scores: Array, count: int) -> list[int]:
    """The best few of very many, without sorting the rest."""
    some = np.argpartition(-scores, min(count, len(scores) - 1))[:count]
    best: list[int] = some[np.argsort(-scores[some])].tolist()
    return best
