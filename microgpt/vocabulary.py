"""The tokens of a model, and how text becomes their ids."""

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Protocol

from .errors import InputError
from .phrases import phrase

Ids = tuple[int, ...]


def alphabet_of(documents: Iterable[str]) -> str:
    """Their distinct characters, sorted. A character's place here is its token id."""
    return "".join(sorted(set("".join(documents))))


class Vocabulary(Protocol):
    def encode(self, text: str) -> Ids:
        """Never empty. Raises `InputError` for a text that it cannot hold."""

    def decode(self, ids: Sequence[int]) -> str: ...

    def utf8(self, ids: Sequence[int]) -> bytes:
        """A token may hold only part of a character."""

    def readable_start(self, text: str) -> str:
        """As much as `encode` would accept."""


class Characters:
    def __init__(self, uchars: list[str]) -> None:
        self.uchars, self.ids = uchars, {c: i for i, c in enumerate(uchars)}

    def encode(self, text: str) -> Ids:
        if unknown := [c for c in text if c not in self.ids]:
            raise InputError(
                phrase(
                    "No token for %(letter)s: it is not in the text that was learned.",
                    letter=repr(unknown[0]),
                )
            )
        return tuple(self.ids[c] for c in text) or (self.ids.get("\n", 0),)

    def decode(self, ids: Sequence[int]) -> str:
        return "".join(self.uchars[i] for i in ids)

    def utf8(self, ids: Sequence[int]) -> bytes:
        return self.decode(ids).encode()

    def readable_start(self, text: str) -> str:
        return "".join(takewhile(self.ids.__contains__, text))
