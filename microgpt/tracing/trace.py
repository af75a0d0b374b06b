"""Runs gpt.py on plain floats and keeps every value that it computes."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import ref

import numpy as np

from ..phrases import phrase
from ..sampling.sampler import Sampler
from ..store.caches import FLOAT_BYTES, MEGABYTE, SizedCache
from ..store.model import Model
from ..unedited import Cache
from .faults import KnownFaultError, NotAvailableError, ProgramError
from .instrument import Turn, listening
from .program import Program, shipped_program
from .readouts import look_up
from .sites import Site, address, label_in

STEPS_KEPT = 1024
LIST_BYTES = 72
MOST_ROWS_UNPACKED = 16

Tokens = tuple[int, ...]


class Recording(Mapping[str, Any]):
    """Values by `sites.address`.

    Each head slices every key and value so far. A long list of those is kept as one array: as
    thousands of small lists, they would make the garbage collector pause the whole server.
    """

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}

    def hear(self, site: Site, turn: Turn, value: Any) -> None:
        if site.function == "gpt":
            is_long = type(value) is list and len(value) > MOST_ROWS_UNPACKED
            is_packed = is_long and type(value[0]) is list
            self._values[address(site.label, *turn)] = np.array(value) if is_packed else value

    def returned(self, logits: Any) -> None:
        """An edit may return other logits than it assigned."""
        self._values["logits"] = logits

    def __getitem__(self, address: str) -> Any:
        value = self._values[address]
        return value.tolist() if type(value) is np.ndarray else value

    def __contains__(self, address: object) -> bool:
        return address in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


@dataclass(frozen=True)
class Step:
    """One call of `gpt()`. It is shared between requests: never change what it holds."""

    tokens: Tokens  # BOS first, this call's token last
    recorded: Recording
    keys: Cache  # as this call left them
    values: Cache

    @property
    def position(self) -> int:
        return len(self.tokens) - 1

    def x_before(self, sites: Sequence[Site], line: float = math.inf, layer: int = -1) -> str:
        """The address of what x held as that line began in that layer. By default, at the end."""
        layer = range(len(self.keys))[layer]
        looped = [site for site in sites if site.depth]
        start = looped[0].line if looped else math.inf
        run: list[tuple[Site, Turn]]
        run = [(site, ()) for site in sites if not site.depth and site.line < min(start, line)]
        for li in range(layer + 1):
            run += [(site, (li,)) for site in looped if li < layer or site.line < line]
        run += [(site, ()) for site in sites if not site.depth and start < site.line < line]
        addresses = (address(site.label, *turn) for site, turn in reversed(run))
        return next((at for at in addresses if at in self.recorded), "x")


_steps: SizedCache[Step] = SizedCache(STEPS_KEPT, 120 * MEGABYTE)
# These are far smaller than a step, and outlast it: a forgotten step then costs only one call.
_keys_and_values: SizedCache[tuple[Cache, Cache]] = SizedCache(STEPS_KEPT, 80 * MEGABYTE)
_faults: SizedCache[tuple[str, int | None]] = SizedCache(STEPS_KEPT)  # an endless loop costs once


def tokens_of(model: Model, prefix: str) -> Tokens:
    return (model.bos, *(model.ids[letter] for letter in prefix))


def trace(model: Model, prefix: str, program: Program | None = None) -> list[Step]:
    """One step a position, BOS first. By default gpt.py runs, with the model's settings."""
    program = program or shipped_program().for_config(model.config)
    tokens = tokens_of(model, prefix)
    return [step_after(program, model, tokens[:end]) for end in range(1, len(tokens) + 1)]


def step_after(program: Program, model: Model, tokens: Tokens) -> Step:
    """Starts from the keys and values before it, so one more letter costs one call of `gpt()`."""
    whose = (program.digest, ref(model))
    if step := _steps.get((whose, tokens)):
        return step
    done, before = len(tokens) - 1, None
    while done and not (before := _keys_and_values.get((whose, tokens[:done]))):
        done -= 1
    before = before or (program.on(model).new_cache(), program.on(model).new_cache())
    for position in range(done, len(tokens)):
        latest = _call(program, model, tokens[: position + 1], *map(_copy, before))
        key, before = (whose, latest.tokens), (latest.keys, latest.values)
        _steps.put(key, latest, step_bytes(model, position))
        _keys_and_values.put(key, before, _key_and_value_bytes(model, position))
    return latest


