"""Numbers and letters as a slide prints them. These are the templates' filters."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from microgpt.phrases import phrase

from ..languages.language import ENGLISH
from .nouns import NOUNS

SHOWN_IN_SUMMARY = 6

ISOLATE, END_ISOLATE = "\u2068", "\u2069"
# The blocks that Unicode keeps for Hebrew, Arabic and the other right-to-left scripts.
RIGHT_TO_LEFT = (
    "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
)
WITHIN_A_NAME = "[ ␣'’\u200c\u200d-]"
RIGHT_TO_LEFT_RUN = re.compile(f"…?{RIGHT_TO_LEFT}(?:{WITHIN_A_NAME}*{RIGHT_TO_LEFT})*…?")


def num(value: float, decimals: int = 2) -> str:
    """Large numbers give up decimals, so that every number fits the same cell."""
    size = abs(value)
    if size == 0:
        return "0"
    if size >= 9999.5:
        text = f"{value:.0e}".replace("e+0", "e").replace("e+", "e")
    else:
        text = f"{value:z.{max(0, decimals - (size >= 9.995) - (size >= 99.95))}f}"
    return text.replace("-", "−")


def signed(value: float) -> str:
    text = num(value)
    return text if text.startswith("−") or not value else f"+{text}"


def exact(value: float) -> str:
    """Enough digits to redo the arithmetic by hand."""
    is_plain = value == 0 or 0.001 <= abs(value) < 1e9
    text = f"{value:z.4f}".rstrip("0").rstrip(".") if is_plain else f"{value:.3g}"
    return text.replace("-", "−")


def short(value: float) -> str:
    """Without trailing zeros. A large number keeps every digit before the point."""
    text = f"{value:z,.0f}" if 999_999.5 <= abs(value) < 1e15 else f"{value:zg}"
    return text.replace("-", "−")


def times(number: float) -> str:
    if number < 1:
        return phrase("less than once")
    text = f"{number:,.{int(number < 10)}f}".removesuffix(".0")
    if text in ("1", "2"):
        return phrase("once") if text == "1" else phrase("twice")
    return phrase("%(number)s times", number=text)


def trend(before: float, after: float, shown: Callable[[float], str] = num) -> int:
    """1 for a rise and -1 for a fall, but 0 if the reader is shown the same number twice."""
    if shown(before) == shown(after):
        return 0
    return 1 if after > before else -1


def percent(share: float) -> str:
    """Without the sign, for a narrow cell."""
    return "100" if share >= 0.9995 else f"{share * 100:.1f}"


def pct(share: float) -> str:
    if share == 0:
        return "0%"
    return "<0.1%" if share < 0.0005 else percent(share) + "%"


def one_in(chance: float) -> str:
    if chance > 0.5:
        return phrase("%(share)s of the time", share=pct(chance))
    if chance < 1e-9:
        return phrase("less than once in a billion")
    rounded = int(float(f"{1 / chance:.2g}"))
    return phrase("about once in %(number)s", number=count(rounded))


def count(number: int, noun: str = "") -> str:
    return NOUNS[noun](number) if noun else f"{number:,}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return phrase("%(seconds)s s", seconds=math.ceil(seconds))
    if seconds < 5400:
        return phrase("%(minutes)s min", minutes=round(seconds / 60))
    return phrase("%(hours)s h", hours=round(seconds / 3600, 1))


def isolated(text: str) -> str:
    """Fences off right-to-left letters, which would reorder the numbers and signs beside them."""
    if text.isascii():
        return text
    return RIGHT_TO_LEFT_RUN.sub(f"{ISOLATE}\\g<0>{END_ISOLATE}", _unfenced(text))


def _unfenced(text: str) -> str:
    return text.replace(ISOLATE, "").replace(END_ISOLATE, "")


def listed(items: Iterable[object]) -> str:
    return ENGLISH.listed([isolated(str(item)) for item in items])


def after(context: str) -> str:
    return (
        phrase("after “%(letters)s”", letters=clipped(context))
        if context
        else phrase("at the start")
    )


def quoted(text: str) -> str:
    return phrase("“%(text)s”", text=isolated(text))


def letter(label: str) -> str:
    """A token that was read. There BOS means the start."""
    return label if label == "BOS" else quoted(label)


def outcome(label: str) -> str:
    """A predicted token. There BOS means that the name is over."""
    return phrase("the end") if label == "BOS" else quoted(label)


def clipped(text: str, most: int = 16) -> str:
    """Keeps the end, which is what the model has just read. `most` counts narrow letters."""
    return isolated(_end_of(_unfenced(text), most))


def start_of(text: str, most: int) -> str:
    return isolated(_end_of(_unfenced(text)[::-1], most)[::-1])


def _end_of(text: str, most: int) -> str:
    if width_in_letters(text) <= most:
        return text
    while width_in_letters(text) >= most:
        text = text[1:]
    return "…" + text


def as_many_as_fit(words: Sequence[str], most: int, between: str = " · ") -> str:
    line = clipped(words[0], most)
    for word in words[1:]:
        if width_in_letters(longer := f"{line}{between}{isolated(word)}") <= most:
            line = longer
    return line


def width_in_letters(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in _unfenced(text))


def summary(value: Any) -> str:
    """Any variable's value, in one short line."""
    if isinstance(value, float):
        return exact(value)
    if not isinstance(value, list | tuple):
        return f"{value:,}" if isinstance(value, int) else isolated(str(value))
    if value and isinstance(value[0], list | tuple):
        return phrase(
            "%(rows)s of %(numbers)s",
            rows=count(len(value), "row"),
            numbers=count(len(value[0]), "number"),
        )
    first = ", ".join(
        [num(v) if isinstance(v, float) else isolated(str(v)) for v in value[:SHOWN_IN_SUMMARY]]
    )
    if len(value) <= SHOWN_IN_SUMMARY:
        return f"[{first}]"
    return phrase("[%(first)s, …] %(size)s in all", first=first, size=count(len(value)))


WORDED = (times, one_in, count, duration, after, quoted, letter, outcome, summary)
FILTERS = {
    function.__name__: function
    for function in (
        *(num, signed, exact, short, percent, pct, trend),
        *(clipped, as_many_as_fit, start_of, isolated, width_in_letters),
        *WORDED,
    )
}
