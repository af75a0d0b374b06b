"""Read a list of names from text, CSV, TSV or xlsx, as people really save them.

`encoding`, `text` and `workbook` turn bytes into rows, `layout` finds the names among the rows, and
`reader` spells them one way and checks them. docs/lists.md gives the rules. `bundled` has the
lists that ship.
"""

from .columns import AmbiguousColumnError
from .encoding import AmbiguousEncodingError
from .reader import NameList, read_file, read_names
from .rows import LeftOut

__all__ = [
    "AmbiguousColumnError",
    "AmbiguousEncodingError",
    "LeftOut",
    "NameList",
    "read_file",
    "read_names",
]
