"""What training made of wpe."""

import math
from dataclasses import dataclass

from microgpt.analysis import embeddings
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt_talk.drawing.boxes import Point
from microgpt_talk.drawing.marks import Heat, heat


@dataclass(frozen=True)
class PositionMap:
    lengths: list[float]
    cosines: Heat
    untrained: list[int]
    order: embeddings.Order | None


@per_model(32)
def position_map(model: Model) -> PositionMap:
    found = embeddings.positions(model)
    return PositionMap(found.lengths.tolist(), heat(found.cosines), found.untrained, found.order)


def turned(corner: Point, reach: float, degrees: float) -> Point:
    """The tip of an arrow that starts out level and is turned upward."""
    angle = math.radians(degrees)
    return corner.moved(reach * math.cos(angle), -reach * math.sin(angle))
