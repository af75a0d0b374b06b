"""`microgpt-talk exercise`"""

import shlex
import textwrap
from argparse import Namespace
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from random import Random

from microgpt.edited.reading import program_at
from microgpt.store.files import check_new, write_new
from microgpt.tracing.faults import ProgramError
from microgpt.tracing.program import Program

from ..exercises import EXERCISES, exercise_named
from ..exercises.checking import Verdict, check
from ..exercises.exercise import Exercise
from ..trial import Trial

RIGHT, WRONG = 0, 1
MOST_SECONDS = 30.0  # for code that hangs inside one call, where the check cannot stop it


def run(options: Namespace) -> int:
    if options.verb == "check":
        return _check(exercise_named(options.name), options.file)
    if options.verb == "start":
        _start(exercise_named(options.name), options.file)
    elif options.verb == "hints":
        _hints(exercise_named(options.name))
    else:
        for exercise in EXERCISES.values():
            print(f"{exercise.name:12}{exercise.title:36}slide: {exercise.slide}")
    return RIGHT


def _say(*paragraphs: str) -> None:
    for paragraph in paragraphs:
        print(textwrap.fill(paragraph, 80, break_on_hyphens=False), end="\n\n")


def _hints(exercise: Exercise) -> None:
    _say(exercise.task, *(f"Hint {n}: {hint}" for n, hint in enumerate(exercise.hints, 1)))
    print(f"The slide: /slides/{exercise.slide}")


def _start(exercise: Exercise, path: Path) -> None:
    check_new(path)
    write_new(path, exercise.start.text.encode())
    _say(exercise.task)
    print(f"Wrote {path}. The gap is on line {exercise.gap_line}.")
    print(f"Check it with: microgpt-talk exercise check {exercise.name} {shlex.quote(str(path))}")
    print(f"For hints: microgpt-talk exercise hints {exercise.name}")


def _check(exercise: Exercise, path: Path) -> int:
    verdict = _in_another_process(exercise.name, program_at(path))
    with suppress(BrokenPipeError):  # which would end the command with status 0, a pass
        print(_report(path, verdict))
    return WRONG if verdict.fault else RIGHT


def _report(path: Path, verdict: Verdict) -> str:
    if not verdict.fault:
        return f"{path}: that is right, on every input that was tried."
    printed = verdict.printed and f"Your code printed:\n{verdict.printed.rstrip()}\n\n"
    where = f"{path}, line {verdict.line}" if verdict.line else path
    return f"{printed}{where}: {verdict.fault.rstrip()}"


def _in_another_process(name: str, program: Program) -> Verdict:
    """So that however the student's code ends, it does not choose our exit status."""
    with closing(Trial(__name__)) as trial:
        try:
            return trial.run(partial(_verdict, name, program.text), MOST_SECONDS)
        except ProgramError as error:
            return Verdict(error.reason, error.line)


def _verdict(name: str, text: str) -> Verdict:
    return check(EXERCISES[name], Program(text), Random())
