"""Starts, follows and cancels the one training run that a server has at a time."""

import threading
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess

from microgpt.errors import InputError
from microgpt.phrases import phrase
from microgpt.store.model import Snapshot

from ..store.library import Library
from ..store.rescue import save_somewhere
from ..training.runs import Job, Run, Runs
from . import worker

SECONDS_TO_STOP = 3  # after that, a cancelled run keeps only its last snapshot


class Trainer(Runs):
    def __init__(self, library: Library, beside_a_class: bool) -> None:
        super().__init__(library)
        self.beside_a_class = beside_a_class
        self._worker: tuple[BaseProcess, Connection] | None = None

    def get_ready(self) -> Connection:
        """Starts the worker ahead of the click, since loading NumPy takes longer than `gist`."""
        with self._lock:
            if self._worker is None or not self._worker[0].is_alive():
                ours, theirs = worker.CONTEXT.Pipe()
                process = worker.CONTEXT.Process(
                    target=worker.train_on_request, args=(theirs, self.beside_a_class), daemon=True
                )
                process.start()
                theirs.close()
                self._worker = process, ours
            return self._worker[1]

    def _launch(self, run: Run, job: Job) -> None:
        pipe = self.get_ready()
        threading.Thread(target=self._follow, args=(run, job, pipe), daemon=True).start()

    def cancel(self) -> None:
        """Saves nothing, but `keep` can until the next run starts."""
        if (run := self.run) and run.status == "running":
            run.is_stopping = True
            if not run.has_ended.wait(SECONDS_TO_STOP):
                self._kill_worker()
                run.has_ended.wait()

    def stop_worker(self) -> None:
        """For the server's end. A run in progress is saved as far as it got."""
        if (run := self.run) and run.status == "running":
            self.cancel()
            if run.can_be_kept and run.so_far:
                try:
                    path = save_somewhere(run.so_far, None, run.examples.names, run.name)
                    print(f"The run stopped at step {run.so_far.step:,}, and is saved as {path}.")
                except InputError as error:
                    print(error)
        self._kill_worker()

    def _kill_worker(self) -> None:
        with self._lock:
            if self._worker:
                self._worker[0].kill()
                self._worker[0].join()
                self._worker = None

    def _follow(self, run: Run, job: object, pipe: Connection) -> None:
        try:
            failure = _relay(run, job, pipe)
        except (EOFError, OSError):
            failure = phrase("The training process stopped without saying why.")
        with self._lock:
            if run.is_stopping:
                self._kill_worker()
            self._finish(run, failure)
        run.has_ended.set()


def _relay(run: Run, job: object, pipe: Connection) -> str | None:
    """Keeps `run` up to date until the worker is done. Returns why it failed, if it did."""
    has_asked = False
    pipe.send(job)
    while isinstance(message := pipe.recv(), list | Snapshot):
        run.record(message)
        if run.is_stopping and not has_asked:
            pipe.send(None)
            has_asked = True
    return message if isinstance(message, str) else None
