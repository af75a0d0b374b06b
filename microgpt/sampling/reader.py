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
        self.config, self.parameters, self.vocabulary, self.room = (
            config,
            parameters,
            vocabulary,
            room,
        )
        self._network = Network(config, parameters)
        for attention in self._network.attentions:
            shape = (config.n_head, room, attention.head_dim)
            attention.cache = KeyValueCache(*shape, parameters.data.dtype)
        self._cached: Ids = ()
        self._lock = threading.Lock()
        self.read = lru_cache(maxsize=128)(self._read)

    def _read(self, ids: Ids) -> Reading:
        with self._lock:
            pairs = enumerate(zip(self._cached, ids[:-1], strict=False))
            start = next((i for i, (a, b) in pairs if a != b), min(len(self._cached), len(ids) - 1))
            network, self._cached = self._network, ids
            batch = one_text(ids[start:], start)
            [logits] = network.logits(batch, slice(-1, None))
            shares = [attention.shares[0, :, -1] for attention in network.attentions]
            stream = [network.embedded[-1], *(half.y[-1] for half in network.blocks[1::2])]
            return Reading(logits, np.array(shares), np.array(stream))

    def logits_by_layer(self, reading: Reading) -> Array:
        """(layer + 1, V): what the exit would make of x, had the model stopped there."""
        network, batch = Network(self.config, self.parameters), one_text([0], 0)
        x = network.last.forward(reading.stream, batch) if network.last else reading.stream
        return network.lm_head.forward(x, batch)

    def write(self, ids: Ids, count: int, sampler: Sampler, rng: random.Random) -> list[int]:
        """When the positions run out, it starts again from the later half of them."""
        ids, written = ids[-self.room :], []
        for _ in range(count):
            logits = self.read(ids).logits
            written += sampler.draw(logits[None], [rng])
            ids = (*ids, written[-1])
            if len(ids) > self.room:
                ids = ids[-self.room // 2 :]
        return written


@lru_cache(maxsize=4)
def reader_of(model: Model) -> Reader:
    parameters = Parameters.copy_of(model.weights, model.recipe.dtype)
    return Reader(model.config, parameters, Characters(model.uchars), model.config.block_size)


def likeliest(scores: Array, count: int) -> list[int]:
    """The best few of very many, without sorting the rest."""
    some = np.argpartition(-scores, min(count, len(scores) - 1))[:count]
    best: list[int] = some[np.argsort(-scores[some])].tolist()
    return best
