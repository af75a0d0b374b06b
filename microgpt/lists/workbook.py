"""Turn an xlsx workbook into rows."""

import io
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cache
from typing import Any

from ..errors import InputError
from ..phrases import phrase
from .header import has_name_header
from .limits import MAX_UNPACKED_BYTES, MAX_WORKBOOK_CELLS, MEGABYTE
from .rows import FileRow, LeftOut, quote

ZIP_SIGNATURE = b"PK\x03\x04"
FORMULA_WITHOUT_VALUE = "=formula"  # The reader stops at it, if it stands where a name should.

Cells = tuple[Any, ...]  # One row, as openpyxl gives it.


def is_workbook(content: bytes) -> bool:
    return content.startswith(ZIP_SIGNATURE)


def read_workbook(content: bytes) -> tuple[list[FileRow], list[LeftOut]]:
    """Give the rows of the sheet with the names, and an entry for each other sheet in use."""
    try:
        _check_unpacked_size(content)
        sheets = _read_sheets(content)
    except InputError:
        raise
    except Exception as error:  # A damaged workbook raises anything from KeyError to zlib.error.
        raise InputError(
            phrase(
                "The file is a damaged workbook or another kind of zip archive. Save the "
                "list as CSV or xlsx."
            )
        ) from error
    if not sheets:
        return [], []
    candidates = [title for title, rows in sheets.items() if has_name_header(rows)] or list(sheets)
    if len(candidates) > 1:
        raise InputError(
            phrase(
                "More than one sheet could hold the names: %(choices)s. Save one of them "
                "as a file of its own.",
                choices=", ".join(map(quote, candidates)),
            )
        )
    chosen = sheets.pop(candidates[0])
    return chosen, [
        LeftOut(rows[0].number, title, phrase("other sheet")) for title, rows in sheets.items()
    ]


def _check_unpacked_size(content: bytes) -> None:
    # The declared sizes can be trusted, because zipfile never unpacks more than they say.
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(
                phrase(
                    "The workbook unpacks to more than %(most)s MB. Save the column of "
                    "names as CSV.",
                    most=MAX_UNPACKED_BYTES // MEGABYTE,
                )
            )


def _read_sheets(content: bytes) -> dict[str, list[FileRow]]:
    """Give the rows of each visible sheet that has any, by title."""

    @cache
    def formulas() -> set[tuple[str, str]]:
        """Only a second reading tells a formula that was never worked out from an empty cell."""
        return {
            (title, cell.coordinate)
            for title, sheet in _visible_sheets(content, data_only=False)
            for row in sheet
            for cell in row
            if cell.data_type == "f"
        }

    sheets = {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # About styles that it would not keep.
        for title, sheet in _visible_sheets(content, data_only=True):
            if rows := list(_rows(title, sheet, formulas)):
                width = max(len(row.cells) for row in rows)
                _check_cell_count(width * len(rows))
                sheets[title] = [_padded(row, width) for row in rows]
    return sheets


def _visible_sheets(content: bytes, data_only: bool) -> Iterator[tuple[str, Iterator[Cells]]]:
    import openpyxl  # Slow to import, and most lists are text.

    workbook = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=data_only)
    with closing(workbook):
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # Some programs record a size that would cut rows off.
            if sheet.sheet_state == "visible":
                yield sheet.title, _within_limit(sheet.rows)


def _within_limit(sheet: Iterable[Cells]) -> Iterator[Cells]:
    cell_count = 0
    for row in sheet:
        cell_count += len(row) or 1
        _check_cell_count(cell_count)
        yield row


def _rows(
    title: str, sheet: Iterable[Cells], formulas: Callable[[], set[tuple[str, str]]]
) -> Iterator[FileRow]:
    from openpyxl.cell.read_only import EMPTY_CELL
    from openpyxl.utils.escape import unescape

    def text(cell: Any) -> str:
        if cell.value is not None:
            # Excel writes a carriage return as "_x000D_", and can so write half a character.
            units = unescape(str(cell.value)).encode("utf-16", "surrogatepass")
            return str(units.decode("utf-16", "replace").strip())
        could_be_formula = cell is not EMPTY_CELL and cell.data_type == "n"  # "" has type "str".
        is_formula = could_be_formula and (title, cell.coordinate) in formulas()
        return FORMULA_WITHOUT_VALUE if is_formula else ""

    for number, row in enumerate(sheet, start=1):
        if any(cells := tuple(map(text, row))):
            yield FileRow(number, cells)


def _padded(row: FileRow, width: int) -> FileRow:
    return FileRow(row.number, row.cells + ("",) * (width - len(row.cells)))


def _check_cell_count(count: int) -> None:
    if count > MAX_WORKBOOK_CELLS:
        raise InputError(
            phrase(
                "The sheet spans more than %(most)s cells. Save the column of names as CSV.",
                most=format(MAX_WORKBOOK_CELLS, ","),
            )
        )
