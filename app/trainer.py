"""Starts, follows and cancels the one training run that a server has at a time."""

import threading
import time
from array import array
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Literal

import numpy as np

from microgpt.errors import InputError
from microgpt.examples import Examples
from microgpt.model import ListInfo, Model, Snapshot
from microgpt.names import bundled_fingerprints, fingerprint
from microgpt.recipes import Recipe
from microgpt.training import fit_to_list

from . import worker
from .library import Library

Status = Literal["running", "finished", "cancelled", "failed"]


class BusyError(InputError):
    pass


@dataclass
class Run:
    recipe: Recipe
    uchars: list[str]
    trained_on: ListInfo
    examples: Examples
    name: str  # as asked for, and once finished, as saved
    status: Status = "running"
    message: str = ""
    losses: "array[float]" = field(default_factory=lambda: array("d"))  # a quarter of a list's size
    so_far: Model | None = None  # as of the last snapshot
    started: float = field(default_factory=time.monotonic)
    seconds: float = 0

    @property
    def seconds_left(self) -> float | None:
        done = len(self.losses)
        return self.seconds * (self.recipe.config.num_steps - done) / done if done else None

    def model_with(self, snapshots: list[Snapshot]) -> Model:
        return Model(self.recipe, self.uchars, self.trained_on, np.array(self.losses), snapshots)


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

    def start(self, examples: Examples, recipe: Recipe, list_name: str, name: str) -> Run:
        names = examples.names
        uchars = sorted(set("".join(names)))
        recipe = fit_to_list(recipe, names, len(uchars) + 1)
        trained_on = ListInfo(list_name, fingerprint(names), len(names))
        with self._lock:
            if self.run and self.run.status == "running":
                raise BusyError("A model is already training. Wait for it, or cancel it.")
            self.run = run = Run(recipe, uchars, trained_on, examples, name)
            threading.Thread(target=self._follow, args=(run, self.get_ready()), daemon=True).start()
        return run

    def cancel(self) -> None:
        with self._lock:
            if self.run and self.run.status == "running":
                self.run.status = "cancelled"
                self.stop_worker()

    def stop_worker(self) -> None:
        with self._lock:
            if self._worker:
                self._worker[0].kill()
                self._worker[0].join()
                self._worker = None

    def _follow(self, run: Run, pipe: Connection) -> None:
        snapshots: list[Snapshot] = []
        try:
            pipe.send((run.examples.names, run.recipe, run.trained_on.name))
            while isinstance(message := pipe.recv(), list | Snapshot):
                if isinstance(message, list):
                    run.losses.extend(message)
                else:
                    snapshots = [*snapshots, message]
                    run.so_far = run.model_with(snapshots)
                run.seconds = time.monotonic() - run.started
        except (EOFError, OSError):
            message = "The training process stopped without saying why."
        with self._lock:
            if run.status == "running":
                self._finish(run, snapshots, message)

    def _finish(self, run: Run, snapshots: list[Snapshot], failure: str | None) -> None:
        try:
            if failure:
                raise InputError(failure)
            names = () if run.trained_on.sha256 in bundled_fingerprints() else run.examples.names
            run.name, run.message = self.library.add(run.model_with(snapshots), run.name, names)
            run.status = "finished"
        except InputError as error:
            run.message, run.status = str(error), "failed"
