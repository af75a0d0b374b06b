"""How far the text model has come."""

import math
from typing import Literal, NamedTuple

from microgpt.store.model import Model


class Outcome(NamedTuple):
    verdict: Literal["memorised", "blind", "begun", "learned"]
    training_loss: float  # over the last twentieth of the steps
    blind_loss: float
    characters_read: int  # counting repeats


def progress(model: Model) -> Outcome:
    """How far training got. The slide's words depend on it."""
    training = float(model.losses[-math.ceil(len(model.losses) / 20) :].mean())
    held_out = training if model.held_out_loss is None else model.held_out_loss
    blind = math.log(model.vocab_size)
    numbers = training, blind, model.step * model.recipe.batch_size * model.config.block_size
    if held_out > 1.5 * training + 0.25:
        return Outcome("memorised", *numbers)
    if held_out >= 0.9 * blind:
        return Outcome("blind", *numbers)
    return Outcome("begun" if held_out > blind / 2 else "learned", *numbers)
