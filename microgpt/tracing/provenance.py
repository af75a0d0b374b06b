"""Where a number came from: one position of gpt.py, run again on `Term`s.

Nearly all of the arithmetic is inside `dot`. So each dot product is taken on floats, and again on
`Term`s only when it is opened; and a weight becomes a `Term` only when it is read.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from types import ModuleType
from typing import Any

from .. import gpt
from ..arrays.parameters import Array
from ..sampling.sampler import Sampler
from ..sampling.trimming import trim
from ..store.caches import per_model
from ..store.model import Model
from . import instrument
from .instrument import Site
from .terms import Deferred, Origin, Term
from .trace import READOUTS, Tokens, logits_address, read, step_after, surprises


@dataclass(slots=True)
class _Weights(Sequence[Term]):
    """A run of one matrix's cells."""

    matrix: str
    cells: Array
    first: int = 0

    def __len__(self) -> int:
        return len(self.cells)

    def __getitem__(self, index: Any) -> Any:
        cell = self.first + range(len(self))[index]
        return Term(float(self.cells[index]), origin=Origin(self.matrix, cell, None))


def flatten(value: Any) -> Iterator[Any]:
    if type(value) in (list, _Weights):
        for item in value:
            yield from flatten(item)
    else:
        yield value


def terms_of(model: Model, tokens: Tokens, address: str, sampler: Sampler) -> Sequence[Term]:
    """The cells of a variable, row by row. Takes any address that `trace.read` takes."""
    if address in model.weights:
        return _Weights(address, model.weights[address].ravel())
    program, recorded = _run(model, tokens)
    kind, at, source = address.partition("@")
    if kind not in READOUTS:
        return list(flatten(read(address, recorded, program, sampler)))
    sampler = Sampler() if kind == "loss" else sampler  # losses are taken at temperature 1
    made: dict[str, Any] = {}

    def keep(label: str, value: Any, line: int | None = None) -> None:
        made[label] = value
        _name(value, label + at + source, len(tokens) - 1, line)

    if source:
        keep("logits", _deferring().linear(recorded[source], program.state_dict["lm_head"]))
    else:
        keep("logits", recorded[logits_address(address)])
    with instrument.listening(lambda site, label, value: keep(label, value, site.line)):
        keep("probs", instrument.program.chances(made["logits"], sampler.temperature))
    if kind == "trimmed":
        keep("trimmed", trim(made["probs"], sampler.top_k, sampler.top_p))
    if kind == "loss":
        keep("loss", surprises(made["probs"]))
    return list(made[kind])


@cache
def _deferring() -> ModuleType:
    """gpt.py, with its dot products put off."""

    def floats(vector: Any) -> list[float]:
        return vector.cells.tolist() if type(vector) is _Weights else [*map(float, vector)]

    def dot(a: Any, b: Any) -> Term:
        return Deferred(float(gpt.dot(floats(a), floats(b))), partial(gpt.dot, a, b))

    module, _ = instrument.compile_copy()
    vars(module)["dot"] = dot
    return module


@per_model(1)
def _run(model: Model, tokens: Tokens) -> tuple[gpt.GPT, dict[str, Any]]:
    """Weights and earlier positions' keys and values go in as leaves."""
    position = len(tokens) - 1
    state_dict: dict[str, Any] = {
        name: [_Weights(name, row, i * len(row)) for i, row in enumerate(matrix)]
        for name, matrix in model.weights.items()
    }
    step = step_after(model, tokens)
    keys, values = _earlier(step.keys, "k"), _earlier(step.values, "v")
    program = gpt.GPT(model.config, model.uchars, state_dict)
    recorded: dict[str, Any] = {}

    def record(site: Site, address: str, value: Any) -> None:
        _name(value, address, position, site.line)
        if site.function == "gpt":
            recorded[address] = value

    with instrument.listening(record):
        _deferring().GPT.gpt(program, tokens[-1], position, keys, values)
    return program, recorded


def _earlier(cache: gpt.Cache, label: str) -> dict[int, list[Sequence[Term]]]:
    leaves: dict[int, list[Sequence[Term]]] = {li: [] for li in cache}
    for li, vectors in cache.items():
        for position, vector in enumerate(vectors[:-1]):
            leaves[li].append([Term(float(cell)) for cell in vector])
            _name(leaves[li][-1], instrument.address(label, li), position)
    return leaves


def _name(value: Any, address: str, position: int | None, line: int | None = None) -> None:
    for index, term in enumerate(flatten(value)):
        if isinstance(term, Term) and term.origin is None:
            term.origin = Origin(address, None if term is value else index, position, line)
