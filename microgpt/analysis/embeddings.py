"""What training made of the two embedding tables."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays.parameters import Array
from ..store.caches import per_model
from ..store.model import Model

LEAST_DEGREES = 5
SMALLEST_GROUP = 3
RANDOM_GROUPS = 1000


class Order(NamedTuple):
    neighbours: float  # the mean angle between them, in degrees
    distant: float  # between rows three or more places apart
    is_clear: bool  # neighbours are closer by more than chance would make them


@dataclass(frozen=True)
class Positions:
    lengths: Array
    cosines: Array  # between each pair of rows of wpe
    untrained: list[int]  # rows that still hold their first, random values
    width: int

    @property
    def degrees(self) -> Array:
        angles: Array = np.degrees(np.arccos(self.cosines))
        return angles

    def _angles(self, nearest: int, farthest: int) -> list[float]:
        """Between trained rows that are this many positions apart."""
        rows = [row for row in range(len(self.lengths)) if row not in self.untrained]
        angles = self.degrees
        return [angles[a, b] for a in rows for b in rows if nearest <= b - a <= farthest]

    @property
    def order(self) -> Order | None:
        """`None` if too few rows are trained to compare near with far."""
        near, far = self._angles(1, 1), self._angles(3, len(self.lengths))
        if not (near and far):
            return None
        # The angle between two random rows has a deviation of about 1 / √width radians.
        error = math.degrees(math.sqrt((1 / len(near) + 1 / len(far)) / self.width))
        neighbours, distant = float(np.mean(near)), float(np.mean(far))
        return Order(neighbours, distant, distant - neighbours > max(2 * error, LEAST_DEGREES))


@per_model(32)
def positions(model: Model) -> Positions:
    wpe = model.weights["wpe"].astype(float)
    lengths = np.linalg.norm(wpe, axis=1)
    directions = wpe / (lengths[:, None] + 1e-30)
    unmoved = (model.weights["wpe"] == model.snapshots[0].weights["wpe"]).all(axis=1)
    cosines = np.clip(directions @ directions.T, -1, 1)
    # A row that fine-tuning left alone may have been trained before.
    untrained = [] if model.started_from else np.flatnonzero(unmoved).tolist()
    return Positions(lengths, cosines, untrained, model.config.n_embd)


def flattened(tables: Array) -> tuple[Array, float]:
    """(snapshots, rows, width) -> (snapshots, rows, 2), by one projection for them all.

    It keeps the two directions in which the last snapshot's rows differ most. Also gives how
    much of that snapshot's variance they show.
    """
    centred = np.pad(tables - tables.mean(axis=1, keepdims=True), ((0, 0), (0, 0), (0, 1)))
    variances, directions = np.linalg.eigh(centred[-1].T @ centred[-1])  # the smallest first
    places = centred @ directions[:, :-3:-1]
    places *= np.where(places[-1, 0] > 0, -1, 1)  # a direction's sign is arbitrary: pin it
    return places, float(variances[-2:].sum() / (variances.sum() or 1))


def closeness(rows: Array, is_member: Array) -> float:
    """The share of random groups, of as many rows, that point less alike than the members do.

    It goes by cosines. By distance, rows that training has hardly moved would seem a group.
    """
    if min(is_member.sum(), (~is_member).sum()) < SMALLEST_GROUP:
        return 0
    centred = rows - rows.mean(axis=0)
    units = centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-30)
    rivals = np.random.default_rng(0).permuted(np.tile(is_member, (RANDOM_GROUPS, 1)), axis=1)
    groups = np.vstack([is_member, rivals])
    agreement = np.linalg.norm(groups @ units, axis=1)  # it grows with the group's mean cosine
    return float((agreement[1:] < agreement[0]).mean())
