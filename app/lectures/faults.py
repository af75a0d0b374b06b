"""What is wrong with a lecture, and on which line."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from microgpt.errors import InputError
from microgpt.phrases import joined, phrase

from ..store.storage import printable

MOST_FAULTS = 20


class Fault(NamedTuple):
    file: Path
    line: int | None  # None if it concerns the whole file
    message: str

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return printable(joined(": ", [str(place), self.message]))


class LectureError(InputError):
    def __init__(self, faults: Sequence[Fault], heading: str = "") -> None:
        self.faults = list(dict.fromkeys(faults))[:MOST_FAULTS]
        lines = [
            heading or phrase("This lecture cannot be given as it is."),
            *map(str, self.faults),
        ]
        if len(self.faults) == MOST_FAULTS:
            lines.append(phrase("These are the first %(most)s faults.", most=MOST_FAULTS))
        super().__init__(joined("\n", lines))


def suggestion(wrong: str, right: Iterable[str], otherwise: str = "") -> str:
    near = get_close_matches(wrong.lower()[:100], list(right), n=1)
    return phrase("Did you mean “%(name)s”?", name=near[0]) if near else otherwise
