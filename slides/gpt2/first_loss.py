"""The loss before any training, for several sizes of weights."""

import math
from dataclasses import dataclass

import numpy as np

from microgpt.analysis import initialisation
from microgpt.gpt2 import pretrained
from microgpt.sampling.reader import likeliest
from microgpt_talk.rendering.state import Index, SlideControls
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

FIRST_STDS = (0.005, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
GPT2_BLIND_LOSS = math.log(pretrained.VOCAB_SIZE)


class Controls(SlideControls, frozen=True):
    size: Index = FIRST_STDS.index(0.02)  # of the first weights


@dataclass(frozen=True)
class FirstLoss:
    std: float
    index: int
    losses: list[float]  # for each of FIRST_STDS
    probs: Vec
    blind: float


def first_loss(view: View, controls: Controls) -> FirstLoss:
    model, index = view.library.text_model, min(controls.size, len(FIRST_STDS) - 1)
    steps = [initialisation.first_step(model, std) for std in FIRST_STDS]
    probs = steps[index].probs
    shown = sorted(likeliest(np.array(probs), 100))
    losses = [step.loss for step in steps]
    return FirstLoss(
        FIRST_STDS[index], index, losses, Vec([probs[i] for i in shown]), math.log(len(probs))
    )
