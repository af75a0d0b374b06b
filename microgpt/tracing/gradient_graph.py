"""Where a gradient came from: gpt.py's loss on one word, run on `Value`s, and then backward.

Each dot product is one `Value`, and not two for each cell. The slopes are the same.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

from ..phrases import phrase
from ..store.caches import per_model
from ..store.model import Model
from ..unedited import Value
from .faults import NotAvailableError
from .instrument import Turn, listening
from .program import Program
from .sites import Site, address
from .terms import Origin

MOST_LINKS = 1_500_000  # each takes about 30 bytes
LINKS_A_VALUE = 10  # a `Value` takes as much memory as this many links
SLOWER_ON_VALUES = 20  # times, than on floats
OF_THE_LOSS = ("probs", "loss_t")  # in `losses_of`


class Use(NamedTuple):
    """A named number that was made from another, with no named number in between."""

    origin: Origin
    slope: float  # how far it moves for each unit that the other does
    gradient: float


@dataclass(frozen=True)
class Graph:
    order: list[Value]  # children first, and so the loss last
    cells: dict[tuple[str, int | None], list[Value]]  # by address and position
    origins: dict[Value, Origin]  # of all but the weights
    losses: list[float]  # one a position

    def value_at(self, origin: Origin) -> Value:
        return self.cells[origin.address, origin.position][origin.cell or 0]

    def uses_of(self, source: Value) -> list[Use]:
        """The sum of slope × gradient over these is the gradient of `source`. The largest first."""
        slopes, uses = {source: 1.0}, []
        for value in self.order:
            if slopes.keys().isdisjoint(value.children):
                continue
            links = zip(value.children, value.local_grads, strict=True)
            slope = sum(local * slopes[child] for child, local in links if child in slopes)
            if origin := self.origins.get(value):
                uses.append(Use(origin, slope, value.grad))
            else:
                slopes[value] = slope
        return sorted(uses, key=lambda use: -abs(use.slope * use.gradient))


@per_model(1)
def graph_of(model: Model, program: Program, word: str) -> Graph:
    cells: dict[tuple[str, int | None], list[Value]] = {}
    origins: dict[Value, Origin] = {}

    def name(at: str, position: int | None, values: list[Value], line: int | None) -> None:
        cells[at, position] = values
        for cell, value in enumerate(values if position is not None else ()):
            origins.setdefault(value, Origin(at, cell, position, line))

    loss, losses = _forward(model, program, word, name)
    with program.guard(model, SLOWER_ON_VALUES * len(losses)):
        loss.backward()
        return Graph(_on_values(program).children_first(loss), cells, origins, losses)


def nudged_loss(model: Model, program: Program, word: str, origin: Origin, nudge: float) -> float:
    """The loss, had that one number come out larger by `nudge`."""

    def push(at: str, position: int | None, values: list[Value], line: int | None) -> None:
        if (at, position) == (origin.address, origin.position):
            values[origin.cell or 0].data += nudge

    return _forward(model, program, word, push)[0].data


def _forward(
    model: Model,
    program: Program,
    word: str,
    on_made: Callable[[str, int | None, list[Value], int | None], None],
) -> tuple[Value, list[float]]:
    """The mean loss, and each position's. `on_made` hears of each variable before its first use."""
    if _links(model, len(word) + 1) > MOST_LINKS:
        raise NotAvailableError(
            phrase(
                "This model on this word makes too large a graph to follow a gradient "
                "through. Try a shorter word, or a smaller model."
            )
        )
    module, position = _on_values(program), -1
    state_dict: dict[str, Any] = {}
    for name, matrix in model.weights.items():
        values, width = [*map(module.Value, matrix.ravel().tolist())], matrix.shape[1]
        on_made(name, None, values, None)
        rows = [values[first : first + width] for first in range(0, len(values), width)]
        state_dict[name] = _Table(rows) if name in ("wte", "wpe") else rows

    reader: Any = program.gpt_of(model, state_dict, module)

    def at_the_next_position(*given: Any, **named: Any) -> Any:
        nonlocal position
        position += 1
        return module.GPT.gpt(reader, *given, **named)

    def hear(site: Site, turn: Turn, value: Any) -> None:
        if site.function == "losses_of" and turn:
            if site.label in OF_THE_LOSS:
                on_made(site.label, turn[0], value if type(value) is list else [value], site.line)
        elif site.function == "gpt" and type(value) is list and is_of_values(value):
            on_made(address(site.label, *turn), position, value, site.line)

    def is_of_values(vector: list[Any]) -> bool:
        return all(type(z) is module.Value for z in vector)

    reader.gpt = at_the_next_position
    with program.guard(model, SLOWER_ON_VALUES * (len(word) + 1)), listening(hear):
        losses: list[Any] = reader.losses_of(word)
    loss: Value = module.as_value(sum(losses) / len(losses))
    lines = (s.line for s in program.source.sites if (s.function, s.label) == ("train", "loss"))
    on_made("loss", len(losses) - 1, [loss], next(lines, None))
    return loss, [module.as_value(each).data for each in losses]


def _links(model: Model, positions: int) -> int:
    """About how large the graph is."""
    c = model.config
    values = 7 * model.vocab_size + c.n_layer * (24 * c.n_embd + 4 * c.n_head * positions)
    links = 2 * (model.parameter_count + c.n_layer * c.n_embd * positions)
    return positions * (links + LINKS_A_VALUE * values) + 5 * model.parameter_count


class _Table(list[list[Value]]):
    """Hands out copies of its rows, so that each position's share of a gradient has a name."""

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return [weight * 1 for weight in found] if isinstance(index, int) else found


@lru_cache(maxsize=8)
def _on_values(program: Program) -> ModuleType:
    module = program.copy(reports=True)
    real_dot = module.dot

    def dot(a: list[Value], b: list[Value]) -> Any:
        if program.is_edited and {*map(type, a), *map(type, b)} != {module.Value}:
            return real_dot(a, b)
        xs, ys = [value.data for value in a], [value.data for value in b]
        return module.Value(real_dot(xs, ys), (*a, *b), (*ys, *xs))

    if not any(name == "dot" or name.startswith("Value.__") for name in program.changed):
        vars(module).update(dot=dot)
    return module
