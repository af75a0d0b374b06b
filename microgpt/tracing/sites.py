"""The assignments in a source file, each with a name that outlasts an edit of its right side."""

import ast
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

# `gpt()` assigns x four times. Each needs a name of its own.
X_LABELS = ("x_sum", "x_embedded", "x_after_attention", "x_after_mlp")


class Site(NamedTuple):
    """One target of one assignment."""

    function: str  # or the class, for a field; "main" outside both
    variable: str  # `q`, `m[i]`, `p.data`; for `w["wte"]`, `wte`
    label: str  # the variable, or one of X_LABELS
    line: int
    loops: tuple[str, ...]  # the variables of the loops around it
    is_unpacked: bool  # as in `a, b = …`

    @property
    def depth(self) -> int:
        """In `gpt()`, 1 in a layer and 2 in a head."""
        return len(self.loops)


@cache
def address(label: str, *loop_indices: int) -> str:
    """`attn_weights.0.2` is that variable in layer 0, head 2."""
    return ".".join([label, *map(str, loop_indices)])


def find_sites(tree: ast.Module) -> dict[ast.expr, Site]:
    """By target, from the top of the file down."""
    x_labels = iter(X_LABELS)

    def walk(
        node: ast.AST, function: str, loops: tuple[str, ...]
    ) -> Iterator[tuple[ast.expr, Site]]:
        for target in targets_of(node):
            is_unpacked = isinstance(target, ast.Tuple | ast.List)
            for part in getattr(target, "elts", [target]):
                variable = label = _variable(part)
                if (function, variable) == ("gpt", "x"):
                    label = next(x_labels, variable)
                yield part, Site(function, variable, label, part.lineno, loops, is_unpacked)
        if isinstance(node, ast.For):
            counter = next(n.id for n in ast.walk(node.target) if isinstance(n, ast.Name))
            loops = (*loops, counter)
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.FunctionDef | ast.ClassDef):
                yield from walk(child, child.name, ())
            elif isinstance(child, ast.stmt):
                yield from walk(child, function, loops)

    return dict(walk(tree, "main", ()))


def targets_of(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Assign):
        return node.targets
    return [node.target] if isinstance(node, ast.AnnAssign | ast.AugAssign) else []


def _variable(target: ast.expr) -> str:
    match target:
        case ast.Subscript(
            slice=ast.Constant(str(key)) | ast.JoinedStr([*_, ast.Constant(str(key))])
        ):
            return key.lstrip(".")
    return ast.unparse(target)
