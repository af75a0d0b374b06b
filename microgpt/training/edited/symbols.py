"""Stand-ins for a program's numbers, which compute nothing and note what is done to them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NoReturn

from . import operations
from .operations import Operation


class NeedsANumberError(Exception):
    """The program looked at a number, so what it does next may differ from name to name."""


def needs_a_number(*_: object, **__: object) -> NoReturn:
    raise NeedsANumberError


@dataclass(eq=False, slots=True)
class Note:
    """One use of an operation."""

    operation: Operation
    operands: tuple["Symbol", ...]
    detail: float
    position: int  # the first that needs it
    depth: int  # more than that of any operand
    outputs: list["Symbol"] = field(default_factory=list)


class Tape:
    def __init__(self, value_class: type, overrides: dict[str, object]) -> None:
        """Its symbols pass for the program's own `Value`s, and inherit `-`, `/` and the like."""
        self.notes: dict[object, Note] = {}
        self.position = 0
        self._symbol = type("Value", (Symbol, value_class), overrides | {"tape": self})
        self._value_class = value_class

    def note(self, operation: Operation, given: Iterable[Any] = (), detail: float = 0) -> Note:
        """The same sum, asked for twice, is noted once."""
        operands = tuple([z if isinstance(z, Symbol) else self.constant(z) for z in given])
        if (note := self.notes.get(key := (operation, operands, detail))) is None:
            depth = 1 + max([z.note.depth for z in operands], default=0)
            note = self.notes[key] = Note(operation, operands, detail, self.position, depth)
            note.outputs = [self._symbol(note) for _ in range(operation.outputs())]
        return note

    def apply(self, operation: Operation, given: Iterable[Any] = (), detail: float = 0) -> "Symbol":
        return self.note(operation, given, detail).outputs[0]

    def constant(self, z: Any) -> "Symbol":
        number = z.data if isinstance(z, self._value_class) else z  # type: ignore[attr-defined]
        return self.apply(operations.Constant(), detail=float(number))


class Symbol:
    """In place of a `Value`."""

    tape: ClassVar[Tape]
    data = property(needs_a_number, needs_a_number)
    __bool__ = needs_a_number

    def __init__(self, note: Note) -> None:
        self.note = note

    def __add__(self, other: Any) -> "Symbol":
        return self.tape.apply(operations.Sum(), (self, other))

    def __mul__(self, other: Any) -> "Symbol":
        return self.tape.apply(operations.Product(), (self, other))

    def __pow__(self, n: Any) -> Any:
        if isinstance(n, int | float):
            return self.tape.apply(operations.Power(n), (self,))
        return (n * self.log()).exp()

    def exp(self) -> "Symbol":
        return self.tape.apply(operations.Exp(), (self,))

    def log(self) -> "Symbol":
        return self.tape.apply(operations.Log(), (self,))

    def relu(self) -> "Symbol":
        return self.tape.apply(operations.ReLU(), (self,))


class TokenId:
    """In place of whichever token is at the present position. It can only pick a matrix's row."""

    __index__ = __bool__ = __eq__ = __hash__ = __repr__ = needs_a_number


class Matrix(Sequence[Any]):
    """In place of a matrix whose cells begin at `start` in the flat array of weights."""

    def __init__(self, tape: Tape, name: str, shape: tuple[int, ...], start: int) -> None:
        self._tape = tape
        self._lookup, self._linear = operations.Lookup(name, shape), operations.Linear(name, shape)
        height, self.width = shape
        self._rows = [Row(self, i, start + i * self.width) for i in range(height)]

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, which: Any) -> Any:
        if isinstance(which, TokenId):
            return [*self._tape.note(self._lookup, detail=self._tape.position).outputs]
        return self._rows[which]

    def times(self, x: Sequence[Any]) -> list[Symbol]:
        return self._tape.note(self._linear, x).outputs

    def cell(self, place: int) -> Symbol:
        return self._tape.apply(operations.Cell(), detail=place)


class Row(Sequence[Any]):
    """Most rows are only ever given to `dot`, so a cell gets its symbol when it is asked for."""

    def __init__(self, matrix: Matrix, number: int, start: int) -> None:
        self.matrix, self.number = matrix, number
        self._places = range(start, start + matrix.width)

    def __len__(self) -> int:
        return len(self._places)

    def __iter__(self) -> Iterator[Symbol]:
        return map(self.matrix.cell, self._places)

    def __getitem__(self, which: Any) -> Any:
        return [*self][which]

    def __add__(self, other: Iterable[Any]) -> list[Any]:
        return [*self, *other]

    def __radd__(self, other: Iterable[Any]) -> list[Any]:
        return [*other, *self]
