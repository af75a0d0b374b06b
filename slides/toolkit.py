"""The names that every template can draw with."""

from microgpt_talk.drawing import axes, curves, draw, formulas, marks, panels
from microgpt_talk.rendering.gradients import Gradients

from . import common

NAMES = {
    "common": common,
    "curves": curves,
    "draw": draw,
    "marks": marks,
    "Gradients": Gradients,
    "panel": panels.panel,
    "canvas": panels.canvas,
    "stacked": panels.stacked,
    "side_by_side": panels.side_by_side,
    "Axes": axes.Axes,
    "StepAxes": axes.StepAxes,
    "maths": formulas.formula,
}
