"""Numbers that a slide works out for itself, such as a mean, and the arithmetic behind each.

A working is found again by drawing its slide again, so the page carries only its place in line.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from microgpt.store.caches import cached_property

from ..languages.language import Language
from .state import SlideControls, State
from .vec import Vec

ADDRESS = "working"
OUTSIDE = ("model", "lecture", "program")

# Words and signs, plain numbers, and single cells, which lead on to explanations of their own.
Formula = Sequence[str | float | Vec]


class Working(NamedTuple):
    name: str
    values: Sequence[float]
    formula: Callable[[int], Formula]  # of one cell, and only made when someone asks
    note: str


class Workings:
    """One slide's, in one state. Each method gives a `Vec` that any part can draw."""

    def __init__(
        self, slug: str, model: str, state: State, controls: SlideControls, language: Language
    ) -> None:
        self._slug, self._model, self._state, self._controls = slug, model, state, controls
        self._language = language
        self.made: list[Working] = []

    @cached_property
    def query(self) -> str:
        """All that it takes to draw this slide again."""
        fields = self._state.model_dump(exclude_defaults=True) | {"model": self._model}
        fields |= self._controls.model_dump(exclude_defaults=True)
        # The inspector has fields of its own. A host looks for these outside.
        outside: dict[str, str] = {k: fields[k] for k in OUTSIDE if k in fields}
        return urlencode(
            {"slide": self._slug, "state": urlencode(sorted(fields.items())), **outside}
        )

    def cells(
        self, name: str, values: Sequence[float], formula: Callable[[int], Formula], note: str = ""
    ) -> Vec:
        self.made.append(Working(name, values, formula, note))
        address = f"{ADDRESS}.{len(self.made) - 1}"
        return Vec(values, address, 0, self.query, label=self._language.said(name))

    def number(self, name: str, value: float, *formula: str | float | Vec, note: str = "") -> Vec:
        """A count or a setting has no formula: its `note` says where it comes from."""
        return self.cells(name, [value], lambda _: formula, note)

    def products(self, name: str, a: Vec, b: Vec, note: str = "") -> Vec:
        values = [x * y for x, y in zip(a.values, b.values, strict=True)]
        return self.cells(name, values, lambda i: [a.part(i), "×", b.part(i)], note)

    def total(self, name: str, parts: Vec | Sequence[Vec], note: str = "") -> Vec:
        return self.cells(name, [sum(_values(parts))], lambda _: _sum_of(parts), note)

    def mean(self, name: str, parts: Vec | Sequence[Vec], note: str = "") -> Vec:
        value = sum(_values(parts)) / len(parts)
        return self.cells(name, [value], lambda _: ["(", *_sum_of(parts), ") ÷", len(parts)], note)

    def difference(self, name: str, a: Vec, b: Vec, note: str = "") -> Vec:
        return self.number(name, a.value - b.value, a, "−", b, note=note)

    def length(self, name: str, vec: Vec, note: str = "") -> Vec:
        value = math.hypot(*vec.values)
        return self.cells(name, [value], lambda _: ["√(", *_sum_of(vec, "²"), ")"], note)

    def rms(self, name: str, vec: Vec, note: str = "") -> Vec:
        def formula(_: int) -> Formula:
            return ["√((", *_sum_of(vec, "²"), ") ÷", len(vec), ")"]

        return self.cells(name, [math.hypot(*vec.values) / len(vec) ** 0.5], formula, note)


def _values(parts: Vec | Sequence[Vec]) -> Sequence[float]:
    return parts.values if isinstance(parts, Vec) else [part.value for part in parts]


def _sum_of(parts: Vec | Sequence[Vec], after_each: str = "") -> list[str | Vec]:
    cells = [parts.part(i) for i in range(len(parts))] if isinstance(parts, Vec) else parts
    return [item for cell in cells for item in ("+", cell, after_each) if item != ""][1:]
