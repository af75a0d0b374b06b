"""The assignments in a source file, each with a name that outlasts an edit of its right side."""

import ast
from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import NamedTuple

# `gpt()` assigns x four times. Each needs a name of its own, which outlasts the loss of another:
# the labels and depths of those that come first, and of those that follow these variables.
X_LABELS = {
    "": [("x_sum", 0), ("x_embedded", 0)],
    "attn_in": [],
    "attn_out": [("x_after_attention", 1)],
    "mlp_in": [],
    "mlp_out": [("x_after_mlp", 1)],
}
TAKEN_LABELS = ("scaled", "probs", "trimmed", "loss", "working")  # by what is made of the logits


class Site(NamedTuple):
    """One target of one assignment."""

    function: str  # or the class, for a field; "main" outside both
    variable: str  # `q`, `m[i]`, `p.data`; for `w["wte"]`, `wte`
    label: str  # the variable; for x, one of X_LABELS, or else its count, as in `x_5`
    line: int
    loops: tuple[str, ...]  # the variables of the loops around it
    is_unpacked: bool  # as in `a, b = …`

    @property
    def depth(self) -> int:
        """In `gpt()`, 1 in a layer and 2 in a head."""
        return len(self.loops)

    @property
    def is_traced(self) -> bool:
        """Of `gpt()`, all variables but its settings, its weights and its cache."""
        if self.function == "gpt":
            return self.variable.isidentifier() and self.variable not in (
                "c",
                "w",
                "keys",
                "values",
            )
        return not self.is_unpacked


@cache
def address(label: str, *loop_indices: int) -> str:
    """`attn_weights.0.2` is that variable in layer 0, head 2."""
    return ".".join([label, *map(str, loop_indices)])


def label_in(address: str) -> str:
    """`attn_weights` of `attn_weights.0.2`, and `attn_wq` of the matrix `layer0.attn_wq`."""
    return next(part for part in reversed(address.split(".")) if not part.isdigit())


def find_sites(tree: ast.Module) -> dict[ast.expr, Site]:
    """By target, from the top of the file down."""
    x_labels, x_count = list(X_LABELS[""]), count(1)

    def label_in_gpt(variable: str, depth: int) -> str:
        if variable in X_LABELS:
            x_labels[:] = X_LABELS[variable]
        if variable != "x":
            return f"{variable}_" if variable in TAKEN_LABELS else variable
        unnamed = f"x_{next(x_count)}"
        return x_labels.pop(0)[0] if x_labels and x_labels[0][1] == depth else unnamed

    def walk(
        node: ast.AST, function: str, loops: tuple[str, ...]
    ) -> Iterator[tuple[ast.expr, Site]]:
        for target in targets_of(node):
            is_unpacked = isinstance(target, ast.Tuple | ast.List)
            for part in getattr(target, "elts", [target]):
                variable = _variable(part)
                if function == "gpt":  # to assign a cell is to assign its vector
                    variable = ast.unparse(part).partition("[")[0]
                label = label_in_gpt(variable, len(loops)) if function == "gpt" else variable
                yield part, Site(function, variable, label, part.lineno, loops, is_unpacked)
        if isinstance(node, ast.For) and (function != "gpt" or _is_over_layers_or_heads(node)):
            counter = next(n.id for n in ast.walk(node.target) if isinstance(n, ast.Name))
            loops = (*loops, counter)
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.FunctionDef | ast.ClassDef):
                yield from walk(child, child.name, ())
            elif isinstance(child, ast.stmt):
                yield from walk(child, function, loops)

    return dict(walk(tree, "main", ()))


def _is_over_layers_or_heads(loop: ast.For) -> bool:
    """Of any other loop in `gpt()`, a trace keeps what the last turn left."""
    over = ast.unparse(loop.iter)
    return ast.unparse(loop.target) in ("li", "h") or over.endswith(("n_layer)", "n_head)"))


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
