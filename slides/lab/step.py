"""`gpt()`, one statement at a time."""

import ast
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

from microgpt.phrases import counted
from microgpt.tracing.program import Program
from microgpt_talk.rendering.vec import Vec
from microgpt_talk.rendering.view import View

from .bench import BenchControls

CODE_LINES_SHOWN = 15  # besides the first


class Controls(BenchControls, frozen=True):
    pass


class Statement(NamedTuple):
    """One statement of `gpt()`, in one turn of its loops."""

    line: int
    layer: int
    head: int | None


@lru_cache(maxsize=32)
def statements(program: Program, n_layer: int, n_head: int) -> list[Statement]:
    def walk(body: list[ast.stmt], layer: int, head: int | None, depth: int) -> list[Statement]:
        found = []
        for statement in body:
            if not isinstance(statement, ast.For):
                found.append(Statement(statement.lineno, layer, head))
                continue
            for turn in range(n_head if depth else n_layer):
                place: tuple[int, int | None] = (layer, turn) if depth else (turn, None)
                found += [
                    Statement(statement.lineno, *place),
                    *walk(statement.body, *place, depth + 1),
                ]
            layer = found[-1].layer
        return found

    return walk(program.source.function("gpt").body, 0, None, 0)


class Variable(NamedTuple):
    name: str  # as the code spells it
    matrix: str  # that made it, if one did
    vec: Vec
    line: int


@dataclass(frozen=True)
class Stepping:
    view: View  # in this statement's layer and head
    count: int
    line: int
    window: tuple[int, int]  # of lines
    rows: list[Variable]
    result_name: str
    result: Any


def stepping(view: View) -> Stepping:
    source = view.program.source
    every = statements(view.program, view.config.n_layer, view.config.n_head)
    stage = view.stage
    now = every[-1] if stage is None else every[min(stage, len(every) - 1)]
    if stage is not None:
        view = view.with_state(layer=now.layer, head=view.head if now.head is None else now.head)
    rows = []
    result_name = ""
    result: Any = None
    for site in view.program.gpt_sites.values():
        vec = view.vec(site.label)
        if site.line == now.line:
            result_name, result = site.variable, vec.values
        if isinstance(vec.values, list) and isinstance(vec.values[0], float):
            text = source.lines[site.line - 1].text
            matrix = next((m for m in view.model.weights if f'{m.split(".")[-1]}"]' in text), "")
            # x_attn is made empty, and the trace holds it as the heads left it.
            line = (
                source.excerpt("x_attn.extend")[0].number if site.label == "x_attn" else site.line
            )
            rows.append(Variable(site.variable, matrix.split(".")[-1], vec, line))
    rows.sort(key=lambda row: row.line)
    if not result_name:
        result_name, result = _side_effect(view, now)
    lines = source.excerpt("gpt")
    first = min(
        max(now.line - CODE_LINES_SHOWN // 2, lines[0].number), lines[-1].number - CODE_LINES_SHOWN
    )
    window = (first, first + CODE_LINES_SHOWN)
    if result_name == "x_attn":  # the trace holds the finished list
        result = result[: 0 if now.head is None else (now.head + 1) * view.head_dim]
    return Stepping(view, len(every), now.line, window, rows, result_name, result)


def _side_effect(view: View, now: Statement) -> tuple[str, Any]:
    """What a line that has no single target changes."""
    text = view.program.source.lines[now.line - 1].text
    effects: dict[str, tuple[str, Any]] = {
        "for li": ("li", now.layer),
        "for h": ("h", now.head),
        "keys": ("keys[li]", view.step.keys[view.layer]),
        "values": ("values[li]", view.step.values[view.layer]),
        "x_attn": ("x_attn", view.vec("x_attn").values),
        "return": ("logits", view.vec("logits").values),
    }
    weights = ("w", counted("%(num)s matrix", "%(num)s matrices", len(view.model.weights)))
    return next((effect for start, effect in effects.items() if text.startswith(start)), weights)
