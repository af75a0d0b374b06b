"""`microgpt-talk exercise`"""

import faulthandler
import multiprocessing
import re
import shlex
import tempfile
import textwrap
from argparse import Namespace
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from random import Random

from microgpt.errors import InputError
from microgpt.store.files import check_new, write_new
from microgpt.tracing.faults import FILE_NAME
from microgpt.tracing.program import Program

from ..exercises import EXERCISES, exercise_named
from ..exercises.checking import MOST_BYTES, Verdict, check, program_in
from ..exercises.exercise import Exercise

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
    try:
        with path.open("rb") as file:
            program = program_in(file.read(MOST_BYTES + 1))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    verdict = _in_another_process(exercise.name, program)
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
    context = multiprocessing.get_context("spawn")
    receiver, sender = context.Pipe(duplex=False)
    with receiver, tempfile.TemporaryDirectory() as folder:
        stack = Path(folder, "stack")
        work = (name, program.text, MOST_SECONDS, stack, sender)
        checker = context.Process(target=_send_verdict, args=work)
        with sender:
            checker.start()
        try:
            verdict: Verdict = receiver.recv()
        except EOFError:
            verdict = _without_an_answer(stack)
        finally:
            checker.kill()
            checker.join()
    return verdict


def _send_verdict(name: str, text: str, seconds: float, stack: Path, sender: Connection) -> None:
    with stack.open("w") as file:
        faulthandler.dump_traceback_later(seconds, file=file, exit=True)
        sender.send(check(EXERCISES[name], Program(text), Random()))


def _without_an_answer(stack: Path) -> Verdict:
    if not stack.exists():
        raise InputError("The check could not start.")
    if not (dump := stack.read_text()):
        return Verdict("Your code ended Python before the check was done.")
    innermost = re.search(rf'"{re.escape(FILE_NAME)}", line (\d+)', dump)
    fault = f"This was still running after {MOST_SECONDS:g} seconds."
    return Verdict(fault, int(innermost[1]) if innermost else None)
