"""Two checks to make before any training: the first loss, and how x grows with depth."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..arrays.batches import Batch, chunks
from ..arrays.kernels import softmax
from ..arrays.network import Network
from ..arrays.parameters import initial_gpt2
from ..sampling.reader import reader_of
from ..sampling.sampler import Sampler
from ..store.model import Model

POSITIONS_MEASURED, LONGEST_CHUNK = 128, 64  # a longer chunk would cost a deep stack gigabytes


@lru_cache(maxsize=4)
def some_text(model: Model) -> Batch:
    """A little of the model's own writing. The text that it learned is not in its file."""
    reader, length = reader_of(model), min(model.config.block_size, LONGEST_CHUNK)
    count, sampler = POSITIONS_MEASURED // length, Sampler()
    ids = reader.write(reader.vocabulary.encode(""), count * length + 1, sampler, sampler.rng(0))
    return chunks(np.array(ids), np.arange(count) * length, length)


class FirstStep(NamedTuple):
    loss: float
    probs: list[float]  # at the last position


@lru_cache(maxsize=32)
def first_step(model: Model, std: float) -> FirstStep:
    """A model of the same shape, untrained, with first weights of this size."""
    config = replace(model.config, init_std=std)
    network = Network(config, initial_gpt2(config, model.vocab_size, seed=0))
    batch = some_text(model)
    logits = network.logits(batch)
    return FirstStep(
        network.cross_entropy.forward(logits, batch.targets), softmax(logits)[-1].tolist()
    )


class Growth(NamedTuple):
    variances: list[float]  # of x after the embedding, and after each addition
    last_correction: list[float]  # at one position


@lru_cache(maxsize=32)
def growth(model: Model, n_layer: int, scaled: bool) -> Growth:
    config = replace(model.config, n_layer=n_layer)
    network = Network(config, initial_gpt2(config, model.vocab_size, 0, scaled))
    network.final_x(some_text(model))
    stream = [network.embedded, *(half.y for half in network.blocks)]
    return Growth([float(x.var()) for x in stream], (stream[-1] - stream[-2])[-1].tolist())
