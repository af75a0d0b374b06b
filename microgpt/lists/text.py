"""Turn a text file into rows, whatever its separator."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from ..errors import InputError
from ..phrases import phrase
from .columns import WHOLE_LINE, AmbiguousColumnError
from .encoding import decode as decode
from .limits import MAX_NAMES
from .rows import SAMPLE_ROWS, FileRow, check_row_count, quote

# A tie goes to the first: a comma is the likeliest to be part of a value, as in "Emma;1,5".
SEPARATORS = "\t;|,\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}\N{ARABIC COMMA}\N{ARABIC SEMICOLON}"
NO_SEPARATOR = "\x1f"

RARE_LINE_BREAK = re.compile("[\v\f\x85\u2028\u2029]")
MARKUP = re.compile(r"""\s*(\{|\[\s*["'{\[]|<[!?a-zA-Z])""")
BULLET = re.compile(r"^ *(?:\d+[.)]|[-*•]) +(?=[^\W\d])", re.MULTILINE)
SPACE_AFTER_QUOTE = re.compile(r'" +$', re.MULTILINE)
FILLED_LINE = re.compile(rf"[^\s{SEPARATORS}].*")
SPACED_NUMBER = re.compile(r"^\d[\d.,]* | \(?\d[\d.,]*%?\)?$")
WORDS_AND_A_NUMBER = re.compile(r"(\D*[^\d\s]) (\d{1,12})")
EMAIL_AFTER_NAME = re.compile(r" ?<[^<>@\s]+@[^<>\s]+>")

PROSE_SAMPLE = 20_000
SIGN_OF_A_SENTENCE = re.compile(r"\w(?: [^\s,;|]+){3}|\N{IDEOGRAPHIC FULL STOP}")
END_OF_A_SENTENCE = re.compile(r"\w{3}[.!?]|\N{IDEOGRAPHIC FULL STOP}")
SIGN_OF_A_TABLE = re.compile(r"\S\t|[,;|]\"?[^\W\d]")


def read_text(text: str, column: str | None) -> list[FileRow]:
    if MARKUP.match(text):
        raise InputError(
            phrase("The file looks like JSON, HTML or RTF. Save the list as text or CSV.")
        )
    text = RARE_LINE_BREAK.sub("\n", text.replace("\r\n", "\n").replace("\r", "\n"))
    text = EMAIL_AFTER_NAME.sub("", text)
    text = BULLET.sub("", SPACE_AFTER_QUOTE.sub('"', text.rstrip()))
    check_row_count(sum(1 for _ in islice(FILLED_LINE.finditer(text), 2 * MAX_NAMES)))
    if column == WHOLE_LINE:
        return list(_split(text, NO_SEPARATOR))
    lines = list(islice(filter(None, map(str.strip, io.StringIO(text))), SAMPLE_ROWS))
    separator = _find_separator(lines)
    if separator == " " and not column:
        _check_numbers_are_counts(lines)
    return list(_split(text, separator))


def is_prose(text: str) -> bool:
    """Tell running text, to explain why it could not be read as a list."""
    sample = text[:PROSE_SAMPLE]
    lines = filter(SIGN_OF_A_SENTENCE.search, sample.splitlines())
    in_sentences = sum(len(line) for line in lines if not SIGN_OF_A_TABLE.search(line))
    return in_sentences > len(sample) / 2 and bool(END_OF_A_SENTENCE.search(sample))


def _find_separator(lines: list[str]) -> str:
    """Pick the separator that splits the most lines."""
    unquoted = [re.sub(r'"[^"]*"', "_", line) for line in lines]
    splits = {mark: sum(mark in line for line in unquoted) for mark in SEPARATORS}
    best = max(splits, key=splits.__getitem__)
    # Spaces belong to names ("Mary Ann"), unless most lines have a count or a rank ("Mary 300").
    numbered = sum(bool(SPACED_NUMBER.search(line)) for line in unquoted)
    if numbered > len(lines) / 2 > splits[best]:
        return ":" if sum(":" in line for line in unquoted) > len(lines) / 2 else " "
    return best if splits[best] else ","


def _check_numbers_are_counts(lines: list[str]) -> None:
    """Ask about "Apollo 11". A table of counts has each name once, and the commonest first."""
    matches = [match for line in lines if (match := WORDS_AND_A_NUMBER.fullmatch(line))]
    numbers = [int(match[2]) for match in matches]
    is_ranked = numbers == sorted(numbers, reverse=True)
    has_repeats = len({match[1] for match in matches}) < len(matches)
    if len(matches) > len(lines) / 2 and (has_repeats or not is_ranked):
        raise AmbiguousColumnError(
            phrase(
                "The number in %(text)s could be part of the name, or a count. Choose "
                "'whole line' to keep the numbers, or column 1 to drop them.",
                text=quote(matches[0][0]),
            ),
            [WHOLE_LINE, "1"],
        )


def _split(text: str, separator: str) -> Iterator[FileRow]:
    # Without strict, a quote that is never closed would swallow the rest of the file.
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, fields in enumerate(reader, start=1):
            if any(fields) and any(cells := tuple(map(str.strip, fields))):
                yield FileRow(number, cells)
    except csv.Error as error:
        raise InputError(
            phrase(
                "Row %(row)s has a stray quotation mark, or is far too long (%(error)s). "
                "Correct or remove it.",
                row=number + 1,
                error=str(error),
            )
        ) from error
