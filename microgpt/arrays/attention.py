"""Causal self-attention, for whole batches and for one new token at a time."""

from functools import lru_cache

import numpy as np

from .batches import Batch, pad, unpad
from .layers import softmax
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

    def __init__(self, n_head: int, head_dim: int) -> None:
        self.n_head, self.head_dim, self.scale = n_head, head_dim, head_dim**-0.5
        self.cache: KeyValueCache | None = None

    def forward(self, qkv: Array, batch: Batch) -> Array:
        self.batch = batch
        heads = self._split_heads(pad(qkv, batch))
        q, k, v = self.qkv = heads[0], heads[1], heads[2]  # (B, H, T, D) each
        if self.cache:
            start = batch.positions[0]
            k, v = self.cache.extend(k, v, start)
        scores = all_pairs(q, k)  # (B, H, T, T)
        scores *= self.scale
        scores += future_mask(*scores.shape[2:], q.dtype)
        self.shares = softmax(scores)
        taken = self.shares @ v  # (B, H, T, D)
        return unpad(taken.swapaxes(1, 2).reshape(batch.size * batch.length, -1), batch)

    def backward(self, dy: Array) -> Array:
        (q, k, v), shares, padded = self.qkv, self.shares, pad(dy, self.batch)
        dy = self._split_heads(padded)[0]
        dscores = all_pairs(dy, v)
        dscores *= shares
        dscores -= shares * np.add.reduce(dscores, -1, keepdims=True)
        dscores *= self.scale
        dqkv = np.empty((len(padded), 3 * padded.shape[1]), dy.dtype)
        heads = self._split_heads(dqkv)
        np.matmul(dscores, k, out=heads[0])
        np.matmul(dscores.mT, q, out=heads[1])
        np.matmul(shares.mT, dy, out=heads[2])
        return unpad(dqkv, self.batch)

    def _split_heads(self, x: Array) -> Array:
        """(B × T, parts × C) -> (parts, B, H, T, D), as a view"""
        shape = (self.batch.size, self.batch.length, -1, self.n_head, self.head_dim)
        return x.reshape(shape).transpose(2, 0, 3, 1, 4)


def all_pairs(a: Array, b: Array) -> Array:
    """a @ b.mT, stored with its last axis outermost, where NumPy reduces fastest."""
    pairs = np.empty((b.shape[2], *a.shape[:3]), a.dtype).transpose(1, 2, 0, 3)
    np.matmul(b, a.mT, out=pairs)
    return pairs.mT


@lru_cache(maxsize=128)
def future_mask(new: int, total: int, dtype: np.dtype[np.floating]) -> Array:
    """For the last `new` of `total` positions: −∞ wherever one would see a later one."""
    blocked = np.full((new, total), -np.inf, dtype)
    mask = np.triu(blocked, 1 + total - new)
    return np.asfortranarray(mask)  # as `all_pairs` lays out its scores
