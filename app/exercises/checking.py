"""Runs a student's file, and says what is wrong with it. The command line and the site share it."""

import io
from collections.abc import Callable
from contextlib import redirect_stdout
from random import Random
from typing import NamedTuple

from microgpt.edited.vetting import sizes_for, vet
from microgpt.phrases import phrase
from microgpt.store.model import Model
from microgpt.tracing.faults import ProgramError, guarded, reason_for
from microgpt.tracing.program import Program

from ..store.storage import printable
from .exercise import Exercise

ROUNDS = 5
SECONDS_A_ROUND = 3.0  # the slowest needs a thirtieth of this
MOST_PRINTED = 1000  # characters


class Verdict(NamedTuple):
    fault: str = ""  # none if the file is right
    line: int | None = None
    printed: str = ""  # by the student's code, on the way to the fault


def check(exercise: Exercise, program: Program, rng: Random) -> Verdict:
    """The answer must be right in each round, and the whole file must still work as a model."""

    def rounds(printed: _Printed) -> None:
        try:
            module = program.copy(reports=False)
            for _ in range(ROUNDS):
                printed.text = ""
                with guarded(SECONDS_A_ROUND, program.edited_lines):
                    exercise.check(module, rng)
        except ProgramError:
            raise
        except (
            Exception
        ) as error:  # on no line that ran: a syntax error, say, which `vet` can place
            vet(program)
            raise ProgramError(reason_for(error)) from error
        vet(program)

    return _verdict_on(rounds)


def try_out(program: Program, model: Model) -> Verdict:
    """Whether the slides can run it."""
    return _verdict_on(lambda _: vet(program, sizes_for(model)))


class _Printed(io.TextIOBase):
    """Keeps only the start, since a `print` in `dot` runs thousands of times."""

    text = ""

    def write(self, text: str) -> int:
        self.text += text[: MOST_PRINTED - len(self.text)]
        return len(text)


def _verdict_on(work: Callable[[_Printed], None]) -> Verdict:
    printed = _Printed()
    try:
        with redirect_stdout(printed):
            work(printed)
    except ProgramError as error:
        is_the_gap = isinstance(error.__cause__, NotImplementedError)
        fault = phrase("This is still the gap. Put your code in its place.")
        return Verdict(fault if is_the_gap else error.reason, error.line, printable(printed.text))
    return Verdict()
