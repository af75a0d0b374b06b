"""A row of a matrix against a vector."""

from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from microgpt.phrases import phrase
from microgpt.sampling.trimming import likeliest_first
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

MATRICES = {  # name: (as slides call it, its input, its output)
    "attn_wq": ("Wq", "attn_in", "q"),
    "attn_wk": ("Wk", "attn_in", "k"),
    "attn_wv": ("Wv", "attn_in", "v"),
    "attn_wo": ("Wo", "x_attn", "attn_out"),
    "mlp_fc1": ("fc1", "mlp_in", "mlp_pre"),
    "mlp_fc2": ("fc2", "mlp_act", "mlp_out"),
    "lm_head": ("lm_head", "x", "logits"),
}


def chosen_or_largest(chosen: int | None, values: Any) -> int:
    return likeliest_first(values)[0] if chosen is None else min(chosen, len(values) - 1)


def fullest_cell(a: Vec, b: Vec, chosen: int | None = None) -> int:
    """The chosen cell, or the one to which both vectors bring most."""
    return chosen_or_largest(chosen, [abs(x * y) for x, y in zip(a.values, b.values, strict=True)])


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


def row_label(view: View, matrix: str, index: int) -> str:
    """Each row of lm_head belongs to a token. Other rows have only their number."""
    return view.label(index) if matrix == "lm_head" else str(index)


def product(view: View, matrix: str = "lm_head", index: int | None = None) -> Product:
    title, input_name, output_name = MATRICES[matrix]
    x = view.x_final if input_name == "x" else view.vec(input_name)
    outputs = view.vec(output_name)
    index = chosen_or_largest(index, outputs.values)
    row = view.row(view.matrix_name(matrix), index)
    terms = view.work.products(phrase("the products"), x, row)
    running = [0.0, *accumulate(terms.values)]
    names = (matrix, title, input_name, output_name)
    return Product(*names, x, outputs, index, row, terms, running)
