"""TEMP"""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType

from ...errors import InputError
from ...tracing import instrument
from ...tracing.parsing import parse
from ...tracing.program import Program


def fresh_module(program: Program) -> ModuleType:
    return instrument.load(parse(program.text))


@contextmanager
def guarded(program: Program, seconds: float) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"line {line_of(program, error)}: {error!r}") from error


def line_of(program: Program, error: BaseException) -> int:
    return [
        0,
        *(
            f.lineno or 0
            for f in traceback.extract_tb(error.__traceback__)
            if f.filename == "<gpt.py>"
        ),
    ][-1]
