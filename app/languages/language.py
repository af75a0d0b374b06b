"""A language as plain data, so that a page can be drawn in it without loading Babel."""

import json
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from gettext import c2py
from typing import Any, Self

from microgpt.phrases import Phrase, sentences

CONTEXT_GLUE = "\x04"  # gettext's own


@dataclass(frozen=True, eq=False)
class Language:
    tag: str
    messages: Mapping[str, Sequence[str]] = field(repr=False)  # each id's plural forms
    plural_rule: str  # in gettext's notation
    list_patterns: Mapping[str, str]  # CLDR's
    decimal: str = "."
    group: str = ","

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        return cls(**json.loads(text))

    def as_json(self) -> bytes:
        return json.dumps(asdict(self), ensure_ascii=False).encode()

    @cached_property
    def spaces_sentences(self) -> bool:
        return " " in self.said(sentences("One.", "Two."))

    def translated(self, message: str, context: str = "") -> str:
        forms = self.messages.get(f"{context}{CONTEXT_GLUE}{message}" if context else message)
        return forms[0] if forms else message

    def form_for(self, singular: str, plural: str, num: int) -> str:
        if forms := self.messages.get(singular):
            return forms[self._plural_form(num)]
        return singular if num == 1 else plural

    def said(self, text: Any) -> Any:
        """A phrase in this language. Anything else, such as a user's own text, stays as it is."""
        if not self.messages or not isinstance(text, Phrase):
            return text
        fields = {name: self.said(value) for name, value in text.fields.items()}
        if not text.plural:
            return self.translated(text.message, text.context) % fields
        num = fields["num"]
        return self.form_for(text.message, text.plural, num) % (fields | {"num": f"{num:,}"})

    def listed(self, items: Sequence[str]) -> str:
        if len(items) <= 2:
            return self._join("2", *items) if len(items) == 2 else "".join(items)
        text = self._join("start", *items[:2])
        for item in items[2:-1]:
            text = self._join("middle", text, item)
        return self._join("end", text, items[-1])

    def _join(self, place: str, first: str, second: str) -> str:
        """A Chinese word such as 和 stands apart from Latin letters and digits."""
        pattern = self.list_patterns[place]
        between = pattern.format("", "")
        if between.isalpha() and _is_wide(between[0]):
            first += "" if _is_wide(first[-1:]) else " "
            second = second if _is_wide(second[:1]) else f" {second}"
        return pattern.format(first, second)

    @cached_property
    def _plural_form(self) -> Callable[[int], int]:
        return c2py(self.plural_rule)


def _is_wide(character: str) -> bool:
    return bool(character) and unicodedata.east_asian_width(character) in "WF"


ENGLISH = Language(
    tag="en",
    messages={},
    plural_rule="n != 1",
    list_patterns={
        "2": "{0} and {1}",
        "start": "{0}, {1}",
        "middle": "{0}, {1}",
        "end": "{0} and {1}",
    },
)
