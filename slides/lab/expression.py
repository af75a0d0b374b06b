"""A typed expression, as a graph of `Value`s."""

from typing import NamedTuple

from pydantic import Field

from microgpt.errors import InputError
from microgpt.phrases import phrase
from microgpt.tracing import expression
from microgpt_talk.drawing.bars import from_zero
from microgpt_talk.drawing.boxes import Box, Point
from microgpt_talk.rendering.state import MOST_TYPED

from .bench import BenchControls

MOST_LEVELS, MOST_IN_A_LEVEL = 8, 5
NODE_WIDTH, NODE_HEIGHT, LANE = 128, 62, 14


class Controls(BenchControls, frozen=True):
    expression: str = Field(default="(a * b + relu(c)) ** 2 / a", max_length=MOST_TYPED)
    given: str = Field(default="a = 2, b = -3, c = 10", max_length=MOST_TYPED)


class PlacedNode(NamedTuple):
    node: expression.Node
    level: int  # from the top, where the sources are
    place: int  # in its level, from the left
    neighbours: int  # in its level, itself included


class Drawing(NamedTuple):
    boxes: list[Box]  # one for each node
    wires: list[tuple[int, list[Point]]]  # the node that each leads to, and its way there


def graph(controls: Controls) -> tuple[list[PlacedNode], str]:
    """The expression's nodes, and any problem with it."""
    try:
        nodes = expression.evaluate(controls.expression, controls.given)
    except InputError as error:
        return [], error.args[0]
    depths = [0] * len(nodes)  # steps before the result
    for index, node in reversed(list(enumerate(nodes))):
        for earlier in node.sources:
            depths[earlier] = max(depths[earlier], depths[index] + 1)
    if max(depths) >= MOST_LEVELS or max(map(depths.count, depths)) > MOST_IN_A_LEVEL:
        return [], phrase("That is too large to draw. Try something shorter.")
    placed = [
        PlacedNode(node, max(depths) - depth, depths[:index].count(depth), depths.count(depth))
        for index, (node, depth) in enumerate(zip(nodes, depths, strict=True))
    ]
    return placed, ""


def drawing(placed: list[PlacedNode], box: Box) -> Drawing:
    """From the top down. A wire that skips a level goes round by the nearer side."""
    levels = box.inset(LANE, 0).down(placed[-1].level + 1)
    boxes = [
        levels[at.level].across(at.neighbours)[at.place].inset(3, 9).within(NODE_WIDTH, NODE_HEIGHT)
        for at in placed
    ]
    wires = []
    for index, at in enumerate(placed):
        sources = sorted(at.node.sources, key=lambda source: boxes[source].x)
        for order, source in enumerate(sources):
            start = boxes[source].bottom
            if at.level - placed[source].level == 1:
                wires.append((index, [start, boxes[index].at((order + 1) / (len(sources) + 1), 0)]))
                continue
            side = start.x > box.centre.x
            lane, end = box.inset(3, 0).at(side, 0), boxes[index].at(0.1 + 0.8 * side, 0)
            leave, enter = start.moved(0, 9), end.moved(0, -18)
            way = [start, leave, lane.level_with(leave), lane.level_with(enter), enter, end]
            wires.append((index, way))
    return Drawing(boxes, wires)


def gradient_bar(track: Box, node: expression.Node, among: list[expression.Node]) -> Box:
    grads = [0, *(other.value.grad for other in among)]
    return from_zero(track, node.value.grad, (min(grads), max(grads)))
