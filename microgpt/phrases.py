"""Words that Python hands to a page, which may show them in another language."""

from collections.abc import Mapping, Sequence
from typing import Self


class Phrase(str):
    """English text that remembers its gettext id, and what went into each placeholder."""

    message: str
    plural: str
    fields: Mapping[str, object]
    context = ""  # tells apart two meanings of one message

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


def from_data(text: str, context: str = "") -> Phrase:
    """For our own text in a data file, where the extractor must be told to look."""
    made = Phrase.of(text, text.replace("%", "%%"), "", {})
    made.context = context
    return made


def joined(between: str, parts: Sequence[str]) -> Phrase:
    """Parts that each stand alone, with a sign between them that every language shares."""
    fields = {str(index): part for index, part in enumerate(parts)}
    pattern = between.join(f"%({name})s" for name in fields)
    return Phrase.of(between.join(parts), pattern, "", fields)


def sentences(*each: str) -> str:
    """One after another, but for those that are empty."""
    first, *rest = [sentence for sentence in each if sentence] or [""]
    # Translators: two sentences, and what stands between them.
    return phrase("%(first)s %(rest)s", first=first, rest=sentences(*rest)) if rest else first


def in_a_row(items: Sequence[str]) -> str:
    """A few things with commas between, and no "and"."""
    first, *rest = items or [""]
    # Translators: two items of a list, and what stands between them.
    return phrase("%(first)s, %(rest)s", first=first, rest=in_a_row(rest)) if rest else first
