"""What someone typed, as letters that a model can read."""

import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from ..errors import InputError
from ..phrases import in_a_row, phrase, sentences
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
        named = in_a_row([_describe(character) for character in unknown[:MOST_NAMED]])
        more = len(unknown) - MOST_NAMED
        problems.append(
            phrase("No token for %(letters)s or %(more)s more.", letters=named, more=more)
            if more > 0
            else phrase("No token for %(letters)s.", letters=named)
        )
    if extra:
        shown = extra if len(extra) <= 5 else extra[:4] + "…"
        problems.append(
            phrase(
                "At most %(most)s letters: no room for “%(letters)s”.",
                most=model.max_letters,
                letters=shown,
            )
        )
    return Prefix(letters, extra, sentences(*problems) or None)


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
        return phrase("a space")
    is_visible = unicodedata.category(character)[0] not in "CMZ"
    return phrase("“%(text)s”", text=character) if is_visible else f"U+{ord(character):04X}"
