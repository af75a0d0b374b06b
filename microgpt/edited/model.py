"""A model that an edited program runs. The NumPy engine never stands in for that program.

Everything that measures a model goes through `Model.network`, `write_names` or `backward_pass`.
Here each runs the program's own lines, so that no analysis needs to know which engine it has.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from random import Random
from types import FunctionType, ModuleType
from typing import Any, NoReturn

import numpy as np

from ..arrays.batches import Batch
from ..arrays.network import Network
from ..arrays.parameters import Array, Parameters
from ..phrases import phrase
from ..sampling.sampler import Sampler, write_names
from ..sampling.trimming import trim
from ..store.caches import per_model
from ..store.model import Model
from ..tracing import instrument
from ..tracing.faults import NotAvailableError, ProgramError, UntrainedError
from ..tracing.gradient_graph import graph_of
from ..tracing.gradients import BackwardPass, backward_pass
from ..tracing.program import Program, shipped_program
from ..tracing.sites import address
from ..tracing.trace import Recording, step_after, tokens_of, variable

NAMES_MEASURED, NAMES_MEASURED_IF_LARGE = 100, 20
MOST_SMALL_PARAMETERS = 100_000


class _AnotherProgramsRecord:
    """Stands where a run's losses were. Any use of it says why they cannot be shown."""

    def _refuse(self, *_: object, **__: object) -> NoReturn:
        raise UntrainedError(
            phrase("Another program trained this model. Train one with yours to see its losses.")
        )

    __len__ = __getitem__ = __float__ = __format__ = __array__ = __bool__ = _refuse
    __lt__ = __gt__ = __add__ = __sub__ = __rsub__ = __abs__ = __round__ = _refuse


@dataclass(frozen=True, eq=False)
class EditedModel(Model):
    program: Program = field(kw_only=True)  # as given, before `for_config`

    @property
    def running(self) -> Program:
        return self.program.for_config(self.config)

    @property
    def has_record(self) -> bool:
        return isinstance(self.losses, np.ndarray)

    def most_names(self, wanted: int) -> int:
        is_small = self.parameter_count <= MOST_SMALL_PARAMETERS
        return min(wanted, NAMES_MEASURED if is_small else NAMES_MEASURED_IF_LARGE)

    def network(self, *, only_reads: bool = False) -> Network:
        return _ProgramNetwork(self)

    @property
    def shared_parameters(self) -> NoReturn:
        raise TypeError("The NumPy engine cannot stand in for an edited program.")


def run_by(model: Model, program: Program) -> Model:
    """The same weights, for this program alone to work on. Each pair gives one object."""
    trained_by = model.trained_with or shipped_program()
    if model.trained_with or program.fingerprint != trained_by.fingerprint:
        return _bound(model, program, program.fingerprint == trained_by.fingerprint)
    return model  # only comments differ


@per_model(64)
def _bound(model: Model, program: Program, trained_it: bool) -> EditedModel:
    fields = {name: getattr(model, name) for name in Model.__dataclass_fields__}
    if not trained_it:
        record: Any = _AnotherProgramsRecord()
        fields["losses"] = record
        fields["snapshots"] = [
            s if s.held_out_loss is None else replace(s, held_out_loss=record, unedited_loss=None)
            for s in model.snapshots
        ]
    return EditedModel(**fields, program=program)


class _Matrix(list[list[float]]):
    def __init__(self, array: Array) -> None:
        super().__init__(array.tolist())
        self.array = array


@lru_cache(maxsize=8)
def _for_many_names(program: Program, reports: bool) -> ModuleType:
    """Where `linear` and `dot` were left as they were, a matrix product does their work."""
    module = program.copy(reports=reports)
    real_linear = module.linear

    def linear(x: Any, w: Any) -> Any:
        is_plain = type(w) is _Matrix and type(x) is list and len(x) == len(w[0])
        return (w.array @ x).tolist() if is_plain else real_linear(x, w)

    if program.changed.isdisjoint(["linear", "dot"]):
        vars(module).update(linear=linear)
    return module


def _gpt_on(model: EditedModel, parameters: Parameters, *, reports: bool = False) -> Any:
    state_dict = {name: _Matrix(parameters[name].data) for name in parameters.names}
    return model.running.gpt_of(model, state_dict, _for_many_names(model.running, reports))


