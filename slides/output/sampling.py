"""From logits to one drawn token."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from microgpt.sampling.sampler import write_names
from microgpt.sampling.trimming import likeliest_first
from microgpt.tracing.trace import watch
from microgpt_talk.drawing.marks import Choice, axis_top, best, choices
from microgpt_talk.rendering.state import SlideControls, Trimming
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from ..common.passes import leading_ids, present_round, sample_variables

SAMPLING_COLUMNS = 11
SAMPLE_NAMES = 5


class Controls(SlideControls, Trimming, frozen=True):
    pass


class Candidate(NamedTuple):
    label: str
    logit: Vec
    scaled: Vec
    prob: Vec
    plain: float  # its probability at temperature 1, untrimmed
    start: float  # of its stretch of the 0 to 1 strip
    is_drawn: bool


@dataclass(frozen=True)
class Draw:
    candidates: list[Candidate]
    rest: float | None
    top: float
    point: float  # the random number
    drawn: Choice
    favourite: Choice
    favourite_plain: float
    kept: int
    is_trimmed: bool
    names: list[str]
    variables: dict[str, Any]


def draw(view: View) -> Draw:
    trimming = view.trimming
    sampler = view.trimming_sampler
    logits, scaled, probs = view.vec("logits"), view.vec("scaled"), view.vec("probs")
    traced = present_round(view)
    if sampler.trims:  # gpt.py does not trim, so its `draw` is handed what is left
        probs = view.vec("trimmed")
        traced["token_id"] = view.program.module.draw(probs.values, sampler.rng(0))
    plain, drawn = view.vec("probs", temperature=1), traced["token_id"]
    ids = leading_ids(plain, SAMPLING_COLUMNS)
    if drawn not in ids:
        ids = sorted([*likeliest_first(plain.values)[: len(ids) - 1], drawn])
    starts = [0.0, *accumulate(probs.values)]
    candidates = [
        Candidate(
            view.label(i),
            logits.part(i),
            scaled.part(i),
            probs.part(i),
            plain.values[i],
            starts[i],
            i == drawn,
        )
        for i in ids
    ]
    rest = max(1 - sum(probs.values[i] for i in ids), 0) if len(ids) < len(probs) else None
    [favourite] = best(view, probs, 1)
    return Draw(
        candidates=candidates,
        rest=rest,
        top=axis_top(max(favourite.value, *plain.values, rest or 0)),
        point=sampler.rng(0).random(),  # `choices` takes exactly this one number
        drawn=choices(view, probs, [drawn])[0],
        favourite=favourite,
        favourite_plain=plain.values[favourite.id],
        kept=sum(p > 0 for p in probs.values),
        is_trimmed=sampler.trims,
        names=write_names(view.model, [view.context] * SAMPLE_NAMES, sampler),
        variables={
            **watch(view.program, "softmax", scaled.values),
            **sample_variables(view, traced),
            "sample.probs": probs,
            "sample.token_id": drawn,
            "logits": logits,
            "scaled": scaled,
            "scores": scaled,
            "probs": probs,
            "temperature": view.temperature,
            "top_k": trimming.top_k,
            "top_p": trimming.top_p,
        },
    )
