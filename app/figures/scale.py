"""From a table of pairs to the largest models: baselines, first checks, and sizes."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from microgpt.analysis import initialisation
from microgpt.analysis.bigram import PairTable, pair_table
from microgpt.analysis.scores import Baselines, Loss, baselines, tested_loss
from microgpt.arrays.parameters import count_parameters
from microgpt.gpt import Config
from microgpt.gpt2 import pretrained
from microgpt.sampling.reader import likeliest
from microgpt.sampling.sampler import Sampler

from ..drawing.marks import Choice, Heat, share_heat
from ..rendering.view import Vec, View

TABLE_TOKENS = 27
ENOUGH_TO_JUDGE = 30  # names
CLEAR_GAIN = 0.05  # in loss
FIRST_STDS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
DEPTHS = (4, 12, 24)
GPT2_BLIND_LOSS = math.log(pretrained.VOCAB_SIZE)
BYTES_IN_FLOAT32 = 4


@dataclass(frozen=True)
class Bigram:
    ids: list[int]  # of the tokens that the picture has room for
    table: Heat
    likeliest: list[Choice]
    names: list[str]
    baselines: Baselines
    loss: Loss | None  # the model's
    total: int  # pairs in the present token's row


def bigram(view: View) -> Bigram:
    table = pair_table(view.examples)
    ids = sorted(likeliest(table.totals, TABLE_TOKENS))
    ids = ids if view.token.id in ids else sorted([*ids[1:], view.token.id])
    row = table.row(view.token.id)
    best = [
        Choice(i, view.label(i), float(row[i]), Vec([float(row[i])])) for i in likeliest(row, 3)
    ]
    names = _names(table, view.examples.uchars, view.sampler)
    picture, total = _picture(table, tuple(ids)), int(table.totals[view.token.id])
    return Bigram(ids, picture, best, names, baselines(view.examples), _real_loss(view), total)


def _real_loss(view: View) -> Loss | None:
    """On real names. Without them, only what the run recorded is known."""
    if view.examples.is_real:
        return tested_loss(view.model, view.examples)
    recorded = view.model.held_out_loss
    return None if recorded is None else Loss(recorded, "unseen names")


@lru_cache(maxsize=32)
def _picture(table: PairTable, ids: tuple[int, ...]) -> Heat:
    return share_heat(table.probs(np.array(ids)[:, None], np.array(ids)), is_causal=False)


@lru_cache(maxsize=64)
def _names(table: PairTable, uchars: str, sampler: Sampler) -> list[str]:
    names = []
    for rng in map(sampler.rng, range(4)):
        name, token = "", len(uchars)
        while len(name) < 16:
            [token] = sampler.draw(np.log(table.row(token))[None], [rng])
            if token == len(uchars):
                break
            name += uchars[token]
        names.append(name)
    return names


@dataclass(frozen=True)
class FirstLoss:
    std: float
    index: int
    losses: list[float]  # for each of FIRST_STDS
    probs: Vec
    blind: float


def first_loss(view: View) -> FirstLoss:
    model, row = view.library.text_model, view.state.row
    index = FIRST_STDS.index(0.02) if row is None else min(row, len(FIRST_STDS) - 1)
    steps = [initialisation.first_step(model, std) for std in FIRST_STDS]
    probs = steps[index].probs
    shown = sorted(likeliest(np.array(probs), 100))
    losses = [step.loss for step in steps]
    return FirstLoss(
        FIRST_STDS[index], index, losses, Vec([probs[i] for i in shown]), math.log(len(probs))
    )


@dataclass(frozen=True)
class Depth:
    n_layer: int
    plain: list[float]  # variance of x, as a multiple of the embedding's
    scaled: list[float]
    correction: Vec
    dropped: int


def depth(view: View) -> Depth:
    n_layer = DEPTHS[1 if view.state.place is None else min(view.state.place, len(DEPTHS) - 1)]
    rate = round(view.state.dropout, 1)
    plain, scaled = (
        initialisation.growth(view.library.text_model, n_layer, s, rate) for s in (False, True)
    )
    ratios = [[v / run.variances[0] for v in run.variances] for run in (plain, scaled)]
    cells = plain.last_correction[:64]
    return Depth(n_layer, ratios[0], ratios[1], Vec(cells), cells.count(0))


class Size(NamedTuple):
    name: str
    config: Config
    vocab_size: int
    is_gpt2: bool = True

    @property
    def parameters(self) -> int:
        """Counted from the real table of shapes. Every layer adds the same, so two are enough."""
        one, two = (
            count_parameters(replace(self.config, n_layer=n), self.vocab_size, self.is_gpt2)
            for n in (1, 2)
        )
        return one + (two - one) * (self.config.n_layer - 1)

    @property
    def bytes(self) -> dict[str, int]:
        c = self.config
        numbers = {
            "weights": self.parameters,
            "full KV cache": 2 * c.n_layer * c.block_size * c.n_embd,
            "one head’s scores": c.block_size**2,
        }
        return {name: count * BYTES_IN_FLOAT32 for name, count in numbers.items()}


def sizes(view: View) -> tuple[list[Size], Size]:
    """Some known models, and the one in the calculator's fields."""
    text, state = view.library.text_model, view.state
    known = [
        Size("microgpt", view.config, view.model.vocab_size, is_gpt2=False),
        Size("tiny-gpt", text.config, text.vocab_size),
        Size("GPT-2 small", pretrained.SMALL, pretrained.VOCAB_SIZE),
        Size("GPT-2 XL", replace(pretrained.SMALL, n_layer=48, n_embd=1600), pretrained.VOCAB_SIZE),
    ]
    config = Config(
        n_layer=state.layers or pretrained.SMALL.n_layer,
        n_embd=state.width or pretrained.SMALL.n_embd,
        block_size=state.context or pretrained.SMALL.block_size,
    )
    return known, Size("yours", config, state.vocabulary or pretrained.VOCAB_SIZE)


def log_share(value: float, most: float) -> float:
    return math.log10(max(value, 1)) / math.log10(most)
