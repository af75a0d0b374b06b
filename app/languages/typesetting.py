"""What a language does to finished HTML. English needs neither, and pays for neither."""

import re

from .language import Language

# Code, and what a user has typed, stay as they are.
VERBATIM = r"<(code|pre|textarea|bdi|style|script)\b.*?</\1>"
INLINE_TAGS = r"(?:</?(?:a|b|i|em|span|button)\b[^>]*>)*"
SPACE_AFTER_A_STOP = re.compile(rf"{VERBATIM}|([。！？；：，]{INLINE_TAGS})\s+", re.DOTALL)  # noqa: RUF001
NUMBER = r"(?<![\w.])(?:\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+)(?!\.?\d)"
NUMBER_IN_TEXT = re.compile(rf"{VERBATIM}|<[^>]*>|({NUMBER})", re.DOTALL)
TIP = re.compile(r' data-(?:values?|definition)="[^"]*"')
COMMA_IN_A_LIST = re.compile(r"(?<=\d), (?=[−\d…])")


def closed_up(html: str, language: Language) -> str:
    """A template leaves a space between two messages. A full-width stop has its own."""
    if language.spaces_sentences:
        return html
    return SPACE_AFTER_A_STOP.sub(lambda found: found[2] or found[0], html)


def with_its_numbers(html: str, language: Language) -> str:
    """Every number is formatted as in English, and gets the language's symbols here, once."""
    if (language.decimal, language.group) == (".", ","):
        return html
    return _with_symbols(TIP.sub(lambda tip: as_a_tip(tip[0], language), html), language)


def as_a_tip(text: str, language: Language) -> str:
    """What the pointer shows. Beside decimal commas, a list needs semicolons."""
    listed = COMMA_IN_A_LIST.sub("; ", text) if language.decimal == "," else text
    return _with_symbols(listed, language)


def _with_symbols(html: str, language: Language) -> str:
    symbols = str.maketrans({".": language.decimal, ",": language.group})
    return NUMBER_IN_TEXT.sub(lambda found: (found[2] or "").translate(symbols) or found[0], html)


def typeset(html: str, language: Language) -> str:
    return with_its_numbers(closed_up(html, language), language)
