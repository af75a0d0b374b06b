"""The MLP's neurons, and what one of them responds to."""

from dataclasses import dataclass

import numpy as np
from markupsafe import Markup

from microgpt.phrases import phrase
from microgpt_talk.drawing import draw
from microgpt_talk.drawing.boxes import Box, Point
from microgpt_talk.drawing.marks import Choice, best, shade
from microgpt_talk.drawing.markup import as_control
from microgpt_talk.rendering.formats import count, exact
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from ..common.products import chosen_or_largest

CONTEXTS_SHOWN, LETTERS_SHOWN = 3, 3
MOST_INPUTS, MOST_NEURONS = 16, 64
RADIUS = 8
THICKEST_WIRE = 5


@dataclass(frozen=True)
class Neuron:
    index: int
    output: Vec
    rate: Vec  # how often it fires
    contexts: list[str]  # endings that fire it hardest
    favoured: list[Choice]  # what each unit of its output adds to the logits
    weights_in: Vec
    weights_out: Vec


@dataclass(frozen=True)
class Mlp:
    """Each vector is cut to what a figure has room for."""

    x: Vec
    before: Vec
    after: Vec
    correction: Vec
    new_x: Vec
    count: Vec
    firing: Vec
    chosen: Neuron


def mlp(view: View) -> Mlp:
    before, after = view.vec("mlp_pre"), view.vec("mlp_act")
    index = chosen_or_largest(view.state.detector, _support(view, after))
    first = max(0, min(index // MOST_NEURONS * MOST_NEURONS, len(after) - MOST_NEURONS))
    firing = sum(value > 0 for value in after.values)
    return Mlp(
        x=view.vec("x_after_attention").part(0, MOST_INPUTS),
        before=before.part(first, MOST_NEURONS),
        after=after.part(first, MOST_NEURONS),
        correction=view.vec("mlp_out").part(0, MOST_INPUTS),
        new_x=view.vec("x_after_mlp").part(0, MOST_INPUTS),
        count=view.work.number(
            phrase("neurons"), len(after), len(after) // view.config.n_embd, "×", view.config.n_embd
        ),
        firing=view.work.number(
            phrase("neurons that fire"), firing, note=phrase("Those whose sum is above 0.")
        ),
        chosen=_neuron(view, index, after.part(index)),
    )


def _support(view: View, outputs: Vec) -> list[float]:
    """What each neuron adds to the favourite's score. One that is off comes last."""
    weights, favourite = view.model.weights, np.argmax(view.vec("logits").values)
    effects = weights["lm_head"][favourite] @ weights[view.matrix_name("mlp_fc2")]
    pairs = zip(outputs.values, effects.tolist(), strict=True)
    return [output * effect if output else -np.inf for output, effect in pairs]


def _neuron(view: View, index: int, output: Vec) -> Neuron:
    survey, fc2 = view.detector_survey, view.matrix_name("mlp_fc2")
    column = view.model.weights[fc2][:, index]

    def products(token: int) -> list[str | Vec]:
        row = view.row("lm_head", token)
        pairs = [(row.part(i), view.row(fc2, i).part(index)) for i in range(len(row))]
        return [item for a, b in pairs for item in ("+", a, "×", b)][1:]

    effects = view.work.cells(
        phrase("what one unit of its output adds to the score"),
        (view.model.weights["lm_head"] @ column).tolist(),
        products,
    )
    return Neuron(
        index=index,
        output=output,
        rate=view.work.number(
            phrase("how often it fires"),
            float(survey.firing_rates[view.layer][index]),
            note=phrase(
                "Over every position of %(names)s.", names=count(survey.name_count, "name")
            ),
        ),
        contexts=[
            _spelled(view, context.tokens)
            for context in survey.contexts[view.layer][index][:CONTEXTS_SHOWN]
        ],
        favoured=[choice for choice in best(view, effects, LETTERS_SHOWN) if choice.value > 0],
        weights_in=view.row(view.matrix_name("mlp_fc1"), index).part(0, MOST_INPUTS),
        weights_out=Vec(column[:MOST_INPUTS].tolist()),
    )


def _spelled(view: View, tokens: tuple[int, ...]) -> str:
    is_first_letter = len(tokens) > 1 and tokens[0] == view.model.bos
    letters = "".join(map(view.label, tokens[is_first_letter:]))
    return f"BOS {letters}" if is_first_letter else letters


def place(box: Box, vec: Vec, index: int) -> Point:
    """Neurons zigzag down a box, so that many fit at a size that can be seen."""
    at = index - vec.first
    return box.inset(RADIUS).at(at % 2, at / max(len(vec) - 1, 1))


def neurons(box: Box, vec: Vec, picked: int) -> Markup:
    """A click picks one, and a second click explains it."""
    circles = [
        f'<circle class="neuron {shade(value)}{" picked" * (index == picked)}" cx="{x:.1f}"'
        f' cy="{y:.1f}" r="{RADIUS}" data-cell="{index}" data-value="{exact(value)}"/>'
        for index, value in enumerate(vec.values, vec.first)
        for x, y in [place(box, vec, index)]
    ]
    control = as_control(vec.address, vec.listing_query, "detector")
    return Markup(f'<g data-scale="signed"{control}>{"".join(circles)}</g>')


def wires(edge: Box, neuron: Point, weights: Vec) -> Markup:
    """From each cell along an edge to one neuron, as thick as its weight is large."""
    unit = THICKEST_WIRE / (max(map(abs, weights.values)) or 1)
    return Markup().join(
        draw.line(cell.centre, neuron, style="learned", width=abs(weight) * unit)
        for cell, weight in zip(edge.down(len(weights)), weights.values, strict=True)
    )
