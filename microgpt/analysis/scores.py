"""How well a model does on a list, and what there is to beat."""

import math
from functools import lru_cache
from typing import NamedTuple

from ..arrays.batches import Corpus
from ..phrases import phrase
from ..sampling.sampler import Sampler, write_names
from ..store.caches import per_model
from ..store.model import Model
from .bigram import as_one_batch, pair_table
from .examples import Examples

NAMES_WRITTEN = 200
CLEARLY_WORSE = 0.25  # in loss


class Loss(NamedTuple):
    value: float
    on: str  # completes "the loss on …"


@per_model(128)
def tested_loss(model: Model, examples: Examples) -> Loss:
    corpus = Corpus(examples.scored, model.uchars, model.config.block_size)
    names = examples.tested_are
    if len(examples.scored) < len(examples.in_full.scored):
        names = phrase("%(names)s, %(count)s of them", names=names, count=len(examples.scored))
    return Loss(model.network().mean_loss(corpus.test_batches()), names)


def has_overfitted(model: Model) -> bool:
    """Whether its held-out loss has clearly risen from its best, while its training loss fell."""
    if not model.has_record:
        return False
    held_out = [s.held_out_loss for s in model.snapshots if s.held_out_loss is not None]
    if not (held_out and model.step):
        return False
    has_learned = model.losses[model.step - 1] < min(held_out)
    return bool(has_learned and held_out[-1] > min(held_out) + CLEARLY_WORSE)


class Baselines(NamedTuple):
    uniform: float  # the loss of giving every token the same chance
    bigram: float | None  # of a table of which token follows which; it needs a real list


@lru_cache(maxsize=16)
def baselines(examples: Examples) -> Baselines:
    uniform = math.log(len(examples.uchars) + 1)
    if not examples.is_real:
        return Baselines(uniform, None)
    batch = as_one_batch(examples.scored, examples.uchars)
    return Baselines(uniform, pair_table(examples).loss(batch))


class Written(NamedTuple):
    name: str
    is_copied: bool | None  # None without the model's own list


@per_model(256)
def marked_names(model: Model, examples: Examples, sampler: Sampler, count: int) -> list[Written]:
    """Names that the model writes, and whether each is among its training names."""
    return [
        Written(name, name in examples.kept_set if examples.is_own else None)
        for name in write_names(model, [""] * count, sampler)
    ]


def copied_share(model: Model, examples: Examples) -> float:
    """How much of what it writes is known to be a training name."""
    count = model.most_names(NAMES_WRITTEN)
    written = marked_names(model, examples.as_learned_by(model), Sampler(), count)
    return sum(bool(name.is_copied) for name in written) / len(written)
