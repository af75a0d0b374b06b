"""The loss before any training, for several sizes of weights."""

import math
from dataclasses import dataclass

import numpy as np

from microgpt.analysis import initialisation
from microgpt.gpt2 import pretrained
from microgpt.sampling.reader import likeliest
from microgpt.store.model import Model
from microgpt_talk.rendering.state import Index, SlideControls
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

GPT2_STD = 0.02
FIRST_STDS = (0.005, 0.01, GPT2_STD, 0.05, 0.1, 0.2, 0.5)
GPT2_BLIND_LOSS = math.log(pretrained.VOCAB_SIZE)
MOST_BARS = 100
NEAR_BLIND = 0.1  # as a share of the blind guess's loss


class Controls(SlideControls, frozen=True):
    size: Index = FIRST_STDS.index(GPT2_STD)  # of the first weights


@dataclass(frozen=True)
class FreshModel:
    std: float
    loss: Vec
    probs: Vec  # of the tokens that there are bars for
    full_bar: float  # the chance that fills its chart
    is_overconfident: bool
    is_lucky: bool


@dataclass(frozen=True)
class FirstLoss:
    starts: list[FreshModel]  # for each of FIRST_STDS
    chosen: FreshModel
    contrast: FreshModel
    blind: float

    @property
    def worst_loss(self) -> float:
        return max(self.blind, *(start.loss.value for start in self.starts)) or 1


def first_loss(view: View, controls: Controls) -> FirstLoss:
    model = view.library.text_model
    blind = math.log(model.vocab_size)
    starts = [_fresh(model, std, blind) for std in FIRST_STDS]
    chosen = starts[min(controls.size, len(starts) - 1)]
    is_large = chosen.is_overconfident or chosen is starts[-1]
    contrast = starts[0] if is_large else starts[-1]
    return FirstLoss(starts, chosen, contrast, blind)


def _fresh(model: Model, std: float, blind: float) -> FreshModel:
    loss, probs = initialisation.first_step(model, std)
    shown = Vec([probs[i] for i in sorted(likeliest(np.array(probs), MOST_BARS))])
    margin = NEAR_BLIND * blind
    full_bar = max(*probs, min(3 / len(probs), 1))
    return FreshModel(
        std, Vec([loss]), shown, full_bar, loss > blind + margin, loss < blind - margin
    )
