"""What a program may change as it runs, besides its weights."""

import io
import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from ... import unedited
from ...tracing.program import Program


def patches_in(program: Program) -> set[str]:
    """What may change anything, as the loose statement `GPT.train = mine` does."""
    return {
        name
        for name in program.changed
        if name.startswith("GPT.__") or not name.replace(".", "").isidentifier()
        if not name.startswith(("import ", "from ", "random.seed("))
    }


def state_of(module: ModuleType, *more: object) -> bytes:
    """All that the edits may have added to remember things in, and the shared random numbers."""

    class ByIdentity(pickle.Pickler):
        def persistent_id(self, thing: object) -> int | None:
            is_code = callable(thing) or hasattr(thing, "__get__")
            return id(thing) if is_code or isinstance(thing, ModuleType | module.Value) else None

    holders = (module, unedited), (module.GPT, unedited.GPT), (module.Value, unedited.Value)
    added = [
        thing
        for holder, usual in holders
        for name, thing in vars(holder).items()
        if name not in vars(usual)
    ]
    ByIdentity(file := io.BytesIO()).dump([added, more, random.getstate()])
    return file.getvalue()


@contextmanager
def randomness_kept() -> Iterator[None]:
    """For work that the file alone would not do, and that must not use up its random numbers."""
    before = random.getstate()
    try:
        yield
    finally:
        random.setstate(before)
