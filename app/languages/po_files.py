"""A gettext catalogue, `TAG.po`, read into a `Language` with what Babel knows of its locale."""

from pathlib import Path

from babel import Locale
from babel.messages import Catalog, Message
from babel.messages.pofile import read_po
from babel.numbers import get_decimal_symbol, get_group_symbol

from .language import CONTEXT_GLUE, Language


def locale_of(path: Path) -> Locale:
    return Locale.parse(path.stem, sep="-")


def read_catalog(path: Path) -> Catalog:
    with path.open("rb") as file:
        return read_po(file, locale_of(path), abort_invalid=True)


def as_forms(text: str | tuple[str, ...] | list[str] | None) -> tuple[str, ...]:
    """Babel gives one string, or one for each plural form."""
    return tuple(text) if isinstance(text, tuple | list) else (text or "",)


def key_of(message: Message) -> str:
    singular = as_forms(message.id)[0]
    return f"{message.context}{CONTEXT_GLUE}{singular}" if message.context else singular


def is_translated(message: Message) -> bool:
    return bool(message.id) and all(as_forms(message.string)) and not message.fuzzy


def read_language(path: Path) -> Language:
    catalog, locale = read_catalog(path), locale_of(path)
    return Language(
        tag=path.stem,
        messages={key_of(m): as_forms(m.string) for m in catalog if is_translated(m)},
        plural_rule=catalog.plural_expr,
        list_patterns=dict(locale.list_patterns["standard"]),
        decimal=get_decimal_symbol(locale),
        group=get_group_symbol(locale),
    )
