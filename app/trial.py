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
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import Context
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NoReturn, TypeVar

from microgpt.errors import InputError
from microgpt.phrases import phrase
from microgpt.tracing.faults import FILE_NAME, ProgramError, is_overdue

MOST_BYTES = 1_500_000_000  # of memory, where the system enforces it
PATIENCE = 4  # times its seconds, for code that waits and does not work
BEAT_SECONDS = 0.25

Result = TypeVar("Result")


class Trial:
    """It starts at once, imports `module`, and lasts until some code ends it.

    If it then has nothing to do, it calls that module's `get_ready`, if there is one.
    """

    def __init__(self, module: str) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, module), daemon=True)
        with theirs:
            self._process.start()

    @property
    def is_open(self) -> bool:
        return not self._pipe.closed and self._process.is_alive()

    def interrupt(self) -> None:
        """From another thread than the one that waits in `run`."""
        self._process.kill()

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()

    def run(
        self, work: Callable[[], Result], seconds: float, *, only_if_stuck: bool = False
    ) -> Result:
        """`work` must pickle. If it does not return, a `ProgramError` says where it had got to.

        `only_if_stuck` is for work that is `guarded`: the seconds count only where no `tick` comes.
        """
        with tempfile.TemporaryDirectory() as folder:
            stack = Path(folder, "stack")
            try:
                self._pipe.send((work, seconds, stack, only_if_stuck))
                result: Result = self._pipe.recv()
            except (EOFError, OSError) as error:
                self.close()
                raise _without_an_answer(stack, seconds) from error
        return result


class Trials:
    """Each serves one borrower at a time. The last one used comes first: its caches are warm."""

    def __init__(self, module: str) -> None:
        self._module, self._wanted = module, 0
        self._idle: list[Trial] = []
        self._lent: list[Trial] = []
        self._lock = threading.RLock()

    def get_ready(self, count: int) -> None:
        """Keeps at least so many, since starting one takes longer than a trial."""
        with self._lock:
            self._wanted = max(self._wanted, count)
            self._idle = [trial for trial in self._idle if trial.is_open]
            while len(self._idle) + len(self._lent) < self._wanted:
                self._idle.insert(0, Trial(self._module))

    @contextmanager
    def borrowed(self) -> Iterator[Trial]:
        with self._lock:
            self.get_ready(0)
            self._lent.append(trial := self._idle.pop() if self._idle else Trial(self._module))
        try:
            yield trial
        finally:
            with self._lock:
                self._lent.remove(trial)
                self._idle.append(trial)
                self.get_ready(0)

    def close(self) -> None:
        with self._lock:
            self._wanted = 0
            for trial in self._idle:
                trial.close()
            for trial in self._lent:
                trial.interrupt()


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
    get_ready = getattr(import_module(module), "get_ready", None)
    if get_ready and not pipe.poll():
        get_ready()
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


def _watched(
    work: Callable[[], Result], seconds: float, stack: Path, only_if_stuck: bool
) -> Result:
    """However it ends this process, it leaves its stack behind."""
    with stack.open("w", encoding="utf-8") as file:

        def leave(status: int) -> NoReturn:
            print("Exit", file=file, flush=True)
            faulthandler.dump_traceback(file, all_threads=False)
            real_exit(status)

        def set_timers() -> None:
            faulthandler.dump_traceback_later(seconds * PATIENCE, file=file, exit=True)
            if sys.platform != "win32":  # by the processor's clock: a busy machine is not to blame
                signal.setitimer(signal.ITIMER_PROF, seconds)

        def beat() -> None:
            """Puts them off, but cannot while one C call holds the interpreter."""
            while only_if_stuck and not is_done.wait(BEAT_SECONDS):
                if not is_overdue(context):
                    set_timers()

        real_exit, vars(os)["_exit"] = os._exit, leave
        faulthandler.enable(file)
        if sys.platform != "win32":
            faulthandler.register(signal.SIGPROF, file, all_threads=False, chain=True)
        set_timers()
        context, is_done = Context(), threading.Event()
        heart = threading.Thread(target=beat, daemon=True)
        heart.start()
        try:
            return context.run(work)
        finally:
            is_done.set()
            heart.join()
            if sys.platform != "win32":
                signal.setitimer(signal.ITIMER_PROF, 0)
            faulthandler.cancel_dump_traceback_later()
            faulthandler.disable()
            vars(os)["_exit"] = real_exit
