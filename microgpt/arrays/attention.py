"""Causal self-attention, for whole batches and for one new token at a time."""

import math
from functools import lru_cache

import numpy as np

from .batches import Batch, pad, unpad
from .kernels import FEW_ROWS, SHORT_ROW, constant, softmax, softmax_backward
from .parameters import Array


class KeyValueCache:
    """The keys and values of the earlier positions of one text, or of several in step."""

    def __init__(
        self, n_head: int, room: int, head_dim: int, dtype: np.dtype[np.floating], texts: int = 1
    ) -> None:
        self.k, self.v = np.empty((2, texts, n_head, room, head_dim), dtype)

    def keep(self, texts: list[int], stop: int) -> None:
        """Drops the other texts. `stop` is how many positions are filled."""
        count = len(texts)
        self.k[:count, :, :stop] = self.k[texts, :, :stop]
        self.v[:count, :, :stop] = self.v[texts, :, :stop]
        self.k, self.v = self.k[:count], self.v[:count]

    def extend(self, k: Array, v: Array, start: int) -> tuple[Array, Array]:
        stop = start + k.shape[2]
        self.k[:, :, start:stop] = k
        self.v[:, :, start:stop] = v
        return self.k[:, :, :stop], self.v[:, :, :stop]


class CausalAttention:
    """(N, 3C) q, k and v -> (N, C), each position drawing on itself and those before it"""

    def __init__(self, n_head: int, head_dim: int, dtype: np.dtype[np.floating]) -> None:
        self.n_head, self.head_dim = n_head, head_dim
        self.scale = constant(head_dim**-0.5, dtype)
        self.cache: KeyValueCache | None = None

    def forward(self, qkv: Array, batch: Batch) -> Array:
        self.batch = batch
        heads = self._split_heads(pad(qkv, batch))
        q, k, v = self.qkv = heads[0], heads[1], heads[2]  # (B, H, T, D) each
        if self.cache:
            start = batch.positions[0]
            k, v = self.cache.extend(k, v, start)
        scores = self.scaled_dots(q, k)
        scores = hide_future(scores)
        shares = softmax(scores)  # (B, H, T, T)
        head_out = shares @ v  # @ multiplies matrices
        self.shares = shares
        return unpad(head_out.swapaxes(1, 2).reshape(batch.size * batch.length, -1), batch)

    def backward(self, dy: Array) -> Array:
        (q, k, v), shares, padded = self.qkv, self.shares, pad(dy, self.batch)
        dy = self._split_heads(padded)[0]
        dscores = softmax_backward(dy @ v.mT, shares)
        dscores *= self.scale
        dqkv = np.empty((len(padded), 3 * padded.shape[1]), dy.dtype)
        heads = self._split_heads(dqkv)
        np.matmul(dscores, k, out=heads[0])  # dq
        np.matmul(dscores.mT, q, out=heads[1])  # dk
        np.matmul(shares.mT, dy, out=heads[2])  # dv
        return unpad(dqkv, self.batch)

    def scaled_dots(self, q: Array, k: Array) -> Array:
        """q · k / √D, for every pair of positions"""
        scores: Array = q @ k.mT
        scores *= self.scale
        return scores

    def _split_heads(self, x: Array) -> Array:
        """(B × T, parts × C) -> (parts, B, H, T, D), as a view"""
        shape = (self.batch.size, self.batch.length, -1, self.n_head, self.head_dim)
        return x.reshape(shape).transpose(2, 0, 3, 1, 4)


def hide_future(scores: Array) -> Array:
    """scores + the mask, written over `scores`"""
    scores += _mask_for(scores.shape, scores.dtype)
    return scores


@lru_cache(maxsize=128)
def _mask_for(shape: tuple[int, ...], dtype: np.dtype[np.floating]) -> Array:
    """A small one is repeated for each head, which is quicker than broadcasting it each time."""
    mask = future_mask(shape[2], shape[3], dtype)
    return np.broadcast_to(mask, shape).copy() if math.prod(shape) <= FEW_ROWS * SHORT_ROW else mask


@lru_cache(maxsize=128)
def future_mask(new: int, total: int, dtype: np.dtype[np.floating]) -> Array:
    """For the last `new` of `total` positions: −∞ wherever one would see a later one."""
    mask = np.zeros((new, total), dtype)
    positions = range(total - new, total)
    for row, position in enumerate(positions):
        mask[row][position + 1 :] = -math.inf
    return mask
