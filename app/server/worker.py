"""The server's other processes. Each has an interpreter of its own, so slides never wait for it."""

import gc
import multiprocessing
import os
import signal
import sys
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.context import SpawnContext
from multiprocessing.process import BaseProcess
from typing import Any

from microgpt.errors import InputError

CONTEXT = multiprocessing.get_context("spawn")
REPORT_SECONDS = 0.05


class OwnProcesses(SpawnContext):
    """Remembers the processes that it makes, so that a pool can stop its own and no others."""

    def __init__(self) -> None:
        self._made: list[BaseProcess] = []

    def Process(self, *arguments: Any, **options: Any) -> BaseProcess:  # type: ignore[override]  # noqa: N802
        self._made.append(CONTEXT.Process(*arguments, **options))
        return self._made[-1]

    def kill_all(self) -> None:
        for process in self._made:
            if process.is_alive():
                process.kill()


def settle_in() -> None:
    """Call before NumPy loads, since it reads the thread counts then."""

    def end_with_the_server() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    threading.Thread(target=end_with_the_server, daemon=True).start()
    for library in ("OPENBLAS_NUM", "MKL_NUM", "OMP_NUM", "VECLIB_MAXIMUM"):
        os.environ[f"{library}_THREADS"] = "1"


def calm_the_collector() -> None:
    """Rendering makes many objects and almost no cycles, and a full sweep costs a keystroke."""
    gc.freeze()
    gc.set_threshold(20_000)


def give_way(entirely: bool) -> None:
    """When the cores are busy, slides come first."""
    with suppress(OSError):
        if hasattr(os, "nice"):
            os.nice(10)
        # Linux counts a core with a nice process on it as taken, and queues slides on the others.
        if entirely and sys.platform == "linux":
            os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def train_on_request(pipe: Connection, beside_a_class: bool) -> None:
    """For each tuple of arguments to `train`, sends lists of losses and `Snapshot`s, then `None`.

    `None` stops the run where it is, and ends the process.
    If the run fails, the last message is the reason.
    """
    settle_in()
    give_way(entirely=beside_a_class)
    from microgpt.training.run import train

    from ..training.runs import OUT_OF_MEMORY

    unsent: list[float] = []
    last_report = 0.0

    def should_stop() -> bool:
        return not unsent and pipe.poll()  # once a report, since polling would slow a short step

    def on_snapshot(snapshot: object) -> None:
        report()  # a snapshot never arrives before the losses that led to it
        pipe.send(snapshot)

    def report() -> None:
        nonlocal last_report
        pipe.send(unsent)
        unsent.clear()
        last_report = time.monotonic()

    def on_step(loss: float) -> None:
        unsent.append(loss)
        if time.monotonic() - last_report > REPORT_SECONDS:
            report()

    with suppress(EOFError, OSError):  # the server has gone
        while job := pipe.recv():
            outcome = None
            try:
                train(*job, on_step=on_step, on_snapshot=on_snapshot, should_stop=should_stop)
            except InputError as error:
                outcome = error.args[0]  # a phrase, which the page may translate
            except MemoryError:
                outcome = OUT_OF_MEMORY
            report()
            pipe.send(outcome)
