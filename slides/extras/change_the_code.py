"""The edits that ship: what each does to the guess at once, and to the loss after training."""

import json
from functools import cache
from importlib.resources import files
from statistics import fmean
from typing import Literal, NamedTuple

from microgpt.sampling.trimming import likeliest_first
from microgpt.tracing.edits import EDITS, Change, diff, shipped_edit
from microgpt.tracing.faults import NotAvailableError
from microgpt.tracing.program import shipped_program
from microgpt_talk.drawing.axes import Span
from microgpt_talk.drawing.curves import Points
from microgpt_talk.drawing.marks import axis_top, choices
from microgpt_talk.rendering.state import SlideControls
from microgpt_talk.rendering.talk import ORIGINAL
from microgpt_talk.rendering.view import View

from ..common.switches import Changes

TRAINED = "trained-edits.json"  # `train_edits` writes it
OPENING = "no-residual"
LETTERS_SHOWN = 4
FIRST_SNAPSHOT_DRAWN = 5  # before it the loss is far higher, and would flatten the rest


class Controls(SlideControls, frozen=True):
    edit: Literal[*EDITS] | None = None  # type: ignore[valid-type]


class Runs(NamedTuple):
    """One program, trained once for each seed."""

    fingerprint: str
    names: str  # the fingerprint of their list
    batch_size: int
    steps: list[int]
    curves: list[list[float]]  # of the held-out loss, at those steps

    @property
    def last(self) -> tuple[float, ...]:
        return tuple(curve[-1] for curve in self.curves)

    @property
    def mean(self) -> float:
        return fmean(self.last)

    @property
    def mean_curve(self) -> Points:
        means = map(fmean, zip(*self.curves, strict=True))
        points: Points = [*zip(self.steps, means, strict=True)]
        return points[FIRST_SNAPSHOT_DRAWN:]

    @property
    def verdict(self) -> Literal["worse", "better", "unclear"]:
        """Clear only if every one of its runs lies beyond every unedited run."""
        unedited = trained()[ORIGINAL].last
        if min(self.last) > max(unedited):
            return "worse"
        return "better" if max(self.last) < min(unedited) else "unclear"


@cache
def trained() -> dict[str, Runs]:
    """By the program's name, the unedited one first."""
    found = json.loads((files(__package__) / TRAINED).read_text("utf-8"))
    return {name: Runs(**runs) for name, runs in found.items()}


def chosen(view: View, controls: Controls) -> str:
    return controls.edit or (view.program_name if view.program_name in EDITS else OPENING)


def span_of(values: list[float]) -> Span:
    margin = (max(values) - min(values)) / 25
    return min(values) - margin, max(values) + margin


def tenths(low: int, high: int) -> list[float]:
    return [tenth / 10 for tenth in range(low, high + 1, 1 + (high - low) // 5)]


class Trial(NamedTuple):
    view: View  # of the edited program
    changes: list[Change]
    guess: Changes | None  # `None` if the edit does not fit the model


def trial(view: View, name: str) -> Trial:
    """The edit and gpt.py on the same weights, whichever program the other slides are on."""
    try:
        edited, unedited = _run_by(view, name), _run_by(view, ORIGINAL)
        now, before = edited.vec("probs"), unedited.read("probs")
    except NotAvailableError:
        edited = _run_by(view, name, model="talk", step=None)
        return Trial(edited, diff(edited.program), None)
    either = list(map(max, now.values, before))
    ids = likeliest_first(either)[:LETTERS_SHOWN]
    guess = Changes(choices(edited, now, ids), [before[i] for i in ids], axis_top(max(either)))
    return Trial(edited, diff(edited.program), guess)


def _run_by(view: View, name: str, **changes: object) -> View:
    program = shipped_program() if name == ORIGINAL else shipped_edit(name)
    # Each program would choose an example word of its own.
    word = {"prefix": view.prefix, "position": view.position}
    return View(
        view.library, program, view.state.model_copy(update=word | {"program": name} | changes)
    )
