"""Choose the column that holds the names."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..errors import InputError
from ..phrases import in_a_row, phrase
from . import cells
from .rows import FileRow, quote

COLUMNS_IN_A_MESSAGE = 15
WHOLE_LINE = "whole line"  # In place of a column: do not split the lines of a text file.


class AmbiguousColumnError(InputError):
    """The column of names is in doubt. Each of `columns` is a valid `column` argument."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = tuple(columns)

    @property
    def details(self) -> dict[str, object]:
        return {"columns": self.columns}


@dataclass(frozen=True)
class Column:
    index: int
    heading: str
    label: str  # The heading if that singles the column out, or else its number.
    values: list[str]  # A sample, without the empty cells.

    def is_mostly(self, test: Callable[[str], bool]) -> bool:
        return sum(map(test, self.values)) > len(self.values) / 2

    @property
    def is_attribute(self) -> bool:
        """Whether the column says something about each name, such as its sex or origin."""
        return cells.is_attribute_heading(self.heading) or self.is_mostly(cells.is_code)


def choose_column(columns: list[Column], wanted: str | None) -> Column:
    candidates = _matching(columns, wanted) if wanted else _likeliest(columns)
    if len(candidates) > 1:
        raise AmbiguousColumnError(
            phrase(
                "More than one column could hold the names: %(choices)s. Choose one.",
                choices=_describe(candidates),
            ),
            [column.label for column in candidates],
        )
    return candidates[0]


def find_columns(header: FileRow | None, sample: list[FileRow]) -> list[Column]:
    headings = header.cells if header else ()
    folded = [heading.casefold() for heading in headings]
    columns = []
    for index in range(max(len(headings), *(len(row.cells) for row in sample))):
        heading = headings[index] if index < len(headings) else ""
        is_label = cells.has_letters(heading) and folded.count(heading.casefold()) == 1
        values = [value for row in sample if (value := row.cell(index))]
        if heading or values:
            columns.append(Column(index, heading, heading if is_label else str(index + 1), values))
    return columns


def _matching(columns: list[Column], wanted: str) -> list[Column]:
    numbered = [column for column in columns if str(column.index + 1) == wanted]
    headed = [column for column in columns if column.heading.casefold() == wanted.casefold()]
    if not numbered and not headed:
        raise InputError(
            phrase(
                "There is no column %(wanted)s. Choose from %(choices)s.",
                wanted=quote(wanted),
                choices=_describe(columns),
            )
        )
    return numbered or headed


def _likeliest(columns: list[Column]) -> list[Column]:
    worded = [column for column in columns if column.is_mostly(cells.has_letters)]
    candidates = [column for column in worded if cells.could_head_names(column.heading)]
    # If the column headed "Name" is empty, no other column may stand in for it.
    if not candidates and not any(cells.is_name_heading(column.heading) for column in columns):
        candidates = [column for column in worded if len(columns) == 1 or not column.is_attribute]
    if not candidates:
        raise AmbiguousColumnError(
            phrase(
                "No column seems to hold names. The file has %(choices)s.",
                choices=_describe(columns),
            ),
            [column.label for column in columns],
        )
    return [column for column in candidates if column.is_mostly(cells.could_be_name)] or candidates


def _describe(columns: list[Column]) -> str:
    described = in_a_row([_describe_one(column) for column in columns[:COLUMNS_IN_A_MESSAGE]])
    if (more := len(columns) - COLUMNS_IN_A_MESSAGE) > 0:
        return phrase("%(columns)s and %(more)s more", columns=described, more=format(more, ","))
    return described


def _describe_one(column: Column) -> str:
    is_headed = column.label == column.heading
    name = quote(column.label) if is_headed else phrase("column %(number)s", number=column.label)
    if column.values:
        return phrase(
            "%(column)s (starts with %(text)s)", column=name, text=quote(column.values[0])
        )
    return phrase("%(column)s (empty)", column=name)
