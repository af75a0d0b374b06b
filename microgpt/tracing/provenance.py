"""Where a number came from: one position of gpt.py, run again on `Term`s.

Nearly all of the arithmetic is inside `dot`. So each dot product is taken on floats, and again on
`Term`s only when it is opened; and a weight becomes a `Term` only when it is read.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, repeat
from types import ModuleType
from typing import Any

from ..arrays.parameters import Array
from ..sampling.sampler import Sampler
from ..store.caches import per_model
from ..store.model import Model
from ..unedited import Cache
from .faults import ProgramError
from .instrument import Turn, listening
from .program import Program
from .readouts import look_up
from .sites import Site, address
from .terms import Deferred, Origin, Term
from .trace import Tokens, line_of, read, step_after

SLOWER_ON_TERMS = 20  # times, than on floats


@dataclass(slots=True)
class _Weights(Sequence[Term]):
    """A run of one matrix's cells."""

    matrix: str
    cells: Array
    first: int = 0

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        cell = self.first + range(len(self))[index]
        return Term(float(self.cells[index]), origin=Origin(self.matrix, cell, None))


def flatten(value: Any) -> Iterator[Any]:
    if type(value) in (list, _Weights):
        for item in value:
            yield from flatten(item)
    else:
        yield value


def terms_of(
    program: Program, model: Model, tokens: Tokens, at: str, sampler: Sampler
) -> Sequence[Term]:
    """The cells of a variable, row by row. Takes any address that `trace.read` takes."""
    if at in model.weights:
        return _Weights(at, model.weights[at].ravel())
    if not program.is_edited:
        return _worked_out(program, model, tokens, at, sampler)
    traced = read(program, model, step_after(program, model, tokens), at, sampler)
    values = [*map(float, flatten(traced))]
    try:
        with program.guard(model, SLOWER_ON_TERMS):
            terms = _worked_out(program, model, tokens, at, sampler)
    except (ProgramError, LookupError):
        terms = []
    # What an edit does outside `Term`'s operators, such as math.tanh, has a line and no arithmetic.
    line, position = line_of(program, at), len(tokens) - 1
    return [
        term
        if isinstance(term, Term) and term.origin and math.isclose(term.value, value, abs_tol=1e-12)
        else Term(value, origin=Origin(at, cell if type(traced) is list else None, position, line))
        for cell, (value, term) in enumerate(zip(values, chain(terms, repeat(None)), strict=False))
    ]


def _worked_out(
    program: Program, model: Model, tokens: Tokens, at: str, sampler: Sampler
) -> list[Term]:
    recorded, state_dict = _run(model, program, tokens)
    name = partial(_name, len(tokens) - 1)
    return list(flatten(look_up(at, recorded, state_dict, _on_terms(program), sampler, name)))


@lru_cache(maxsize=8)
def _on_terms(program: Program) -> ModuleType:
    """The program, with `Term` in the place of `Value`, and its dot products put off."""
    module = program.copy(reports=True)
    real_dot = module.dot

    def floats(vector: Any) -> list[float]:
        return vector.cells.tolist() if type(vector) is _Weights else [*map(float, vector)]

    def dot(a: Any, b: Any) -> Any:
        if program.is_edited and not all(type(z) in (Term, Deferred) for z in [*a[:1], *b[:1]]):
            return real_dot(a, b)
        return Deferred(float(real_dot(floats(a), floats(b))), partial(real_dot, a, b))

    vars(module).update(dot=real_dot if "dot" in program.changed else dot, Value=Term)
    return module


@per_model(1)
def _run(model: Model, program: Program, tokens: Tokens) -> tuple[dict[str, Any], dict[str, Any]]:
    """(what `gpt()` assigned, the weights). Those and the earlier keys and values are leaves."""
    position, module = len(tokens) - 1, _on_terms(program)
    state_dict = {
        name: [_Weights(name, row, i * len(row)) for i, row in enumerate(matrix)]
        for name, matrix in model.weights.items()
    }
    step = step_after(program, model, tokens)
    keys, values = _earlier(step.keys, "k"), _earlier(step.values, "v")
    recorded: dict[str, Any] = {}

    def record(site: Site, turn: Turn, value: Any) -> None:
        at = address(site.label, *turn)
        if program.is_edited and site.function == "gpt" and type(value) is list:
            value[:] = [Term(z) if type(z) is float else z for z in value]  # so that it has a name
        _name(position, at, value, site.line)
        if site.function == "gpt":
            recorded[at] = value

    with listening(record):
        gpt: Any = program.gpt_of(model, state_dict, module)
        recorded["logits"] = gpt.gpt(tokens[-1], position, keys, values)
    _name(position, "logits", recorded["logits"], line_of(program, "logits"))
    return recorded, state_dict


def _earlier(cache: Cache, label: str) -> list[list[list[Term]]]:
    leaves = [[[Term(float(z)) for z in vector] for vector in layer[:-1]] for layer in cache]
    for li, layer in enumerate(leaves):
        for position, vector in enumerate(layer):
            _name(position, address(label, li), vector)
    return leaves


def _name(position: int, at: str, value: Any, line: int | None = None) -> None:
    for index, term in enumerate(flatten(value)):
        if isinstance(term, Term) and term.origin is None:
            term.origin = Origin(at, None if term is value else index, position, line)
