"""A typed expression, as a graph of `Value`s."""

from typing import NamedTuple

from pydantic import Field

from microgpt.errors import InputError
from microgpt.tracing import expression
from microgpt_talk.rendering.state import (
    MOST_TYPED,
)

from .bench import BenchControls

MOST_COLUMNS, MOST_IN_A_COLUMN = 8, 5


class Controls(BenchControls, frozen=True):
    expression: str = Field(default="(a * b + relu(c)) ** 2 / a", max_length=MOST_TYPED)
    given: str = Field(default="a = 2, b = -3, c = 10", max_length=MOST_TYPED)


class Placed(NamedTuple):
    node: expression.Node
    column: int
    share: float  # of the way down its column


def graph(controls: Controls) -> tuple[list[Placed], int, str]:
    """The expression's nodes, the number of columns, and any problem with it."""
    try:
        nodes = expression.evaluate(controls.expression, controls.given)
    except InputError as error:
        return [], 0, str(error)
    depths = [0] * len(nodes)  # steps before the result
    for index, node in reversed(list(enumerate(nodes))):
        for earlier in node.sources:
            depths[earlier] = max(depths[earlier], depths[index] + 1)
    if max(depths) >= MOST_COLUMNS or max(map(depths.count, depths)) > MOST_IN_A_COLUMN:
        return [], 0, "That is too large to draw. Try something shorter."
    placed = [
        Placed(node, max(depths) - depth, (depths[:index].count(depth) + 0.5) / depths.count(depth))
        for index, (node, depth) in enumerate(zip(nodes, depths, strict=True))
    ]
    return placed, max(depths) + 1, ""
