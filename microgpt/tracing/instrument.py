"""A copy of a program that reports every value it assigns.

The copy is compiled from the same source, with one call added after each assignment, as pytest
does for `assert`. So gpt.py needs no tracing code, and what is reported is what it computed.
"""

import ast
import operator
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType
from typing import Any

from .. import unedited
from .faults import FILE_NAME, NAMES
from .parsing import parse
from .sites import Site, find_sites, targets_of

FUNCTIONS = ("gpt", "rmsnorm", "softmax", "chances", "losses_of", "train", "sample")
MODULE_NAME = "microgpt.gpt"

Turn = tuple[Any, ...]  # the values of a site's `loops`
Listener = Callable[[Site, Turn, Any], None]
_listener: ContextVar[Listener] = ContextVar("listener")


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Calls `listener(site, turn, value)` for each assignment that a reporting copy makes."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def load(tree: ast.Module, **names: Any) -> ModuleType:
    module = ModuleType(unedited.__name__)  # `dataclass` wants one that has been imported
    vars(module).update(NAMES | names)
    exec(compile(tree, FILE_NAME, "exec"), vars(module))
    return module


def reporting_copy(tree: ast.Module) -> ModuleType:
    transformer = _AddReports(find_sites(tree))
    reported = transformer.reported

    def report(index: int, turn: Turn, value: Any) -> None:
        _listener.get()(reported[index], turn, value)

    return load(transformer.visit(tree), _report=report, _mul=operator.mul)


class ProductsInC(ast.NodeTransformer):
    """Half of a call of `gpt()` is `dot`'s loop. `map` makes the same products, in that order."""

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        if ast.unparse(node) != "[ai * bi for ai, bi in zip(a, b)]":
            return node
        quick = parse("map(_mul, a, b)").body[0]
        assert isinstance(quick, ast.Expr)
        return ast.increment_lineno(quick.value, node.lineno - 1)


class _AddReports(ast.NodeTransformer):
    def __init__(self, sites: dict[ast.expr, Site]) -> None:
        self._sites = sites
        self.reported: list[Site] = []

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.AnnAssign) and node.value is None:
            return node
        statements = [self.generic_visit(node)]
        for target in targets_of(node):
            for part in getattr(target, "elts", [target]):
                site = self._sites.get(part)
                if not (site and site.function in FUNCTIONS and site.is_traced):
                    continue
                turn = "".join(f"{counter}, " for counter in site.loops)
                value = site.variable if site.function == "gpt" else ast.unparse(part)
                if (site.function, value) == ("gpt", "x"):
                    value = "x[:]"  # an edit may add to it in place
                call = f"_report({len(self.reported)}, ({turn}), {value})"
                statements += ast.increment_lineno(parse(call), site.line - 1).body
                self.reported.append(site)
        return statements if len(statements) > 1 else node
