"""Names and texts as arrays of token ids."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .parameters import Array

MOST_LOGITS = 4_000_000
SEPARATOR = chr(0x10FFFF)  # Unicode promises that this is never a character


class Batch(NamedTuple):
    """Names laid end to end. Only attention needs them side by side, and pads them itself."""

    tokens: Array  # (N,)
    targets: Array  # (N,) the token that comes next
    positions: Array  # (N,)
    size: int  # B
    length: int  # T
    slots: Array | None  # (N,) places in the B × T grid; None when the grid is full


class Corpus:
    """A list of names, encoded once; a batch is then a slice of it."""

    def __init__(self, names: Sequence[str], uchars: Sequence[str], block_size: int) -> None:
        # The separator sorts after every letter, so it gets the id of BOS.
        ids = encode(SEPARATOR.join(["", *names, ""]), uchars)
        tokens, targets = ids[:-1], ids[1:]
        [starts] = (ids == len(uchars)).nonzero()
        lengths = starts[1:] - starts[:-1]  # in positions, counting BOS
        owners = np.arange(len(names)).repeat(lengths)
        positions = np.arange(len(tokens)) - starts[owners]

        self._logits_a_name = (len(uchars) + 1) * block_size
        fits = positions < block_size
        self._tokens, self._targets = tokens[fits], targets[fits]
        self._owners, self._positions = owners[fits], positions[fits]
        kept = np.minimum(lengths, block_size)
        self._lengths: list[int] = kept.tolist()
        self._starts: list[int] = [0, *kept.cumsum().tolist()]

    def __len__(self) -> int:
        return len(self._lengths)

    def batch(self, first: int, size: int) -> Batch:
        """Up to `size` names, from the one at `first`."""
        size = min(size, len(self) - first)
        span = slice(self._starts[first], self._starts[first + size])
        positions = self._positions[span]
        length = max(self._lengths[first : first + size])
        is_full = len(positions) == size * length
        slots = None if is_full else (self._owners[span] - first) * length + positions
        return Batch(self._tokens[span], self._targets[span], positions, size, length, slots)

    def batches(self, size: int) -> list[Batch]:
        return [self.batch(first, size) for first in range(0, len(self), size)]

    def test_batches(self) -> list[Batch]:
        """As large as is fast, and small enough that their logits fit in memory."""
        return self.batches(min(max(MOST_LOGITS // self._logits_a_name, 1), 256))


def split(batch: Batch, size: int) -> Iterator[Batch]:
    """The same names, `size` at a time."""
    if batch.size <= size:
        yield batch
        return
    starts = [*(batch.positions == 0).nonzero()[0].tolist(), len(batch.tokens)]
    for first in range(0, batch.size, size):
        count = min(size, batch.size - first)
        span = slice(starts[first], starts[first + count])
        positions = batch.positions[span]
        length = int(positions.max()) + 1
        is_full = len(positions) == count * length
        slots = None if is_full else (np.cumsum(positions == 0) - 1) * length + positions
        yield Batch(batch.tokens[span], batch.targets[span], positions, count, length, slots)


def encode(text: str, uchars: Sequence[str]) -> Array:
    return _code_points("".join(uchars)).searchsorted(_code_points(text))


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


def chunks(text: Array, starts: Array, length: int) -> Batch:
    """Stretches of running text, each with its targets one place further on."""
    xs, ys = [], []
    for start in starts.tolist():
        stop = start + length
        x = text[start:stop]
        y = text[start + 1 : stop + 1]
        xs.append(x)
        ys.append(y)
    positions = np.tile(np.arange(length), len(starts))
    return Batch(np.concatenate(xs), np.concatenate(ys), positions, len(starts), length, None)


def one_text(ids: Sequence[int], start: int) -> Batch:
    """Tokens to read and not to score, from position `start`."""
    return in_step([ids], start)


def in_step(ids: Sequence[Sequence[int]], start: int) -> Batch:
    """`one_text` for several texts of one length."""
    tokens, length = np.array(ids).ravel(), len(ids[0])
    positions = start + np.arange(len(tokens)) % length
    return Batch(tokens, tokens, positions, len(ids), length, None)


def pad(x: Array, batch: Batch) -> Array:
    """(N, C) -> (B × T, C), with zeros after each name's end"""
    if batch.slots is None:
        return x
    grid = np.zeros((batch.size * batch.length, x.shape[1]), x.dtype)
    grid[batch.slots] = x
    return grid


def unpad(grid: Array, batch: Batch) -> Array:
    return grid if batch.slots is None else grid.take(batch.slots, 0)
