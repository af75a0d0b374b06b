"""Numbers as colours and as rankings."""

import math
from bisect import bisect
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from microgpt.arrays.parameters import Array
from microgpt.sampling.trimming import likeliest_first
from microgpt.store.caches import per_model
from microgpt.store.model import Model

from ..rendering.vec import Vec
from ..rendering.view import View

# One scale serves every signed number in the talk. A shade starts at each of these sizes.
SHADE_EDGES = (0.1, 0.3, 1, 2, 4)
SHADES = ("n5", "n4", "n3", "n2", "n1", "z", "p1", "p2", "p3", "p4", "p5")
SHARE_EDGES = (0.02, 0.1, 0.25, 0.45, 0.7)
GRADIENT_ZOOM = 20  # gradients are small, so all of them are coloured as if this many times larger
MOST_HEAT_LINES = 128


def shade(value: float) -> str:
    level = bisect(SHADE_EDGES, abs(value))
    return SHADES[5 + level if value > 0 else 5 - level]


def gradient_shade(gradient: float) -> str:
    return shade(gradient * GRADIENT_ZOOM)


def share_shade(share: float) -> str:
    return f"s{bisect(SHARE_EDGES, share)}"


def grid_columns(count: int) -> int:
    """The number of columns that makes the squarest full grid."""
    return next(n for n in range(math.isqrt(count - 1) + 1, count + 1) if count % n == 0)


class Heat(NamedTuple):
    rows: int
    columns: int
    paths: list[tuple[str, str]]  # shade, path
    values: Array
    kind: str = "signed"


def heat(matrix: Array) -> Heat:
    """Too many cells for an element each: one path for each shade, on a grid of unit squares."""
    rows, columns = matrix.shape
    # Past this many, rows or columns are thinner than a pixel, and one stands for its neighbours.
    down, across = (math.ceil(count / MOST_HEAT_LINES) for count in matrix.shape)
    shown = matrix[::down, ::across]
    levels = np.searchsorted(SHADE_EDGES, np.abs(shown), side="right")
    levels = 5 + np.where(shown > 0, levels, -levels)
    by_level: list[list[str]] = [[] for _ in SHADES]
    cells = _squares(rows, columns, down, across)
    for level, square in zip(levels.ravel().tolist(), cells, strict=True):
        by_level[level].append(square)
    shaded = zip(SHADES, by_level, strict=True)
    paths = [(name, "".join(squares)) for name, squares in shaded if squares and name != "z"]
    return Heat(rows, columns, paths, matrix)


@lru_cache(maxsize=32)
def _squares(rows: int, columns: int, down: int, across: int) -> list[str]:
    """Each cell's path. Gradients change with every keystroke, but their shapes do not."""
    return [
        f"M{x} {y}h{min(across, columns - x)}v{min(down, rows - y)}H{x}z"
        for y in range(0, rows, down)
        for x in range(0, columns, across)
    ]


@per_model(128)
def weight_heat(model: Model, name: str, turned: bool = False) -> Heat:
    return heat(model.weights[name].T if turned else model.weights[name])


def gradient_heat(gradients: Array) -> Heat:
    """Where one cell stands for its neighbours it is their steepest, since most of wte's are 0."""
    shown = gradients * GRADIENT_ZOOM
    for lines in (shown, shown.T):
        if (stride := math.ceil(len(lines) / MOST_HEAT_LINES)) > 1:
            starts = np.arange(0, len(lines), stride)
            high, low = np.maximum.reduceat(lines, starts), np.minimum.reduceat(lines, starts)
            lines[::stride] = np.where(high > -low, high, low)
    return heat(shown)._replace(values=gradients, kind="gradient")


class Choice(NamedTuple):
    """One candidate for the next token."""

    id: int
    label: str
    value: float
    cell: Vec


def choices(view: View, scores: Vec, ids: Sequence[int]) -> list[Choice]:
    return [Choice(i, view.label(i), scores.values[i], scores.part(i)) for i in ids]


def best(view: View, scores: Vec, count: int) -> list[Choice]:
    return choices(view, scores, likeliest_first(scores.values)[:count])


def axis_top(largest: float) -> float:
    """A few fixed heights, so that bars can be compared from one keystroke to the next."""
    return next((top for top in (0.1, 0.2, 0.3, 0.4, 0.5, 0.75) if largest <= top), 1)


def unit_for(height: float, *vectors: Vec) -> float:
    """How tall the value 1 may be, if the longest bar of these vectors is to be `height`."""
    return height / (max(max(map(abs, vec.values)) for vec in vectors) or 1)


def length(vec: Vec) -> float:
    return math.hypot(*vec.values)


def share_heat(shares: Array, is_causal: bool = True) -> Heat:
    """A square of shares. If causal, the half that cannot be seen is left blank."""
    paths: dict[str, str] = {}
    for y, row in enumerate(shares.tolist()):
        for x, share in enumerate(row[: y + 1] if is_causal else row):
            paths[share_shade(share)] = paths.get(share_shade(share), "") + f"M{x} {y}h1v1H{x}z"
    return Heat(len(shares), len(shares), list(paths.items()), shares, "share")
