"""The model's real scores on their way to shares, with one or all of them moved."""

import math
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from microgpt.phrases import phrase
from microgpt.sampling.trimming import likeliest_first
from microgpt.tracing.trace import watch
from microgpt_talk.drawing.bars import from_zero
from microgpt_talk.drawing.boxes import Box
from microgpt_talk.drawing.marks import axis_top
from microgpt_talk.rendering.state import Index, SlideControls, Trait
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

SCORES_SHOWN = 5
MOST_NUDGE, MOST_SHIFT = 4, 3
LARGEST_PLAIN_SCORE = 100  # far past this, exp overflows unless the top score is taken off


class Controls(SlideControls, frozen=True):
    row: Annotated[Index, Trait.OF_ONE_MODEL] = 1  # the runner-up, which a nudge can make the best
    nudge: float = Field(default=0, ge=-MOST_NUDGE, le=MOST_NUDGE)  # added to that row's score
    shift: float = Field(default=0, ge=-MOST_SHIFT, le=MOST_SHIFT)  # added to every score


class Contender(NamedTuple):
    """One token, or all those that have no row of their own."""

    label: str
    score: Vec | None
    exp: Vec
    share: Vec
    unmoved_share: float


class SoftmaxSteps(NamedTuple):
    rows: list[Contender]
    nudged: Contender
    total: Vec
    span: tuple[float, float]  # of the scores' bars
    longest_exp: float
    takes_top_off: bool
    variables: dict[str, Any]

    @property
    def longest_share(self) -> float:
        return axis_top(max(max(row.share.value, row.unmoved_share) for row in self.rows))

    def score_bar(self, track: Box, score: float) -> Box:
        return from_zero(track, score, self.span)


def shown_tokens(logits: Vec) -> list[int]:
    """The best few. The last is the best below 0, if any is, to show what exp makes of that."""
    order = list(likeliest_first(logits.values))
    best, others = order[: SCORES_SHOWN - 1], order[SCORES_SHOWN - 1 :]
    return best + ([i for i in others if logits.values[i] < 0] or others)[:1]


def moved_scores(view: View, logits: Vec, nudged: int, controls: Controls) -> Vec:
    if not (controls.nudge or controls.shift):
        return logits
    added = [controls.shift + controls.nudge * (i == nudged) for i in range(len(logits))]
    values = [z + more for z, more in zip(logits.values, added, strict=True)]
    return view.work.cells(
        phrase("the moved scores"), values, lambda i: [logits.part(i), "+", added[i]]
    )


def sharing(view: View, controls: Controls) -> SoftmaxSteps:
    logits, unmoved = view.vec("logits"), view.read("probs", temperature=1)
    ids = shown_tokens(logits)
    chosen = min(controls.row, len(ids) - 1)
    scores = moved_scores(view, logits, ids[chosen], controls)
    run = watch(view.program, "softmax", scores.values)
    off = run["top"] if abs(run["top"]) > LARGEST_PLAIN_SCORE else 0
    exps = view.work.cells(
        phrase("exp of each score"),
        [math.exp(z - off) for z in scores.values],
        lambda i: ["exp(", scores.part(i), *(["−", off] if off else []), ")"],
    )
    total = view.work.total(phrase("the total"), exps)
    shares = view.work.cells(
        phrase("the shares"), run["return"], lambda i: [exps.part(i), "÷", total]
    )
    rows = [
        Contender(view.label(i), scores.part(i), exps.part(i), shares.part(i), unmoved[i])
        for i in ids
    ]
    if others := [i for i in range(len(logits)) if i not in ids]:
        rest = view.work.total(phrase("exp of the other scores"), [exps.part(i) for i in others])
        share = view.work.number(phrase("their share"), rest.value / total.value, rest, "÷", total)
        rows.append(Contender(phrase("rest"), None, rest, share, sum(unmoved[i] for i in others)))
    # The scales leave room, so that a drag moves the bars and not the scale.
    drawn = [vec.values[i] for vec in (logits, scores) for i in ids]
    span = min(-1, *drawn), max(logits.values[ids[0]] + 1, 1, *drawn)
    usual = math.exp(min(logits.values[ids[0]] - off, LARGEST_PLAIN_SCORE))
    longest_exp = max(1.3 * usual, *(row.exp.value for row in rows))
    variables = {"scores": scores, "top": run["top"], "exps": run["exps"], "total": run["total"]}
    return SoftmaxSteps(rows, rows[chosen], total, span, longest_exp, bool(off), variables)
