"""Turn bytes into text, and ask where two spellings are about as likely."""

import re
from collections.abc import Mapping

from ..errors import InputError
from ..phrases import phrase
from .rows import quote

# Hardly anything is saved in these, and short Western or Russian lists get taken for them.
LOOKALIKES = ("cp775", "hp-roman8", "kz1048", "ptcp154")
CLOSE_CONFIDENCE = 0.75  # As a share of the best reading's.
# Its neighbours share most letters with Windows-1252, so they stay close however long the file.
COMMONEST_ENCODING = "Windows-1252"
ACCENTED_WORDS_THAT_SETTLE_IT = 100

NOT_TEXT = re.compile(r"[\x80-\x9f\N{REPLACEMENT CHARACTER}]")
WORD = re.compile(r'[^\r\n\t ,;"]+')


class AmbiguousEncodingError(InputError):
    """Several encodings fit. `spellings` shows a few words of the file in each."""

    def __init__(self, spellings: Mapping[str, str]) -> None:
        choices = " or ".join(f"{quote(words)} ({name})" for name, words in spellings.items())
        super().__init__(f"The file is not Unicode, and could say {choices}. Choose an encoding.")
        self.spellings = dict(spellings)

    @property
    def details(self) -> dict[str, object]:
        return {"encodings": self.spellings}


def decode(content: bytes, encoding: str | None = None) -> str:
    if encoding:
        return _decode_as(content, encoding)
    best, *rivals = _likely_encodings(content)
    text = _decode_as(content, best)
    if not rivals or (best == COMMONEST_ENCODING and _has_many_accented_words(text)):
        return text
    readings = {_letters(text): (best, text)}
    for rival in rivals:
        other = content.decode(rival, "replace")
        if not NOT_TEXT.search(other):
            readings.setdefault(_letters(other), (rival, other))
    if len(readings) > 1:
        raise AmbiguousEncodingError(_spellings(dict(readings.values())))
    return text


def _decode_as(content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding)
        text.encode()  # UTF-7 and its like let half a character through.
    except UnicodeError as error:
        raise InputError(
            phrase("The file is not valid %(encoding)s. Save it again as UTF-8.", encoding=encoding)
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(
            phrase(
                "There is no encoding %(encoding)s. Try one such as utf-8 or windows-1252.",
                encoding=quote(encoding),
            )
        ) from error
    return text.removeprefix("\ufeff")


def _likely_encodings(content: bytes) -> list[str]:
    import chardet  # Slow to import, and a server may never read a file.

    guesses = chardet.detect_all(
        content,
        ignore_threshold=True,
        max_bytes=len(content) or 1,  # The first accent may come late.
        prefer_superset=True,
        exclude_encodings=LOOKALIKES,
    )
    if guesses[0]["encoding"] is None:
        raise InputError(
            phrase("The file is not text or an xlsx workbook. Save the list as CSV or xlsx.")
        )
    least = guesses[0]["confidence"] * CLOSE_CONFIDENCE
    return [
        name for guess in guesses if guess["confidence"] >= least and (name := guess["encoding"])
    ]


def _has_many_accented_words(text: str) -> bool:
    accented = {word for word in text.split() if not word.isascii()}
    return len(accented) >= ACCENTED_WORDS_THAT_SETTLE_IT


def _letters(text: str) -> frozenset[str]:
    return frozenset(filter(str.isalpha, set(text)))


def _spellings(texts: dict[str, str]) -> dict[str, str]:
    """Give the first words that tell all the readings apart, as each one spells them."""
    shown: list[tuple[str, ...]] = [() for _ in texts]
    for matches in zip(*map(WORD.finditer, texts.values()), strict=False):
        longer = [(*words, match[0]) for words, match in zip(shown, matches, strict=True)]
        if len(set(longer)) > len(set(shown)):
            shown = longer
        if len(set(shown)) == len(texts):
            break
    return dict(zip(texts, map(", ".join, shown), strict=True))
