"""Editing one weight."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from microgpt_talk.drawing.boxes import Box
from microgpt_talk.rendering.state import Index, Trait
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from .bench import BenchControls


class Controls(BenchControls, frozen=True):
    matrix: str = Field(default="lm_head", max_length=20)
    row: Annotated[Index, Trait.OF_ONE_MODEL] = 0
    column: Index = 0


@dataclass(frozen=True)
class Editing:
    matrix: str
    shape: tuple[int, ...]
    row: int
    column: int
    cell: Vec
    original: float
    edited: list[tuple[int, int]]  # (row, column) in this matrix
    undone: str  # the value of `edits` without the last

    def square(self, table: Box, row: int, column: int) -> Box:
        """Where a cell lies, if the matrix fills `table`."""
        rows, columns = self.shape
        centre = table.at((column + 0.5) / columns, (row + 0.5) / rows)
        return centre.box(table.width / columns, table.height / rows)


def editing(view: View, controls: Controls) -> Editing:
    weights = view.model.weights
    matrix = controls.matrix if controls.matrix in weights else "lm_head"
    rows, columns = weights[matrix].shape
    row, column = min(controls.row, rows - 1), min(controls.column, columns - 1)
    original = float(view.altered(off="", edits="").model.weights[matrix][row, column])
    edited = [divmod(edit.cell, columns) for edit in controls.weight_edits if edit.matrix == matrix]
    cell = view.row(matrix, row).part(column)
    undone = controls.edits.rpartition(",")[0]
    return Editing(matrix, (rows, columns), row, column, cell, original, edited, undone)
