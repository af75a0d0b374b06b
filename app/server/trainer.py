"""Starts, follows and cancels the one training run that a server has at a time."""

import threading
import time
from array import array
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Literal

from microgpt.analysis.examples import Examples
from microgpt.errors import InputError
from microgpt.lists.bundled import bundled_fingerprints, bundled_names
from microgpt.recipes import Recipe
from microgpt.store.model import Model, Snapshot
from microgpt.training.fine_tuning import Start
from microgpt.training.planning import Plan, plan_for_names

from ..errors import BusyError
from ..store.library import Library
from ..store.rescue import save_somewhere
from . import worker

Status = Literal["running", "finished", "cancelled", "failed"]
SECONDS_TO_STOP = 3  # after that, a cancelled run keeps only its last snapshot


@dataclass
class Run:
    plan: Plan
    examples: Examples
    name: str  # as asked for
    status: Status = "running"
    message: str = ""
    saved_as: str | None = None
    losses: "array[float]" = field(default_factory=lambda: array("d"))  # a quarter of a list's size
    so_far: Model | None = None  # as of the last snapshot
    started: float = field(default_factory=time.monotonic)
    seconds: float = 0
    is_stopping: bool = False
    has_ended: threading.Event = field(default_factory=threading.Event)

    @property
    def seconds_left(self) -> float | None:
        done = len(self.losses)
        return self.seconds * (self.plan.recipe.config.num_steps - done) / done if done else None

    @property
    def can_be_kept(self) -> bool:
        has_learned = self.so_far is not None and self.so_far.step > 0
        return self.status == "cancelled" and has_learned and not self.saved_as


def own_list(library: Library, start: Start) -> tuple[str, ...]:
    trained_on = start.model.trained_on
    if list_id := bundled_fingerprints().get(trained_on.sha256):
        return bundled_names(list_id)
    if names := library.list_with(trained_on.sha256):
        return names
    raise InputError(
        f"{start.name} learned from {trained_on.name}, and a model does not hold its list. "
        "Give the names to train on."
    )


class Trainer:
    def __init__(self, library: Library, beside_a_class: bool) -> None:
        self.library, self.beside_a_class = library, beside_a_class
        self.run: Run | None = None
        self._lock = threading.RLock()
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

    def start(
        self, examples: Examples, recipe: Recipe, list_name: str, name: str, start: Start | None
    ) -> Run:
        job = examples.names, recipe, list_name, start
        run = Run(plan_for_names(*job), examples, name)
        with self._lock:
            if self.run and self.run.status == "running":
                raise BusyError("A model is already training. Wait for it, or cancel it.")
            self.run, pipe = run, self.get_ready()
            threading.Thread(target=self._follow, args=(run, job, pipe), daemon=True).start()
        return run

    def cancel(self) -> None:
        """Saves nothing, but `keep` can until the next run starts."""
        if (run := self.run) and run.status == "running":
            run.is_stopping = True
            if not run.has_ended.wait(SECONDS_TO_STOP):
                self._kill_worker()
                run.has_ended.wait()

    def keep(self) -> Run:
        with self._lock:
            if not (self.run and self.run.status == "cancelled"):
                raise InputError("There is no cancelled run to keep.")
            if self.run.can_be_kept:
                self._save(self.run)
            return self.run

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
            failure = "The training process stopped without saying why."
        with self._lock:
            if run.is_stopping:
                self._kill_worker()
            self._finish(run, failure)
        run.has_ended.set()

    def _finish(self, run: Run, failure: str | None) -> None:
        if run.is_stopping and (run.so_far is None or run.so_far.was_stopped):
            run.status = "cancelled"
            return
        try:
            if failure:
                raise InputError(failure)
            self._save(run)
            run.status = "finished"
        except InputError as error:
            run.message, run.status = str(error), "failed"

    def _save(self, run: Run) -> None:
        if run.so_far:
            is_bundled = run.plan.trained_on.sha256 in bundled_fingerprints()
            names = () if is_bundled else run.examples.names
            run.saved_as, run.message = self.library.add(run.so_far, run.name, names)


def _relay(run: Run, job: object, pipe: Connection) -> str | None:
    """Keeps `run` up to date until the worker is done. Returns why it failed, if it did."""
    snapshots: list[Snapshot] = []
    has_asked = False
    pipe.send(job)
    while isinstance(message := pipe.recv(), list | Snapshot):
        if isinstance(message, list):
            run.losses.extend(message)
        else:
            snapshots = [*snapshots, message]
            run.so_far = run.plan.model(run.losses, snapshots)
        run.seconds = time.monotonic() - run.started
        if run.is_stopping and not has_asked:
            pipe.send(None)
            has_asked = True
    return str(message) if message else None
