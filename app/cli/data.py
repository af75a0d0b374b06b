"""`microgpt-talk data`: the names on standard output, remarks on standard error."""

import sys
from argparse import Namespace

from microgpt.errors import InputError
from microgpt.lists import AmbiguousColumnError, AmbiguousEncodingError, NameList, read_file

MOST_ROWS_LISTED = 10
MOST_LETTERS_LISTED = 80


def run(options: Namespace) -> None:
    print("\n".join(read_and_report(options).names))


def read_and_report(options: Namespace) -> NameList:
    try:
        found = read_file(
            options.file,
            column=options.column,
            keep_case=options.keep_case,
            encoding=options.encoding,
        )
    except AmbiguousColumnError as error:
        raise InputError(f"{error} Use --column.") from error
    except AmbiguousEncodingError as error:
        raise InputError(f"{error} Use --encoding.") from error
    alphabet = found.alphabet
    shown = alphabet[:MOST_LETTERS_LISTED] + "…" * (len(alphabet) > MOST_LETTERS_LISTED)
    remarks = [
        f"{len(found.names):,} names, starting {', '.join(found.names[:3])}",
        f"{len(alphabet):,} characters: {shown}",
    ]
    if found.column:
        remarks.append(f"Column: {found.column}")
    for row in found.left_out[:MOST_ROWS_LISTED]:
        remarks.append(f"Left out row {row.row} ({row.reason}): {row.text!r}")
    if len(found.left_out) > MOST_ROWS_LISTED:
        remarks.append(f"Left out {len(found.left_out) - MOST_ROWS_LISTED:,} more rows")
    print("\n".join(remarks), file=sys.stderr)
    return found
