"""Words that Python hands to a page, which may show them in another language."""

from collections.abc import Mapping
from typing import Self


class Phrase(str):
    """English text that remembers its gettext id, and what went into each placeholder."""

    message: str
    plural: str
    fields: Mapping[str, object]

    @classmethod
    def of(cls, english: str, message: str, plural: str, fields: Mapping[str, object]) -> Self:
        made = cls(english)
        made.message, made.plural, made.fields = message, plural, fields
        return made


def phrase(message: str, /, **fields: object) -> Phrase:
    """As in `phrase("the length of %(name)s", name="q")`. A field may be a phrase too."""
    return Phrase.of(message % fields, message, "", fields)


def counted(singular: str, plural: str, num: int, /, **fields: object) -> Phrase:
    """A phrase whose form depends on `%(num)s`."""
    english = (singular if num == 1 else plural) % (fields | {"num": f"{num:,}"})
    return Phrase.of(english, singular, plural, fields | {"num": num})
