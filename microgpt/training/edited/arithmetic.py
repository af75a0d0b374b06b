"""Whether a program's `backward`, `+`, `*` and `dot` act as gpt.py's do, however they are worded.

Each is tried on `Value`s that hold arrays. An array refuses `if`, `max` and `float`, so code that
accepts them does the same sums for any numbers, and what it gives for these holds for all.
"""

import random
import re
from collections.abc import Callable
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from ... import unedited
from ...tracing.faults import guarded
from ...tracing.program import SECONDS_TO_IMPORT, Program
from .state import patches_in, randomness_kept, state_of
from .symbols import needs_a_number

OF_VALUES = ("Value", "as_value", "children_first")  # as the names of their definitions begin
OF_DOT = ("dot", "sum", "zip")
THE_GRAPH = {"children", "local_grads", "children_first"}

Expression = Callable[[ModuleType, list[Any]], Any]


class Arithmetic(NamedTuple):
    """Each holds only if all before it do."""

    is_chain_rule: bool = False  # `backward` is, and nothing else looks into the graph
    takes_arrays: bool = False  # `+` and `*` do
    has_usual_operators: bool = False  # `+` and `*`
    has_usual_dot: bool = False


@lru_cache(maxsize=8)
def arithmetic_of(program: Program) -> Arithmetic:
    if _looks_into_the_graph(program):
        return Arithmetic()
    if not (patches_in(program) or any(x.startswith(OF_VALUES + OF_DOT) for x in program.changed)):
        return Arithmetic(True, True, True, True)
    with randomness_kept():
        module = program.copy(reports=False)
        vars(module)["print"] = needs_a_number
        if not _is_usual(module, _by_hand):
            return Arithmetic()
        use_usual_backward(module)
        if not _is_usual(module, _by_hand):  # its `Value` may name its fields otherwise
            return Arithmetic()
        if not (is_usual := _is_usual(module, _operators)):
            return Arithmetic(is_chain_rule=True, takes_arrays=is_usual is not None)
        return Arithmetic(True, True, True, has_usual_dot=bool(_is_usual(module, _dots)))


def use_usual_backward(module: ModuleType) -> None:
    """It suits the shortcuts, which the program's own wording may not."""
    module.Value.backward = unedited.Value.backward


def _by_hand(module: ModuleType, made: list[Any]) -> Any:
    """A graph with shared and repeated children, made without any operator."""
    rng, numbers = random.Random(0), [z.data for z in made]
    for _ in range(40):
        children = (made[-1], *rng.choices(made, k=rng.randrange(3)))
        slopes = tuple(np.sin(rng.choice(numbers)) + 2 for _ in children)
        made = [*made, module.Value(rng.choice(numbers), children, slopes)]
    return module.as_value(module.Value(numbers[0], (made[-1],), (numbers[1],)))


def _operators(module: ModuleType, leaves: list[Any]) -> Any:
    a, b, c, d, e, f, *_ = leaves
    return (a * b + c) * (2 * d + 3) * (0 + e * e) * (f * 0.7 + f) * module.as_value(1.5)


def _dots(module: ModuleType, leaves: list[Any]) -> Any:
    a, b = leaves[:20], leaves[20:]
    return module.dot(a, b) * module.dot(b[:3], b[:3]) * module.dot(a[:1], b[:1])


def _is_usual(module: ModuleType, expression: Expression) -> bool | None:
    """`None` if it cannot be told, because it looks at its numbers, prints or keeps count."""
    try:
        with guarded(SECONDS_TO_IMPORT), np.errstate(all="ignore"):
            before = state_of(module)
            own = _data_and_gradients(module, expression)
            if state_of(module) != before:
                return None
    except Exception:
        return None
    return np.allclose(own, _data_and_gradients(unedited, expression), rtol=1e-11, atol=0)


def _data_and_gradients(module: ModuleType, expression: Expression) -> Any:
    rng = np.random.default_rng(0)
    signs, sizes = rng.choice([1, -1], (40, 32)), 10.0 ** np.linspace(-15, 15, 32)
    leaves = [module.Value(numbers) for numbers in rng.uniform(1, 2, (40, 32)) * signs * sizes]
    last = expression(module, leaves)
    last.backward()
    expression(module, leaves).backward()  # a second graph adds to the same gradients
    return np.array(np.broadcast_arrays(last.data, *(z.grad for z in leaves)))


def _looks_into_the_graph(program: Program) -> bool:
    """Whether `train` leads, except by `backward`, to code that does: to count the nodes, say."""
    reached, found = set[str](), {"train"}
    while found:
        reached |= found
        codes = [code for name, code in program.definitions.items() if name.split(".")[-1] in found]
        found = {*re.findall(r"(?:id|attr)='(\w+)'", "".join(codes))} - reached
        found -= {"backward", "Value"}
    return not reached.isdisjoint(THE_GRAPH)