def step_bytes(model: Model, position: int) -> int:
    """About how much a `Step` holds."""
    c = model.config
    a_source = 2 * (c.n_head * FLOAT_BYTES + 8 * c.n_embd)
    slices = 2 * c.n_head * MOST_ROWS_UNPACKED * LIST_BYTES
    a_layer = 20 * c.n_embd * FLOAT_BYTES + (position + 1) * a_source + slices
    return c.n_layer * a_layer + model.vocab_size * FLOAT_BYTES


def _key_and_value_bytes(model: Model, position: int) -> int:
    return 2 * model.config.n_layer * (model.config.n_embd * FLOAT_BYTES + 8 * position)


def _copy(cache: Cache) -> Cache:
    return [vectors.copy() for vectors in cache]


def _call(program: Program, model: Model, tokens: Tokens, keys: Cache, values: Cache) -> Step:
    gpt, key = program.on(model), (program.digest, ref(model), tokens)
    if fault := _faults.get(key):
        raise ProgramError(*fault)
    try:
        with program.guard(model):
            recorded = call_gpt(program, gpt, tokens[-1], len(tokens) - 1, keys, values)
    except ProgramError as error:
        if not isinstance(error, KnownFaultError):
            _faults.put(key, (error.reason, error.line))
        raise
    return Step(tokens, recorded, keys, values)


def call_gpt(program: Program, gpt: Any, *arguments: Any) -> Recording:
    """`gpt` is a `GPT` of any of the program's modules."""
    recorded = Recording()
    is_reporting = "_report" in type(gpt).gpt.__globals__
    with listening(recorded.hear):
        logits = (type(gpt) if is_reporting else program.reporting.GPT).gpt(gpt, *arguments)
    if program.is_edited:
        recorded.returned(logits)
        _check(program, recorded, len(gpt.uchars) + 1)
    return recorded


def _check(program: Program, recorded: Recording, vocab_size: int) -> None:
    logits = recorded["logits"]
    if type(logits) is not list or len(logits) != vocab_size:
        reason = phrase("gpt() must return a list of %(count)s scores.", count=vocab_size)
        lines = [program.source.lines[number - 1] for number in sorted(program.edited_lines)]
        returns = [x.number for x in lines if x.function == "gpt" and x.text.startswith("return")]
        raise ProgramError(reason, returns[0] if returns else line_of(program, "logits"))
    if not all(isinstance(z, int | float) and math.isfinite(z) for z in logits):
        # A score of −infinity is how one masks a position, so it is not where the trouble starts.
        at = next((at for at in recorded if _is_spoiled(recorded[at])), "logits")
        reason = phrase("This makes something that is not a number, such as NaN or infinity.")
        raise ProgramError(reason, line_of(program, at))


def _is_spoiled(value: Any) -> bool:
    if type(value) is list:
        return any(map(_is_spoiled, value))
    return isinstance(value, complex) or (isinstance(value, float) and not value < math.inf)


def line_of(program: Program, at: str) -> int | None:
    """The line that assigns this address. Of several, the last that was edited."""
    label = label_in(at)
    lines = [s.line for s in program.source.sites if (s.function, s.label) == ("gpt", label)]
    edited = [line for line in lines if line in program.edited_lines]
    return max(edited or lines, default=program.source.function("gpt").end_lineno)


class MissingVariableError(NotAvailableError):
    def __init__(self, at: str) -> None:
        super().__init__(phrase("This program has no %(name)s.", name=label_in(at)))


def variable(recorded: Mapping[str, Any], at: str) -> Any:
    """For an edited program, which may have dropped it."""
    if at not in recorded:
        raise MissingVariableError(at)
    return recorded[at]


def watch(program: Program, function: str, *arguments: Any) -> dict[str, Any]:
    """Calls one of gpt.py's helpers. Returns what it assigned, and its result as `return`."""
    recorded: dict[str, Any] = {}
    with listening(lambda site, turn, value: recorded.update({site.label: value})):
        recorded["return"] = getattr(program.reporting, function)(*arguments)
    return recorded


def read(program: Program, model: Model, step: Step, at: str, sampler: Sampler) -> Any:
    """A recorded value, a matrix, or one of the `readouts`."""
    if at in step.recorded:
        return step.recorded[at]
    state_dict = program.on(model).state_dict
    try:
        with program.guard(model):
            return look_up(at, step.recorded, state_dict, program.reporting, sampler)
    except KeyError as error:
        if program.is_edited:
            raise MissingVariableError(error.args[0]) from error
        raise
