"""From the bytes of a file to checked names, each spelled one way."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from ..errors import InputError
from ..phrases import phrase
from ..vocabulary import alphabet_of
from . import cells
from .columns import WHOLE_LINE
from .encoding import decode
from .layout import Layout, find_layout
from .limits import MAX_ALPHABET, MAX_FILE_BYTES, MAX_NAME_LENGTH, MAX_NAMES, MEGABYTE
from .rows import FileRow, LeftOut, quote, too_many_names
from .text import is_prose, read_text
from .workbook import is_workbook, read_workbook

# Editors slip these in unseen, and each would become a letter of its own for the model to learn.
TYPOGRAPHY = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2011",  # Curly quotes and typeset hyphens.
    "''\"\"--",
    "\x1a\xad\u200b\u200e\u200f\u2060\ufeff",  # Marks that have no width.
)
QUOTED = re.compile(r"""(['"])(.*)\1""")
SEVERAL_VALUES = re.compile(r"[\n\t;|]|,\d|\d,")
# Control characters, and what is left of an accent after a save in the wrong encoding ("JosÃ©").
DAMAGE = re.compile(
    r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\U0010ffff\N{REPLACEMENT CHARACTER}]|Ã[¡-¿]|ï»¿"
)


@dataclass(frozen=True)
class NameList:
    names: tuple[str, ...]  # In the file's order, duplicates and all.
    column: str | None  # The heading or number of the column read; None for a plain list.
    left_out: tuple[LeftOut, ...]
    columns: tuple[str, ...] = ()  # Each is a valid `column` argument.

    @cached_property
    def alphabet(self) -> str:
        """The distinct characters of the names, sorted."""
        return alphabet_of(self.names)


def read_file(
    path: Path,
    *,
    column: str | None = None,
    keep_case: bool = False,
    encoding: str | None = None,
    put_back: Collection[int] = (),
) -> NameList:
    """Read the names in a file, as `read_names` does."""
    return read_names(
        read_bytes(path), column=column, keep_case=keep_case, encoding=encoding, put_back=put_back
    )


def read_bytes(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{path} is a folder. Choose a file.")
        _check_size(path.stat().st_size)
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)  # A pipe has no size to check beforehand.
    except OSError as error:
        raise InputError(
            phrase("Cannot read %(path)s: %(reason)s.", path=path, reason=error.strerror)
        ) from error
    _check_size(len(content))
    return content


def read_names(
    content: bytes,
    *,
    column: str | None = None,
    keep_case: bool = False,
    encoding: str | None = None,
    put_back: Collection[int] = (),
) -> NameList:
    """Read the names in a text, CSV, TSV or xlsx file, or raise an `InputError` that says why not.

    `column` is a heading, in any case, or a number counted from 1. `put_back` has the numbers of
    rows to read as names even though they would be left out.
    """
    _check_size(len(content))
    column = column and column.strip()
    if is_workbook(content):
        rows, other_sheets = read_workbook(content)
        found = _read_rows(rows, column, keep_case, put_back)
        return replace(found, left_out=(*found.left_out, *other_sheets))
    text = decode(content, encoding)
    try:
        rows = read_text(text, column)
        found = _read_rows(rows, None if column == WHOLE_LINE else column, keep_case, put_back)
    except InputError as error:
        if column or not is_prose(text):
            raise
        raise InputError(
            phrase(
                "This looks like running text, not a list with one name on each row. To "
                "train on a text, run: microgpt-talk train FILE --recipe tiny-gpt"
            )
        ) from error
    return replace(found, columns=(*found.columns, WHOLE_LINE)) if found.columns[1:] else found


def read_items(items: Iterable[str], *, keep_case: bool = False) -> NameList:
    """Spell and check names as a file's are. There is no header or footer to find."""
    numbered = enumerate(islice(items, MAX_NAMES + 1), 1)
    rows = [FileRow(number, (item.strip(),)) for number, item in numbered]
    if len(rows) > MAX_NAMES:
        raise too_many_names()
    filled = [row for row in rows if row.filled]
    return _read_layout(Layout(None, filled, {}, 0, None, ()), keep_case, ())


def _read_rows(
    rows: list[FileRow], column: str | None, keep_case: bool, put_back: Collection[int]
) -> NameList:
    return _read_layout(find_layout(rows, column), keep_case, put_back)


def _read_layout(layout: Layout, keep_case: bool, put_back: Collection[int]) -> NameList:
    names, left_out = _gather(layout, keep_case, frozenset(put_back))
    name_list = NameList(tuple(names), layout.column_label, tuple(left_out), layout.column_labels)
    if not name_list.names:
        if layout.column_label is None:
            raise InputError(phrase("The list holds no names. A name needs at least one letter."))
        raise InputError(
            phrase(
                "Column %(column)s holds no names. A name needs at least one letter.",
                column=quote(layout.column_label),
            )
        )
    if len(name_list.names) > MAX_NAMES:
        raise too_many_names()
    if len(name_list.alphabet) > MAX_ALPHABET:
        raise InputError(
            phrase(
                "The names use %(count)s distinct characters, and the limit is %(most)s. "
                "Use a part of the list.",
                count=format(len(name_list.alphabet), ","),
                most=format(MAX_ALPHABET, ","),
            )
        )
    return name_list


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(
            phrase(
                "The file is larger than %(most)s MB. Use a part of it.",
                most=MAX_FILE_BYTES // MEGABYTE,
            )
        )


def _gather(
    layout: Layout, keep_case: bool, put_back: frozenset[int]
) -> tuple[list[str], list[LeftOut]]:
    names = []
    left_out = []
    header_cells = layout.header.cells if layout.header else None
    for at, row in enumerate(layout.rows):
        cell = row.cell(layout.column_index)
        reason = layout.margins.get(at) or _reason_to_leave_out(cell, row, header_cells)
        if not reason:
            names.append(_spell(cell, row, keep_case))
            continue
        try:
            name = _spell(cell, row, keep_case)
        except InputError:
            name = ""
        if name and row.number in put_back:
            names.append(name)
        else:
            left_out.append(LeftOut(row.number, row.text, reason, name))
    return names, left_out


def _reason_to_leave_out(
    cell: str, row: FileRow, header_cells: tuple[str, ...] | None
) -> str | None:
    if row.cells == header_cells:
        return phrase("repeated header")
    if cell in cells.MISSING_VALUES:
        return phrase("no name")
    if cell.isalpha():  # Most names need none of the rest.
        return None
    if not cells.has_letters(cell):
        return phrase("no name")
    if cell in cells.NOT_A_STUDENT:
        return phrase("not a student")
    if cell.startswith("#") or row.cells[0].startswith("# "):
        return phrase("comment")
    return phrase("title") if cell.endswith(":") else None


def _spell(cell: str, row: FileRow, keep_case: bool) -> str:
    name = cell if cell.isalpha() else _tidy(cell, row)
    if not keep_case:
        name = name.replace("İ", "i").lower()  # lower() alone adds a combining dot to the i.
    name = unicodedata.normalize("NFC", name)
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(
            phrase(
                "Row %(row)s (%(name)s) has %(count)s characters, and the limit for a "
                "name is %(most)s. Put one name on each row.",
                row=row.number,
                name=quote(name),
                count=format(len(name), ","),
                most=MAX_NAME_LENGTH,
            )
        )
    return name


def _tidy(name: str, row: FileRow) -> str:
    if cells.is_formula(name):
        raise InputError(
            phrase(
                "Row %(row)s has a formula with no stored value. Open the file in a "
                "spreadsheet program and save it again, which stores the value of every "
                "formula.",
                row=row.number,
            )
        )
    if SEVERAL_VALUES.search(name):
        raise InputError(
            phrase(
                "Row %(row)s has several values where a name should be: %(name)s. Put one "
                "name on each row, and use one separator throughout.",
                row=row.number,
                name=quote(name),
            )
        )
    name = " ".join(name.translate(TYPOGRAPHY).split())
    if DAMAGE.search(name):
        raise InputError(
            phrase(
                "Row %(row)s (%(name)s) has a damaged character. Correct it, and save the "
                "file as UTF-8.",
                row=row.number,
                name=quote(name),
            )
        )
    quoted = QUOTED.fullmatch(name)
    return quoted[2].strip() if quoted else name
