"""Rows of cells: the shape that every kind of file is brought to."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..errors import InputError
from ..phrases import phrase
from .limits import MAX_NAMES

SAMPLE_ROWS = 500  # Enough to judge a separator or a column by.
MARGIN_ROWS = 30  # The most that titles and a header, or a footer, can take up.
QUOTED_LENGTH = 40


class FileRow(NamedTuple):
    """A row that is not blank, numbered as a spreadsheet shows it."""

    number: int
    cells: tuple[str, ...]

    def cell(self, index: int) -> str:
        return self.cells[index] if index < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    @property
    def text(self) -> str:
        return ", ".join(self.filled)


@dataclass(frozen=True)
class LeftOut:
    """A row that gave no name, and why."""

    row: int
    text: str
    reason: str
    name: str = field(default="", compare=False)  # What putting it back would add, if anything.


def check_row_count(count: int) -> None:
    """Refuse a list early, before the work of telling its names from its other rows."""
    if count > MAX_NAMES + 2 * MARGIN_ROWS:
        raise too_many_names()


def too_many_names() -> InputError:
    return InputError(
        phrase(
            "The list has more than %(most)s names. Use a part of it.", most=format(MAX_NAMES, ",")
        )
    )


def quote(text: str) -> str:
    """Shorten a user's text for a message, and escape what a terminal would not show."""
    return repr(text if len(text) <= QUOTED_LENGTH else text[:QUOTED_LENGTH] + "…")
