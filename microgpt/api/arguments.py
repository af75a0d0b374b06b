"""Checks on what a caller passes, so that a slip is named where it was made."""

import math
import os
import reprlib
import warnings
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path

from ..errors import InputError
from ..lists.reader import read_file, read_items

FilePath = str | os.PathLike[str]
Names = Iterable[str] | os.PathLike[str]
Remark = Callable[[str], object]


@dataclass(frozen=True)
class Documents:
    """Names that are already read and checked, or one running text."""

    title: str
    items: tuple[str, ...]


def warn(remark: str) -> None:
    warnings.warn(remark, stacklevel=2)


def wrong(name: str, wanted: str, value: object) -> InputError:
    return InputError(f"{name} must be {wanted}, not {reprlib.repr(value)}.")


def text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise wrong(name, "a string", value)
    return value


def path(name: str, value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise wrong(name, "a file’s path", value)
    return Path(os.path.expanduser(value))  # noqa: PTH111 (pathlib raises on an unknown user)


def whole(name: str, value: object, least: float = -math.inf, most: float = math.inf) -> int:
    if not isinstance(value, Integral):
        raise wrong(name, "a whole number", value)
    return int(_between(name, int(value), least, most))


def number(name: str, value: object, least: float = -math.inf, most: float = math.inf) -> float:
    if not isinstance(value, Real) or math.isnan(value):
        raise wrong(name, "a number", value)
    return _between(name, float(value), least, most)


def _between(name: str, value: float, least: float, most: float) -> float:
    if not least <= value <= most:
        raise wrong(name, f"from {least:,} to {most:,}", value)
    return value


def names(given: object, keep_case: bool, on_remark: Remark) -> Documents:
    """A file or a list, spelled and checked as the command line would."""
    if isinstance(given, os.PathLike):
        file = path("names", given)
        title, found = file.name, read_file(file, keep_case=keep_case)
    else:
        title, found = "a Python list", read_items(_items(given), keep_case=keep_case)
    if found.left_out:
        first, more = found.left_out[0], len(found.left_out) - 1
        others = f", and {more:,} more" if more else ""
        on_remark(f"Left out row {first.row} ({first.reason}): {first.text!r}{others}")
    return Documents(title, found.names)


def _items(given: object) -> Iterable[str]:
    is_table = isinstance(given, Mapping) or hasattr(given, "columns")  # it would give its headings
    if isinstance(given, str | bytes) or is_table or not isinstance(given, Iterable):
        wanted = 'a list such as ["emma", "noah"], or a file as Path("names.txt")'
        raise wrong("names", wanted, given)
    items = (text(f"Name {at:,}", item) for at, item in enumerate(given, 1))
    return sorted(items) if isinstance(given, Set) else items  # a set's order changes with each run
