"""Options for the article's questions. Each maps a text to a number, and the largest is right."""

from collections.abc import Callable, Iterable

from microgpt.phrases import phrase
from microgpt_talk.drawing.marks import Choice
from microgpt_talk.rendering.formats import num, pct, trend

Options = dict[str, float]


def nearest(answer: float, guesses: Iterable[float], decimals: int = 2) -> Options:
    shown = round(answer, decimals)
    return {num(guess, decimals): -abs(round(guess, decimals) - shown) for guess in guesses}


def direction(
    before: float, after: float, texts: tuple[str, str, str], shown: Callable[[float], str] = num
) -> Options:
    """`texts` are for a fall, no change and a rise."""
    return {text: trend(before, after, shown) == way for way, text in enumerate(texts, -1)}


def chance_direction(before: float, after: float) -> Options:
    texts = (phrase("less"), phrase("about the same"), phrase("more"))
    return direction(before, after, texts, pct)


def by_label(choices: list[Choice]) -> Options:
    return {choice.label: round(choice.value, 3) for choice in choices}
