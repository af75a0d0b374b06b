"""The one training run that a host has at a time, and what becomes of its model."""

import threading
import time
from abc import ABC, abstractmethod
from array import array
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from microgpt.analysis.examples import Examples
from microgpt.errors import InputError
from microgpt.lists.bundled import bundled_fingerprints
from microgpt.phrases import phrase
from microgpt.recipes import Recipe
from microgpt.store.model import Model, Snapshot
from microgpt.training.fine_tuning import Start
from microgpt.training.planning import Plan, plan_for_names

from ..errors import BusyError
from ..store.library import Library

if TYPE_CHECKING:
    from microgpt.training.edited.edit import Edit

Status = Literal["running", "finished", "cancelled", "failed"]
Job = tuple[tuple[str, ...], Recipe, str, Start | None, "Edit | None"]  # the arguments of `train`

STEPS_TO_JUDGE = 3
OUT_OF_MEMORY = phrase("There is not enough memory. Try a smaller batch or model.")


@dataclass
class Run:
    plan: Plan
    examples: Examples
    name: str  # as asked for
    edit: "Edit | None" = None
    status: Status = "running"
    message: str = ""
    saved_as: str | None = None
    losses: "array[float]" = field(default_factory=lambda: array("d"))  # a quarter of a list's size
    so_far: Model | None = None  # as of the last snapshot
    snapshots: list[Snapshot] = field(default_factory=list)
    started: float = field(default_factory=time.monotonic)
    seconds: float = 0
    seconds_a_step: float | None = None
    seconds_at_snapshot: float = 0
    is_stopping: bool = False
    has_ended: threading.Event = field(default_factory=threading.Event)

    def record(self, news: list[float] | Snapshot) -> None:
        self.seconds = time.monotonic() - self.started
        if isinstance(news, list):
            self.losses.extend(news)
            # Snapshots are slow, and come thick at first, so the pace is taken since the last.
            steps = len(self.losses) - (self.so_far.step if self.so_far else 0)
            seconds = self.seconds - self.seconds_at_snapshot
            if steps and (self.seconds_a_step is None or steps >= STEPS_TO_JUDGE):
                self.seconds_a_step = seconds / steps
        else:
            self.seconds_at_snapshot = self.seconds
            self.snapshots = [*self.snapshots, news]
            self.so_far = self.plan.model(self.losses, self.snapshots)

    @property
    def seconds_left(self) -> float | None:
        left = self.plan.recipe.config.num_steps - len(self.losses)
        return None if self.seconds_a_step is None else self.seconds_a_step * left

    @property
    def can_be_kept(self) -> bool:
        has_learned = self.so_far is not None and self.so_far.step > 0
        return self.status == "cancelled" and has_learned and not self.saved_as


def own_list(library: Library, start: Start) -> tuple[str, ...]:
    return start.own_list(library.list_with(start.model.trained_on.sha256))


class Runs(ABC):
    """A host says where the steps are taken, and calls `_finish` after the last."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self.run: Run | None = None
        self._lock = threading.RLock()

    @property
    def is_unfinished(self) -> bool:
        """Whether there is a run to watch, or a cancelled one to keep."""
        return self.run is not None and (self.run.status == "running" or self.run.can_be_kept)

    def start(
        self,
        examples: Examples,
        recipe: Recipe,
        list_name: str,
        name: str,
        start: Start | None,
        edit: "Edit | None" = None,
    ) -> Run:
        job = examples.names, recipe, list_name, start, edit
        run = Run(plan_for_names(*job), examples, name, edit)
        with self._lock:
            if self.run and self.run.status == "running":
                raise BusyError(phrase("A model is already training. Wait for it, or cancel it."))
            self.run = run
            self._launch(run, job)
        return run

    def keep(self) -> Run:
        with self._lock:
            if not (self.run and self.run.status == "cancelled"):
                raise InputError(phrase("There is no cancelled run to keep."))
            if self.run.can_be_kept:
                self._save(self.run)
            return self.run

    @abstractmethod
    def _launch(self, run: Run, job: Job) -> None: ...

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
            run.message, run.status = error.args[0], "failed"

    def _save(self, run: Run) -> None:
        if run.so_far:
            is_bundled = run.plan.trained_on.sha256 in bundled_fingerprints()
            names = () if is_bundled else run.examples.names
            run.saved_as, run.message = self.library.add(run.so_far, run.name, names)
