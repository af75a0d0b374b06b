"""A worker has one thread, so a run takes its steps in short turns, between the keys."""

import time
from collections.abc import Iterator

from microgpt.errors import InputError
from microgpt.store.model import Snapshot
from microgpt.training.run import Result, stepwise

from ..training.runs import OUT_OF_MEMORY, Job, Run, Runs

TURN_SECONDS = 0.02


class BrowserTrainer(Runs):
    _events: Iterator[float | Snapshot | Result] = iter(())
    _failure: str | None = None

    def cancel(self) -> None:
        if self.run:
            self.run.is_stopping = True

    def take_a_turn(self) -> bool:
        """Says whether there is more to do. If not, call `finish`."""
        assert self.run
        deadline = time.monotonic() + TURN_SECONDS
        try:
            for event in self._events:
                if not isinstance(event, Result):
                    self.run.record(event if isinstance(event, Snapshot) else [event])
                if time.monotonic() > deadline:
                    return True
        except InputError as error:
            self._failure = error.args[0]
        except MemoryError:
            self._failure = OUT_OF_MEMORY
        return False

    def finish(self) -> None:
        assert self.run
        self._finish(self.run, self._failure)

    def _launch(self, run: Run, job: Job) -> None:
        self._events, self._failure = stepwise(*job, should_stop=lambda: run.is_stopping), None
