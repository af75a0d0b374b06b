"""The workbench."""

import ast
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from microgpt.arrays.batches import Corpus
from microgpt.errors import InputError
from microgpt.sampling.trimming import likeliest_first
from microgpt.tracing import expression
from microgpt.tracing.instrument import SITES

from ..drawing.marks import Choice, choices
from ..rendering.source import source
from ..rendering.view import Vec, View

CODE_LINES_SHOWN = 19
TOKENS_COMPARED = 10
MOST_COLUMNS, MOST_IN_A_COLUMN = 8, 5


class Moment(NamedTuple):
    """One statement of `gpt()`, in one turn of its loops."""

    line: int
    layer: int
    head: int | None


@cache
def moments(n_layer: int, n_head: int) -> list[Moment]:
    def walk(body: list[ast.stmt], layer: int, head: int | None, depth: int) -> list[Moment]:
        found = []
        for statement in body:
            if not isinstance(statement, ast.For):
                found.append(Moment(statement.lineno, layer, head))
                continue
            for turn in range(n_head if depth else n_layer):
                place: tuple[int, int | None] = (layer, turn) if depth else (turn, None)
                found += [
                    Moment(statement.lineno, *place),
                    *walk(statement.body, *place, depth + 1),
                ]
            layer = found[-1].layer
        return found

    return walk(source().function("gpt").body, 0, None, 0)


class Row(NamedTuple):
    name: str  # as the code spells it
    matrix: str  # that made it, if one did
    vec: Vec
    line: int


@dataclass(frozen=True)
class Stepping:
    view: View  # in this moment's layer and head
    count: int
    line: int
    window: tuple[int, int]  # of lines
    rows: list[Row]
    result_name: str
    result: Any


def stepping(view: View) -> Stepping:
    every = moments(view.config.n_layer, view.config.n_head)
    stage = view.state.stage
    now = every[-1] if stage is None else every[min(stage, len(every) - 1)]
    if stage is not None:
        view = view.with_state(layer=now.layer, head=view.head if now.head is None else now.head)
    rows = []
    result_name = ""
    result: Any = None
    for site in (site for site in SITES if site.function == "gpt"):
        vec = view.vec(site.label)
        if site.line == now.line:
            result_name, result = site.variable, vec.values
        if isinstance(vec.values, list) and isinstance(vec.values[0], float):
            text = source().lines[site.line - 1].text
            matrix = next((m for m in view.model.weights if f'{m.split(".")[-1]}"]' in text), "")
            # x_attn is made empty, and the trace holds it as the heads left it.
            line = (
                source().excerpt("x_attn.extend")[0].number if site.label == "x_attn" else site.line
            )
            rows.append(Row(site.variable, matrix.split(".")[-1], vec, line))
    rows.sort(key=lambda row: row.line)
    if not result_name:
        result_name, result = _side_effect(view, now)
    lines = source().excerpt("gpt")
    first = min(
        max(now.line - CODE_LINES_SHOWN // 2, lines[0].number), lines[-1].number - CODE_LINES_SHOWN
    )
    window = (first, first + CODE_LINES_SHOWN)
    if result_name == "x_attn":  # the trace holds the finished list
        result = result[: 0 if now.head is None else (now.head + 1) * view.head_dim]
    return Stepping(view, len(every), now.line, window, rows, result_name, result)


def _side_effect(view: View, now: Moment) -> tuple[str, Any]:
    """What a line that has no single target changes."""
    text = source().lines[now.line - 1].text
    effects: dict[str, tuple[str, Any]] = {
        "for li": ("li", now.layer),
        "for h": ("h", now.head),
        "keys": ("keys[li]", view.step.keys[view.layer]),
        "values": ("values[li]", view.step.values[view.layer]),
        "x_attn": ("x_attn", view.vec("x_attn").values),
        "return": ("logits", view.vec("logits").values),
    }
    weights = ("w", f"{len(view.model.weights)} matrices")
    return next((effect for start, effect in effects.items() if text.startswith(start)), weights)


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


def editing(view: View) -> Editing:
    weights, state = view.model.weights, view.state
    matrix = state.matrix if state.matrix in weights else "lm_head"
    rows, columns = weights[matrix].shape
    row, column = min(state.row or 0, rows - 1), min(state.column or 0, columns - 1)
    original = float(view.with_state(off="", edits="").model.weights[matrix][row, column])
    edited = [divmod(edit.cell, columns) for edit in state.weight_edits if edit.matrix == matrix]
    cell = view.row(matrix, row).part(column)
    undone = state.edits.rpartition(",")[0]
    return Editing(matrix, (rows, columns), row, column, cell, original, edited, undone)


class Side(NamedTuple):
    view: View
    next: list[Choice | None]  # None for a token that this model lacks
    loss: float


def comparison(view: View) -> tuple[list[str], list[Side], float]:
    """The labels of the likeliest tokens, each model's side, and the largest probability."""
    name = view.state.other or view.rival
    whole = {"step": None, "off": "", "edits": ""}
    other = view.with_state(model=name, prefix=view.context, position=None, **whole)
    tables = [
        {c.label: c for c in choices(v, v.vec("probs"), likeliest_first(v.read("probs"))[:200])}
        for v in (view, other)
    ]
    highest: dict[str, float] = {}
    for choice in (choice for table in tables for choice in table.values()):
        highest[choice.label] = max(choice.value, highest.get(choice.label, 0))
    labels = sorted(highest, key=lambda label: -highest[label])[:TOKENS_COMPARED]
    sides = [
        Side(v, [table.get(label) for label in labels], _word_loss(v))
        for v, table in zip((view, other), tables, strict=True)
    ]
    return labels, sides, highest[labels[0]]


def _word_loss(view: View) -> float:
    corpus = Corpus([view.context], view.model.uchars, view.config.block_size)
    return view.model.network().loss(corpus.batch(0, 1))


class Placed(NamedTuple):
    node: expression.Node
    column: int
    share: float  # of the way down its column


def graph(view: View) -> tuple[list[Placed], int, str]:
    """The expression's nodes, the number of columns, and any problem with it."""
    try:
        nodes = expression.evaluate(view.state.expression, view.state.given)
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
