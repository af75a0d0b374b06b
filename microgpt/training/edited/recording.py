"""One run of a program's own `gpt()`, `softmax` and `surprise` on symbols."""

import pickle
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ...arrays.parameters import Array
from ...tracing.program import Program, shipped_program
from . import operations
from .symbols import Matrix, NeedsANumberError, Note, Row, Symbol, Tape, TokenId, needs_a_number

# A recording does the work of these without running them, so they must be as they were.
TAKEN_OVER = {
    "Value",
    "Value.backward",
    "as_value",
    "children_first",
    "GPT.encode",
    "GPT.losses_of",
}
THE_LOOP = {"GPT.parameters", "GPT.train"}  # if edited, these run as written around a recording


class Recording(NamedTuple):
    notes: list[Note]  # each after those of its operands
    losses: list[Symbol]  # one a position


class KeepsStateError(Exception):
    """It draws random numbers or remembers something, so one run does not stand for all."""


def cannot_be_taken_over(program: Program) -> list[str]:
    """The edits that only running the file as it is written would honour."""
    return sorted(
        name
        for name in program.changed
        if name in TAKEN_OVER or name.startswith(("Value.__", "GPT.__")) or _is_a_patch(name)
    )


def record(
    program: Program, config: Any, uchars: list[str], weights: Mapping[str, Array], positions: int
) -> Recording:
    module = program.copy(reports=False)
    tape = _take_notes_in(module, program.changed)
    state_dict, start = {}, 0
    for name, matrix in weights.items():
        state_dict[name] = Matrix(tape, name, matrix.shape, start)
        start += matrix.size
    model = module.GPT(config, uchars, state_dict)
    before = _state_of(module, model)

    keys, values, losses = model.new_cache(), model.new_cache(), []
    for tape.position in range(positions):  # as in `losses_of`
        probs = module.softmax(model.gpt(TokenId(), tape.position, keys, values))
        loss = module.surprise(tape.apply(operations.Target(), probs, tape.position))
        losses.append(tape.apply(operations.Sum(), [loss]))

    if _state_of(module, model) != before:
        raise KeepsStateError
    return Recording([*tape.notes.values()], losses)


def _is_a_patch(name: str) -> bool:
    """A loose statement, such as `GPT.train = mine`, may change anything."""
    return not name.replace(".", "").isidentifier() and not name.startswith(("import ", "from "))


def _take_notes_in(module: ModuleType, changed: frozenset[str]) -> Tape:
    names = vars(module)
    own_dot, own_linear, as_value = module.dot, module.linear, module.as_value

    def or_cell_by_cell(function: Callable[..., Any]) -> Callable[..., Any]:
        """A leaky relu with an `if` in it cannot be recorded, but all around it can."""

        def attempt(*given: Any, **named: Any) -> Any:
            try:
                return function(*given, **named)
            except NeedsANumberError:
                z, *settings = given or [None]
                is_plain = all(isinstance(setting, int | float) for setting in settings)
                if named or not is_plain or not isinstance(z, Symbol):
                    raise
                return tape.apply(operations.Call(function, tuple(settings), as_value), [z])

        return attempt

    def dot(a: Sequence[Any], b: Sequence[Any]) -> Any:
        for x, row in ((a, b), (b, a)):
            if isinstance(row, Row) and isinstance(x, list | tuple) and len(x) == len(row):
                return row.matrix.times(x)[row.number]
        operands = [*chain.from_iterable(zip(a, b, strict=False))]
        if _has_symbols(operands):
            return tape.apply(operations.Dot(), operands)
        return own_dot(operands[::2], operands[1::2])

    def linear(x: Sequence[Any], w: Sequence[Any]) -> Any:
        return [*w.times(x)] if isinstance(w, Matrix) and len(x) == w.width else own_linear(x, w)

    def total(terms: Iterable[Any], start: Any = 0) -> Any:
        if _has_symbols(terms := list(terms)):
            return tape.apply(operations.Sum(), [start, *terms])
        return sum(terms, start)

    def extreme(builtin: Callable[..., Any], sign: int) -> Callable[..., Any]:
        def choose(*given: Any, **named: Any) -> Any:
            among = list(given[0] if len(given) == 1 else given)
            if named or not _has_symbols(among):
                return builtin(among, **named)
            if sign > 0:
                return tape.apply(operations.Max(), among)
            return tape.apply(operations.Max(), [z * -1 for z in among]) * -1

        return choose

    methods = {
        name: or_cell_by_cell(method)
        for name, method in vars(module.Value).items()
        if f"Value.{name}" in changed and isinstance(method, FunctionType)
    }
    tape = Tape(module.Value, dict(methods))
    for name in changed:
        if isinstance(names.get(name), FunctionType):
            names[name] = or_cell_by_cell(names[name])
    if changed.isdisjoint({"dot", "sum", "zip"}):
        names["dot"] = dot
        if "linear" not in changed:
            names["linear"] = linear
    builtins = {"sum": total, "max": extreme(max, 1), "min": extreme(min, -1)}
    for name, function in (builtins | {"print": needs_a_number}).items():
        names.setdefault(name, function)
    return tape


def _has_symbols(numbers: list[Any]) -> bool:
    return any(isinstance(z, Symbol) for z in numbers)


def _state_of(module: ModuleType, model: Any) -> bytes:
    """All that the edits may have added to remember things in, and the shared random numbers."""
    shipped = shipped_program().module
    kept = [
        value
        for holder, usual in ((module, vars(shipped)), (module.GPT, vars(shipped.GPT)))
        for name, value in vars(holder).items()
        if name not in usual and not callable(value) and not isinstance(value, ModuleType)
    ]
    own = {key: value for key, value in vars(model).items() if key not in ("config", "state_dict")}
    return pickle.dumps([kept, own, random.getstate()])
