"""x against each row of lm_head."""

import math
from dataclasses import dataclass
from typing import Annotated

from microgpt_talk.drawing.marks import Choice, choices, length
from microgpt_talk.rendering.state import (
    Index,
    SlideControls,
    Trait,
)
from microgpt_talk.rendering.view import View

from ..common.passes import leading_ids
from ..common.products import chosen_or_largest

CANDIDATES_SHOWN = 27


class Controls(SlideControls, frozen=True):
    token: Annotated[Index | None, Trait.OF_ONE_MODEL] = None  # by default, the winner


@dataclass(frozen=True)
class Readout:
    candidates: list[Choice]
    span: tuple[float, float]  # of their logits, and 0
    chosen: Choice
    is_winner: bool
    x_length: float
    row_length: float
    cosine: float
    degrees: float
    tip: tuple[float, float]  # of the row's arrow, with x along (1, 0), at length 1


def readout(view: View, token_id: int | None = None) -> Readout:
    logits = view.vec("logits")
    [chosen] = choices(view, logits, [chosen_or_largest(token_id, logits.values)])
    ids = leading_ids(logits, CANDIDATES_SHOWN)
    candidates = choices(view, logits, ids)
    shown = [candidate.value for candidate in candidates]
    x_length, row_length = length(view.x_final), length(view.row("lm_head", chosen.id))
    cosine = min(max(chosen.value / (x_length * row_length or 1), -1), 1)
    angle = math.acos(cosine)
    return Readout(
        candidates=candidates,
        span=(min(0, *shown), max(0, *shown)),
        chosen=chosen,
        is_winner=chosen.value == max(logits.values),
        x_length=x_length,
        row_length=row_length,
        cosine=cosine,
        degrees=math.degrees(angle),
        tip=(cosine, math.sin(angle)),
    )
