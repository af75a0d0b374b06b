"""Plain formulas, written for speed. Each docstring is the formula; the body can be skipped."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from .parameters import Array

GELU_SLOPE = math.sqrt(2 / math.pi)
GELU_BEND = GELU_SLOPE * 0.044715


def row_averager(width: int, dtype: np.dtype[np.floating]) -> Callable[[Array], Array]:
    """A function for x.mean(axis=1, keepdims=True)"""
    weights = _column(width, 1 / width, dtype)  # on short rows, a product is several times faster
    return lambda x: x.dot(weights)


def row_sums(x: Array) -> Array:
    """x.sum(axis=1, keepdims=True)"""
    sums: Array = x.dot(_column(x.shape[1], 1, x.dtype))
    return sums


def column_sums(x: Array) -> Array:
    """x.sum(axis=0)"""
    sums: Array = np.ones(len(x), x.dtype).dot(x)
    return sums


def row_maxima(x: Array, row_starts: Array) -> Array:
    """x.max(axis=1, keepdims=True), given where each row starts in x.ravel()"""
    maxima: Array = x.take(row_starts + x.argmax(1))  # on short rows `argmax` is much the faster
    return maxima[:, None]


def softmax(scores: Array) -> Array:
    """exp(scores) / sum(exp(scores)) along the last axis, written over `scores`"""
    scores -= np.maximum.reduce(scores, -1, keepdims=True)
    np.exp(scores, out=scores)
    scores /= np.add.reduce(scores, -1, keepdims=True)
    return scores


def softmax_backward(dshares: Array, shares: Array) -> Array:
    """shares × (dshares − sum(shares × dshares)) along the last axis, written over `dshares`"""
    dshares *= shares
    dshares -= shares * np.add.reduce(dshares, -1, keepdims=True)
    return dshares


def all_dots(a: Array, b: Array) -> Array:
    """a @ b.mT: each row of `a` dotted with each row of `b`, for every text and head"""
    # Stored with its last axis outermost, where NumPy reduces fastest.
    dots = np.empty((b.shape[2], *a.shape[:3]), a.dtype).transpose(1, 2, 0, 3)
    np.matmul(b, a.mT, out=dots)
    return dots.mT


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
def _column(height: int, value: float, dtype: np.dtype[np.floating]) -> Array:
    return np.full((height, 1), value, dtype)
