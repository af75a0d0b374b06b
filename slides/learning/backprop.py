"""A small graph of `Value`s with a branch in it, run forward and backward."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from microgpt.phrases import phrase
from microgpt.unedited import Value
from microgpt_talk.rendering.formats import num
from microgpt_talk.rendering.state import SlideControls
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

ANSWER = 1
NUDGE = 0.001
TOY_RATE, LONGEST_STEP = 0.002, 0.1
TOY_LIMIT = 9
EDGES = (("guess", "loss"), ("a", "guess"), ("b", "guess"), ("w", "a"), ("w", "b"))  # last first

NAMES = {"w": "w", "a": "a", "b": "b", "guess": phrase("guess"), "loss": phrase("loss")}

ToyNumber = Annotated[float, Field(ge=-TOY_LIMIT, le=TOY_LIMIT)]


class Controls(SlideControls, frozen=True):
    w: ToyNumber = 1
    x: ToyNumber = 3
    c: ToyNumber = 1


@dataclass(frozen=True)
class Toy:
    values: dict[str, Vec]
    slopes: dict[tuple[str, str], Vec]  # by edge
    grads: dict[str, Vec]
    nudge: Vec
    rise: Vec  # of the loss, after that nudge to w
    measured: Vec  # the rise, for each unit of the nudge
    downhill_w: float


def plain(cell: Vec) -> str:
    """A whole number has no decimals."""
    return num(cell.value, 0 if float(cell.value).is_integer() else 2)


def fitted(arithmetic: list[str | Vec], result: Vec, room: int) -> list[str | Vec]:
    """The result, after its arithmetic if both fit in that many letters."""
    line = [*arithmetic, result]
    length = sum(len(item if isinstance(item, str) else plain(item)) for item in line)
    return line if length <= room else [result]


def toy(view: View, controls: Controls) -> Toy:
    def forward(weight: float) -> dict[str, Value]:
        w = view.program.module.Value(weight)
        a, b = w * controls.x, w + controls.c
        guess = a * b
        return {"w": w, "a": a, "b": b, "guess": guess, "loss": (guess - ANSWER) ** 2}

    nodes, number = forward(controls.w), view.work.number
    nodes["loss"].backward()

    values = {
        name: number(name, getattr(controls, name), note=phrase("you can set it")) for name in "wxc"
    }
    values["answer"] = number(phrase("answer"), ANSWER, note=phrase("what the toy should guess"))
    for name, formula in {
        "a": "w × x",
        "b": "w + c",
        "guess": "a × b",
        "loss": "( guess − answer )²",
    }.items():
        parts = [values.get(s, s) for s in formula.split()]
        values[name] = number(NAMES[name], nodes[name].data, *parts)

    miss = nodes["guess"].data - ANSWER
    values["power"] = number(
        phrase("power"), 2, note=phrase("the slope of miss² is twice the miss")
    )
    values["miss"] = number(phrase("miss"), miss, values["guess"], "−", values["answer"])

    slopes, grads = (
        {},
        {"loss": number("loss.grad", nodes["loss"].grad, note=phrase("backward starts here"))},
    )
    reasons = ("2 × miss", "b", "a", "x", "1")
    for (source, result), reason in zip(EDGES, reasons, strict=True):
        slopes[source, result] = number(
            phrase("slope"),
            _slope(nodes[source], nodes[result]),
            *(values.get(s, s) for s in reason.split()),
            note=phrase(
                "how many times as far %(result)s moves as %(source)s does",
                result=NAMES[result],
                source=NAMES[source],
            ),
        )
    for name in ("guess", "a", "b", "w"):
        paths = [("+", slopes[edge], "×", grads[edge[1]]) for edge in EDGES if edge[0] == name]
        grads[name] = number(f"{name}.grad", nodes[name].grad, *[s for p in paths for s in p][1:])

    nudged = forward(controls.w + NUDGE)["loss"].data
    rise = number(
        phrase("change in the loss"), nudged - nodes["loss"].data, nudged, "−", values["loss"]
    )
    step = min(max(TOY_RATE * nodes["w"].grad, -LONGEST_STEP), LONGEST_STEP)
    downhill = min(max(controls.w - step, -TOY_LIMIT), TOY_LIMIT)
    nudge = number(phrase("nudge"), NUDGE, note=phrase("any small number would do"))
    measured = number(phrase("measured slope"), rise.value / NUDGE, rise, "÷", nudge)
    return Toy(values, slopes, grads, nudge, rise, measured, round(downhill, 2))


def _slope(source: Value, result: Value) -> float:
    """As the `Value`s noted it. The loss is two operations away from the guess."""
    if source in result.children:
        return result.local_grads[result.children.index(source)]
    return result.local_grads[0] * _slope(source, result.children[0])
