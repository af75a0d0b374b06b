"""One run of a program's own `gpt()`, `softmax` and `surprise` on symbols."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, takewhile
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from ...arrays.parameters import Array
from ...tracing.definitions import MAIN
from ...tracing.program import Program
from . import operations
from .arithmetic import OF_VALUES, arithmetic_of, use_usual_backward
from .state import patches_in, state_of
from .symbols import Matrix, NeedsANumberError, Note, Row, Symbol, Tape, TokenId, needs_a_number

# A recording does the work of these without running them, so they must be as they were.
TAKEN_OVER = {"GPT.encode", "GPT.losses_of"}
THE_LOOP = {"GPT.parameters", "GPT.train"}  # if edited, these run as written around a recording
OPERATOR = re.compile("__r?(add|sub|mul|truediv|pow|neg|abs)__")


class Recording(NamedTuple):
    notes: list[Note]  # each after those of its operands
    losses: list[Symbol]  # one a position


class KeepsStateError(Exception):
    """It draws random numbers or remembers something, so one run does not stand for all."""


def cannot_be_taken_over(program: Program) -> list[str]:
    """The edits that only running the file as it is written would honour."""
    changed = program.changed - {MAIN}
    if not arithmetic_of(program).takes_arrays:
        return sorted([name for name in changed if name.startswith(OF_VALUES)] or changed)
    return sorted(changed & TAKEN_OVER | patches_in(program))


def has_own_loop(program: Program) -> bool:
    return bool(program.changed & THE_LOOP or patches_in(program))


def has_own_mean(program: Program) -> bool:
    return not arithmetic_of(program).has_usual_operators or "Value.__truediv__" in program.changed


def record(
    program: Program, config: Any, uchars: list[str], weights: Mapping[str, Array], positions: int
) -> Recording:
    module = program.copy(reports=False)
    tape = _take_notes_in(module, program)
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


def _take_notes_in(module: ModuleType, program: Program) -> Tape:
    names, changed, arithmetic = vars(module), program.changed, arithmetic_of(program)
    own_dot, own_linear, as_value = module.dot, module.linear, module.as_value
    use_usual_backward(module)

    def or_cell_by_cell(function: Callable[..., Any]) -> Callable[..., Any]:
        """A leaky relu with an `if` in it cannot be recorded, but all around it can."""

        def attempt(*given: Any, **named: Any) -> Any:
            try:
                return function(*given, **named)
            except NeedsANumberError:
                symbols = [*takewhile(lambda z: isinstance(z, Symbol), given)]
                settings = given[len(symbols) :]
                if named or not symbols or not all(isinstance(z, int | float) for z in settings):
                    raise
                return call(function, symbols, settings)

        return attempt

    def call(function: Callable[..., Any], given: list[Any], settings: tuple[Any, ...] = ()) -> Any:
        return tape.apply(operations.Call(function, len(given), settings, as_value), given)

    def dot_of_halves(*cells: Any) -> Any:
        return own_dot([*cells[: len(cells) // 2]], [*cells[len(cells) // 2 :]])

    def dot_by_own_operators(a: Iterable[Any], b: Iterable[Any]) -> Any:
        a, b = [*a], [*b]
        is_one_call = len(a) == len(b) and _are_symbols(a + b)
        return call(dot_of_halves, a + b) if is_one_call else own_dot(a, b)

    def sum_by_own_operators(terms: Iterable[Any], *start: Any) -> Any:
        terms = [*terms]
        return call(_sum_of, terms) if _are_symbols(terms) and not start else sum(terms, *start)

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
        if OPERATOR.fullmatch(name) or not name.startswith(("__", "backward"))
        if name not in ("__add__", "__mul__") or not arithmetic.has_usual_operators
    }
    tape = Tape(module.Value, dict(methods))
    for name in changed:
        if isinstance(names.get(name), FunctionType) and name not in OF_VALUES:
            names[name] = or_cell_by_cell(names[name])
    builtins: dict[str, object] = {"sum": total, "max": extreme(max, 1), "min": extreme(min, -1)}
    if not arithmetic.has_usual_operators:
        builtins["sum"] = sum_by_own_operators
        if "dot" not in changed:
            names["dot"] = dot_by_own_operators
    elif arithmetic.has_usual_dot:
        names["dot"] = dot
        if "linear" not in changed:
            names["linear"] = linear
    for name, function in (builtins | {"print": needs_a_number}).items():
        names.setdefault(name, function)
    return tape


def _sum_of(*terms: Any) -> Any:
    return sum(terms)


def _are_symbols(numbers: list[Any]) -> bool:
    return bool(numbers) and all(isinstance(z, Symbol) for z in numbers)


def _has_symbols(numbers: list[Any]) -> bool:
    return any(isinstance(z, Symbol) for z in numbers)


def _state_of(module: ModuleType, model: Any) -> bytes:
    own = {key: value for key, value in vars(model).items() if key not in ("config", "state_dict")}
    return state_of(module, own)
