"""Every weight and every value of one call, or the gradient of each; and one matrix, close up."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

import numpy as np
from markupsafe import Markup

from microgpt.phrases import Phrase, phrase
from microgpt.store.caches import cached_property
from microgpt_talk.drawing import draw
from microgpt_talk.drawing.boxes import Box, Point
from microgpt_talk.drawing.marks import Heat, gradient_heat, heat, weight_heat
from microgpt_talk.rendering.gradients import Gradients
from microgpt_talk.rendering.state import Index, SlideControls, Trait
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

PARTS = ("embedding", "attention", "mlp", "prediction")  # in the order in which they run
MOST_LINES_RULED = 64

MatrixName = Literal[
    "wte", "wpe", "attn_wq", "attn_wk", "attn_wv", "attn_wo", "mlp_fc1", "mlp_fc2", "lm_head"
]


class Wiring(NamedTuple):
    title: str
    reads: str  # nothing, for a table whose rows are looked up
    writes: str
    slug: str  # of the slide about it


WIRING: dict[MatrixName, Wiring] = {
    "wte": Wiring(phrase("letters in"), "", "tok_emb", "embedding"),
    "wpe": Wiring(phrase("places"), "", "pos_emb", "embedding"),
    "attn_wq": Wiring("Wq", "attn_in", "q", "qkv"),
    "attn_wk": Wiring("Wk", "attn_in", "k", "qkv"),
    "attn_wv": Wiring("Wv", "attn_in", "v", "qkv"),
    # Translators: at most 11 letters fit.
    "attn_wo": Wiring(phrase("mix heads"), "x_attn", "attn_out", "attention-wiring"),
    "mlp_fc1": Wiring(phrase("widen"), "mlp_in", "mlp_pre", "mlp"),
    "mlp_fc2": Wiring(phrase("narrow"), "mlp_act", "mlp_out", "mlp"),
    # Translators: at most 11 letters fit.
    "lm_head": Wiring(phrase("letters out"), "x_final", "logits", "lm-head"),
}


class Controls(SlideControls, frozen=True):
    backward: bool = False
    zoom: MatrixName | None = None
    row: Annotated[Index | None, Trait.OF_ONE_MODEL] = None
    column: Annotated[Index | None, Trait.OF_ONE_MODEL] = None


class CloseUp(NamedTuple):
    """One cell of one matrix, and the row that it is in."""

    wiring: Wiring
    rows: int
    row: int
    column: int
    lines: list[tuple[Phrase, Vec, str]]  # title, cells, tone
    result: Vec | None  # of the row's dot product
    weight: Vec
    gradient: Vec


class Diagram:
    """The first four stages go forward through the parts, and the next four back."""

    def __init__(self, view: View, controls: Controls) -> None:
        self.view, self.controls = view, controls
        self.is_backward = self._is_blamed(PARTS[-1])

    @cached_property
    def gradients(self) -> Gradients:
        return Gradients(self.view)

    def phase(self, name: str) -> str:
        if not self.is_backward:
            return self.view.phase(PARTS.index(name))
        return "arriving" if self.view.stage == _stage_back(name) else ""

    def part(self, name: str) -> "Painter":
        return self.painter(self._is_blamed(name))

    def painter(self, is_blamed: bool) -> "Painter":
        return Painter(self.view, self.gradients if is_blamed else None)

    def close_up(self, name: MatrixName) -> CloseUp:
        view, wiring, address = self.view, WIRING[name], self.view.matrix_name(name)
        gradients = self.gradients.matrix(name)
        rows, columns = gradients.values.shape
        steepest_row, steepest_column = divmod(int(np.abs(gradients.values).argmax()), columns)
        row = _chosen(self.controls.row, rows, steepest_row)
        column = _chosen(self.controls.column, columns, steepest_column)
        cells, result = view.row(address, row), None
        if wiring.reads:
            x, result = _values(view, wiring.reads), view.vec(wiring.writes).part(row)
            lines = [
                (phrase("The row’s weights"), cells, "learned"),
                (phrase("are multiplied by the input,"), x, ""),
                (phrase("cell by cell."), view.work.products(phrase("products"), cells, x), "now"),
            ]
        else:
            title = phrase("This row is the vector for one position.")
            if name == "wte":
                title = phrase("This row is the vector for %(token)s.", token=view.label(row))
            lines = [(title, cells, "learned")]
        weight, gradient = cells.part(column), gradients.cell(row, column)
        return CloseUp(wiring, rows, row, column, lines, result, weight, gradient)

    def _is_blamed(self, name: str) -> bool:
        stage = self.view.stage
        return self.controls.backward if stage is None else stage >= _stage_back(name)


@dataclass(frozen=True)
class Painter:
    """Draws a vector, a matrix or a wire with its values or, given `gradients`, with those."""

    view: View
    gradients: Gradients | None

    def wire(self, *points: Point, is_stream: bool = False, is_whole: bool = True) -> Markup:
        """One that goes on in the next panel has its head there."""
        style = ("gradient" if self.gradients else "now") + " thick" * is_stream
        if self.gradients:
            return draw.arrow(*reversed(points), style=style)
        return (draw.arrow if is_whole else draw.line)(*points, style=style)

    def strip(self, box: Box, label: str, tone: str = "muted") -> Markup:
        """A vector, along the longer side of the box."""
        vec = _values(self.view, label)
        if self.gradients:
            vec = self.gradients.vec(vec.address)
        cells = np.array([vec.values])
        colours = (gradient_heat if self.gradients else heat)(
            cells.T if box.height > box.width else cells
        )
        return draw.matrix(box, colours, vec.address, vec.query, tone=tone) + _rules(box, colours)

    def weights(self, box: Box, name: MatrixName, *, turned: bool = False) -> Markup:
        """A click on one zooms in on that cell."""
        address = self.view.matrix_name(name)
        if self.gradients:
            values, address, query = self.gradients.matrix(name)
            colours, tone = gradient_heat(values.T if turned else values), "gradient"
        else:
            colours, tone = weight_heat(self.view.model, address, turned), "learned"
            query = self.view.query(address)
        drawn = draw.matrix(
            box, colours, address, query, turned=turned, tone=tone, pick="row column"
        )
        return Markup(f'<g data-set="zoom={name}">{drawn}{_rules(box, colours)}</g>')

    def heads(self, box: Box, label: str) -> Markup:
        """A row for each head, with a cell for each position."""
        view, rows = self.view, []
        kind = "gradient" if self.gradients else "share" if label == "attn_weights" else "signed"
        for head, row in enumerate(box.down(view.config.n_head)):
            vec = (self.gradients or view).vec(label, head=head)
            rows.append(
                draw.vector(row, vec.part(view.tokens[0].position, len(view.tokens)), kind=kind)
            )
        return Markup().join(rows) + draw.outline(box, "muted")

    def remembered(self, box: Box, label: str) -> Markup:
        """The keys or the values of the earlier positions, a column each."""
        view, earlier = self.view, [token.position for token in self.view.tokens[:-1]]
        if self.gradients:
            colours = gradient_heat(self.gradients.found.vectors[view.address(label)][earlier].T)
        else:
            cache = (view.step.keys if label == "k" else view.step.values)[view.layer]
            colours = heat(np.array([cache[position] for position in earlier]).T)
        return draw.grid(box, colours) + _rules(box, colours)


def _values(view: View, label: str) -> Vec:
    return view.x_final if label == "x_final" else view.vec(label)


def _stage_back(name: str) -> int:
    return 2 * len(PARTS) - 1 - PARTS.index(name)


def _chosen(index: int | None, count: int, usual: int) -> int:
    return usual if index is None else min(index, count - 1)


def _rules(box: Box, cells: Heat) -> Markup:
    return _hairlines(box, cells.rows, cells.columns)


@lru_cache(maxsize=256)
def _hairlines(box: Box, rows: int, columns: int) -> Markup:
    """So that each number can be seen to be a cell of its own."""
    if max(rows, columns) > MOST_LINES_RULED:
        return Markup()
    across = [f"M{box.x:g} {row.y:.1f}h{box.width:g}" for row in box.down(rows)[1:]]
    down = [f"M{column.x:.1f} {box.y:g}v{box.height:g}" for column in box.across(columns)[1:]]
    return Markup(f'<path class="hairlines" d="{"".join(across + down)}"/>')


def line_of(box: Box, index: int, count: int) -> Box:
    """Where one row of a matrix lies."""
    return Box(box.x, box.y + box.height * index / count, box.width, box.height / count)
