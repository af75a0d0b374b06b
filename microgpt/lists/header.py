"""Find the header among a table's first rows."""

from collections.abc import Iterator
from itertools import pairwise
from statistics import median_high

from . import cells
from .rows import MARGIN_ROWS, SAMPLE_ROWS, FileRow


def find_header(rows: list[FileRow], column: str | None) -> int | None:
    """Give the header's position among the rows, trying the surest signs first."""
    sample = rows[:SAMPLE_ROWS]
    is_table = median_high(len(row.filled) for row in sample) > 1
    # In a table, a row with one cell is a title, whatever it says.
    places = [at for at in _places(sample, is_table) if not is_table or len(sample[at].filled) > 1]

    if column and not column.isdecimal():
        for at in places:
            if any(cell.casefold() == column.casefold() for cell in sample[at].cells):
                return at
    for at in places:
        if _has_name_heading(sample[at]):
            # Of a header in two rows, the lower row names the columns.
            has_second_row = is_table and at + 1 in places and _has_name_heading(sample[at + 1])
            return at + 1 if has_second_row and _is_all_words(sample[at + 1]) else at
    for at in places:
        if _has_person_heading(sample[at], sample) or _reads_as_header(
            sample[at], sample[at + 1 :]
        ):
            return at
    return None


def _places(sample: list[FileRow], is_table: bool) -> Iterator[int]:
    """Give the positions that have nothing above them but what could be titles."""
    has_numbers = not _is_all_words(sample[len(sample) // 2])
    yield 0
    for at, (above, row) in enumerate(pairwise(sample[:MARGIN_ROWS]), start=1):
        first = above.filled[0]
        stands_apart = row.number > above.number + 1
        if is_table:
            stands_apart |= len(above.filled) == 1 or (has_numbers and _is_all_words(above))
        if first.isalpha() and not stands_apart and not cells.is_heading(first):
            return
        yield at


def has_name_header(rows: list[FileRow]) -> bool:
    at = find_header(rows, None)
    return at is not None and _has_name_heading(rows[at])


def _has_name_heading(row: FileRow) -> bool:
    return any(map(cells.is_name_heading, row.filled))


def _has_person_heading(row: FileRow, sample: list[FileRow]) -> bool:
    """Tell "Student" as a heading from "Student" as a role, which other rows have too."""
    return any(
        all(other.cell(index) != cell or other.cells == row.cells for other in sample)
        for index, cell in enumerate(row.cells)
        if cells.is_person_heading(cell)
    )


def _is_all_words(row: FileRow) -> bool:
    return all(map(cells.has_letters, row.filled))


def _reads_as_header(row: FileRow, below: list[FileRow]) -> bool:
    if any(map(cells.is_number, row.filled)):
        return False
    if any(map(cells.is_heading, row.filled)) or all(map(cells.is_sex, row.filled)):
        return True
    return len(row.filled) > 1 and any(
        cells.mentions_names(cell) or _labels_numbers(cell, [other.cell(index) for other in below])
        for index, cell in enumerate(row.cells)
    )


def _labels_numbers(cell: str, below: list[str]) -> bool:
    # "Ana,n/a", "Ana,about 5" and "Ana,#DIV/0!" are names with a bad count.
    is_label = cell[:1].isalpha() and not cell[-1].isdigit() and cell not in cells.MISSING_VALUES
    return is_label and cell not in below and sum(map(cells.is_number, below)) > len(below) / 2
