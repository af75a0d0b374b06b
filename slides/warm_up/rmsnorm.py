"""The three uses of rmsnorm, on a small copy of x and on one of any size."""

from typing import NamedTuple

from pydantic import Field

from microgpt.phrases import phrase
from microgpt.tracing.trace import watch
from microgpt_talk.rendering.state import Index, SlideControls
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

QUIET, LOUDEST = 0.5, 2


class Controls(SlideControls, frozen=True):
    use: Index | None = None  # which of the three; by default the last
    loudness: float = Field(default=LOUDEST, ge=0.1, le=LOUDEST)


class NormUse(NamedTuple):
    title: str
    before: Vec
    after: Vec
    rms: float


class ScaledCopy(NamedTuple):
    """x times a factor, on its way through rmsnorm."""

    factor: float
    before: Vec
    mean_square: float
    rms: Vec
    after: Vec
    rms_after: Vec


class Normalising(NamedTuple):
    uses: list[NormUse]
    chosen: int
    copies: list[ScaledCopy]
    gap: Vec  # the most that the two outputs differ in any cell
    limit: float  # the largest value that a bar may have to show


def uses(view: View) -> list[NormUse]:
    return [
        NormUse(title, x, view.vec(label), watch(view.program, "rmsnorm", x.values)["rms"])
        for title, x, label in (
            (phrase("at the start"), view.vec("x_sum"), "x_embedded"),
            (phrase("before attention"), view.x_before_layer, "attn_in"),
            (phrase("before the MLP"), view.vec("x_after_attention"), "mlp_in"),
        )
    ]


def scaled_copy(view: View, x: Vec, factor: float) -> ScaledCopy:
    work = view.work
    before = work.cells(
        phrase("a copy of x"), [v * factor for v in x.values], lambda i: [x.part(i), "×", factor]
    )
    run = watch(view.program, "rmsnorm", before.values)
    square = work.mean(
        phrase("the mean square"), work.products(phrase("the squares"), before, before)
    )
    rms = work.number(phrase("the root mean square"), run["rms"], "√(", square, "+", 1e-5, ")")
    after = work.cells(
        phrase("the normalised copy"), run["return"], lambda i: [before.part(i), "÷", rms]
    )
    return ScaledCopy(
        factor, before, square.value, rms, after, work.rms(phrase("its size now"), after)
    )


def normalising(view: View, controls: Controls) -> Normalising:
    every = uses(view)
    chosen = len(every) - 1 if controls.use is None else min(controls.use, len(every) - 1)
    use = every[chosen]
    copies = [scaled_copy(view, use.before, factor) for factor in (QUIET, controls.loudness)]
    gap = max(abs(a - b) for a, b in zip(*(copy.after.values for copy in copies), strict=True))
    note = phrase(
        "The most that the two outputs differ in any cell. The 1e-5 under the root causes it."
    )
    limit = max(LOUDEST * max(map(abs, use.before.values)), *map(abs, use.after.values), 1)
    return Normalising(
        every, chosen, copies, view.work.number(phrase("the gap"), gap, note=note), limit
    )
