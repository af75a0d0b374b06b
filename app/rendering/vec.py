"""The numbers that figures draw."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(slots=True)
class Vec:
    """Numbers that know their variable, so that a figure can light up and explain them."""

    values: Sequence[float]
    address: str = ""  # as `trace.read` takes it
    first: int = 0  # the variable's cell that `values` starts at
    query: str = ""  # all else that identifies it: see `View.query`
    is_part: bool = False  # the variable has more cells than these
    label: str = ""  # for a screen reader, where the address is no name in the program

    def __len__(self) -> int:
        return len(self.values)

    def part(self, start: int, length: int = 1) -> "Vec":
        values = self.values[start : start + length]
        first = self.first + start
        return Vec(values, self.address, first, self.query, is_part=True, label=self.label)

    @property
    def listing_query(self) -> str:
        """Asks for these cells and no others."""
        return f"{self.query}&first={self.first}&count={len(self)}" if self.is_part else self.query

    @property
    def unnamed(self) -> "Vec":
        """For numbers that are only to be looked at."""
        return Vec(self.values)

    @property
    def value(self) -> float:
        [only] = self.values
        return only