class _ProgramNetwork(Network):
    """It has no layers, so whatever it does not answer itself fails."""

    def __init__(self, model: EditedModel) -> None:
        self._model, self._program = model, model.running
        self.config, self.parameters = model.config, Parameters.copy_of(model.weights)

    def losses(self, batch: Batch) -> Array:
        model, gpt, found = self._model, _gpt_on(self._model, self.parameters), []
        for span in _names_in(batch):
            doc = "".join(model.uchars[t] for t in batch.targets[span] if t != model.bos)
            with self._program.guard(model, span.stop - span.start):
                found += gpt.losses_of(doc)
        return _finite(found)

    def loss(self, batch: Batch) -> float:
        return float(self.losses(batch).mean())

    def probs(self, batch: Batch, rows: Array) -> Array:
        # Starts of names share their first letters, and so do their traces.
        first = rows - batch.positions[rows]
        starts = [tuple(batch.tokens[i : j + 1].tolist()) for i, j in zip(first, rows, strict=True)]
        steps = [step_after(self._program, self._model, tokens) for tokens in starts]
        with self._program.guard(self._model):
            return _finite([self._program.module.chances(s.recorded["logits"], 1) for s in steps])

    def attention_weights(self, batch: Batch) -> list[Array]:
        c = self.config
        shares = np.zeros((c.n_layer, batch.size, c.n_head, batch.length, batch.length))
        for name, at, recorded in self._calls(batch):
            for li, h in np.ndindex(c.n_layer, c.n_head):
                weights = variable(recorded, address("attn_weights", li, h))
                if len(weights) != at + 1:
                    raise NotAvailableError(
                        phrase("attn_weights no longer has one number for each position.")
                    )
                shares[li, name, h, at, : at + 1] = weights
        return list(shares)

    def neuron_outputs(self, batch: Batch) -> list[Array]:
        addresses = [address("mlp_act", li) for li in range(self.config.n_layer)]
        outputs = [[variable(call, at) for at in addresses] for *_, call in self._calls(batch)]
        return list(_finite(outputs).swapaxes(0, 1))

    def _calls(self, batch: Batch) -> Iterator[tuple[int, int, Recording]]:
        """(which name, position, what `gpt()` assigned)"""
        gpt = _gpt_on(self._model, self.parameters, reports=True)
        for name, span in enumerate(_names_in(batch)):
            keys, values = gpt.new_cache(), gpt.new_cache()
            for position, token_id in enumerate(batch.tokens[span].tolist()):
                recorded = Recording()
                with self._program.guard(self._model), instrument.listening(recorded.hear):
                    gpt.gpt(token_id, position, keys, values)
                yield name, position, recorded


def _names_in(batch: Batch) -> list[slice]:
    starts = (batch.positions == 0).nonzero()[0].tolist()
    return [*map(slice, starts, [*starts[1:], len(batch.tokens)])]


def _finite(values: list[Any]) -> Array:
    array = np.array(values)
    if array.dtype.kind not in "fi" or not np.isfinite(array).all():
        raise ProgramError(phrase("On some names, the answer is not a number."))
    return array


@per_model(8)
def _writer(model: EditedModel) -> Any:
    return _gpt_on(model, Parameters.copy_of(model.weights))


@write_names.register
def _write_names(model: EditedModel, prefixes: Sequence[str], sampler: Sampler) -> list[str]:
    program, gpt = model.running, _writer(model)
    sample = type(gpt).sample
    if sampler.trims:  # gpt.py does not trim, so its `draw` is handed what is left

        def draw(probs: list[float], rng: Random) -> Any:
            return program.module.draw(trim(probs, sampler.top_k, sampler.top_p), rng)

        names = sample.__globals__ | {"draw": draw}
        sample = FunctionType(sample.__code__, names, None, sample.__defaults__, sample.__closure__)
    written = []
    for index, prefix in enumerate(prefixes):
        with program.guard(model, model.config.block_size):
            written.append(sample(gpt, prefix, sampler.temperature, sampler.rng(index)))
    return written


class _GraphPass(BackwardPass):
    """The gradients that the program's own `backward` left."""

    def of(self, at: str, position: int = 0) -> Array:
        if at in self.weights:
            return self.weights[at]
        rows = variable(self.vectors, at)
        return np.atleast_1d(rows[position])


@backward_pass.register(EditedModel)
@per_model(32)
def _backward_pass(model: EditedModel, word: str) -> BackwardPass:
    program, tokens = model.running, tokens_of(model, word)
    graph = graph_of(model, program, word)
    count = len(graph.losses)
    vectors: dict[str, Array] = {}
    made = [(at, cells) for (at, position), cells in graph.cells.items() if position is not None]
    # A plain number that an edit put into a vector, such as a mask, has no gradient.
    mixed = {at for at, cells in made if not all(hasattr(cell, "grad") for cell in cells)}
    for at in {at for at, _ in made} - mixed:
        rows = [_finite([v.grad for v in graph.cells.get((at, t), ())]) for t in range(count)]
        is_ragged = len(set(map(len, rows))) > 1
        vectors[at] = np.array(rows, dtype=object if is_ragged else float)
    weights = {
        name: _finite([v.grad for v in graph.cells[name, None]]).reshape(matrix.shape)
        for name, matrix in model.weights.items()
    }
    steps = [step_after(program, model, tokens[:end]) for end in range(1, count + 1)]
    final_x = np.array([s.recorded.get(s.x_before(program.x_sites), []) for s in steps])
    targets = [*tokens[1:], model.bos][:count]
    return _GraphPass(graph.order[-1].data, graph.losses, targets, final_x, weights, vectors, [])
