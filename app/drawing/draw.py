"""Every part that a canvas can hold, under one name. docs/slides.md shows how to use them.

A slide draws hundreds of these for each keystroke, and as Jinja macros they took most of its time.
"""

from .arrows import arrow, band, flow, line
from .bars import bar, filled, ranking, signed_bars
from .markup import explained
from .shapes import arriving, card, chip, dot, letter, moving, number, operator, outline, pill, text
from .vectors import gradients, grid, matrix, neuron, vector, weights

__all__ = [
    "arriving",
    "arrow",
    "band",
    "bar",
    "card",
    "chip",
    "dot",
    "explained",
    "filled",
    "flow",
    "gradients",
    "grid",
    "letter",
    "line",
    "matrix",
    "moving",
    "neuron",
    "number",
    "operator",
    "outline",
    "pill",
    "ranking",
    "signed_bars",
    "text",
    "vector",
    "weights",
]
