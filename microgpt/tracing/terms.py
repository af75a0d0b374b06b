"""A number that remembers its arithmetic, so that gpt.py can show its working."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple


class Origin(NamedTuple):
    """The variable in which a number first appeared."""

    address: str
    cell: int | None  # counted row by row; None for a lone number
    position: int | None  # None for a learned weight
    line: int | None = None


@dataclass(eq=False, slots=True)
class Term:
    value: float
    operator: str = ""
    operands: tuple[Term | float, ...] = ()
    module: str = ""  # where the operator ran
    line: int = 0
    origin: Origin | None = None

    def __float__(self) -> float:
        return self.value

    def __add__(self, other: Term | float) -> Term:
        return _made(self.value + float(other), "+", self, other)

    def __radd__(self, other: float) -> Term:
        # `sum` starts from 0, which is not worth showing.
        return self if other == 0 else _made(other + self.value, "+", other, self)

    def __sub__(self, other: Term | float) -> Term:
        return _made(self.value - float(other), "−", self, other)

    def __rsub__(self, other: float) -> Term:
        return _made(other - self.value, "−", other, self)

    def __neg__(self) -> Term:
        return _made(-self.value, "×", -1, self)

    def __lt__(self, other: Term | float) -> bool:
        return self.value < float(other)

    def __gt__(self, other: Term | float) -> bool:
        return self.value > float(other)

    def __le__(self, other: Term | float) -> bool:
        return self.value <= float(other)

    def __ge__(self, other: Term | float) -> bool:
        return self.value >= float(other)

    def __mul__(self, other: Term | float) -> Term:
        return _made(self.value * float(other), "×", self, other)

    def __rmul__(self, other: float) -> Term:
        return _made(other * self.value, "×", other, self)

    def log(self) -> Term:
        return _made(math.log(self.value), "log", self)

    def exp(self) -> Term:
        return _made(math.exp(self.value), "exp", self)

    def relu(self) -> Term:
        return _made(max(self.value, 0.0), "relu", self)

    def __truediv__(self, other: Term | float) -> Term:
        return _made(self.value / float(other), "÷", self, other)

    def __rtruediv__(self, other: float) -> Term:
        return _made(other / self.value, "÷", other, self)

    def __pow__(self, power: Term | float) -> Term:
        return _made(self.value ** float(power), "^", self, power)

    @property
    def data(self) -> float:
        """As a `Value` has."""
        return self.value

    def addends(self) -> list[Term | float]:
        """((a + b) + c) as [a, b, c]. A sum that has a name of its own stays whole."""
        left, right = self.operands
        found = [right]
        while isinstance(left, Term) and left.operator == "+" and left.origin is None:
            left, right = left.operands
            found.append(right)
        return [left, *reversed(found)]

    def named_operands(self) -> list[Term]:
        """The nearest numbers behind this one that have names, from left to right."""
        found: list[Term] = []
        for operand in self.addends() if self.operator == "+" else self.operands:
            if isinstance(operand, Term):
                found += [operand] if operand.origin else operand.named_operands()
        return found


class Deferred(Term):
    """A number whose arithmetic is only done on `Term`s if someone asks to see it."""

    __slots__ = ("_work_out",)
    WORKING = ("operator", "operands", "module", "line")

    def __init__(self, value: float, work_out: Callable[[], object]) -> None:
        self.value, self.origin, self._work_out = value, None, work_out

    def __getattr__(self, name: str) -> Any:
        """Python comes here only for a slot that is still empty."""
        if name not in self.WORKING:
            raise AttributeError(name)
        worked_out = self._work_out()
        for part in self.WORKING:
            setattr(self, part, getattr(worked_out, part))
        return getattr(worked_out, name)


def _made(value: float, operator: str, *operands: Term | float) -> Term:
    caller = sys._getframe(2)
    return Term(value, operator, operands, caller.f_globals["__name__"], caller.f_lineno)
