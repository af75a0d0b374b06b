"""TOML that can say on which line a value stands."""

import re
import tomllib
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from microgpt.phrases import phrase

from ..rendering.validation import describe
from .faults import MOST_FAULTS, Fault, LectureError, suggestion

ENDINGS = ("\n", "\n]", "\n]]", '\n"""', "\n'''")  # that close what a line leaves open
MOST_TRIED = 100_000  # characters of starts that no ending closes. Then a line is only a near one
MOST_DOTS = 1000  # on a line. For a key such as a.b.c, the parser needs their square in memory

Key = str | int
Form = TypeVar("Form", bound=BaseModel)


class Settings:
    def __init__(self, file: Path, text: str) -> None:
        self.file, self._lines = file, text.split("\n")
        self._characters_to_try = MOST_TRIED
        for number, each in enumerate(self._lines, 1):
            if each.count(".") > MOST_DOTS:
                message = phrase("%(path)s is nested too deeply.", path=file.name)
                raise LectureError([Fault(file, number, message)])
        try:
            self.values = tomllib.loads(text)
            repr(self.values)  # a message may quote any of it, and a huge number cannot be printed
        except (ValueError, RecursionError) as error:
            reason, _, place = str(error).partition(" (at ")
            found = re.match(r"line (\d+)", place)
            line = int(found[1]) if found else text.rstrip().count("\n") + 1
            message = phrase(
                "This is not TOML: %(reason)s. Is a quote, a comma or a bracket missing?",
                reason=reason,
            )
            raise LectureError([Fault(file, line, message)]) from error

    def fault(self, keys: Iterable[Key], message: str) -> Fault:
        return Fault(self.file, self._line_of(list(keys)), message)

    def validate(self, form: type[Form], values: Mapping[str, Any], *at: Key) -> Form:
        """`values` are those under the keys `at`."""
        try:
            return form.model_validate(values)
        except ValidationError as error:
            faults = []
            for each in error.errors()[:MOST_FAULTS]:
                name = str(each["loc"][0]) if each["loc"] else ""
                message: str = describe([{**each, "loc": [name]}]) if name else f"{each['msg']}."
                if each["type"] == "missing":
                    message = phrase("“%(name)s” is missing.", name=name)
                elif each["type"] == "extra_forbidden":
                    message = unknown_field(name, form.model_fields)
                faults.append(self.fault([*at, name], message))
            raise LectureError(faults) from error

    def _line_of(self, keys: list[Key]) -> int:
        """Parsers keep no positions. So this finds the shortest start of the file that has it."""
        while not _holds(self.values, keys):
            keys.pop()
        counts = range(1, len(self._lines) + 1)
        return 1 + bisect_left(counts, True, key=lambda count: _holds(self._start(count), keys))

    def _start(self, least: int) -> dict[str, Any]:
        for count in range(least, len(self._lines)):
            start = "\n".join(self._lines[:count])
            for ending in ENDINGS:
                with suppress(tomllib.TOMLDecodeError):
                    return tomllib.loads(start + ending)
            self._characters_to_try -= len(start)
            if self._characters_to_try < 0:
                break
        return self.values


def unknown_field(name: str, known: Iterable[str]) -> str:
    known = list(known)
    hint = suggestion(name, known, phrase("The fields are %(choices)s.", choices=", ".join(known)))
    return phrase("There is no field “%(name)s” here. %(hint)s", name=name, hint=hint)


def _holds(values: Any, keys: list[Key]) -> bool:
    try:
        for key in keys:
            values = values[key]
    except (LookupError, TypeError):
        return False
    return True
