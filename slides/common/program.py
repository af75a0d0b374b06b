"""The program as a whole: its parameters and its lines."""

import math
from dataclasses import dataclass

from microgpt.arrays.parameters import count_parameters
from microgpt.gpt2 import pretrained
from microgpt.phrases import phrase
from microgpt.store.model import Model
from microgpt_talk.drawing.marks import MOST_HEAT_LINES
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

GPT2_SMALL_PARAMETERS = count_parameters(pretrained.SMALL, pretrained.VOCAB_SIZE, is_gpt2=True)
GROUPS = {"wte": "wte", "wpe": "wpe", "lm_head": "lm_head", "attention": ".attn_", "MLP": ".mlp_"}
TITLES = {group: group for group in GROUPS} | {"attention": phrase("attention")}


@dataclass(frozen=True)
class Census:
    groups: dict[str, int]
    largest: str
    is_thinned: bool  # a matrix has more rows or columns than can be drawn
    times_smaller: int  # than GPT-2 small
    side: float  # of its square, where GPT-2 small's has a side of 1


def census(model: Model) -> Census:
    groups = {
        group: sum(matrix.size for name, matrix in model.weights.items() if mark in name)
        for group, mark in GROUPS.items()
    }
    share = model.parameter_count / GPT2_SMALL_PARAMETERS
    largest = max(groups, key=groups.__getitem__)
    is_thinned = any(max(matrix.shape) > MOST_HEAT_LINES for matrix in model.weights.values())
    return Census(groups, largest, is_thinned, round(1 / share), math.sqrt(share))


def weight_count(view: View, group: str | None = None) -> Vec:
    """Of one of the `GROUPS`, or of all. A click shows each matrix's rows times its columns."""
    mark = GROUPS[group] if group else ""
    shapes = [matrix.shape for name, matrix in view.model.weights.items() if mark in name]
    terms = [term for rows, columns in shapes for term in ("+", rows, "×", columns)]
    name = phrase("the weights of the model")
    if group:
        name = phrase("the weights of %(part)s", part=TITLES[group])
    return view.work.number(
        name,
        sum(map(math.prod, shapes)),
        *terms[1:],
        note=phrase("Rows times columns, for each table."),
    )
