"""The largest type in which a Markdown slide fits the stage.

It is reckoned here, a little generously, so that it also holds on paper and `check` can tell.
The measures are those of static/css/lecture.css, in ems.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ..rendering.formats import width_in_letters

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode

    from .formulas import Formula

MOST_TITLE_LETTERS = 80
SMALLEST_CODE = 18
LETTER, CODE_LETTER = 0.53, 0.6
LINE, GAP, INDENT = 1.35, 0.6, 1.4


class Room(NamedTuple):
    width: int
    height: int
    sizes: tuple[int, ...]


WHOLE_STAGE = Room(1400, 610, (40, 36, 32, 28, 24, 20))
BESIDE_PICTURES = Room(740, 610, (36, 32, 28, 24, 20))
BESIDE_A_FIGURE = Room(570, 440, (28, 24, 20))
TAKEAWAY_BELOW, TAKEAWAY_BESIDE = Room(1500, 74, (26,)), Room(600, 200, (28,))


def size_that_fits(blocks: Sequence[SyntaxTreeNode], room: Room) -> int | None:
    for size in room.sizes:
        if (_stacked(blocks, room.width / size, size) - GAP) * size <= room.height:
            return size
    return None


def _stacked(blocks: Sequence[SyntaxTreeNode], width: float, size: int) -> float:
    return sum(_height(block, max(width, 1), size) + GAP for block in blocks)


def _height(block: SyntaxTreeNode, width: float, size: int) -> float:
    match block.type:
        case "paragraph" | "th" | "td":
            return _wrapped(block, width)
        case "heading":
            return 1.15 * _wrapped(block, width / 1.2)
        case "fence" | "code_block":
            lines, scale = block.content.splitlines(), max(0.8, SMALLEST_CODE / size)
            widest = max(map(width_in_letters, lines), default=0) * CODE_LETTER * scale
            return (len(lines) * 1.4 + 1.4) * scale if widest + 2 <= width else math.inf
        case "math_block":
            formula: Formula = block.meta["formula"]
            return formula.height + 0.3 if formula.width + 2 <= width else math.inf
        case "table":
            rows_of_cells = [row.children for part in block.children for row in part.children]
            return sum(
                max(_height(cell, max(width / len(cells) - 1, 1), size) for cell in cells) + 0.55
                for cells in rows_of_cells
            )
        case "bullet_list" | "ordered_list" | "blockquote":
            return _stacked(block.children, width - INDENT, size) - GAP
    return max(_stacked(block.children, width, size) - GAP, 0)


def _wrapped(block: SyntaxTreeNode, width: float) -> float:
    lines, tallest = [0.0], LINE  # as the writer broke them
    for node in block.walk():
        if node.type == "hardbreak":
            lines.append(0)
        elif node.type.startswith("math_inline"):
            formula: Formula = node.meta["formula"]
            lines[-1] += formula.width
            tallest = max(tallest, formula.height)
        elif node.type in ("text", "code_inline", "softbreak"):
            each = LETTER if node.type == "text" else CODE_LETTER
            lines[-1] += (width_in_letters(node.content) or 1) * each
    return LINE * sum(max(1, math.ceil(line / width)) for line in lines) + tallest - LINE
