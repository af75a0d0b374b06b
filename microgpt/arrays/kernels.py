"""Plain formulas, written for speed. Each docstring is the formula; the body can be skipped."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from .parameters import Array

GELU_SLOPE = math.sqrt(2 / math.pi)
GELU_BEND = GELU_SLOPE * 0.044715
SAFE_EXPONENT = 30
FEW_ROWS, SHORT_ROW = 64, 32  # within these, a call to NumPy costs more than its arithmetic


def constant(value: float, dtype: np.dtype[np.floating]) -> Array:
    """`value`, in the form that spares NumPy converting it at each use"""
    return np.array(value, dtype)


def row_averager(width: int, dtype: np.dtype[np.floating]) -> Callable[[Array], Array]:
    """A function for x.mean(axis=1, keepdims=True). See `row_sums` for the shape."""
    column, square = _filled(width, 1, 1 / width, dtype), None
    if width <= SHORT_ROW:
        square = _filled(width, width, 1 / width, dtype)
    return lambda x: x.dot(column if square is None or len(x) > FEW_ROWS else square)


def row_sums(x: Array) -> Array:
    """x.sum(axis=1, keepdims=True), as a product, which is several times faster on short rows

    For a small x each sum fills its whole row: that takes less time than broadcasting it later.
    """
    height, width = x.shape
    is_small = height <= FEW_ROWS and width <= SHORT_ROW
    sums: Array = x.dot(_filled(width, width if is_small else 1, 1, x.dtype))
    return sums


def column_sums(x: Array) -> Array:
    """x.sum(axis=0)"""
    sums: Array = np.ones(len(x), x.dtype).dot(x)
    return sums


@lru_cache(maxsize=128)
def row_starts(shape: tuple[int, ...]) -> Array:
    """Where each row of a matrix starts in its `ravel()`"""
    return np.arange(shape[0]) * shape[1]


def row_maxima(x: Array) -> Array:
    """x.max(axis=1, keepdims=True)"""
    maxima: Array = x.take(row_starts(x.shape) + x.argmax(1))  # much the faster on short rows
    return maxima[:, None]


def is_safe_for_exp(rows: Array) -> bool:
    """A quick proof that each row's maximum is within ±SAFE_EXPONENT"""
    if not rows.size:
        return False
    firsts = rows[:, 0]  # no row's maximum is below its first
    lowest, highest = firsts.item(firsts.argmin()), rows.item(rows.argmax())
    return bool(lowest > -SAFE_EXPONENT and highest < SAFE_EXPONENT)


def softmax(scores: Array) -> Array:
    """exp(scores) / sum(exp(scores)) along the last axis. It may write over `scores`."""
    rows = scores.reshape(-1, scores.shape[-1])
    if not is_safe_for_exp(rows):
        rows -= row_maxima(rows)
    np.exp(rows, rows)
    rows /= row_sums(rows)
    return rows.reshape(scores.shape)


def softmax_backward(dshares: Array, shares: Array) -> Array:
    """shares × (dshares − sum(shares × dshares)) along the last axis, likewise"""
    rows = dshares.reshape(-1, shares.shape[-1])
    rows -= row_sums((shares * dshares).reshape(rows.shape))
    dscores = rows.reshape(shares.shape)
    dscores *= shares
    return dscores


def log_sum_exp(x: Array) -> tuple[Array, Array, Array]:
    """ln sum(exp(x)) of rows that each hold a 0, then the top and bottom of their softmax"""
    maxima = None if x.item(x.argmax()) < SAFE_EXPONENT else row_maxima(x)
    exps = np.exp(x if maxima is None else x - maxima)
    totals = row_sums(exps)
    logs = np.log(totals[:, 0])
    return logs if maxima is None else logs + maxima[:, 0], exps, totals


def gelu_gate(x: Array, squares: Array) -> Array:
    """(1 + tanh(SLOPE × x + BEND × x³)) / 2, given x²"""
    gate = squares * GELU_BEND
    gate += GELU_SLOPE
    gate *= x
    np.tanh(gate, out=gate)
    gate += 1
    gate *= 0.5
    return gate


def gelu_derivative(squares: Array, gate: Array, y: Array) -> Array:
    """gate + 2 × y × (1 − gate) × (SLOPE + 3 × BEND × x²), written over `squares`"""
    slope = squares
    slope *= 6 * GELU_BEND
    slope += 2 * GELU_SLOPE
    slope *= y
    slope *= 1 - gate
    slope += gate
    return slope


@lru_cache(maxsize=64)
def _filled(height: int, width: int, value: float, dtype: np.dtype[np.floating]) -> Array:
    return np.full((height, width), value, dtype)
