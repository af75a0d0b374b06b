"""Tries a program before anything relies on it."""

import math
from collections.abc import Callable
from dataclasses import replace
from random import Random
from string import ascii_lowercase
from types import ModuleType
from typing import Any

import numpy as np

from ..phrases import phrase
from ..recipes import Hyperparameters
from ..store.model import Model
from ..tracing.faults import ProgramError, guarded, reason_for
from ..tracing.instrument import listening
from ..tracing.parsing import parse
from ..tracing.program import SECONDS_A_CALL, Program
from ..tracing.trace import Recording, call_gpt, line_of

NEEDED = (
    *("Config", "Value", "as_value", "children_first", "dot", "linear", "softmax", "chances"),
    *("surprise", "draw", "init", "GPT", "GPT.encode", "GPT.new_cache", "GPT.gpt"),
    *("GPT.losses_of", "GPT.parameters", "GPT.train", "GPT.sample"),
)
UCHARS = list(ascii_lowercase)
MOST_PARAMETERS = 20_000  # of a model whose sizes the trial takes. It would be slow with more


def sizes_for(model: Model | None) -> Hyperparameters:
    is_small = model and model.parameter_count <= MOST_PARAMETERS
    return model.config if model and is_small else Hyperparameters()


def fault_of(text: str, sizes: Hyperparameters) -> ProgramError | None:
    """`vet`, for a caller in another process."""
    try:
        vet(Program(text), sizes)
    except ProgramError as error:
        return error
    return None


def vet(program: Program, sizes: Hyperparameters | None = None) -> None:
    """Raises a `ProgramError`, unless it reads every token and position, writes and learns.

    It runs on first weights of its own.
    """
    check_syntax(program)
    if missing := [name for name in NEEDED if name not in program.definitions]:
        raise ProgramError(phrase("The talk needs %(name)s, which is gone.", name=missing[0]))
    usual = replace(sizes or Hyperparameters(), num_steps=1)
    try:
        _try_out(program, program.config_from(usual))
    except ProgramError:
        raise
    except Exception as error:  # such as a function that now takes other arguments
        raise ProgramError(reason_for(error)) from error


def check_syntax(program: Program) -> None:
    try:
        compile(parse(program.text), "gpt.py", "exec")
        program.source, program.definitions  # noqa: B018 (they are made on first use)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        lengths = [*map(len, program.text.split("\n"))]  # only a very long line is too deep
        line = getattr(error, "lineno", lengths.index(max(lengths)) + 1)
        raise ProgramError(reason_for(error), line) from error


def _try_out(program: Program, config: Any) -> None:
    module = program.copy(reports=True)
    for name in {"add", "dot"} - program.changed:
        vars(module)[name] = _of_equal_lengths(name, getattr(module, name))

    def run(function: Callable[..., Any], *arguments: Any) -> Any:
        with guarded(SECONDS_A_CALL, program.edited_lines), listening(lambda *_: None):
            return function(*arguments)

    state_dict = run(module.init, config, len(UCHARS) + 1, Random(0))
    gpt = module.GPT(config, UCHARS, _as_floats(program, module, state_dict))
    tokens = list(reversed(range(len(UCHARS) + 1)))  # BOS first
    calls = []
    for at, token_id in enumerate(tokens * math.ceil(config.block_size / len(tokens))):
        if at % config.block_size == 0:
            keys, values = run(gpt.new_cache), run(gpt.new_cache)
        calls.append(run(call_gpt, program, gpt, token_id, at % config.block_size, keys, values))
    again = run(call_gpt, program, gpt, tokens[0], 0, run(gpt.new_cache), run(gpt.new_cache))
    _require_the_same(program, calls[0], again)

    if not isinstance(run(gpt.sample, "a", 1, Random(0)), str):
        raise fault_in(program, "sample", phrase("sample must return the name that it wrote."))
    learner = module.GPT(config, UCHARS, state_dict)
    loss = run(lambda: next(iter(learner.train([["a"]])), math.nan))
    if not _is_finite([loss, *(p.data for p in run(learner.parameters))]):
        reason = phrase("After one step, the loss or a weight is not a number.")
        raise fault_in(program, "train", reason)


def _of_equal_lengths(name: str, function: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """`zip` would drop the rest of the longer one in silence."""

    def checked(a: Any, b: Any) -> Any:
        if hasattr(a, "__len__") and hasattr(b, "__len__") and len(a) != len(b):
            raise ValueError(
                phrase(
                    "%(name)s needs two vectors of one length, not %(a)s and %(b)s",
                    name=name,
                    a=len(a),
                    b=len(b),
                )
            )
        return function(a, b)

    return checked


def _as_floats(program: Program, module: ModuleType, state_dict: Any) -> dict[str, Any]:
    try:
        return {
            name: np.array([[module.as_value(p).data for p in row] for row in rows], float).tolist()
            for name, rows in state_dict.items()
        }
    except (AttributeError, TypeError, ValueError) as error:
        reason = phrase("init must return matrices by name. For one vector, use matrix(1, n).")
        raise fault_in(program, "init", reason) from error


def _require_the_same(program: Program, first: Recording, again: Recording) -> None:
    for at in first:
        if isinstance(first[at], list | float) and first[at] != again.get(at):
            reason = phrase(
                "This differs from run to run, so no slide could explain it. "
                "Draw random numbers only while training, and leave the weights as they are."
            )
            raise ProgramError(reason, line_of(program, at))


def _is_finite(values: list[Any]) -> bool:
    return all(isinstance(z, int | float) and math.isfinite(z) for z in values)


def fault_in(program: Program, function: str, reason: str) -> ProgramError:
    """At its first edited line, if it has one."""
    node = program.source.function(function)
    inside = range(node.lineno, (node.end_lineno or 0) + 1)
    return ProgramError(reason, min(program.edited_lines.intersection(inside), default=node.lineno))
