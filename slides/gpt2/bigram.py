"""A table of pairs, as the model to beat."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from microgpt.analysis.bigram import PairTable, pair_table
from microgpt.analysis.scores import Baselines, Loss, baselines, tested_loss
from microgpt.phrases import phrase
from microgpt.sampling.reader import likeliest
from microgpt.sampling.sampler import Sampler
from microgpt_talk.drawing.marks import Choice, Heat, share_heat
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

TABLE_TOKENS = 27
ENOUGH_TO_JUDGE = 30  # names
CLEAR_GAIN = 0.05  # in loss


@dataclass(frozen=True)
class Bigram:
    ids: list[int]  # of the tokens that the picture has room for
    table: Heat
    likeliest: list[Choice]
    names: list[str]
    baselines: Baselines
    loss: Loss | None  # the model's
    total: int  # pairs in the present token's row

    @property
    def losses(self) -> list[tuple[str, Vec | None, str]]:
        """Each bar's name, loss and style."""
        bars = [
            (phrase("a blind guess"), self.baselines.uniform, "rest"),
            (phrase("this table"), self.baselines.bigram, "weights"),
            (phrase("the model"), self.loss.value if self.loss else None, "now"),
        ]
        return [(name, None if loss is None else Vec([loss]), style) for name, loss, style in bars]

    @property
    def worst_loss(self) -> float:
        return max(loss.value for _, loss, _ in self.losses if loss)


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
    return None if recorded is None else Loss(recorded, phrase("unseen names"))


@lru_cache(maxsize=32)
def _picture(table: PairTable, ids: tuple[int, ...]) -> Heat:
    return share_heat(table.probs(np.array(ids)[:, None], np.array(ids)), is_causal=False)


@lru_cache(maxsize=64)
def _names(table: PairTable, uchars: str, sampler: Sampler) -> list[str]:
    names = []
    for rng in map(sampler.rng, range(4)):
        name, token = "", len(uchars)
        while len(name) < 16:
            token = sampler.draw_one(np.log(table.row(token)), rng)
            if token == len(uchars):
                break
            name += uchars[token]
        names.append(name)
    return names
