"""From logits to one drawn token."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from microgpt.phrases import phrase
from microgpt.sampling.sampler import write_names
from microgpt.sampling.trimming import likeliest_first
from microgpt_talk.drawing.boxes import Box
from microgpt_talk.drawing.marks import Choice, axis_top, best, choices
from microgpt_talk.rendering.state import SlideControls, Trimming
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from ..common.passes import leading_ids, present_round, sample_variables

SAMPLING_COLUMNS = 6
SAMPLE_NAMES = 5
TEMPERATURES_COMPARED = {0.5: phrase("safer"), 1: phrase("as learned"), 2: phrase("wilder")}


class Controls(SlideControls, Trimming, frozen=True):
    pass


class Stretch(NamedTuple):
    """One token's part of the strip from 0 to 1."""

    id: int
    label: str
    start: float
    prob: Vec

    def on(self, strip: Box) -> Box:
        x, width = strip.at(self.start, 0).x, strip.width * self.prob.value
        return strip._replace(x=x, width=width)


class Candidate(NamedTuple):
    logit: Vec
    scaled: Vec
    share: Vec  # as softmax gave it, before any trimming
    stretch: Stretch
    is_drawn: bool


@dataclass(frozen=True)
class Draw:
    candidates: list[Candidate]
    rest: Vec | None  # softmax's share for all the others
    is_rest_cut: bool
    top: float
    point: Vec  # the random number
    drawn: Choice
    favourite: Choice
    favourite_plain: Vec  # at temperature 1, untrimmed
    favourite_untrimmed: float
    kept: int
    is_trimmed: bool
    names: list[str]
    variables: dict[str, Any]


def stretches(view: View, probs: Vec, ids: list[int]) -> list[Stretch]:
    starts = [0.0, *accumulate(probs.values)]
    return [Stretch(i, view.label(i), starts[i], probs.part(i)) for i in ids]


def strip_at(view: View, fig: Draw, temperature: float) -> list[Stretch]:
    ids = [candidate.stretch.id for candidate in fig.candidates]
    return stretches(view, view.vec("probs", temperature=temperature), ids)


def draw(view: View) -> Draw:
    sampler = view.trimming_sampler
    logits, scaled, shares = view.vec("logits"), view.vec("scaled"), view.vec("probs")
    traced, probs = present_round(view), shares
    if sampler.trims:  # gpt.py does not trim, so its `draw` is handed what is left
        probs = view.vec("trimmed")
        traced["token_id"] = view.program.module.draw(probs.values, sampler.rng(0))
    plain, drawn = view.vec("probs", temperature=1), traced["token_id"]
    ids = leading_ids(plain, SAMPLING_COLUMNS)
    if drawn not in ids:
        ids = sorted([*likeliest_first(plain.values)[: len(ids) - 1], drawn])
    rest = None
    if len(ids) < len(probs):
        shown = view.work.total(phrase("the shares shown"), [shares.part(i) for i in ids])
        rest = view.work.number(
            phrase("the share of the rest"), max(1 - shown.value, 0), 1, "−", shown
        )
    [favourite] = best(view, probs, 1)
    return Draw(
        candidates=[
            Candidate(logits.part(i), scaled.part(i), shares.part(i), stretch, i == drawn)
            for i, stretch in zip(ids, stretches(view, probs, ids), strict=True)
        ],
        rest=rest,
        is_rest_cut=sampler.trims and all(i in ids for i, p in enumerate(probs.values) if p),
        top=axis_top(max(*shares.values, rest.value if rest else 0)),
        point=view.work.number(
            phrase("the random number"),
            sampler.rng(0).random(),  # `choices` takes exactly this one number
            note=phrase("Any number from 0 to 1 is as likely as any other."),
        ),
        drawn=choices(view, probs, [drawn])[0],
        favourite=favourite,
        favourite_plain=plain.part(favourite.id),
        favourite_untrimmed=shares.values[favourite.id],
        kept=sum(p > 0 for p in probs.values),
        is_trimmed=sampler.trims,
        names=write_names(view.model, [view.context] * SAMPLE_NAMES, sampler),
        variables={
            **sample_variables(view, traced),
            "sample.probs": probs,
            "sample.token_id": drawn,
            "logits": logits,
            "scaled": scaled,
            "probs": shares,
            "temperature": view.temperature,
            "top_k": view.trimming.top_k,
            "top_p": view.trimming.top_p,
        },
    )
