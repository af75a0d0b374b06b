"""A language as plain data, so that a page can be drawn in it without loading Babel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from gettext import c2py
from typing import Any

from microgpt.phrases import Phrase

CONTEXT_GLUE = "\x04"  # gettext's own


@dataclass(frozen=True, eq=False)
class Language:
    tag: str
    name: str  # its own
    messages: Mapping[str, Sequence[str]] = field(repr=False)  # each id's plural forms
    plural_rule: str  # in gettext's notation
    list_patterns: Mapping[str, str]  # CLDR's
    decimal: str = "."
    group: str = ","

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
        return self.form_for(text.message, text.plural, num) % (fields | {"num": self.whole(num)})

    def whole(self, number: int) -> str:
        return f"{number:,}".replace(",", self.group)

    def listed(self, items: Sequence[str]) -> str:
        if len(items) <= 2:
            return self.list_patterns["2"].format(*items) if len(items) == 2 else "".join(items)
        text = self.list_patterns["start"].format(*items[:2])
        for item in items[2:-1]:
            text = self.list_patterns["middle"].format(text, item)
        return self.list_patterns["end"].format(text, items[-1])

    @cached_property
    def _plural_form(self) -> Callable[[int], int]:
        return c2py(self.plural_rule)


ENGLISH = Language(
    tag="en",
    name="English",
    messages={},
    plural_rule="n != 1",
    list_patterns={
        "2": "{0} and {1}",
        "start": "{0}, {1}",
        "middle": "{0}, {1}",
        "end": "{0} and {1}",
    },
)
