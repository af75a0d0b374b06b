"""Runs gpt.py on plain floats and keeps every value that it computes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from weakref import ref

import numpy as np

from .. import gpt
from ..sampling.sampler import Sampler
from ..sampling.trimming import trim
from ..store.caches import FLOAT_BYTES, MEGABYTE, SizedCache
from ..store.model import Model
from . import instrument
from .instrument import Site

READOUTS = ("logits", "scaled", "probs", "trimmed", "loss")
STEPS_KEPT = 1024
LIST_BYTES = 72
MOST_ROWS_UNPACKED = 16

Tokens = tuple[int, ...]


class Recording(Mapping[str, Any]):
    """Values by `instrument.address`.

    Each head slices every key and value so far. A long list of those is kept as one array: as
    thousands of small lists, they would make the garbage collector pause the whole server.
    """

    def __init__(self) -> None:
        self._values: dict[str, Any] = {}

    def hear(self, site: Site, address: str, value: Any) -> None:
        if site.function == "gpt":
            is_long = type(value) is list and len(value) > MOST_ROWS_UNPACKED
            self._values[address] = np.array(value) if is_long and type(value[0]) is list else value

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
    keys: gpt.Cache  # as this call left them
    values: gpt.Cache

    @property
    def position(self) -> int:
        return len(self.tokens) - 1


_steps: SizedCache[Step] = SizedCache(STEPS_KEPT, 120 * MEGABYTE)
# These are far smaller than a step, and outlast it: a forgotten step then costs only one call.
_keys_and_values: SizedCache[tuple[gpt.Cache, gpt.Cache]] = SizedCache(STEPS_KEPT, 80 * MEGABYTE)


def tokens_of(model: Model, prefix: str) -> Tokens:
    return (model.bos, *(model.ids[letter] for letter in prefix))


def trace(model: Model, prefix: str) -> list[Step]:
    """One step a position, BOS first."""
    tokens = tokens_of(model, prefix)
    return [step_after(model, tokens[:end]) for end in range(1, len(tokens) + 1)]


def step_after(model: Model, tokens: Tokens) -> Step:
    """Starts from the keys and values before it, so one more letter costs one call of `gpt()`."""
    if step := _steps.get((ref(model), tokens)):
        return step
    done, before = len(tokens) - 1, None
    while done and not (before := _keys_and_values.get((ref(model), tokens[:done]))):
        done -= 1
    before = before or (gpt.Cache(list), gpt.Cache(list))
    for position in range(done, len(tokens)):
        latest = _call(model, tokens[: position + 1], *map(_copy, before))
        key, before = (ref(model), latest.tokens), (latest.keys, latest.values)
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


def _copy(cache: gpt.Cache) -> gpt.Cache:
    return gpt.Cache(list, {li: vectors.copy() for li, vectors in cache.items()})


def _call(model: Model, tokens: Tokens, keys: gpt.Cache, values: gpt.Cache) -> Step:
    recorded = Recording()
    with instrument.listening(recorded.hear):
        instrument.program.GPT.gpt(model.program, tokens[-1], len(tokens) - 1, keys, values)
    return Step(tokens, recorded, keys, values)


def watch(function: str, *arguments: Any) -> dict[str, Any]:
    """Calls one of gpt.py's helpers. Returns what it assigned, and its result as `return`."""
    recorded: dict[str, Any] = {}
    with instrument.listening(lambda site, address, value: recorded.update({address: value})):
        recorded["return"] = getattr(instrument.program, function)(*arguments)
    return recorded


def surprises(probs: Sequence[Any]) -> list[Any]:
    """As in `GPT.losses`, but for any kind of number."""
    liftable = [gpt.lift(p) if isinstance(p, float) else p for p in probs]
    return [-1 * p.log() for p in liftable]


def logits_address(address: str) -> str:
    """The logits behind `probs` or `scaled`; `probs@x_sum` has those of `logits@x_sum`."""
    _, at, source = address.partition("@")
    return "logits" + at + source


def read(address: str, recorded: Mapping[str, Any], program: gpt.GPT, sampler: Sampler) -> Any:
    """A recorded value, a matrix, or one of these, which gpt.py's helpers make from them.

    `scaled`: the logits over the temperature. `probs`: their softmax. `trimmed`: what is left
    of that after top-k and top-p. `loss`: what each token would cost, were it the answer.
    `logits@x_embedded`, `probs@x_embedded`: what `lm_head` makes of an earlier vector.
    """
    if address in recorded:
        return recorded[address]
    if address in program.state_dict:
        return program.state_dict[address]
    kind, _, source = address.partition("@")
    if kind == "logits":
        return gpt.linear(recorded[source], program.state_dict["lm_head"])
    if kind not in READOUTS:
        raise KeyError(address)
    logits = read(logits_address(address), recorded, program, sampler)
    if kind == "trimmed":
        return trim(gpt.chances(logits, sampler.temperature), sampler.top_k, sampler.top_p)
    if kind == "loss":
        return [*map(float, surprises(gpt.softmax(logits)))]
    if kind == "probs":
        return gpt.chances(logits, sampler.temperature)
    return watch("chances", logits, sampler.temperature)["scaled"]
