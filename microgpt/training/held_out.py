"""Which names of a list are kept out of training, to test on."""

import zlib
from collections.abc import Sequence

FEWEST_TO_HOLD_OUT = 10  # a shorter list has names held out only if their spelling says so


def is_in_the_tenth(name: str) -> bool:
    return _checksum(name) % 10 == 0


def split_held_out(names: Sequence[str]) -> tuple[list[str], list[str]]:
    """(names to train on, about a tenth to test on).

    The spelling decides, so order does not matter and a name that is listed twice never lands on
    both sides. Saved models rely on this split: it may never change.
    """
    spellings = set(names)
    held_out = set(filter(is_in_the_tenth, spellings))
    if held_out == spellings:
        held_out = set()
    if not held_out and len(names) >= FEWEST_TO_HOLD_OUT and len(spellings) > 1:
        lowest_first = sorted(spellings, key=lambda name: (_checksum(name), name))
        held_out = set(lowest_first[: max(len(spellings) // 10, 1)])
    return [n for n in names if n not in held_out], [n for n in names if n in held_out]


def _checksum(name: str) -> int:
    return zlib.crc32(name.encode())
