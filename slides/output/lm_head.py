"""x against each row of lm_head."""

import math
from dataclasses import dataclass
from typing import Annotated, NamedTuple

from microgpt.phrases import phrase
from microgpt.sampling.trimming import likeliest_first
from microgpt_talk.drawing.boxes import Box, Point
from microgpt_talk.drawing.marks import Choice, Heat, choices, heat
from microgpt_talk.rendering.state import Index, SlideControls, Trait
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from ..common.passes import leading_ids
from ..common.products import chosen_or_largest

CANDIDATES_SHOWN = 27
SCORES_PRINTED = 4
ARC_STEPS = 12


class Controls(SlideControls, frozen=True):
    token: Annotated[Index | None, Trait.OF_ONE_MODEL] = None  # by default, the winner


@dataclass(frozen=True)
class Readout:
    candidates: list[Choice]
    is_whole: bool  # every token is among them
    leaders: list[int]
    span: tuple[float, float]  # of their logits, and 0
    chosen: Choice
    is_winner: bool

    def bar(self, track: Box, logit: float) -> Box:
        low, high = self.span
        unit = track.width / (high - low or 1)
        return track._replace(x=track.x + (min(logit, 0) - low) * unit, width=abs(logit) * unit)


def readout(view: View, token_id: int | None = None) -> Readout:
    logits = view.vec("logits")
    [chosen] = choices(view, logits, [chosen_or_largest(token_id, logits.values)])
    candidates = choices(view, logits, sorted({*leading_ids(logits, CANDIDATES_SHOWN), chosen.id}))
    shown = [candidate.value for candidate in candidates]
    return Readout(
        candidates=candidates,
        is_whole=len(candidates) == len(logits),
        leaders=likeliest_first(logits.values)[:SCORES_PRINTED],
        span=(min(0, *shown), max(0, *shown)),
        chosen=chosen,
        is_winner=chosen.value == max(logits.values),
    )


def rows_of(view: View, candidates: list[Choice]) -> Heat:
    return heat(view.model.weights["lm_head"][[candidate.id for candidate in candidates]])


class Angle(NamedTuple):
    """Between x, which points right, and a row."""

    degrees: Vec

    def _turned(self, origin: Point, radius: float, share: float) -> Point:
        turn = math.radians(self.degrees.value * share)
        return origin.moved(radius * math.cos(turn), -radius * math.sin(turn))

    def tips(self, origin: Point, radius: float) -> list[Point]:
        return [self._turned(origin, radius, share) for share in (0, 1)]

    def arc(self, origin: Point, radius: float) -> list[Point]:
        return [self._turned(origin, radius, i / ARC_STEPS) for i in range(ARC_STEPS + 1)]


def angle(view: View, token: Choice) -> Angle:
    x = view.work.length(phrase("the length of x"), view.x_final)
    row = view.work.length(phrase("the length of the row"), view.row("lm_head", token.id))
    cosine = min(max(token.value / (x.value * row.value or 1), -1), 1)
    formula = ("arccos(", token.cell, "÷ (", x, "×", row, "))")
    degrees = math.degrees(math.acos(cosine))
    return Angle(view.work.number(phrase("the angle in degrees"), degrees, *formula))
