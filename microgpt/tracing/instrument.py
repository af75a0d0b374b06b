"""A copy of gpt.py that reports every value it assigns.

The copy is compiled from the same source, with one call added after each assignment, as pytest
does for `assert`. So gpt.py needs no tracing code, and what is reported is what it computed.
"""

import ast
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from types import ModuleType
from typing import Any, NamedTuple

from .. import gpt

FUNCTIONS = ("gpt", "rmsnorm", "softmax", "chances")
# `gpt()` assigns x four times. Each needs a name of its own.
X_LABELS = ("x_sum", "x_embedded", "x_after_attention", "x_after_mlp")


class Site(NamedTuple):
    """One assignment in the source."""

    function: str
    variable: str
    label: str
    line: int
    depth: int  # loops around it: 1 in a layer, 2 in a head


Listener = Callable[[Site, str, Any], None]
_listener: ContextVar[Listener] = ContextVar("listener")


@cache
def address(label: str, *loop_indices: int) -> str:
    """`attn_weights.0.2` is that variable in layer 0, head 2."""
    return ".".join([label, *map(str, loop_indices)])


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Calls `listener(site, address, value)` for each assignment that `program` makes."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


class _AddReports(ast.NodeTransformer):
    def __init__(self) -> None:
        self.sites: list[Site] = []
        self._function = ""
        self._loop_variables: list[str] = []
        self._x_labels = iter(X_LABELS)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self._function = node.name
        return self.generic_visit(node) if node.name in FUNCTIONS else node

    def visit_For(self, node: ast.For) -> ast.AST:
        self._loop_variables.append(ast.unparse(node.target))
        self.generic_visit(node)
        self._loop_variables.pop()
        return node

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        return [node, *self._report(node.targets[0])]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> list[ast.stmt]:
        return [node, *self._report(node.target)]

    def _report(self, target: ast.expr) -> list[ast.stmt]:
        if self._function not in FUNCTIONS or not isinstance(target, ast.Name):
            return []
        label = next(self._x_labels) if target.id == "x" else target.id
        loops = self._loop_variables
        call = f"_report({len(self.sites)}, [{', '.join(loops)}], {target.id})"
        self.sites.append(Site(self._function, target.id, label, target.lineno, len(loops)))
        return ast.parse(call).body

    def visit_Module(self, node: ast.Module) -> ast.AST:
        for statement in node.body:
            if isinstance(statement, ast.FunctionDef | ast.ClassDef):
                self._function = ""
                self.visit(statement)
        return node


def compile_copy() -> tuple[ModuleType, list[Site]]:
    transformer = _AddReports()
    tree = transformer.visit(ast.parse(inspect.getsource(gpt)))
    sites = transformer.sites

    def report(index: int, loop_indices: list[int], value: Any) -> None:
        site = sites[index]
        _listener.get()(site, address(site.label, *loop_indices), value)

    module = ModuleType(gpt.__name__)
    vars(module)["_report"] = report
    exec(compile(tree, gpt.__file__, "exec"), vars(module))
    return module, sites


program, SITES = compile_copy()
GPT_SITES = {site.label: site for site in SITES if site.function == "gpt"}
