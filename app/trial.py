"""Tries a student's code in another process, since it may hang, swell or end the one it is in.

This guards against mistakes, not malice: the code has all the user's rights.
"""

import faulthandler
import gc
import multiprocessing
import os
import re
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn, TypeVar

from microgpt.errors import InputError
from microgpt.phrases import phrase
from microgpt.tracing.faults import FILE_NAME, ProgramError

MOST_BYTES = 1_500_000_000  # of memory, where the system enforces it
PATIENCE = 4  # times its seconds, for code that waits and does not work

Result = TypeVar("Result")


class Trial:
    """It starts at once, imports `module`, and lasts until some code ends it."""

    def __init__(self, module: str) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, module), daemon=True)
        with theirs:
            self._process.start()

    @property
    def is_open(self) -> bool:
        return not self._pipe.closed and self._process.is_alive()

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def run(self, work: Callable[[], Result], seconds: float) -> Result:
        """`work` must pickle. If it does not return, a `ProgramError` says where it had got to."""
        with tempfile.TemporaryDirectory() as folder:
            stack = Path(folder, "stack")
            try:
                self._pipe.send((work, seconds, stack))
                result: Result = self._pipe.recv()
            except (EOFError, OSError) as error:
                self.close()
                raise _without_an_answer(stack, seconds) from error
        return result


def _without_an_answer(stack: Path, seconds: float) -> InputError:
    if not stack.exists():
        return InputError(phrase("The process that tries your code could not start."))
    dump = stack.read_text("utf-8", "replace")
    innermost = re.search(rf'"{re.escape(FILE_NAME)}", line (\d+)', dump)
    if dump.startswith(("Timeout", "Stack")):  # as faulthandler heads those of the two timers
        reason = phrase(
            "This was still running after %(seconds)s seconds.", seconds=format(seconds, "g")
        )
    else:
        reason = phrase("Your code ended Python before the check was done.")
    return ProgramError(reason, int(innermost[1]) if innermost else None)


def _serve(pipe: Connection, module: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each thread would reserve some of the memory
    import_module(module)
    gc.freeze()
    gc.set_threshold(100_000)  # a step of training makes many `Value`s, and no cycles
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    with suppress(EOFError, OSError):  # the parent has gone
        while True:
            result = _watched(*pipe.recv())
            if sys.stdout:
                sys.stdout.flush()
            pipe.send(result)


def _watched(work: Callable[[], Result], seconds: float, stack: Path) -> Result:
    """However it ends this process, it leaves its stack behind."""
    with stack.open("w", encoding="utf-8") as file:

        def leave(status: int) -> NoReturn:
            print("Exit", file=file, flush=True)
            faulthandler.dump_traceback(file, all_threads=False)
            real_exit(status)

        real_exit, vars(os)["_exit"] = os._exit, leave
        faulthandler.enable(file)
        faulthandler.dump_traceback_later(seconds * PATIENCE, file=file, exit=True)
        if sys.platform != "win32":  # by the processor's clock: a busy machine is not to blame
            faulthandler.register(signal.SIGPROF, file, all_threads=False, chain=True)
            signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            return work()
        finally:
            if sys.platform != "win32":
                signal.setitimer(signal.ITIMER_PROF, 0)
            faulthandler.cancel_dump_traceback_later()
            faulthandler.disable()
            vars(os)["_exit"] = real_exit
