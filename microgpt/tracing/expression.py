"""A typed expression, run on `Value`. It is parsed, never executed."""

import ast
from dataclasses import dataclass
from typing import NamedTuple

from ..errors import InputError
from ..phrases import phrase
from ..unedited import Value

MOST_NODES = 13
ALLOWED = phrase("numbers, names, + − * /, ** with a plain number, relu(), exp() and log()")


class Node(NamedTuple):
    label: str
    value: Value
    sources: tuple[int, ...]  # earlier nodes
    is_variable: bool = False


def evaluate(expression: str, assignments: str) -> list[Node]:
    """Runs forward and backward. The last node is the result. `assignments`: `a=2, b=-3`."""
    try:
        graph = _Graph(_variables(assignments), [])
        graph.add(ast.parse(expression.strip().replace("^", "**"), mode="eval").body)
        graph.nodes[-1].value.backward()
    except InputError:
        raise
    except (SyntaxError, ValueError):
        raise InputError(
            phrase("That is not a whole expression. You can use %(allowed)s.", allowed=ALLOWED)
        ) from None
    except ZeroDivisionError:
        raise InputError(phrase("That divides by zero, in the value or in its slope.")) from None
    except OverflowError:
        raise InputError(phrase("A number in that expression grows too large.")) from None
    if not all(abs(node.value.data) + abs(node.value.grad) < 1e99 for node in graph.nodes):
        raise InputError(phrase("A number in that expression grows too large."))
    return graph.nodes


def _variables(assignments: str) -> dict[str, float]:
    variables = {}
    for assignment in filter(str.strip, assignments.replace(";", ",").split(",")):
        name, _, number = assignment.partition("=")
        try:
            variables[name.strip()] = float(number)
        except ValueError:
            raise InputError(
                phrase("“%(text)s” should look like a = 2.", text=assignment.strip())
            ) from None
    return variables


def _number(tree: ast.expr) -> float | None:
    match tree:
        case ast.Constant(value=int(number) | float(number)):
            return float(number)
        case ast.UnaryOp(ast.USub(), ast.Constant(value=int(number) | float(number))):
            return -float(number)
    return None


@dataclass
class _Graph:
    variables: dict[str, float]
    nodes: list[Node]

    def add(self, tree: ast.expr) -> int:
        if isinstance(tree, ast.Name):
            for index, node in enumerate(self.nodes):
                if node.is_variable and node.label == tree.id:
                    return index
        self.nodes.append(self._node(tree))
        if len(self.nodes) > MOST_NODES:
            raise InputError(
                phrase("There is room for %(most)s Values. Try something shorter.", most=MOST_NODES)
            )
        return len(self.nodes) - 1

    def _node(self, tree: ast.expr) -> Node:
        if (number := _number(tree)) is not None:
            return Node("number", Value(number), ())
        match tree:
            case ast.Name(name) if name in self.variables:
                return Node(name, Value(self.variables[name]), (), is_variable=True)
            case ast.Name(name):
                raise InputError(phrase("Give %(name)s a value, as in %(name)s = 2.", name=name))
            case ast.UnaryOp(ast.USub(), operand):
                at, a = self._source(operand)
                return Node("negate", -a, (at,))
            case ast.BinOp(base, ast.Pow(), exponent) if (power := _number(exponent)) is not None:
                at, a = self._source(base)
                if a.data < 0 and not power.is_integer():
                    raise InputError(phrase("A negative number has no fractional power."))
                return Node(f"^ {power:g}", a**power, (at,))
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() | ast.Div() as sign, right):
                (i, a), (j, b) = self._source(left), self._source(right)
                if isinstance(sign, ast.Div):
                    return Node("÷", a / b, (i, j))
                results = {ast.Add: ("+", a + b), ast.Sub: ("−", a - b)}
                return Node(*results.get(type(sign), ("×", a * b)), (i, j))
            case ast.Call(ast.Name("relu" | "exp" | "log" as function), [argument], []):
                at, a = self._source(argument)
                return Node(function, _apply(function, a), (at,))
        raise InputError(
            phrase(
                "“%(part)s” is not allowed. You can use %(allowed)s.",
                part=ast.unparse(tree),
                allowed=ALLOWED,
            )
        )

    def _source(self, tree: ast.expr) -> tuple[int, Value]:
        index = self.add(tree)
        return index, self.nodes[index].value


def _apply(function: str, a: Value) -> Value:
    if function == "relu":
        return a.relu()
    if function == "exp":
        return a.exp()
    if a.data <= 0:
        raise InputError(
            phrase("log needs a number above 0, and got %(value)s.", value=format(a.data, "g"))
        )
    return a.log()
