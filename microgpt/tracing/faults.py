"""What an edited program does wrong, with its line. It needs no thread, process or signal.

Each loop and function that was edited calls `tick`, which ends a run that is past its time.
"""

import ast
import dis
import time
import traceback
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context, ContextVar
from typing import NamedTuple, NoReturn

from ..errors import InputError
from ..phrases import Phrase, joined, phrase

FILE_NAME = "<gpt.py>"  # in tracebacks
GRACE = 1.2  # a `while` is stopped first, since it is the likelier one to be endless
PATIENCE = 20  # times its limit, for a run that waits and does not work
MOST_SAID = 300  # characters of an exception's own message

_work_time = getattr(time, "thread_time", time.monotonic)  # a busy machine is not the code's fault


class ProgramError(InputError):
    def __init__(self, reason: str, line: int | None = None) -> None:
        where = phrase("Line %(line)s: %(reason)s", line=line, reason=reason)
        super().__init__(where if line else reason)
        self.reason, self.line = reason, line

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), (self.reason, self.line)

    @property
    def details(self) -> dict[str, object]:
        return {"line": self.line}


class KnownFaultError(ProgramError):
    """It was met elsewhere, and may say nothing about the call that raises it."""


class NotAvailableError(InputError):
    """The program is sound, but cannot supply what was asked for."""


class UntrainedError(NotAvailableError):
    """It could, of a model that it had trained."""


class _OutOfTime(BaseException):
    """Not an `Exception`, which the program might catch."""


class _Limit(NamedTuple):
    seconds: float
    started: float
    worked: float


_limit: ContextVar[_Limit | None] = ContextVar("limit", default=None)
_known_fault: ContextVar[ProgramError | None] = ContextVar("known_fault", default=None)


def tick(grace: float = GRACE) -> bool:
    limit = _limit.get()
    # This clock is the quicker to read, and never the slower to run.
    if limit and (waited := time.monotonic() - limit.started) > limit.seconds * grace:
        worked = _work_time() - limit.worked
        if worked > limit.seconds * grace or waited > limit.seconds * PATIENCE:
            raise _OutOfTime
    return True


def is_overdue(context: Context) -> bool:
    """For another thread: whether what runs in that context is past its time."""
    limit = context.get(_limit)
    return bool(limit and time.monotonic() - limit.started > limit.seconds * GRACE)


@contextmanager
def known_to_fail(fault: ProgramError) -> Iterator[None]:
    """Nothing `guarded` runs. It fails at once, as it did in another process."""
    token = _known_fault.set(fault)
    try:
        yield
    finally:
        _known_fault.reset(token)


def _ask(*_: object) -> NoReturn:
    raise RuntimeError(phrase("nobody can answer here: this code runs for every slide"))


NAMES = {"_tick": tick, "input": _ask, "breakpoint": _ask}  # that a program's module starts with


def add_ticks(tree: ast.Module, edited: Collection[str]) -> ast.Module:
    """`edited` has names such as `dot` and `GPT.gpt`. The other functions keep their speed."""
    for statement in tree.body:
        if isinstance(statement, ast.ClassDef):
            parts = [(f"{statement.name}.", part) for part in statement.body]
        else:
            parts = [("", statement)]
        for owner, part in parts:
            if not isinstance(part, ast.FunctionDef) or owner + part.name in edited:
                for node in list(ast.walk(part)):
                    _add_tick(node)
    return ast.fix_missing_locations(tree)


def _add_tick(node: ast.AST) -> None:
    grace = 1 if isinstance(node, ast.While) else GRACE
    call = ast.Call(ast.Name("_tick", ast.Load()), [ast.Constant(grace)], [])
    if isinstance(node, ast.comprehension):
        node.ifs.insert(0, call)
    elif isinstance(node, ast.While | ast.For | ast.FunctionDef):
        node.body.insert(0, ast.Expr(call))


@contextmanager
def guarded(seconds: float, edited_lines: Collection[int] = ()) -> Iterator[None]:
    """Whatever goes wrong inside a program comes out as a `ProgramError`."""
    if fault := _known_fault.get():
        raise KnownFaultError(fault.reason, fault.line)
    token = _limit.set(_Limit(seconds, time.monotonic(), _work_time()))
    try:
        yield
    except InputError:
        raise
    except BaseException as error:
        if isinstance(error, KeyboardInterrupt) and not _is_from_a_raise(error):
            raise  # Ctrl-C
        frames = traceback.walk_tb(error.__traceback__)
        ours = [(f.f_code.co_name, n) for f, n in frames if f.f_code.co_filename == FILE_NAME]
        if not ours:
            raise
        # An edit often fails further down, in a helper that is as it always was.
        suspects = [n for _, n in ours if n in edited_lines] or [n for f, n in ours if f == "gpt"]
        raise ProgramError(reason_for(error), (suspects or [ours[-1][1]])[-1]) from error
    finally:
        _limit.reset(token)


def _is_from_a_raise(error: BaseException) -> bool:
    """Of the program's own."""
    last = error.__traceback__
    while last and last.tb_next:
        last = last.tb_next
    if not last or (code := last.tb_frame.f_code).co_filename != FILE_NAME:
        return False
    return dis.opname[code.co_code[last.tb_lasti]] == "RAISE_VARARGS"


def reason_for(error: BaseException) -> str:
    if isinstance(error, _OutOfTime):
        return phrase("This was still running when its time was up. Does the loop ever end?")
    if isinstance(error, MemoryError):
        return phrase("This asks for more memory than there is to spare.")
    if isinstance(error, SystemExit | KeyboardInterrupt):
        return phrase("This ends the program, which has to go on to give an answer.")
    if error.args and isinstance(error.args[0], Phrase):  # our words, which a page translates
        return joined(": ", [type(error).__name__, error.args[0]])
    said = ""
    with suppress(Exception):  # the program's own class may have a broken `__str__`
        said = (error.msg if isinstance(error, SyntaxError) else str(error))[:MOST_SAID]
    said = said.encode(errors="backslashreplace").decode()  # no page takes half a character
    return f"{type(error).__name__}: {said}".removesuffix(": ")
