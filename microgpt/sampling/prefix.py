"""What someone typed, as letters that a model can read."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from ..errors import InputError
from ..store.model import Model

MOST_NAMED = 3


class Prefix(NamedTuple):
    letters: str
    extra: str  # those past the last position
    problem: str | None  # what was left out, and why


def clean(model: Model, typed: str) -> Prefix:
    """Folds capitals, then leaves out what the model has no token or no position for."""
    text = unicodedata.normalize("NFC", typed)
    folded = "".join(c if c in model.ids else c.lower() for c in text)
    known = "".join(c for c in folded if c in model.ids)
    letters, extra = known[: model.max_letters], known[model.max_letters :]
    problems = []
    if unknown := list(dict.fromkeys(c for c in folded if c not in model.ids)):
        named = ", ".join(map(_describe, unknown[:MOST_NAMED]))
        more = f" or {len(unknown) - MOST_NAMED} more" if len(unknown) > MOST_NAMED else ""
        problems.append(f"No token for {named}{more}.")
    if extra:
        shown = extra if len(extra) <= 5 else extra[:4] + "…"
        problems.append(f"At most {model.max_letters} letters: no room for “{shown}”.")
    return Prefix(letters, extra, " ".join(problems) or None)


def require_clean(model: Model, typed: str) -> str:
    letters, _, problem = clean(model, typed)
    if problem:
        raise InputError(f"The prefix cannot be used. {problem}")
    return letters


def require_known(model: Model, names: Iterable[str]) -> None:
    for name in names:
        if unknown := next((c for c in name if c not in model.ids), None):
            raise InputError(f"No token for {_describe(unknown)}, which is in “{name}”.")


def _describe(character: str) -> str:
    if character == " ":
        return "a space"
    is_visible = unicodedata.category(character)[0] not in "CMZ"
    return f"“{character}”" if is_visible else f"U+{ord(character):04X}"
