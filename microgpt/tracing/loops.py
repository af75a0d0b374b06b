"""Runs the real lines of `sample` and `train`, with `gpt()` answered from the trace."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ..sampling.sampler import Sampler
from ..store.model import Model
from ..unedited import Cache, Vector
from .instrument import Turn, listening
from .program import Program
from .sites import Site, address
from .trace import Tokens, step_after

Variables = dict[str, Any]  # by name, as plain numbers; `m[i]` goes by `m`


class _Turns:
    """One function's variables, as each turn of its outer loop left them."""

    def __init__(self, program: Program, function: str) -> None:
        self._value_class, self._function = program.reporting.Value, function
        self._turn: Turn = ()
        self._now: Variables = {}
        self.all: list[Variables] = []

    def hear(self, site: Site, turn: Turn, value: Any) -> None:
        if site.function != self._function:
            return
        if turn[:1] != self._turn:
            self._turn, self._now = turn[:1], self._now.copy()
            if turn:
                self._now[site.loops[0]] = turn[0]
                self.all.append(self._now)
        self._now[site.variable.partition("[")[0]] = self._plain(value)

    def _plain(self, value: Any) -> Any:
        if type(value) is list:
            return [z.data if type(z) is self._value_class else z for z in value]
        return value.data if type(value) is self._value_class else value


class _SeenEnoughError(Exception):
    pass


def trace_sample(
    program: Program, model: Model, prefix: str, sampler: Sampler, rounds: range | None = None
) -> list[Variables]:
    """Each round of `sample`, or only these, as it writes the first name of `write_names`."""
    wanted = range(model.config.block_size) if rounds is None else rounds
    read: list[int] = []

    def gpt(token_id: int, pos_id: int, keys: Cache, values: Cache) -> Any:
        if pos_id >= wanted.stop:
            raise _SeenEnoughError
        read.append(token_id)
        if pos_id < min(wanted.start, len(prefix)) and not program.is_edited:
            return [0.0]  # the next letter is typed, so no later round depends on these
        return [*step_after(program, model, tuple(read)).recorded["logits"]]  # `sample`'s own

    writer: Any = program.gpt_of(model, program.on(model).state_dict, program.reporting)
    writer.gpt, turns = gpt, _Turns(program, "sample")
    guard = program.guard(model, model.config.block_size)
    with guard, listening(turns.hear), suppress(_SeenEnoughError):
        writer.sample(prefix, sampler.temperature, sampler.rng(0))
    return turns.all[wanted.start :]


@dataclass(frozen=True)
class TrainingStep:
    variables: Variables  # of `train`; `m`, `v` and `p.data` are the watched weight's
    grad: float  # the watched weight's, before it was cleared
    letters: list[Variables]  # of `losses_of`, at each position of each name


def trace_training(
    program: Program, steps: Sequence[tuple[Model, Sequence[str]]], matrix: str, cell: int
) -> list[TrainingStep]:
    """The first steps of `train`, each given as the model before it and the names in its batch.

    Only the watched weight is a `Value`, so the graph is small, and Adam's loop turns once.
    """
    first, _ = steps[0]
    watched = program.reporting.Value(float(first.weights[matrix].flat[cell]))
    row, column = divmod(cell, first.weights[matrix].shape[1])
    trainer: Any = program.gpt_of(first, {}, program.reporting)
    trainer.parameters = lambda: [watched]
    training = trainer.train([list(names) for _, names in steps])

    def take_step(model: Model) -> TrainingStep:
        weights = program.on(model).state_dict
        rows = [*weights[matrix]]
        rows[row] = [*rows[row][:column], watched, *rows[row][column + 1 :]]
        trainer.state_dict = weights | {matrix: rows}
        if matrix == "lm_head" and not program.is_edited:
            trainer.gpt = _LastLineOnly(program, model, row, rows[row])
        letters, grad = _Turns(program, "losses_of"), 0.0

        def hear(site: Site, turn: Turn, value: Any) -> None:
            nonlocal grad
            grad = watched.grad or grad
            turns.hear(site, turn, value)
            letters.hear(site, turn, value)

        with listening(hear):
            next(training)
        return TrainingStep(turns.all[-1], grad, letters.all)

    turns = _Turns(program, "train")
    return [take_step(model) for model, _ in steps]


@dataclass
class _LastLineOnly:
    """`gpt()`, for a watched weight in `lm_head`: it reaches one logit, and the rest is traced."""

    program: Program
    model: Model
    token_id: int
    row: Vector
    read: Tokens = ()

    def __call__(self, token_id: int, pos_id: int, keys: Cache, values: Cache) -> Vector:
        self.read = (*self.read[:pos_id], token_id)
        recorded = step_after(self.program, self.model, self.read).recorded
        x = recorded[address("x_after_mlp", self.model.config.n_layer - 1)]
        logits = [*recorded["logits"]]
        logits[self.token_id] = self.program.reporting.dot(x, self.row)
        return logits
