"""What training made of the two embedding tables."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays.parameters import Array
from ..store.caches import per_model
from ..store.model import Model

LEAST_DEGREES = 5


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


def flattened(rows: Array) -> tuple[Array, float]:
    """Each row's place along the two directions in which they differ most, and how much of all
    their variance that shows."""
    centred = rows - rows.mean(axis=0)
    left, sizes, _ = np.linalg.svd(np.pad(centred, ((0, 1), (0, 1))), full_matrices=False)
    places = (left * sizes)[:-1, :2]
    places *= np.where(places[0] > 0, -1, 1)  # a direction's sign is arbitrary: pin it
    return places, float((sizes[:2] ** 2).sum() / ((sizes**2).sum() or 1))
