"""Find the names among the rows: below any titles and header, above any footer, in one column."""

from dataclasses import dataclass
from itertools import dropwhile, takewhile
from statistics import median_high, median_low

from ..errors import InputError
from ..phrases import phrase
from . import cells
from .columns import choose_column, find_columns
from .header import find_header
from .rows import MARGIN_ROWS, SAMPLE_ROWS, FileRow, check_row_count, quote

# Where more names than this look like notes, as "Blade Runner 2049" does, that look proves nothing.
MOST_NOTE_LIKE_SHARE = 0.25


@dataclass(frozen=True)
class Layout:
    header: FileRow | None
    rows: list[FileRow]
    margins: dict[int, str]  # Why each row above or below the names is not one, by position.
    column_index: int
    column_label: str | None
    column_labels: tuple[str, ...]


def find_layout(rows: list[FileRow], wanted: str | None) -> Layout:
    if rows and not wanted:
        rows = _one_name_a_row(rows)
    header_at = find_header(rows, wanted) if rows else None
    header = None if header_at is None else rows[header_at]
    start = 0 if header_at is None else header_at + 1
    sample = rows[start : start + SAMPLE_ROWS]
    if not sample:
        raise InputError(phrase("The list is empty. Put one name on each line."))

    columns = find_columns(header, sample)
    column = choose_column(columns, wanted)
    usual = Usual.of(sample, column.index)
    if header is None:
        start = usual.count_titles(rows)
    end = len(rows) - usual.count_notes(rows[start:][-MARGIN_ROWS:][::-1])
    if header or not wanted:
        _check_width(rows[start:end], max(usual.width, len(header.cells) if header else 0))

    margins: dict[int, str] = {
        at: phrase("header") if at == header_at else phrase("title") for at in range(start)
    }
    margins |= dict.fromkeys(range(end, len(rows)), phrase("footer"))
    if header is None and usual.filled == 1 and len(columns) == 1:
        return Layout(None, rows, margins, column.index, None, ())
    label = column.label if header or usual.filled > 1 else None
    return Layout(header, rows, margins, column.index, label, tuple(c.label for c in columns))


@dataclass(frozen=True)
class Usual:
    """What a list's ordinary rows are like. Titles and footers are the rows that differ."""

    column_index: int
    width: int
    filled: int
    has_plain_names: bool

    @classmethod
    def of(cls, sample: list[FileRow], column_index: int) -> "Usual":
        values = [row.cell(column_index) for row in sample]
        marks = [cells.is_note(value) for value in values]
        inner = list(dropwhile(bool, reversed(list(dropwhile(bool, marks)))))  # Without either end.
        return cls(
            column_index,
            width=median_low(len(row.cells) for row in sample),
            filled=median_high(len(row.filled) for row in sample),
            has_plain_names=sum(inner) < len(inner) * MOST_NOTE_LIKE_SHARE,
        )

    def count_titles(self, rows: list[FileRow]) -> int:
        top = rows[:MARGIN_ROWS]
        gaps = [at for at in range(1, len(top)) if top[at].number > top[at - 1].number + 1]
        # A blank row ends the titles only if it is the one blank row, below text unlike the names.
        if len(gaps) == 1:
            block, rest = top[: gaps[0]], top[gaps[0] :]
            has_subtitle = len(block) > 1 and all(map(self._is_note, block[1:]))
            if has_subtitle or all(map(self._is_unusual, block)):
                return len(block) + self.count_notes(rest)
        return self.count_notes(top)

    def count_notes(self, rows: list[FileRow]) -> int:
        return len(list(takewhile(self._is_note, rows)))

    def _is_note(self, row: FileRow) -> bool:
        value = row.cell(self.column_index)
        if " " in value and len(row.filled) > self.width:  # A title with a comma in it.
            value = row.text
        if self.has_plain_names and cells.is_note(value):
            return True
        return not cells.has_letters(value)

    def _is_unusual(self, row: FileRow) -> bool:
        return self._is_note(row) or len(row.filled) < self.filled


def _one_name_a_row(rows: list[FileRow]) -> list[FileRow]:
    """Turn "emma, olivia, ava", alone or below titles, into three rows."""
    if len(rows) == 1 and len(rows[0].filled) == 1 and " " in rows[0].text:
        raise InputError(
            phrase(
                "Row %(row)s (%(text)s) could be one name or several. Put one name on "
                "each row, or commas between them.",
                row=rows[0].number,
                text=quote(rows[0].text),
            )
        )
    above = list(takewhile(_is_caption, rows[:-1][:MARGIN_ROWS]))
    lines = rows[len(above) :]
    if len(lines) > 1 and not _is_wrapped(lines):
        return rows
    sample = [name for line in lines[:SAMPLE_ROWS] for name in line.filled][:SAMPLE_ROWS]
    is_header = sum(map(cells.is_heading, sample)) >= len(sample) / 3
    if len(sample) <= len(above) or is_header or any(map(cells.is_number, sample)):
        return rows
    check_row_count(sum(len(line.filled) for line in lines))
    return above + [FileRow(line.number, (name,)) for line in lines for name in line.filled]


def _is_wrapped(lines: list[FileRow]) -> bool:
    """Tell one long line that was broken after its commas. A table's rows have one width."""
    goes_on = all(all(line.cells[:-1]) and not line.cells[-1] for line in lines[:-1])
    is_ragged = goes_on and len({len(line.cells) for line in lines}) > 1
    return (
        is_ragged
        and len(lines[0].filled) > 1
        and not any(map(cells.could_head_names, lines[0].cells))
    )


def _is_caption(row: FileRow) -> bool:
    return len(row.filled) == 1 and (not row.text.isalpha() or cells.is_heading(row.text))


def _check_width(body: list[FileRow], width: int) -> None:
    """Refuse a row whose extra cells may be more names, or the other half of one."""
    for row in body:
        if len(row.cells) > width and any(row.cells[width:]):
            raise InputError(
                phrase(
                    "Row %(row)s (%(text)s) has more columns than the other rows. Put one "
                    "name on each row, in double quotes if the separator is part of it.",
                    row=row.number,
                    text=quote(row.text),
                )
            )
