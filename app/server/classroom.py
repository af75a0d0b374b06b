"""Sharing the talk on the local network: its code, and what the lecturer shows."""

import asyncio
import hashlib
import secrets
from dataclasses import dataclass, field

from microgpt.errors import InputError
from microgpt.store.caches import per_model
from microgpt.store.model import Model
from microgpt.store.model_file import SHIPPED

from ..store.library import Library

STAND_IN = SHIPPED[0]  # what students get in place of a model that is withheld
CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none looks like another from the back row
CODE_LENGTH = 6


@dataclass(frozen=True)
class Place:
    slug: str
    query: str
    edition: str = ""  # the server fills it in, so that a class hears of a save without asking


def new_code() -> str:
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))


@dataclass
class Classroom:
    addresses: list[str]
    port: int
    model: str = STAND_IN  # students may read it, and no other of the lecturer's
    code: str = field(default_factory=new_code)
    place: Place | None = None
    moved: asyncio.Event = field(default_factory=asyncio.Event)
    # By their weights, since a name can pass to another model.
    _cleared: set[bytes] = field(default_factory=set)

    @property
    def urls(self) -> list[str]:
        return [f"http://{address}:{self.port}/" for address in self.addresses]

    @property
    def invitation(self) -> str:
        return f"{self.urls[0]}?code={self.code}"

    def clear(self, model: Model) -> None:
        """Lets students have it whenever it is presented."""
        self._cleared.add(_digest(model))

    def is_cleared(self, model: Model) -> bool:
        return _digest(model) in self._cleared

    def lead(self, place: Place, model: str) -> None:
        self.place, self.model = place, model
        moved, self.moved = self.moved, asyncio.Event()
        moved.set()

    def for_students(self, library: Library) -> Library:
        try:
            is_shared = self.model in SHIPPED or self.is_cleared(library.get(self.model))
        except InputError:
            is_shared = False
        if not is_shared:
            self.model = STAND_IN
        return library.showing_only(self.model)


@per_model(8)
def _digest(model: Model) -> bytes:
    digest = hashlib.sha256()
    for matrix in model.weights.values():
        digest.update(matrix.tobytes())
    return digest.digest()
