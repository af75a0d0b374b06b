"""What Jinja's i18n extension calls, and the filters whose words depend on the language."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from jinja2 import Environment
from markupsafe import Markup

from ..languages.language import Language
from . import formats
from .escaping import as_markup, escaped

# In a message, a word of the glossary: <dfn>logit</dfn>, or <dfn title="logit">logits</dfn>.
TERM = re.compile(r'<dfn(?: title="([^"]+)")?>(.+?)</dfn>')
# A line may break after a button, even before a comma.
TERM_AND_STOP = re.compile("<dfn[^>]*>[^<]+</dfn>[,.:;?!，。：；、？！]")  # noqa: RUF001
NEEDS_NO_ESCAPING = (Markup, int)


def install(environment: Environment, language: Language, glossary: Mapping[str, str]) -> None:
    def as_button(term: re.Match[str]) -> str:
        definition = escaped(language.said(glossary[term[1] or term[2]])).replace("%", "%%")
        return (
            f'<button type="button" class="term" data-definition="{definition}">{term[2]}</button>'
        )

    @cache
    def as_html(text: str) -> str:
        return TERM.sub(as_button, TERM_AND_STOP.sub(r'<span class="unbroken">\g<0></span>', text))

    def filled(text: str, fields: Mapping[str, object]) -> Markup:
        safe = {
            name: value if type(value) in NEEDS_NO_ESCAPING else escaped(language.said(value))
            for name, value in fields.items()
        }
        return as_markup(as_html(text) % safe)

    @cache
    def constant(message: str) -> Markup:
        return filled(language.translated(message), {})

    def gettext(message: str, /, **fields: object) -> Markup:
        return filled(language.translated(message), fields) if fields else constant(message)

    def pgettext(context: str, message: str, /, **fields: object) -> Markup:
        return filled(language.translated(message, context), fields)

    def ngettext(singular: str, plural: str, num: int, /, **fields: object) -> Markup:
        text = language.form_for(singular, plural, num)
        return filled(text, {"num": f"{num:,}", **fields})

    def listed(items: Iterable[object]) -> str:
        return language.listed([formats.isolated(str(language.said(item))) for item in items])

    def in_this_language(wording: Callable[..., str]) -> Callable[..., Any]:
        return lambda *arguments: language.said(wording(*arguments))

    environment.add_extension("jinja2.ext.i18n")
    environment.policies["ext.i18n.trimmed"] = True
    environment.newstyle_gettext = True  # type: ignore[attr-defined]
    environment.globals.update(_=gettext, gettext=gettext, pgettext=pgettext, ngettext=ngettext)
    environment.filters.update(said=language.said, translated=language.translated, listed=listed)
    if language.messages:
        environment.filters.update({f.__name__: in_this_language(f) for f in formats.WORDED})
