"""The warm-up: each operation on real numbers."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any, NamedTuple

from microgpt.sampling.trimming import likeliest_first
from microgpt.tracing.trace import watch

from ..drawing.marks import unit_for
from ..rendering.state import LOUDEST
from ..rendering.view import Vec, View

MATRICES = {  # name: (as slides call it, its input, its output)
    "attn_wq": ("Wq", "attn_in", "q"),
    "attn_wk": ("Wk", "attn_in", "k"),
    "attn_wv": ("Wv", "attn_in", "v"),
    "attn_wo": ("Wo", "x_attn", "attn_out"),
    "mlp_fc1": ("fc1", "mlp_in", "mlp_pre"),
    "mlp_fc2": ("fc2", "mlp_act", "mlp_out"),
    "lm_head": ("lm_head", "x", "logits"),
}


def chosen_or_largest(view: View, values: Any) -> int:
    row = view.state.row
    return likeliest_first(values)[0] if row is None else min(row, len(values) - 1)


def fullest_cell(view: View, a: Vec, b: Vec) -> int:
    """The chosen cell, or the one to which both vectors bring most."""
    return chosen_or_largest(view, [abs(x * y) for x, y in zip(a.values, b.values, strict=True)])


@dataclass(frozen=True)
class Product:
    """One row of a matrix against the vector that the matrix is applied to."""

    matrix: str
    title: str
    input_name: str
    output_name: str
    x: Vec
    outputs: Vec
    index: int
    row: Vec
    terms: Vec
    running: list[float]  # the sum so far, from 0

    @property
    def result(self) -> Vec:
        return self.outputs.part(self.index)

    @property
    def variables(self) -> dict[str, Any]:
        return {"a": self.x, "linear.x": self.x, "b": self.row, "row": self.row}


def product(view: View, usual: str, index: int | None = None) -> Product:
    matrix = view.state.matrix if view.state.matrix in MATRICES else usual
    title, input_name, output_name = MATRICES[matrix]
    x = view.x_final if input_name == "x" else view.vec(input_name)
    outputs = view.vec(output_name)
    index = chosen_or_largest(view, outputs.values) if index is None else index % len(outputs)
    row = view.row(view.matrix_name(matrix), index)
    terms = [a * b for a, b in zip(x.values, row.values, strict=True)]
    running = [0.0, *accumulate(terms)]
    names = (matrix, title, input_name, output_name)
    return Product(*names, x, outputs, index, row, Vec(terms), running)


class Place(NamedTuple):
    title: str
    before: Vec
    after: Vec
    rms: float


@dataclass(frozen=True)
class Levelling:
    places: list[Place]
    chosen: int
    before: Vec
    after: Vec
    rms: float
    rms_after: float
    drift: float  # the most that the loudness moved any output
    unit: float


def levelling(view: View) -> Levelling:
    places = [
        Place(title, before, view.vec(label), watch("rmsnorm", before.values)["rms"])
        for title, before, label in (
            ("after the lookups", view.vec("x_sum"), "x_embedded"),
            ("before attention", view.x_before_layer, "attn_in"),
            ("before the MLP", view.vec("x_after_attention"), "mlp_in"),
        )
    ]
    chosen = len(places) - 1 if view.state.place is None else min(view.state.place, len(places) - 1)
    place, loudness = places[chosen], view.state.loudness
    before = place.before if loudness == 1 else Vec([v * loudness for v in place.before.values])
    run = watch("rmsnorm", before.values)
    drift = max(abs(a - b) for a, b in zip(run["return"], place.after.values, strict=True))
    # Where it agrees to every digit that the inspector prints, the model's own result explains it.
    after = place.after if drift < 5e-5 else Vec(run["return"])
    return Levelling(
        places=places,
        chosen=chosen,
        before=before,
        after=after,
        rms=run["rms"],
        rms_after=watch("rmsnorm", after.values)["rms"],
        drift=drift,
        unit=min(unit_for(100 / LOUDEST, place.before), unit_for(56, place.after)),
    )
